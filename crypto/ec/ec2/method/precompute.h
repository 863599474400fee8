/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* EC_GROUP_precompute_mult() on a caller-built group, and the table that it leaves. */

#ifndef OSSL_CRYPTO_EC_EC2_METHOD_PRECOMPUTE_H
#define OSSL_CRYPTO_EC_EC2_METHOD_PRECOMPUTE_H

#include "convert.h"

/* By then a table would have saved what it costs, most of which is the test of the order. */
#define EC2_USES_BEFORE_OWN_TABLE 128

int ossl_ec2_group_precompute(EC_GROUP *group, BN_CTX *ctx);
/* Counts a multiple of the generator, and builds the table once those have paid for it. */
void ossl_ec2_group_count_use(const EC_GROUP *group, BN_CTX *ctx);
/* Returns 0 unless the group has a table, and still the parameters that it is for. */
int ossl_ec2_group_precomputed(EC2_SINGLE *e, const EC_GROUP *group);
int ossl_ec2_group_share_table(EC_GROUP *dest, const EC_GROUP *src);
void ossl_ec2_group_drop_table(EC_GROUP *group);

#endif
