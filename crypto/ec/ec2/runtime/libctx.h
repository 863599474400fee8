/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* What a library context owns, for all its threads and for each of them. */

#ifndef OSSL_CRYPTO_EC_EC2_RUNTIME_LIBCTX_H
#define OSSL_CRYPTO_EC_EC2_RUNTIME_LIBCTX_H

#include <openssl/types.h>
#include "atomic.h"
#include "helper.h" /* series: helper */
#include "key_tables.h" /* series: key-tables */
#include "scratch.h" /* series: pool */
#include "tables.h"
#include "workers.h" /* series: api */

/* Each of these returns NULL if memory is short, and raises no error. */

EC2_TABLES *ossl_ec2_tables(OSSL_LIB_CTX *libctx);
EC2_KEY_TABLES *TSAN_QUALIFIER *ossl_ec2_key_tables_home(OSSL_LIB_CTX *libctx); /* series: key-tables */
EC2_WORKERS *ossl_ec2_workers(OSSL_LIB_CTX *libctx); /* series: api */

/* series: begin pool */
EC2_SCRATCH *ossl_ec2_scratch(OSSL_LIB_CTX *libctx);
/* Counts a call that no pool served.  Returns whether the curve has now had so many. */
int ossl_ec2_count_call(OSSL_LIB_CTX *libctx, const EC2_CURVE *curve, size_t calls);

typedef struct ec2_pools_st EC2_POOLS; /* see ../../ec2_batch.h */
/* series: end */

/* series: begin method */
/* What random.c keeps while the thread's generator is a stock one. */
typedef struct {
    int is_stock;
    unsigned int epoch; /* in which that was found */
    int fork_id; /* of the process that last took a seed */
    size_t left;
    unsigned char bytes[512]; /* drawn ahead, for blinds and seeds */
} EC2_RANDOM_CACHE;
/* series: end */

/* Wiped and freed when the thread stops, or with the context. */
typedef struct {
    EC2_POOLS *pools; /* series: pool */
    void (*pools_free)(EC2_POOLS *pools); /* series: pool */
    EC2_RANDOM_CACHE random; /* series: method */
    unsigned char workspace[EC2_ALIGN + sizeof(EC2_WORKSPACE)];
} EC2_THREAD;

/* Of the calling thread. */
EC2_THREAD *ossl_ec2_thread(OSSL_LIB_CTX *libctx, int create);
/* Sets e->workspace to the calling thread's. */
void ossl_ec2_find_workspace(OSSL_LIB_CTX *libctx, EC2_SINGLE *e);

#endif
