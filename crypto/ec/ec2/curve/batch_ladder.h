/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The ladder of ladder.h, with one scalar in each lane. */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_BATCH_LADDER_H
#define OSSL_CRYPTO_EC_EC2_CURVE_BATCH_LADDER_H

#include "curve.h"

/* The scratch for b->size items. */
size_t ossl_ec2_batch_ladder_scratch(const EC2_BATCH *b);
/*
 * r[i] = k[i] p[i * step], for finite points and k[i] < 2^bits.  |step| is 1, or 0
 * for one public point.  |blinds| are random elements, or NULL.  Returns 0, having
 * done nothing, if the scratch is too small.  The caller wipes the stack.
 */
int ossl_ec2_batch_ladder(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k, size_t bits,
    const EC2_POINT *p, size_t step, const EC2_ELEMENT *blinds, size_t count, int flags);

#endif
