/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The EC2_BATCH_TOWER_OPS of one ISA.  Words 0 and 1 of a block are c0, and words
 * 2 and 3 are c1, each reduced modulo z (z^127 + z^63 + 1).
 */

#include "lanes_steps.inc"

#define ADD(r, a, b) EACH((r)[u] = (a)[u] ^ (b)[u])

/* A half that is 0 in the field is 0 or z^127 + z^63 + 1 here. */
static V_TARGET void tower_is_zero(const EC2_LANES *v, uint8_t *mask, const EC2_ROW *a)
{
    const W *c = IN(a);
    size_t block, i;

    for (block = 0; block < v->blocks; block++, mask += W_LANES) {
        W any = w_zero();

        for (i = 0; i < 2; i++, c += 2) {
            const W top = c[1] >> 63;

            any |= (c[0] ^ top << 63 ^ top) | c[1] << 1;
        }
        put_zeros(mask, &any);
    }
}

static V_TARGET void tower_convert(const EC2_LANES *v, EC2_ROW *r, const uint64_t *matrix)
{
    W *c = OUT(r), sum[WORDS];
    size_t block, bit;

    for (block = 0; block < v->blocks; block++, c += WORDS) {
        EACH(sum[u] = w_zero());
        for (bit = 0; bit < 64 * WORDS; bit++) {
            const W m = w_zero() - (c[bit / 64] >> bit % 64 & 1);

            EACH(sum[u] ^= m & matrix[bit * WORDS + u]);
        }
        EACH(c[u] = sum[u]);
    }
}

/* conj(c0 + c1 u) = c0 + c1 + c1 u */
static V_TARGET void tower_twist(const EC2_LANES *v, const EC2_POINT_ROWS *p, const uint8_t *digits)
{
    W *x = OUT(p->x), *l = OUT(p->y);
    size_t block;

    for (block = 0; block < v->blocks; block++, x += WORDS, l += WORDS, digits += W_LANES) {
        const W digit = w_bytes(digits), bit = digit >> EC2_TOWER_PSI_BIT & 1;
        const W psi = w_zero() - bit;

        x[0] ^= psi & x[2];
        x[1] ^= psi & x[3];
        l[0] ^= (psi & l[2]) ^ (digit >> EC2_TOWER_NEGATE_BIT & 1);
        l[1] ^= psi & l[3];
        l[2] ^= bit;
    }
}

/* r = a + u b, where u (c0 + c1 u) = c1 + (c0 + c1) u.  r may be a. */
EC2_INLINE V_TARGET void add_times_u(W *r, const W *a, const W *b)
{
    r[0] = a[0] ^ b[2];
    r[1] = a[1] ^ b[3];
    r[2] = a[2] ^ b[0] ^ b[2];
    r[3] = a[3] ^ b[1] ^ b[3];
}

/* r += z^27 a.  The bits that leave a half come back as z^128 = z^64 + z. */
EC2_INLINE V_TARGET void add_times_z27(W *r, const W *a)
{
    size_t i;

    for (i = 0; i < WORDS; i += 2) {
        const W out = a[i + 1] >> 37;

        r[i] ^= a[i] << 27 ^ out << 1;
        r[i + 1] ^= w_funnel(a[i + 1], a[i], 27) ^ out;
    }
}

/* The formulas are those of tower_steps() in gls254.inc. */
static V_TARGET void tower_step(const EC2_LANES *v, const EC2_LAMBDA_ROWS *p,
    const EC2_POINT_ROWS *term)
{
    W *x = OUT(p->x), *l = OUT(p->l), *z = OUT(p->z);
    const W *px = IN(term->x), *pl = IN(term->y);
    W zz[WORDS], t[WORDS], a[WORDS], b[WORDS], c[WORDS];
    size_t left;

    for (left = v->blocks; left > 0; left--) {
        ADD(t, l, z);
        ADD(a, l, x);
        MUL(t, t, l);
        SQR(zz, z);
        SQR(a, a);
        add_times_u(t, t, zz);
        SQR(b, zz);
        MUL(z, t, zz);
        ADD(c, a, zz);
        ADD(c, c, t);
        SQR(x, t);
        MUL(l, c, a);
        SQR(zz, z);
        MUL(c, x, z);
        add_times_z27(l, b);
        ADD(b, b, z);
        ADD(l, l, x);
        ADD(l, l, z);
        add_times_u(l, l, b);

        MUL(t, l, z);
        SQR(a, l);
        MUL(b, pl, zz);
        SQR(x, c);
        MUL(c, px, zz);
        add_times_u(a, a, zz);
        ADD(t, t, a);
        ADD(a, a, zz);
        ADD(a, a, b);
        ADD(b, c, t);
        MUL(a, a, t);
        SQR(b, b);
        MUL(z, b, zz);
        ADD(a, a, x);
        ADD(b, a, b);
        SQR(x, a);
        MUL(z, z, a);
        SQR(b, b);
        MUL(x, x, c);
        MUL(c, z, pl);
        MUL(l, b, t);
        ADD(c, c, z);
        ADD(l, l, c);
        x += WORDS, l += WORDS, z += WORDS, px += WORDS, pl += WORDS;
    }
}

extern const EC2_BATCH_TOWER_OPS V_ISA(batch_tower);

const EC2_BATCH_TOWER_OPS V_ISA(batch_tower) = {
    BATCH_OPS(WORDS, KERNEL, tower_is_zero), tower_convert, tower_twist, tower_step
};

#undef KERNEL
#undef WORDS
