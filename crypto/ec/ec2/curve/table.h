/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Builds the tables that comb.h describes. */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_TABLE_H
#define OSSL_CRYPTO_EC_EC2_CURVE_TABLE_H

#include "curve.h"

EC2_INLINE size_t ec2_table_entries(const EC2_TABLE *table)
{
    return (size_t)1 << (table->window - 1);
}

/*
 * Describes a table for e's ISA, with 2 <= window <= EC2_MAX_WINDOW and 2^window < n.
 * Returns the size of its data.
 */
size_t ossl_ec2_table_init(const EC2_SINGLE *e, EC2_TABLE *table, int window);
/* p has order n.  |scratch| has a point for each entry of a window. */
void ossl_ec2_table_build(const EC2_SINGLE *e, EC2_TABLE *table, uint64_t *data,
    const EC2_POINT *p, EC2_LAMBDA *scratch);

#endif
