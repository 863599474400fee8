/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#ifndef OSSL_CRYPTO_EC_EC2_MUL_H
#define OSSL_CRYPTO_EC_EC2_MUL_H

#include "work.h"

/* Whether p lies in the subgroup, and the function below would gain by it. */
int ossl_ec2_has_shortcut_var(const EC2_SINGLE *e, const EC2_POINT *p);

/*
 * Takes rows for k p, with lane 0 in lambda form, by the fastest algorithm for
 * a public k < n.  p is finite, and has order n if |in_subgroup| is set.  Z = 0
 * means that the result is infinity, or that a formula met an exceptional case.
 */
EC2_ROW *ossl_ec2_mul_lambda_var(EC2_WORK *w, const EC2_SCALAR *k,
    const EC2_POINT *p, int in_subgroup);

#endif
