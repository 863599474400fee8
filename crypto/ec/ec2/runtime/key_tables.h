/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Comb tables for the public keys that keep verifying.  A key is known by its
 * coordinates, so it may be parsed anew for every call.  Threads share the tables
 * without a lock, and a fork cannot leave anyone waiting.
 */

#ifndef OSSL_CRYPTO_EC_EC2_RUNTIME_KEY_TABLES_H
#define OSSL_CRYPTO_EC_EC2_RUNTIME_KEY_TABLES_H

#include "../curve/curve.h"
#include "atomic.h"

/* All of it takes at most 16 MiB, even while tables are being built. */
#define EC2_KEY_TABLES_MOST 16
#define EC2_KEY_TABLES_MEMORY (16 * 1024 * 1024)
/*
 * Each table is paid for by this many verifications without one, of which building
 * it costs less than a quarter.  So no order of keys can make tables a great loss.
 */
#define EC2_USES_BEFORE_KEY_TABLE 512

typedef struct ec2_key_tables_st EC2_KEY_TABLES;

/*
 * Counts a verification with q, a finite point of a built-in curve, and returns q's
 * table or NULL.  Only points of order n get one.  *home starts as NULL, and is set
 * when first needed.  If memory is short, this returns NULL and raises no error.
 */
const EC2_TABLE *ossl_ec2_key_table_borrow_var(EC2_KEY_TABLES *TSAN_QUALIFIER *home, const EC2_SINGLE *e,
    const EC2_POINT *q);
/* Both take NULL too. */
void ossl_ec2_key_table_return(const EC2_TABLE *table);
void ossl_ec2_key_tables_free(EC2_KEY_TABLES *tables);
/* For the benchmark: makes every key that has no table a new one again. */
void ossl_ec2_key_tables_forget_uses(EC2_KEY_TABLES *TSAN_QUALIFIER *home);

#endif
