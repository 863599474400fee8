/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Halve-and-add.  On a built-in curve with h = 2 and odd m, each point of the
 * subgroup has one half in it, which costs two products and a quadratic
 * equation; a step of the ladder costs six products.
 */

#ifndef OSSL_CRYPTO_EC_EC2_HALVE_H
#define OSSL_CRYPTO_EC_EC2_HALVE_H

#include "work.h"

EC2_INLINE int ec2_can_halve(const EC2_CURVE *curve)
{
    return curve->h == 2 && curve->field->m % 2 == 1;
}

/*
 * For k < n and 0 < t <= n->bits, write 2^t k mod n as 2^t whole + fraction, so
 * that k = whole + fraction / 2^t (mod n).  With t = n->bits the whole is 0.
 *
 * The first function takes rows for (fraction / 2^t) p, with lane 0 in lambda
 * form, where p has order n.  Z = 0 may also mean "try again".
 */
EC2_ROW *ossl_ec2_halve_var(EC2_WORK *w, const EC2_SCALAR *k, const EC2_POINT *p,
    int t);
void ossl_ec2_halve_rest(const EC2_MODULUS *n, EC2_SCALAR *whole,
    const EC2_SCALAR *k, int t);

#endif
