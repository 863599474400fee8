/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Bernstein and Yang, Fast constant-time gcd computation and modular inversion,
 * section 11: division steps, here with delta starting at 1/2.
 *
 *   (delta, f, g) -> (1 - delta, g, (g - f) / 2)   if delta > 0 and g is odd
 *                    (1 + delta, f, (g + (g mod 2) f) / 2)   otherwise
 *
 * From (n, a), g reaches 0 and f reaches +-1.  The same steps on (d, e) = (0, 1)
 * modulo n keep f = d a and g = e a, so that d ends as +-1 / a.  STEPS steps
 * depend only on the lowest STEPS bits, so they run on one limb and reach the
 * long numbers as a matrix.
 */

#include "safegcd.h"

#ifdef __SIZEOF_INT128__
#define STEPS 60
#define RUN 20
typedef int64_t LIMB;
typedef uint64_t ULIMB;
__extension__ typedef __int128 WIDE;
#else
#define STEPS 30
#define RUN 15
typedef int32_t LIMB;
typedef uint32_t ULIMB;
typedef int64_t WIDE;
#endif

#define LIMB_MASK (((LIMB)1 << STEPS) - 1)
#define SIGN(a) ((LIMB)ec2_barrier((a) >> (8 * sizeof(LIMB) - 1)))

/* Base 2^STEPS; only the last limb has a sign. */
typedef struct {
    LIMB limb[64 * EC2_WORDS / STEPS + 1];
} NUMBER;

/* 2^STEPS (f', g') = (u f + v g, q f + r g) */
typedef struct {
    LIMB u, v, q, r;
} MATRIX;

/*
 * RUN steps need only the lowest RUN bits of f and g, which leaves room in a word for
 * a row of the matrix.  It holds f - 2^(21 + RUN) u - 2^(42 + RUN) v, where u and v are
 * halved with g.  They stay in (-1, 1], so each ends in 21 bits.
 */
EC2_INLINE int64_t pack(uint64_t low, int at)
{
    return (int64_t)(low & (((uint64_t)1 << RUN) - 1)) - ((int64_t)1 << (at + RUN));
}

EC2_INLINE void unpack(int64_t word, LIMB *u, LIMB *v)
{
    word += ((int64_t)1 << 20) + ((int64_t)1 << 41);
    *u = (LIMB)((1 << 20) - (word >> 21 & ((1 << 21) - 1)));
    *v = (LIMB)(0 - (word >> 42));
}

/*
 * zeta = -(delta + 1/2).  The odd f is kept as (f - 1) / 2, whose complement stands
 * for -f, so that little lies between one g and the next.
 */
EC2_INLINE int64_t run(int64_t zeta, uint64_t f_low, uint64_t g_low, MATRIX *t)
{
    int64_t half_f = pack(f_low, 21) >> 1, g = pack(g_low, 42);
    int i;

    _Pragma("GCC unroll 5") for (i = 0; i < RUN; i++)
    {
        const int64_t negative = (int64_t)ec2_barrier(zeta >> 63), odd = (int64_t)ec2_mask_bit(g);
        const int64_t turn = negative & odd, half_g = g >> 1;

        g = (int64_t)ec2_barrier(half_g - odd) + ((half_f ^ negative) & odd);
        half_f ^= (half_f ^ half_g) & turn;
        zeta = (zeta ^ turn) - 1;
    }
    unpack(2 * half_f + 1, &t->u, &t->v);
    unpack(g, &t->q, &t->r);
    return zeta;
}

static int64_t steps(int64_t zeta, uint64_t f, uint64_t g, MATRIX *t)
{
    MATRIX a = { 1, 0, 0, 1 }, b;
    int i;

    for (i = 0; i < STEPS / RUN; i++) {
        const MATRIX c = a;
        const uint64_t old_f = f;

        zeta = run(zeta, f, g, &b);
        f = (b.u * f + b.v * g) >> RUN;
        g = (b.q * old_f + b.r * g) >> RUN;
        a.u = b.u * c.u + b.v * c.q;
        a.v = b.u * c.v + b.v * c.r;
        a.q = b.q * c.u + b.r * c.q;
        a.r = b.q * c.v + b.r * c.r;
    }
    *t = a;
    return zeta;
}

/* The same steps, with all of g's factors 2 at a time. */
static EC2_NOINLINE int64_t steps_var(int64_t zeta, uint64_t f, uint64_t g, MATRIX *t)
{
    uint64_t u = 1, v = 0, q = 0, r = 1;
    int left = STEPS;

    for (;;) {
        const int zeros = __builtin_ctzll(g | (uint64_t)1 << left);
        uint64_t turn, old;

        g >>= zeros;
        u <<= zeros;
        v <<= zeros;
        zeta -= zeros;
        if ((left -= zeros) == 0)
            break;
        /* A branch here would be mispredicted half of the time. */
        turn = (uint64_t)(zeta >> 63);
        zeta ^= (int64_t)turn;
        old = g, g += (f ^ turn) - turn, f ^= (f ^ old) & turn;
        old = q, q += (u ^ turn) - turn, u ^= (u ^ old) & turn;
        old = r, r += (v ^ turn) - turn, v ^= (v ^ old) & turn;
    }
    t->u = (LIMB)u;
    t->v = (LIMB)v;
    t->q = (LIMB)q;
    t->r = (LIMB)r;
    return zeta;
}

/* (a, b) = (t (a, b) + (ma, mb) n) / 2^STEPS, where the division is exact */
EC2_INLINE void apply(const MATRIX *t, NUMBER *a, NUMBER *b, LIMB ma, LIMB mb,
    const NUMBER *n, int limbs)
{
    const LIMB u = t->u, v = t->v, q = t->q, r = t->r;
    WIDE ca = 0, cb = 0;
    int i;

    for (i = 0; i < limbs; i++) {
        const LIMB x = a->limb[i], y = b->limb[i];

        ca += (WIDE)u * x + (WIDE)v * y + (WIDE)ma * n->limb[i];
        cb += (WIDE)q * x + (WIDE)r * y + (WIDE)mb * n->limb[i];
        if (i > 0) {
            a->limb[i - 1] = (LIMB)ca & LIMB_MASK;
            b->limb[i - 1] = (LIMB)cb & LIMB_MASK;
        }
        ca >>= STEPS;
        cb >>= STEPS;
    }
    a->limb[limbs - 1] = (LIMB)ca;
    b->limb[limbs - 1] = (LIMB)cb;
}

/*
 * The multiple of n that makes u d + v e divisible by 2^STEPS and keeps the
 * quotient in (-2n, n), as d and e are: first as if n were added to each that
 * is negative, then less a multiple below 2^STEPS.
 */
EC2_INLINE LIMB multiple(LIMB u, LIMB v, const NUMBER *d, const NUMBER *e,
    uint64_t n0, int limbs)
{
    const LIMB m = (u & SIGN(d->limb[limbs - 1])) + (v & SIGN(e->limb[limbs - 1]));
    const ULIMB low = (ULIMB)u * d->limb[0] + (ULIMB)v * e->limb[0];

    return m - (LIMB)(((ULIMB)m - low * (ULIMB)n0) & LIMB_MASK);
}

/* a = (negate ? -a : a), then plus n if that is negative */
static void normalise(NUMBER *a, LIMB negate, const NUMBER *n, int limbs)
{
    LIMB carry, add = 0;
    int pass, i;

    for (pass = 0; pass < 2; pass++) {
        for (carry = 0, i = 0; i < limbs; i++) {
            carry += ((a->limb[i] ^ negate) - negate) + (n->limb[i] & add);
            a->limb[i] = i < limbs - 1 ? carry & LIMB_MASK : carry;
            carry >>= STEPS;
        }
        add = SIGN(a->limb[limbs - 1]);
        negate = 0;
    }
}

static void from_words(NUMBER *r, const uint64_t *a, int bits, int limbs)
{
    int i;

    for (i = 0; i < limbs; i++, bits -= STEPS)
        r->limb[i] = bits <= 0
            ? 0
            : (LIMB)ec2_words_bits(a, i * STEPS, bits < STEPS ? bits : STEPS);
}

static void to_words(EC2_SCALAR *r, const NUMBER *a, int limbs)
{
    int i;

    memset(r, 0, sizeof(*r));
    for (i = 0; i < limbs; i++) {
        const int at = i * STEPS;

        r->w[at / 64] |= (uint64_t)a->limb[i] << (at % 64);
        if (at % 64 + STEPS > 64)
            r->w[at / 64 + 1] |= (uint64_t)a->limb[i] >> (64 - at % 64);
    }
}

static int is_zero_var(const NUMBER *a, int limbs)
{
    while (limbs > 0 && a->limb[limbs - 1] == 0)
        limbs--;
    return limbs == 0;
}

EC2_INLINE void invert(const EC2_MODULUS *modulus, EC2_SCALAR *r,
    const EC2_SCALAR *a, int public)
{
    const int limbs = modulus->bits / STEPS + 1;
    /* Wuille's bound for this variant: floor((45907 bits + 26313) / 19929) */
    int left = (45907 * modulus->bits + 26313) / 19929 + 1;
    struct {
        NUMBER n, f, g, d, e;
        MATRIX t;
    } s;
    int64_t zeta = -1;

    memset(&s, 0, sizeof(s));
    from_words(&s.n, modulus->n.w, modulus->bits, limbs);
    from_words(&s.g, a->w, modulus->bits, limbs);
    s.f = s.n;
    s.e.limb[0] = 1;
    for (; public ? !is_zero_var(&s.g, limbs) : left > 0; left -= STEPS) {
        zeta = (public ? steps_var : steps)(zeta, s.f.limb[0], s.g.limb[0], &s.t);
        apply(&s.t, &s.f, &s.g, 0, 0, &s.n, limbs);
        apply(&s.t, &s.d, &s.e,
            multiple(s.t.u, s.t.v, &s.d, &s.e, modulus->n0, limbs),
            multiple(s.t.q, s.t.r, &s.d, &s.e, modulus->n0, limbs), &s.n, limbs);
    }
    normalise(&s.d, 0, &s.n, limbs);
    normalise(&s.d, SIGN(s.f.limb[limbs - 1]), &s.n, limbs);
    to_words(r, &s.d, limbs);
    ec2_wipe(&s, sizeof(s));
}

void ossl_ec2_scalar_inv(const EC2_MODULUS *n, EC2_SCALAR *r,
    const EC2_SCALAR *a)
{
    invert(n, r, a, 0);
}

void ossl_ec2_scalar_inv_var(const EC2_MODULUS *n, EC2_SCALAR *r,
    const EC2_SCALAR *a)
{
    invert(n, r, a, 1);
}

/*
 * Hankerson, Menezes and Vanstone, Algorithm 2.26.  The stray factors of 1 / R
 * in the two passes cancel.
 */
EC2_INLINE void invert_all(const EC2_MODULUS *n, EC2_SCALAR *r, const EC2_SCALAR *a,
    size_t count, int public)
{
    EC2_SCALAR inverse;
    size_t i;

    r[0] = a[0];
    for (i = 1; i < count; i++)
        ossl_ec2_scalar_mul(n, &r[i], &r[i - 1], &a[i]);
    (public ? ossl_ec2_scalar_inv_var : ossl_ec2_scalar_inv)(n, &inverse, &r[count - 1]);
    ossl_ec2_scalar_mul(n, &inverse, &inverse, &n->r2);
    if (!public)
        ossl_ec2_scalar_mul(n, &inverse, &inverse, &n->r2);
    for (i = count - 1; i > 0; i--) {
        ossl_ec2_scalar_mul(n, &r[i], &r[i - 1], &inverse);
        ossl_ec2_scalar_mul(n, &inverse, &inverse, &a[i]);
    }
    r[0] = inverse;
    ec2_wipe(&inverse, sizeof(inverse));
}

void ossl_ec2_scalar_inv_batch(const EC2_MODULUS *n, EC2_SCALAR *r, const EC2_SCALAR *a,
    size_t count)
{
    invert_all(n, r, a, count, 0);
}

void ossl_ec2_scalar_inv_batch_var(const EC2_MODULUS *n, EC2_SCALAR *r, const EC2_SCALAR *a,
    size_t count)
{
    invert_all(n, r, a, count, 1);
}
