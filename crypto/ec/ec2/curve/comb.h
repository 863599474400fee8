/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The fixed-base comb, in the form without doublings of Brickell, Gordon, McCurley
 * and Wilson, Fast exponentiation with precomputation.  With the odd digits of
 * ../scalar/recode.h, k p is a sum of one signed entry for each window i of
 *
 *   table[i][j] = (2j + 1) 2^(w i) p,   0 <= j < 2^(w - 1).
 *
 * Two sums over adjacent runs of windows can only be equal or opposite if n
 * divides an odd number below 2^(w s), where s counts the windows of both runs.
 * That cannot happen while w s < n->bits, which spares all but the last
 * addition.  That one does meet equal points for valid scalars, and opposite
 * points for k = 0, so it is complete, as are all additions of lanes.
 */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_COMB_H
#define OSSL_CRYPTO_EC_EC2_CURVE_COMB_H

#include "curve.h"

/* Lane 0 of r = k times the table's point, for k < n. */
void ossl_ec2_comb(const EC2_SINGLE *e, EC2_LAMBDA *r, const EC2_TABLE *table,
    const EC2_SCALAR *k);
/* The same, where Z = 0 may also mean that an addition met an exception. */
void ossl_ec2_comb_var(const EC2_SINGLE *e, EC2_LAMBDA *r, const EC2_TABLE *table,
    const EC2_SCALAR *k);

#endif
