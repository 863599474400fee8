/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#ifndef OSSL_CRYPTO_EC_EC2_SPLIT_H
#define OSSL_CRYPTO_EC_EC2_SPLIT_H

#include "curve.h"

/*
 * For k < n, finds half[0] + half[1] e = k (mod n), where e is the eigenvalue
 * of the curve's endomorphism.  The halves are in two's complement, and half[0]
 * is odd.  In the lattice's basis, they differ from 0 by less than (1, 1/2), or
 * (1, 1) if half[1] must be odd too, plus a rounding error of n / 2^(64 words + 1).
 */
void ossl_ec2_split(const EC2_CURVE *curve, uint64_t half[2][EC2_HALF_WORDS],
    const EC2_SCALAR *k, int both_odd);

#endif
