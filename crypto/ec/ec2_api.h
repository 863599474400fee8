/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Behind <openssl/ec2.h>.  A call goes in three steps:
 *
 * 1. It finds the items that the default provider would serve on a built-in
 *    curve, and sorts them by curve.
 * 2. Workers compute those in chunks.  A worker settles only the plain cases.
 *    Whatever is odd or deserves an error, it leaves alone.
 * 3. The calling thread makes the single EVP_PKEY call for all that is left, so
 *    that each error, and its verdict, is the single call's own.
 */

#ifndef OSSL_CRYPTO_EC_EC2_API_H
#define OSSL_CRYPTO_EC_EC2_API_H

#include "ec2_local.h"
#include <openssl/ec2.h>
#include <openssl/evp.h>

/* ec2_api_keys.c: which keys may be batched */

typedef struct {
    OSSL_LIB_CTX *libctx;
    const char *propq;
    int (*init)(EVP_PKEY_CTX *ctx); /* such as EVP_PKEY_sign_init() */
    EVP_KEYMGMT *keymgmt; /* the default provider's, once a key has passed */
    /* The last verdicts for legacy keys, and for provided ones */
    struct {
        int known, passed;
        const OSSL_PROVIDER *origin;
    } probes[2];
} EC2_RESOLVER;

/*
 * The EC_KEY that the single call would work on, if that call would reach this
 * library's own code; else NULL.  It lives as long as pkey.  The caller frees
 * resolver->keymgmt, and discards errors.
 */
const EC_KEY *ossl_ec2_resolve(EC2_RESOLVER *resolver, EVP_PKEY *pkey);

/* ec2_api_plan.c: where and whether to batch */

/* Chooses the ISA for so many combs, or ladders.  Returns 0 for the legacy code. */
int ossl_ec2_plan_items(EC2_RUN *run, const EC2_CURVE *curve, size_t count, int ladders);
size_t ossl_ec2_whole_blocks(const EC2_RUN *run, size_t count);
/* Whether so many items go faster together, or the user named a back end. */
int ossl_ec2_comb_pays(const EC2_RUN *run, size_t count);
int ossl_ec2_ladder_pays(const EC2_RUN *run, size_t count);

/* ec2_api_call.c: the three steps */

typedef struct {
    size_t index; /* in the caller's arrays */
    const EC2_CURVE *curve;
    const EC_KEY *key, *peer;
} EC2_ITEM;

typedef struct ec2_call_st EC2_CALL;

/* One thread's share of the items on one curve. */
typedef struct {
    const EC2_CALL *call;
    EC2_ITEM *items;
    size_t count;
    EC2_SINGLE single;
    EC2_RUN run;
    /* run.batch.size of each, besides the run's own */
    EC2_SCALAR *scalars[2];
    EC2_POINT *points;
    const EC2_ITEM **lanes; /* the item in each place of those arrays */
} EC2_WORKER;

/* Takes from 1 to w->run.batch.size items. */
typedef void EC2_CHUNK_FN(EC2_WORKER *w, const EC2_ITEM *items, size_t count,
    const void *arg);

typedef struct {
    int (*init)(EVP_PKEY_CTX *ctx);
    /* Makes the single call for item i, on a context that init has prepared. */
    int (*single)(const EC2_CALL *call, EVP_PKEY_CTX *ctx, size_t i);
    void (*work)(EC2_WORKER *w);
    /* For qsort() on the items of one curve; may be NULL. */
    int (*compare)(const void *a, const void *b);
    unsigned int flags;
} EC2_OPERATION;

#define EC2_OP_SECRET 1 /* its scratch holds secrets */
#define EC2_OP_SEEDED 2 /* it needs call->seed */
#define EC2_OP_ONLY_COMB 4 /* it has nothing to offer where the comb does not pay */

struct ec2_call_st {
    const EC2_OPERATION *op;
    EC2_RESOLVER resolver;
    size_t count;
    int *status;
    /* The caller's arrays, where the operation has them */
    EVP_PKEY *const *keys, *const *peers;
    EVP_PKEY **new_keys;
    const unsigned char *const *digests, *const *sigs;
    const size_t *digest_lens, *sig_lens;
    unsigned char *const *out;
    size_t *out_lens;
    unsigned char seed[32];
};

/* |complete| says that none of the operation's own arrays is NULL. */
int ossl_ec2_call(EC2_CALL *call, OSSL_LIB_CTX *libctx, const char *propq,
    int complete);
void ossl_ec2_each_chunk(EC2_WORKER *w, const EC2_ITEM *items, size_t count,
    EC2_CHUNK_FN *fn, const void *arg);
/* Loads a public key.  Returns 0 unless it is finite, reduced and on the curve. */
int ossl_ec2_load_public_var(const EC2_SINGLE *e, EC2_POINT *q, const EC_KEY *key);
int ossl_ec2_has_order_n_var(const EC2_SINGLE *e, const EC2_POINT *q);

/* ec2_api_info.c */

const char *ossl_ec2_backend_name(const EC2_ISA *isa);

/* ec2_api_threads.c */

/*
 * Shares w->items among the calling thread and as many of the context's threads
 * as are free and worth starting.  Each runs fn on its own copy of w.
 */
void ossl_ec2_share_work(const EC2_WORKER *w, void (*fn)(EC2_WORKER *w));

#endif
