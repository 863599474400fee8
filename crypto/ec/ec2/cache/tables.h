/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Tables on the heap.  When memory is short there is no table, and no error. */

#ifndef OSSL_CRYPTO_EC_EC2_CACHE_TABLES_H
#define OSSL_CRYPTO_EC_EC2_CACHE_TABLES_H

#include <openssl/types.h>
#include "../curve/curve.h"
#include "../system/atomic.h"

/* Holds a table of one kind or the other. */
typedef struct {
    EC2_TABLE table;
    EC2_BATCH_TABLE batch;
    size_t size; /* of the allocation that starts here */
} EC2_OWNED_TABLE;

EC2_OWNED_TABLE *ossl_ec2_table_new(const EC2_SINGLE *e, const EC2_POINT *p, EC2_TABLE_USE use);
void ossl_ec2_table_free(EC2_OWNED_TABLE *table);

/* The table in a slot that threads share.  If that is empty, it gets a new one of p. */
const EC2_BATCH_TABLE *ossl_ec2_batch_table_in(EC2_OWNED_TABLE *TSAN_QUALIFIER *slot,
    const EC2_SINGLE *e, const EC2_POINT *p, int window);

/* The tables of the built-in generators, which a context's threads share without a lock. */

/* Counts a use, and sets e->table once the uses have paid for it. */
void ossl_ec2_tables_find(OSSL_LIB_CTX *libctx, EC2_SINGLE *e);
/* The same for some verifications, which in time get e->public_table instead. */
void ossl_ec2_tables_find_public(OSSL_LIB_CTX *libctx, EC2_SINGLE *e, size_t uses);
/* Sets b->table, or returns 0. */
int ossl_ec2_tables_find_batch(OSSL_LIB_CTX *libctx, EC2_BATCH *b);

#endif
