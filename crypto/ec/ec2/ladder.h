/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The Montgomery ladder in Lopez and Dahab's (X : Z) coordinates.  It is right
 * for every scalar and every finite point, whatever its order.
 */

#ifndef OSSL_CRYPTO_EC_EC2_LADDER_H
#define OSSL_CRYPTO_EC_EC2_LADDER_H

#include "affine.h"

/* Between calls: the base p, and k p and (k + 1) p. */
typedef struct {
    EC2_AFFINE p;
    EC2_ROW *x0, *z0, *x1, *z1;
} EC2_LADDER;

/*
 * Takes rows for l, and runs on |count| points and scalars below 2^bits, which
 * lie |step| points and EC2_WORDS words apart.  |blind| is a row with no zero.
 * If the count is 1, only lane 0 of the results is defined.
 */
void ossl_ec2_ladder(EC2_WORK *w, EC2_LADDER *l, const EC2_POINT *p, size_t step,
    const uint64_t *k, size_t bits, size_t count, const EC2_ROW *blind);

/* Each of these finishes a ladder, and destroys l. */
void ossl_ec2_ladder_store(EC2_WORK *w, EC2_POINT *r, EC2_LADDER *l,
    size_t count, int flags);
/* Z comes out 0 if p, k p or (k + 1) p has no lambda form. */
void ossl_ec2_ladder_lambda(EC2_WORK *w, EC2_ROW *r, EC2_LADDER *l);

#endif
