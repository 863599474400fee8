/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Lambda-projective points (Oliveira, Lopez, Aranha and Rodriguez-Henriquez).
 * A point is three consecutive rows (X, L, Z), with x = X / Z and
 * x + y / x = L / Z; Z = 0 is infinity.  Its negative is (X, L + Z, Z).  The
 * point with x = 0 has no such form.  Results may be operands.
 */

#ifndef OSSL_CRYPTO_EC_EC2_LAMBDA_H
#define OSSL_CRYPTO_EC_EC2_LAMBDA_H

#include "work.h"

#define EC2_X(w, p) (p)
#define EC2_L(w, p) ((p) + (w)->size)
#define EC2_Z(w, p) ((p) + 2 * (w)->size)

/* r = (x, y), scaled by a non-zero row. */
void ossl_ec2_lambda_from_affine(EC2_WORK *w, EC2_ROW *r, const EC2_ROW *x,
    const EC2_ROW *y, const EC2_ROW *scale);
/* Lane 0 of a single operation's result.  Destroys p. */
void ossl_ec2_lambda_store(EC2_WORK *w, EC2_POINT *r, EC2_ROW *p, int flags);

/* r = mask ? p : q */
void ossl_ec2_lambda_select(EC2_WORK *w, EC2_ROW *r, const uint8_t *mask,
    const EC2_ROW *p, const EC2_ROW *q);

/* r = 2p, for any p of odd order. */
void ossl_ec2_lambda_double(EC2_WORK *w, EC2_ROW *r, const EC2_ROW *p);

/*
 * r = p + q, for finite points with p != +-q and a sum whose x is not 0.  In
 * any other case Z comes out 0, and stays 0 through further additions, so that
 * a computation on public values can check once at its end.
 */
void ossl_ec2_lambda_add(EC2_WORK *w, EC2_ROW *r, const EC2_ROW *p,
    const EC2_ROW *q);
/* The same, where q is only two rows and has Z = 1. */
void ossl_ec2_lambda_add_mixed(EC2_WORK *w, EC2_ROW *r, const EC2_ROW *p,
    const EC2_ROW *q);

/* p += q, for any points of odd order, in a single operation. */
void ossl_ec2_lambda_add_complete(EC2_WORK *w, EC2_ROW *p, const EC2_ROW *q);
/* Lane 0 of p = the sum of its one or two lanes, which are any such points. */
void ossl_ec2_lambda_sum_lanes(EC2_WORK *w, EC2_ROW *p);

#endif
