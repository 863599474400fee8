/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Builds the tables of comb.h for batches, which serve every back end. */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_BATCH_TABLE_H
#define OSSL_CRYPTO_EC_EC2_CURVE_BATCH_TABLE_H

#include "curve.h"

/*
 * Describes a table with 2 <= window <= EC2_MAX_WINDOW and 2^window < n.  Returns
 * the size of its data.
 */
size_t ossl_ec2_batch_table_init(const EC2_CURVE *curve, EC2_BATCH_TABLE *table, int window);
size_t ossl_ec2_batch_table_scratch(const EC2_SINGLE *e, const EC2_BATCH_TABLE *table);
/* p has order n.  |scratch| has that size, and lies on an EC2_ALIGN boundary. */
void ossl_ec2_batch_table_build(const EC2_SINGLE *e, EC2_BATCH_TABLE *table, uint8_t *data,
    const EC2_POINT *p, void *scratch);

#endif
