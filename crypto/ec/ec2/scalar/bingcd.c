/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Stein's binary gcd, on the leading and the lowest bits of f and g, after Pornin, Optimized
 * binary GCD for modular inversion.  g loses its factors 2, and then (f, g) becomes
 * (min(f, g), |f - g|).  That takes fewer rounds than division steps, which never compare.
 *
 * The leading bits compare wrongly only if f and g are close.  Their difference is then as
 * small as it should be, but negative, which is put right after the round.
 */

#include "gcd.h"

#define STEPS EC2_GCD_STEPS

/* f or g during a round, with its row of the matrix.  The words wrap around. */
typedef struct {
    uint64_t high, low, u, v;
} ROW;

/* (f, g) = f < g ? (f, g - f) : (g, f - g), where a branch would be mispredicted half of the time */
EC2_INLINE void subtract(uint64_t *f, uint64_t *g, uint64_t g_is_less)
{
    const uint64_t difference = *g - *f;

    *f += difference & g_is_less;
    *g = (difference ^ g_is_less) - g_is_less;
}

static void round_var(EC2_MATRIX *t, ROW f, ROW g)
{
    uint64_t stop = (uint64_t)1 << STEPS, g_is_less;
    int zeros = __builtin_ctzll(g.low | stop);

    for (;;) {
        g.low >>= zeros;
        g.high >>= zeros;
        f.u <<= zeros;
        f.v <<= zeros;
        if ((stop >>= zeros) == 1)
            break;
        zeros = __builtin_ctzll((g.low - f.low) | stop);
        g_is_less = (uint64_t)((int64_t)(g.high - f.high) >> 63);
        subtract(&f.low, &g.low, g_is_less);
        subtract(&f.high, &g.high, g_is_less);
        subtract(&f.u, &g.u, g_is_less);
        subtract(&f.v, &g.v, g_is_less);
    }
    t->u = (EC2_LIMB)f.u;
    t->v = (EC2_LIMB)f.v;
    t->q = (EC2_LIMB)g.u;
    t->r = (EC2_LIMB)g.v;
}

/* The STEPS bits of a that start |gap| bits below the top of limb |top| */
static uint64_t leading_bits(const EC2_NUMBER *a, int top, int gap)
{
    return top == 0 ? (uint64_t)a->limb[0]
                    : (uint64_t)a->limb[top] << gap | (uint64_t)a->limb[top - 1] >> (STEPS - gap);
}

/* Negates a and its row of the matrix, if a is negative. */
static void make_positive_var(EC2_NUMBER *a, int top, EC2_LIMB *u, EC2_LIMB *v)
{
    EC2_LIMB carry = 0;
    int i;

    if (a->limb[top] >= 0)
        return;
    for (i = 0; i <= top; i++) {
        carry -= a->limb[i];
        a->limb[i] = carry & EC2_LIMB_MASK;
        carry >>= STEPS;
    }
    *u = -*u;
    *v = -*v;
}

static int is_zero_var(const EC2_NUMBER *a, int top)
{
    while (top >= 0 && a->limb[top] == 0)
        top--;
    return top < 0;
}

void ossl_ec2_divide_var(const EC2_MODULUS *n, EC2_SCALAR *r, const EC2_SCALAR *a,
    const EC2_SCALAR *b)
{
    ROW f = { 0, 0, 1, 0 }, g = { 0, 0, 0, 1 };
    EC2_GCD s;
    int top, gap;

    ossl_ec2_gcd_begin(&s, n, a, b);
    for (top = s.limbs - 1; !is_zero_var(&s.g, top);) {
        while ((s.f.limb[top] | s.g.limb[top]) == 0)
            top--;
        gap = __builtin_clzll(s.f.limb[top] | s.g.limb[top]) - (64 - STEPS);
        f.high = leading_bits(&s.f, top, gap);
        g.high = leading_bits(&s.g, top, gap);
        f.low = s.f.limb[0];
        g.low = s.g.limb[0];
        round_var(&s.round.t, f, g);
        ossl_ec2_gcd_move_fg(&s, top + 1);
        make_positive_var(&s.f, top, &s.round.t.u, &s.round.t.v);
        make_positive_var(&s.g, top, &s.round.t.q, &s.round.t.r);
        ossl_ec2_gcd_move_de(&s);
    }
    s.rounds = 0;
    ossl_ec2_gcd_end(&s, r);
}
