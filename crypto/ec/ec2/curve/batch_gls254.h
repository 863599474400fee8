/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The method of gls254.c, with one scalar in each lane, on an ISA that has a tower. */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_BATCH_GLS254_H
#define OSSL_CRYPTO_EC_EC2_CURVE_BATCH_GLS254_H

#include "curve.h"

/* The scratch for b->size items. */
size_t ossl_ec2_batch_gls254_scratch(const EC2_BATCH *b);
/*
 * r[i] = k[i] p[i], for k[i] < n and points of order n.  |blinds| are random
 * elements, or NULL.  Returns 0, having done nothing, if the scratch is too small.
 * The caller wipes the stack.
 */
int ossl_ec2_batch_gls254(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k,
    const EC2_POINT *p, const EC2_ELEMENT *blinds, size_t count, int flags);

#endif
