/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Per-thread pools of key pairs and of ECDSA nonces.  ec2_batch.c has their rules. */

#ifndef OSSL_CRYPTO_EC_EC2_BATCH_H
#define OSSL_CRYPTO_EC_EC2_BATCH_H

#include "ec2/runtime/libctx.h"
#include "ec2/scheme/job.h"

typedef struct ec2_pool_st EC2_POOL;

/* Who asks for an entry. */
typedef struct {
    OSSL_LIB_CTX *libctx;
    const EC2_CURVE *curve;
    int key_flags; /* of the EC_KEY */
} EC2_POOL_USER;

/*
 * Takes an entry and returns 1.  Its parts have n.words words each: k, x and y for
 * EC2_TASK_KEYGEN, or the inverse and r for EC2_TASK_SIGN.  The caller wipes them.
 * Or returns 0, leaving the error queue alone: the caller then serves itself, and
 * passes *pool to ossl_ec2_pool_served() when it is done.
 */
int ossl_ec2_pool_take(const EC2_POOL_USER *user, EC2_TASK task, uint64_t *const parts[],
    EC2_POOL **pool);
void ossl_ec2_pool_served(EC2_POOL *pool);
/* No entry that any thread's pool holds now will be used. */
void ossl_ec2_pool_flush(void);
/* series: begin api */
/* Between a call with 1 and its call with 0, this thread takes no entry. */
void ossl_ec2_pool_bypass(int on);
/* series: end */

/* series: begin pool-api */
/* Why no pool would serve this user's signatures in the calling thread, or NULL. */
const char *ossl_ec2_pool_obstacle(const EC2_POOL_USER *user);
/* series: end */

typedef struct {
    uint64_t taken; /* entries, since the thread first used the context */
    uint64_t refills;
    uint64_t computed; /* entries, in all those refills */
    size_t entry_bytes; /* mapped now */
    size_t scratch_bytes; /* mapped now, for all threads of the context */
} EC2_POOL_STATS;

/* Of the calling thread. */
void ossl_ec2_pool_stats(OSSL_LIB_CTX *libctx, EC2_POOL_STATS *stats);

#endif
