/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* EC_POINT_mul(), on built-in and caller-built groups. */

#ifndef OSSL_CRYPTO_EC_EC2_METHOD_POINTS_MUL_H
#define OSSL_CRYPTO_EC_EC2_METHOD_POINTS_MUL_H

#include "../scheme/job.h"
#include "convert.h"

/* The method's slot. */
int ossl_ec2_points_mul(const EC_GROUP *group, EC_POINT *r, const BIGNUM *scalar,
    size_t num, const EC_POINT *points[], const BIGNUM *scalars[], BN_CTX *ctx);

/* Makes a job for one multiple of e's generator, with a table or else a blind. */
int ossl_ec2_job_for_generator(OSSL_LIB_CTX *libctx, EC2_JOB *job, EC2_ITEM *item,
    const EC2_SINGLE *e);

#endif
