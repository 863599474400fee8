/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The EC2_TOWER_OPS of one ISA.  An element c0 + c1 u is a pair of limbs, each
 * reduced modulo z (z^127 + z^63 + 1), and u^2 = u + 1.
 */

#define LIMBS 1

typedef struct {
    V c[PAIR];
} __attribute__((may_alias)) T;

V_INLINE T t_add(T a, T b)
{
    EACH_OF_PAIR(a.c[j] = v_xor(a.c[j], b.c[j]));
    return a;
}

V_INLINE T t_and(V mask, T a)
{
    EACH_OF_PAIR(a.c[j] = v_and(mask, a.c[j]));
    return a;
}

/* (c1, 0), which a and its conjugate differ by */
V_INLINE T t_trace(T a)
{
    T r;

    EACH_OF_PAIR(r.c[j] = BLEND(SWAPPED(a.c), v_zero()));
    return r;
}

/* u a = (c1, c0 + c1) */
V_INLINE T t_times_u(T a)
{
    T r;

    EACH_OF_PAIR(r.c[j] = v_xor(SWAPPED(a.c), BLEND(v_zero(), a.c[j])));
    return r;
}

/* The bits that leave the limb come back as z^128 = z^64 + z. */
V_INLINE T t_times_z27(T a)
{
    EACH_OF_PAIR(const V out = v_shr(a.c[j], 37);
                 const V back = v_pair_hl(v_shl(out, 1), v_xor(out, v_pair_hh(out, out)));
                 a.c[j] = v_xor(v_shl(a.c[j], 27), back));
    return a;
}

V_SHORT T t_mul(T a, T b)
{
    T r;
#if V_LANES == 2
    /* a b = a b0 + (u a) b1, with no lane idle and one reduction */
    const V swapped = v_swap(b.c[0]);
    const V left[2] = { a.c[0], t_times_u(a).c[0] };
    const V right[2] = { v_blend(b.c[0], swapped), v_blend(swapped, b.c[0]) };

    subfield_dot(NULL, r.c, left, right);
#else
    subfield_karatsuba(NULL, r.c, a.c, b.c);
#endif
    return r;
}

V_SHORT T t_sqr(T a)
{
    EACH_OF_PAIR(subfield_sqr1(NULL, a.c + j, a.c + j));
    return t_add(a, t_trace(a));
}

V_INLINE T t_load(const uint64_t *words)
{
    T r;

    memcpy(&r, words, sizeof(r));
    return r;
}

#define OF(block) (*(const T *)(block))
#define SET(block, value) (*(T *)(block) = (value))

static V_TARGET void tower_load(const EC2_GF *f, EC2_BLOCK *r, const EC2_ELEMENT *a)
{
    SET(r, t_load(a->w));
}

static void tower_store(const EC2_GF *f, EC2_ELEMENT *r, const EC2_BLOCK *a, size_t lane)
{
    memcpy(r, a, sizeof(T));
}

static V_TARGET void tower_add(EC2_BLOCK *r, const EC2_BLOCK *a, const EC2_BLOCK *b)
{
    SET(r, t_add(OF(a), OF(b)));
}

static V_TARGET void tower_mul(const EC2_GF *f, EC2_BLOCK *r, const EC2_BLOCK *a,
    const EC2_BLOCK *b)
{
    SET(r, t_mul(OF(a), OF(b)));
}

static V_TARGET void tower_sqr(const EC2_GF *f, EC2_BLOCK *r, const EC2_BLOCK *a, int times)
{
    for (; times > 0; times--, a = r)
        SET(r, t_sqr(OF(a)));
}

static V_TARGET void tower_conjugate(EC2_BLOCK *r, const EC2_BLOCK *a)
{
    SET(r, t_add(OF(a), t_trace(OF(a))));
}

/* 1 / a is the conjugate over the norm, which lies in the subfield. */
static V_TARGET void tower_inv(const EC2_GF *f, EC2_BLOCK *r, const EC2_BLOCK *a)
{
    const EC2_GF subfield = { f->field, &subfield_ops.single.block };
    const T conjugate = t_add(OF(a), t_trace(OF(a)));
    T norm;

    SET(r, t_mul(OF(a), conjugate));
    inv1(&subfield, r, r);
    norm = OF(r);
    EACH_OF_PAIR(norm.c[j] = BLEND(norm.c[j], v_zero()));
    SET(r, t_mul(conjugate, norm));
}

static V_TARGET void tower_select(EC2_BLOCK *r, const uint8_t *mask, const EC2_BLOCK *a,
    const EC2_BLOCK *b)
{
    SET(r, t_add(OF(b), t_and(v_splat(ec2_mask_bit(*mask)), t_add(OF(a), OF(b)))));
}

/* Multiplying by z finishes the reduction. */
static V_TARGET void tower_is_zero(const EC2_GF *f, uint8_t *mask, const EC2_BLOCK *a)
{
    static const uint64_t z[4] = { 2 };
    const T product = t_mul(OF(a), t_load(z));
    uint64_t words[4];

    memcpy(words, &product, sizeof(words));
    *mask = (uint8_t)ec2_words_zero(words, 4);
}

static V_TARGET void tower_rotate(EC2_BLOCK *r, const EC2_BLOCK *a)
{
    SET(r, OF(a));
}

/* To the addition formula, an element is a block. */
#undef LIMBS
#define LIMBS (2 / V_LANES)
#define FORMULA(name) tower_##name
#define MUL(r, a, b) SET(r, t_mul(OF(a), OF(b)))
#define SQR(r, a) SET(r, t_sqr(OF(a)))
#include "addition.inc"
#undef LIMBS
#define LIMBS 2

/* Replaces each lane of a block by the sum of the images of its words' bits. */
V_CALL void apply(V *a, const uint64_t *matrix)
{
    const uint64_t *image = matrix + 2 * LIMBS * 64 * 4;
    V sum[LIMBS];
    int words = 4, bit;

    EACH_LIMB(sum[i] = v_zero());
    while (words-- > 0) {
        const V limb = a[words / 2];
        V bits = words % 2 == 0 ? v_pair_ll(limb, limb) : v_pair_hh(limb, limb);

        for (bit = 0; bit < 64; bit += 2, bits = v_shl(bits, 2)) {
            const V high = v_sign(bits), low = v_sign(v_shl(bits, 1));

            image -= 4 * LIMBS;
            EACH_LIMB(const V a0 = v_and(low, v_dup(image + 2 * i));
                      const V a1 = v_and(high, v_dup(image + 2 * (LIMBS + i)));
                      sum[i] = v_xor(sum[i], v_xor(a0, a1)));
        }
    }
    EACH_LIMB(a[i] = sum[i]);
}

#undef LIMBS
#define LIMBS 1

static V_TARGET void tower_convert(EC2_ELEMENT *x, EC2_ELEMENT *y, const uint64_t *matrix)
{
    V block[2];

#if V_LANES == 2
    uint64_t words[8];
    int i;

    for (i = 0; i < 2; i++)
        block[i] = v_blend(v_dup(x->w + 2 * i), v_dup((y != NULL ? y : x)->w + 2 * i));
    apply(block, matrix);
    memcpy(words, block, sizeof(words));
    for (i = 0; i < 4; i++) {
        x->w[i] = words[i / 2 * 4 + i % 2];
        if (y != NULL)
            y->w[i] = words[i / 2 * 4 + i % 2 + 2];
    }
#else
    for (; x != NULL; x = y, y = NULL) {
        memcpy(block, x, sizeof(block));
        apply(block, matrix);
        memcpy(x, block, sizeof(block));
    }
#endif
}

/* psi(x, lambda) = (conj x, conj lambda + u), and negation adds 1 to lambda. */
V_INLINE void pick(T *x, T *lambda, const EC2_LAMBDA *table, uint64_t digit)
{
    static const uint64_t one[4] = { 1 }, u[4] = { 0, 0, 1 };
    const V psi = v_splat(ec2_mask_bit(digit >> EC2_TOWER_PSI_BIT));
    const V negate = v_splat(ec2_mask_bit(digit >> EC2_TOWER_NEGATE_BIT));
    const V low = v_splat(ec2_mask_bit(digit)), high = v_splat(ec2_mask_bit(digit >> 1));
    T both[2];
    int i;

    for (i = 0; i < 2; i++) {
#define ENTRY(j) OF(i == 0 ? &table[j].x : &table[j].l)
        const T a = t_add(ENTRY(0), t_and(low, t_add(ENTRY(0), ENTRY(1))));
        const T b = t_add(ENTRY(2), t_and(low, t_add(ENTRY(2), ENTRY(3))));

        both[i] = t_add(a, t_and(high, t_add(a, b)));
    }
    *x = t_add(both[0], t_and(psi, t_trace(both[0])));
    *lambda = t_add(t_add(both[1], t_and(negate, t_load(one))),
        t_and(psi, t_add(t_trace(both[1]), t_load(u))));
}

static V_TARGET void tower_pick(EC2_LAMBDA *r, const EC2_LAMBDA *table, uint8_t digit)
{
    pick((T *)&r->x, (T *)&r->l, table, digit);
}

/*
 * Oliveira, Lopez, Aranha and Rodriguez-Henriquez, Two is the fastest prime,
 * Theorems 1 and 3.
 *
 * With T = L^2 + L Z + a Z^2, a = u and b = z^27 + 1, a doubling is
 *
 *   X' = T^2, Z' = T Z^2,
 *   L' = (L + X)^2 ((L + X)^2 + T + Z^2) + (a^2 + b) Z^4 + X' + (a + 1) Z'
 *
 * and a doubling merged with the addition of (x, lambda) is
 *
 *   A = (X Z)^2 + T (L^2 + (a + 1 + lambda) Z^2), B = (x Z^2 + T)^2,
 *   X' = x Z^2 A^2, Z' = A B Z^2, L' = T (A + B)^2 + (lambda + 1) Z'.
 */
static V_TARGET void tower_steps(EC2_LAMBDA *p, const EC2_LAMBDA *table,
    const uint8_t *digits, size_t count)
{
    T x = OF(&p->x), l = OF(&p->l), z = OF(&p->z);

    while (count-- > 0) {
        T px, pl, zz, t, a, b;

        zz = t_sqr(z);
        a = t_sqr(t_add(l, x));
        t = t_add(t_mul(l, t_add(l, z)), t_times_u(zz));
        b = t_sqr(zz);
        z = t_mul(t, zz);
        x = t_sqr(t);
        l = t_mul(t_add(t_add(a, zz), t), a);
        l = t_add(t_add(l, t_times_z27(b)), t_add(t_add(x, z), t_times_u(t_add(b, z))));

        pick(&px, &pl, table, digits[count]);
        zz = t_sqr(z);
        x = t_sqr(t_mul(x, z));
        t = t_mul(l, z);
        a = t_add(t_sqr(l), t_times_u(zz));
        t = t_add(t, a);
        px = t_mul(px, zz);
        a = t_add(t_add(a, zz), t_mul(pl, zz));
        b = t_sqr(t_add(px, t));
        a = t_add(x, t_mul(a, t));
        z = t_mul(a, t_mul(b, zz));
        l = t_mul(t_sqr(t_add(a, b)), t);
        x = t_mul(t_sqr(a), px);
        l = t_add(t_add(l, z), t_mul(z, pl));
    }
    SET(&p->x, x);
    SET(&p->l, l);
    SET(&p->z, z);
}

extern const EC2_TOWER_OPS V_ISA(tower);

const EC2_TOWER_OPS V_ISA(tower) = {
    .block = {
        .lanes = 1,
        .block_size = sizeof(T),
        .load = tower_load,
        .store = tower_store,
        .add = tower_add,
        .mul = tower_mul,
        .sqr = tower_sqr,
        .inv = tower_inv,
        .select = tower_select,
        .is_zero = tower_is_zero,
        .rotate = tower_rotate,
        .add_points = tower_add_points,
    },
    .conjugate = tower_conjugate,
    .convert = tower_convert,
    .pick = tower_pick,
    .steps = tower_steps,
};

#undef LIMBS
