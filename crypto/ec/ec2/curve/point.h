/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Single points: validation, decompression and addition. */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_POINT_H
#define OSSL_CRYPTO_EC_EC2_CURVE_POINT_H

#include "curve.h"

/* All ones if (x, y) satisfies the equation, else zero. */
uint64_t ossl_ec2_on_curve(const EC2_SINGLE *e, const EC2_POINT *p);
/* On a curve with a trace test: all ones if the finite point p has order n, else zero. */
uint64_t ossl_ec2_in_subgroup(const EC2_SINGLE *e, const EC2_POINT *p);
/*
 * Sets p->y from p->x and the lowest bit of y / x.  Returns all ones, or zero
 * if there is no such point.  The field is built in, or of odd degree.
 */
uint64_t ossl_ec2_decompress(const EC2_SINGLE *e, EC2_POINT *p, int y_bit);
/* p = mask ? -p : p */
void ossl_ec2_negate(const EC2_CURVE *curve, EC2_POINT *p, uint64_t mask);
void ossl_ec2_add(const EC2_SINGLE *e, EC2_POINT *r, const EC2_POINT *p, const EC2_POINT *q);

#endif
