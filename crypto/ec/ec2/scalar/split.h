/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Splits a scalar into two short halves, by an endomorphism with eigenvalue e. */

#ifndef OSSL_CRYPTO_EC_EC2_SCALAR_SPLIT_H
#define OSSL_CRYPTO_EC_EC2_SCALAR_SPLIT_H

#include "integer.h"

/* In two's complement. */
typedef struct {
    uint64_t w[EC2_HALF_WORDS];
} EC2_HALF;

/* The pairs with k0 + k1 e = 0 (mod n); see split.c. */
typedef struct {
    EC2_SCALAR reciprocal[2];
    EC2_HALF basis[2][2];
} EC2_LATTICE;

/*
 * For k < n, finds half[0] + half[1] e = k (mod n), with half[0] odd.  In the
 * lattice's basis, the halves differ from 0 by less than (1, 1/2), or (1, 1) if
 * half[1] must be odd too, plus a rounding error of n / 2^(64 words + 1).
 */
void ossl_ec2_split(const EC2_MODULUS *n, const EC2_LATTICE *lattice, EC2_HALF half[2],
    const EC2_SCALAR *k, int both_odd);

#endif
