/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The method of tau.h for Koblitz curves, with one scalar in each lane. */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_BATCH_TAU_H
#define OSSL_CRYPTO_EC_EC2_CURVE_BATCH_TAU_H

#include "curve.h"

/* The scratch for b->size items. */
size_t ossl_ec2_batch_tau_scratch(const EC2_BATCH *b);
/*
 * r[i] = k[i] p[i], for k[i] < n and points of order n.  Returns 0, having done
 * nothing, if the scratch is too small.  The caller wipes the stack.
 */
int ossl_ec2_batch_tau(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k, const EC2_POINT *p,
    size_t count, int flags);

#endif
