/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The multiplications that batch.h chooses among, with one scalar in each lane.
 *
 * Each has a function that gives its scratch for b->size items.  With less, it returns 0,
 * having done nothing.  |blinds| are random elements, or NULL.  The caller wipes the stack.
 */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_BATCH_METHODS_H
#define OSSL_CRYPTO_EC_EC2_CURVE_BATCH_METHODS_H

#include "curve.h"

/* r[i] = k[i] times the table's point, which is public, for k[i] < n. */
int ossl_ec2_batch_comb(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k,
    const EC2_BATCH_TABLE *table, size_t count, int flags);
size_t ossl_ec2_batch_comb_scratch(const EC2_BATCH *b);

/* r[i] = k[i] p[i * step], for finite points and k[i] < 2^bits.  |step| is 1, or 0 for one public point. */
int ossl_ec2_batch_ladder(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k, size_t bits,
    const EC2_POINT *p, size_t step, const EC2_ELEMENT *blinds, size_t count, int flags);
size_t ossl_ec2_batch_ladder_scratch(const EC2_BATCH *b);

/* r[i] = k[i] p[i] on a Koblitz curve, for k[i] < n and points of order n. */
int ossl_ec2_batch_tau(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k, const EC2_POINT *p,
    size_t count, int flags);
size_t ossl_ec2_batch_tau_scratch(const EC2_BATCH *b);

/* The same on GLS254, on an ISA that has a tower. */
int ossl_ec2_batch_gls254(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k,
    const EC2_POINT *p, const EC2_ELEMENT *blinds, size_t count, int flags);
size_t ossl_ec2_batch_gls254_scratch(const EC2_BATCH *b);

#endif
