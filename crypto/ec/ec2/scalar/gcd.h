/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * An extended binary gcd, which finds a / b modulo a prime n.  Division by 0 gives 0.
 *
 * It starts from (f, g) = (n, b) and (d, e) = (0, a), and does to (d, e) modulo n all that it
 * does to (f, g).  So f a = d b and g a = e b throughout, and d is +-a / b when f reaches +-1.
 * The steps are chosen a round at a time, from a word or two of f and g, and reach the long
 * numbers as one matrix.
 */

#ifndef OSSL_CRYPTO_EC_EC2_SCALAR_GCD_H
#define OSSL_CRYPTO_EC_EC2_SCALAR_GCD_H

#include "../kernel/gcd_round.h"
#include "integer.h"

#define EC2_LIMB_MASK (((EC2_LIMB)1 << EC2_GCD_STEPS) - 1)

/* Base 2^EC2_GCD_STEPS; only the last limb has a sign. */
typedef struct {
    EC2_LIMB limb[64 * EC2_WORDS / EC2_GCD_STEPS + 1];
} EC2_NUMBER;

typedef struct {
    const EC2_MODULUS *modulus;
    int limbs; /* of each number */
    int rounds; /* that are left */
    EC2_ROUND round; /* the next one */
    EC2_NUMBER n, f, g, d, e;
} EC2_GCD;

/* For a and b below n. */
void ossl_ec2_gcd_begin(EC2_GCD *s, const EC2_MODULUS *n, const EC2_SCALAR *a, const EC2_SCALAR *b);
/* While rounds are left, a caller may do the pieces of s->round itself, and then call this. */
void ossl_ec2_gcd_end_round(EC2_GCD *s);
/* Does the rounds that are left, gives the quotient, and wipes s. */
void ossl_ec2_gcd_end(EC2_GCD *s, EC2_SCALAR *r);

/* For steps of another kind: applies s->round.t to so many limbs of f and g, or to d and e. */
void ossl_ec2_gcd_move_fg(EC2_GCD *s, int limbs);
void ossl_ec2_gcd_move_de(EC2_GCD *s);

/* r = a / b by such steps, those of bingcd.c, which are faster but only for public values. */
void ossl_ec2_divide_var(const EC2_MODULUS *n, EC2_SCALAR *r, const EC2_SCALAR *a,
    const EC2_SCALAR *b);

#endif
