/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * What ECDSA verification asks of a built-in curve: whether the x of u g + v q
 * is r modulo n.  All of it is public.  u < n, v and r are in [1, n - 1], and q
 * is any finite point.  The verdict is 1 or 0, or -1 if the sum is infinity.
 */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_SUM_H
#define OSSL_CRYPTO_EC_EC2_CURVE_SUM_H

#include "curve.h"

/* One sum, in two parts that may run at the same time. */
typedef struct {
    EC2_SINGLE e;
    const EC2_SCALAR *u, *v, *r;
    const EC2_POINT *q;
    int in_subgroup; /* q is known to have order n */
    int share; /* the bits of v that part 1 takes over */
    struct {
        EC2_ELEMENT x, l, z;
    } parts[2];
} EC2_SUM;

void ossl_ec2_sum_begin_var(EC2_SUM *sum, const EC2_SINGLE *e, const EC2_SCALAR *u,
    const EC2_SCALAR *v, const EC2_POINT *q, const EC2_SCALAR *r, int threads);
/* Each thread brings its own workspace, which may be NULL only if e's was. */
void ossl_ec2_sum_part_var(EC2_SUM *sum, int part, EC2_WORKSPACE *workspace);
int ossl_ec2_sum_end_var(const EC2_SUM *sum);

/* r = x mod n */
void ossl_ec2_x_mod_n(const EC2_CURVE *curve, EC2_SCALAR *r, const EC2_POINT *p);
/* The verdict on a sum that is already known. */
int ossl_ec2_x_matches_var(const EC2_CURVE *curve, const EC2_POINT *p, const EC2_SCALAR *r);

#endif
