/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Affine points, one in each lane. */

#ifndef OSSL_CRYPTO_EC_EC2_AFFINE_H
#define OSSL_CRYPTO_EC_EC2_AFFINE_H

#include "work.h"

/* The coordinates of a lane at infinity are arbitrary. */
typedef struct {
    EC2_ROW *x, *y;
    uint8_t infinity[EC2_MAX_LANES];
} EC2_AFFINE;

/*
 * Takes two rows for r and fills them from |count| points, |step| apart.  Spare
 * lanes repeat the first point.
 */
void ossl_ec2_affine_load(EC2_WORK *w, EC2_AFFINE *r, const EC2_POINT *p,
    size_t step, size_t count);
/* Writes the first |count| lanes; with EC2_X_ONLY, p->y is not read. */
void ossl_ec2_affine_store(EC2_WORK *w, EC2_POINT *r, const EC2_AFFINE *p,
    size_t count, int flags);
/* Fills r from the |count| elements that lie |stride| words apart. */
void ossl_ec2_load_some(EC2_WORK *w, EC2_ROW *r, const uint64_t *in,
    size_t stride, size_t count);

/*
 * (x, y) += the point on the line of the given slope whose x differs by dx.
 * Destroys dx.
 */
void ossl_ec2_affine_chord(EC2_WORK *w, EC2_ROW *x, EC2_ROW *y,
    const EC2_ROW *slope, EC2_ROW *dx);
/* p += q, for any points. */
void ossl_ec2_affine_add(EC2_WORK *w, EC2_AFFINE *p, const EC2_AFFINE *q);

#endif
