/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../kernel/check.h"
#include "gcd.h"

#ifdef __SIZEOF_INT128__
typedef uint64_t ULIMB;
__extension__ typedef __int128 WIDE;
#else
typedef uint32_t ULIMB;
typedef int64_t WIDE;
#endif

#define STEPS EC2_GCD_STEPS
#define SIGN(a) ((EC2_LIMB)ec2_barrier((a) >> (8 * sizeof(EC2_LIMB) - 1)))

/* Runs a statement with |limbs| as a constant for the usual sizes, so that its loops unroll. */
#define WITH_LIMBS(count, statement)                                \
    switch (count) {                                                \
        EC2_SIZE_CASE(case 3, const int limbs = 3, statement);      \
        EC2_SIZE_CASE(case 4, const int limbs = 4, statement);      \
        EC2_SIZE_CASE(case 5, const int limbs = 5, statement);      \
        EC2_SIZE_CASE(default, const int limbs = count, statement); \
    }

/* a has at most so many bits, of which the last limb may get none. */
EC2_INLINE void from_words(EC2_NUMBER *r, const EC2_SCALAR *a, int bits, int limbs)
{
    const int top = STEPS * (limbs - 1);
    int i;

    for (i = 0; i < limbs - 1; i++)
        r->limb[i] = (EC2_LIMB)ec2_words_bits(a->w, i * STEPS, STEPS);
    r->limb[i] = bits > top ? (EC2_LIMB)ec2_words_bits(a->w, top, bits - top) : 0;
}

EC2_INLINE void begin(EC2_GCD *s, const EC2_SCALAR *a, const EC2_SCALAR *b, int limbs)
{
    const EC2_MODULUS *n = s->modulus;
    int i;

    from_words(&s->n, &n->n, n->bits, limbs);
    from_words(&s->g, b, n->bits, limbs);
    from_words(&s->e, a, n->bits, limbs);
    for (i = 0; i < limbs; i++) {
        s->f.limb[i] = s->n.limb[i];
        s->d.limb[i] = 0;
    }
}

void ossl_ec2_gcd_begin(EC2_GCD *s, const EC2_MODULUS *n, const EC2_SCALAR *a, const EC2_SCALAR *b)
{
    /* Wuille's bound on division steps from delta = 1/2: floor((45907 bits + 26313) / 19929) */
    const int enough = (45907 * n->bits + 26313) / 19929 + 1;

    EC2_CHECK(ec2_scalar_is_reduced(n, a) && ec2_scalar_is_reduced(n, b));
    s->modulus = n;
    s->limbs = n->bits / STEPS + 1;
    s->rounds = (enough + STEPS - 1) / STEPS;
    WITH_LIMBS(s->limbs, begin(s, a, b, limbs));
    s->round.zeta = -1;
    s->round.f = s->f.limb[0];
    s->round.g = s->g.limb[0];
}

/* (a, b) = (t (a, b) + (ma, mb) n) / 2^STEPS, where the division is exact */
EC2_INLINE void apply(const EC2_MATRIX *t, EC2_NUMBER *a, EC2_NUMBER *b, EC2_LIMB ma, EC2_LIMB mb,
    const EC2_NUMBER *n, int limbs)
{
    const EC2_LIMB u = t->u, v = t->v, q = t->q, r = t->r;
    WIDE ca = 0, cb = 0;
    int i;

    for (i = 0; i < limbs; i++) {
        const EC2_LIMB x = a->limb[i], y = b->limb[i];

        ca += (WIDE)u * x + (WIDE)v * y + (WIDE)ma * n->limb[i];
        cb += (WIDE)q * x + (WIDE)r * y + (WIDE)mb * n->limb[i];
        if (i > 0) {
            a->limb[i - 1] = (EC2_LIMB)ca & EC2_LIMB_MASK;
            b->limb[i - 1] = (EC2_LIMB)cb & EC2_LIMB_MASK;
        }
        ca >>= STEPS;
        cb >>= STEPS;
    }
    a->limb[limbs - 1] = (EC2_LIMB)ca;
    b->limb[limbs - 1] = (EC2_LIMB)cb;
}

void ossl_ec2_gcd_move_fg(EC2_GCD *s, int count)
{
    WITH_LIMBS(count, apply(&s->round.t, &s->f, &s->g, 0, 0, &s->n, limbs));
}

/*
 * The multiple of n that makes u d + v e divisible by 2^STEPS and keeps the
 * quotient in (-2n, n), as d and e are: first as if n were added to each that
 * is negative, then less a multiple below 2^STEPS.
 */
EC2_INLINE EC2_LIMB multiple(const EC2_GCD *s, EC2_LIMB u, EC2_LIMB v, int limbs)
{
    const EC2_LIMB m = (u & SIGN(s->d.limb[limbs - 1])) + (v & SIGN(s->e.limb[limbs - 1]));
    const ULIMB low = (ULIMB)u * s->d.limb[0] + (ULIMB)v * s->e.limb[0];

    return m - (EC2_LIMB)(((ULIMB)m - low * (ULIMB)s->modulus->n0) & EC2_LIMB_MASK);
}

void ossl_ec2_gcd_move_de(EC2_GCD *s)
{
    const EC2_MATRIX *t = &s->round.t;

    WITH_LIMBS(s->limbs,
        apply(t, &s->d, &s->e, multiple(s, t->u, t->v, limbs), multiple(s, t->q, t->r, limbs), &s->n, limbs));
}

void ossl_ec2_gcd_end_round(EC2_GCD *s)
{
    EC2_CHECK(s->rounds > 0);
    s->rounds--;
    ossl_ec2_gcd_move_fg(s, s->limbs);
    s->round.f = s->f.limb[0];
    s->round.g = s->g.limb[0];
    ossl_ec2_gcd_move_de(s);
}

/* a = (a, plus n if it is negative), negated where the mask says so */
EC2_INLINE void lift(EC2_NUMBER *a, EC2_LIMB negate, const EC2_NUMBER *n, int limbs)
{
    const EC2_LIMB add = SIGN(a->limb[limbs - 1]);
    EC2_LIMB carry = 0;
    int i;

    for (i = 0; i < limbs; i++) {
        carry += ((a->limb[i] + (n->limb[i] & add)) ^ negate) - negate;
        a->limb[i] = i < limbs - 1 ? carry & EC2_LIMB_MASK : carry;
        carry >>= STEPS;
    }
}

/* d goes from (-2n, n) to (-n, n), and then to [0, n). */
EC2_INLINE void end(EC2_GCD *s, EC2_SCALAR *r, int limbs)
{
    int i;

    lift(&s->d, SIGN(s->f.limb[limbs - 1]), &s->n, limbs);
    lift(&s->d, 0, &s->n, limbs);
    for (i = 0; i < limbs; i++) {
        const int at = i * STEPS;

        r->w[at / 64] |= (uint64_t)s->d.limb[i] << (at % 64);
        if (at % 64 + STEPS > 64)
            r->w[at / 64 + 1] |= (uint64_t)s->d.limb[i] >> (64 - at % 64);
    }
}

void ossl_ec2_gcd_end(EC2_GCD *s, EC2_SCALAR *r)
{
    static const EC2_SCALAR zero;
    EC2_RUN run = { 0 };
    int i;

    while (s->rounds > 0) {
        _Pragma("GCC unroll 15") for (i = 0; i < EC2_ROUND_PIECES; i++) ec2_round_piece(&s->round, &run, i);
        ossl_ec2_gcd_end_round(s);
    }
    *r = zero;
    WITH_LIMBS(s->limbs, end(s, r, limbs));
    ec2_wipe(s, sizeof(*s));
}
