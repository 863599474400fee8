/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../kernel/check.h"
#include "gcd.h"
#include "inverse.h"

static const EC2_SCALAR one = { { 1 } };

/* r = a / b mod n */
static void divide(const EC2_MODULUS *n, EC2_SCALAR *r, const EC2_SCALAR *a, const EC2_SCALAR *b)
{
    EC2_GCD gcd;

    ossl_ec2_gcd_begin(&gcd, n, a, b);
    ossl_ec2_gcd_end(&gcd, r);
}

void ossl_ec2_scalar_inv(const EC2_MODULUS *n, EC2_SCALAR *r, const EC2_SCALAR *a)
{
    divide(n, r, &one, a);
}

void ossl_ec2_scalar_inv_var(const EC2_MODULUS *n, EC2_SCALAR *r, const EC2_SCALAR *a)
{
    ossl_ec2_divide_var(n, r, &one, a);
}

/*
 * Hankerson, Menezes and Vanstone, Algorithm 2.26.  The stray factors of 1 / R
 * in the two passes cancel.
 */
EC2_INLINE void invert_all(const EC2_MODULUS *n, EC2_SCALAR *r, const EC2_SCALAR *a,
    size_t count, int public)
{
    EC2_SCALAR inverse;
    size_t i;

    EC2_CHECK(count >= 1 && r != a);
    r[0] = a[0];
    for (i = 1; i < count; i++)
        ossl_ec2_scalar_mul(n, &r[i], &r[i - 1], &a[i]);
    if (public)
        ossl_ec2_divide_var(n, &inverse, &n->r1, &r[count - 1]);
    else
        divide(n, &inverse, &n->r2, &r[count - 1]);
    for (i = count - 1; i > 0; i--) {
        ossl_ec2_scalar_mul(n, &r[i], &r[i - 1], &inverse);
        ossl_ec2_scalar_mul(n, &inverse, &inverse, &a[i]);
    }
    r[0] = inverse;
    ec2_wipe(&inverse, sizeof(inverse));
}

void ossl_ec2_scalar_inv_batch(const EC2_MODULUS *n, EC2_SCALAR *r, const EC2_SCALAR *a,
    size_t count)
{
    invert_all(n, r, a, count, 0);
}

void ossl_ec2_scalar_inv_batch_var(const EC2_MODULUS *n, EC2_SCALAR *r, const EC2_SCALAR *a,
    size_t count)
{
    invert_all(n, r, a, count, 1);
}
