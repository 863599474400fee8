/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Halve-and-add, where ec2_can_halve() allows.  A half costs two products and a
 * quadratic equation; a step of the ladder costs six products.
 *
 * For k < n and 0 < t <= n->bits, write 2^t k mod n as 2^t whole + fraction, so
 * that k = whole + fraction / 2^t (mod n).  With t = n->bits the whole is 0.
 */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_HALVE_H
#define OSSL_CRYPTO_EC_EC2_CURVE_HALVE_H

#include "curve.h"

/*
 * Lane 0 of r = (fraction / 2^t) p, where p has order n.  Z = 0 may also mean that
 * an addition met an exception.  It needs e->workspace.
 */
void ossl_ec2_halve_var(const EC2_SINGLE *e, EC2_LAMBDA *r, const EC2_SCALAR *k,
    const EC2_POINT *p, int t);
void ossl_ec2_halve_rest(const EC2_MODULUS *n, EC2_SCALAR *whole, const EC2_SCALAR *k, int t);

#endif
