/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Per-thread pools of key pairs and of ECDSA nonces.
 *
 * A pooled nonce exists before its message, so unlike stock's it is not hedged:
 * using it twice discloses the private key.  Hence a pool serves only a thread
 * under load, its entries live for milliseconds and in pages that a fork wipes,
 * each refill has fresh entropy from the kernel, and an entry is erased as it
 * is taken.  When in any doubt, this file returns 0 and the caller goes the
 * stock way.
 */

#include "ec2_local.h"

#define MILLISECOND UINT64_C(1000000)
/* A thread is under load if it idles no longer over a batch's worth of calls. */
#define LIFETIME (20 * MILLISECOND)
/* If the two clocks move further apart, the machine was suspended or restored. */
#define MAX_DRIFT (2 * MILLISECOND)

/* Lives in wipe-on-fork pages, and all zero means empty. */
typedef struct {
    size_t size; /* entries at the last refill */
    size_t left;
    EC2_TIME born; /* read before the refill drew its entropy */
    uint64_t lifetime;
    uint64_t words[];
} BATCH;

struct ec2_pool_st {
    EC2_POOL *next;
    const EC2_CURVE *curve;
    EC2_KIND kind;
    BATCH *batch; /* NULL unless the thread is pooling */
    size_t batch_bytes;
    uint64_t shortest_refill; /* 0 before the first */
    unsigned int epoch; /* in which the batch was begun, or the calls counted */
    /* The recent single calls, the idle time between them, and the last return */
    size_t calls;
    uint64_t idle, returned;
};

struct ec2_pools_st {
    EC2_POOL *first;
    void *scratch; /* wiped after each refill, and freed with the last batch */
    int refilling; /* an ASYNC job or a seed source may get back in */
    EC2_POOL_STATS stats;
};

/* A batch is void once this has moved. */
static unsigned int epoch;

void ossl_ec2_pool_flush(void)
{
    __atomic_fetch_add(&epoch, 1, __ATOMIC_SEQ_CST);
}

static unsigned int current_epoch(void)
{
    return __atomic_load_n(&epoch, __ATOMIC_SEQ_CST);
}

/* Counts, because ASYNC jobs share their thread.  It holds for every context. */
static __thread unsigned int bypassed;

void ossl_ec2_pool_bypass(int on)
{
    if (on)
        bypassed++;
    else
        bypassed--;
}

static size_t entry_words(const EC2_POOL *pool)
{
    return (pool->kind == EC2_KEYS ? 3 : 2) * (size_t)pool->curve->n.words;
}

static void free_scratch(EC2_POOLS *pools)
{
    ossl_ec2_os_pages_free(pools->scratch, pools->stats.scratch_bytes);
    pools->scratch = NULL;
    pools->stats.scratch_bytes = 0;
}

static void free_batch(EC2_POOLS *pools, EC2_POOL *pool)
{
    if (pool->batch == NULL)
        return;
    ec2_wipe(pool->batch, pool->batch_bytes);
    ossl_ec2_os_pages_free(pool->batch, pool->batch_bytes);
    pools->stats.entry_bytes -= pool->batch_bytes;
    pool->batch = NULL;
    pool->batch_bytes = 0;
}

/* The thread has to show its demand anew. */
static void stop_pooling(EC2_POOLS *pools, EC2_POOL *pool)
{
    free_batch(pools, pool);
    pool->calls = 0;
    pool->idle = 0;
    if (pools->stats.entry_bytes == 0)
        free_scratch(pools);
}

static void stop_all(EC2_POOLS *pools)
{
    EC2_POOL *pool;

    for (pool = pools->first; pool != NULL; pool = pool->next)
        stop_pooling(pools, pool);
}

EC2_POOLS *ossl_ec2_pools_new(void)
{
    return OPENSSL_zalloc(sizeof(EC2_POOLS));
}

void ossl_ec2_pools_free(EC2_POOLS *pools)
{
    EC2_POOL *pool;

    if (pools == NULL)
        return;
    stop_all(pools);
    while ((pool = pools->first) != NULL) {
        pools->first = pool->next;
        OPENSSL_free(pool);
    }
    OPENSSL_free(pools);
}

static EC2_POOL *find_pool(EC2_POOLS *pools, const EC2_CURVE *curve, EC2_KIND kind)
{
    EC2_POOL *pool;

    for (pool = pools->first; pool != NULL; pool = pool->next)
        if (pool->curve == curve && pool->kind == kind)
            return pool;
    ERR_set_mark();
    if ((pool = OPENSSL_zalloc(sizeof(*pool))) != NULL) {
        pool->curve = curve;
        pool->kind = kind;
        pool->next = pools->first;
        pools->first = pool;
    }
    ERR_pop_to_mark();
    return pool;
}

/* A clock that ran backwards gives an enormous age. */
static int is_fresh(const BATCH *batch, const EC2_TIME *now)
{
    const uint64_t age = now->boot - batch->born.boot;
    const uint64_t drift = now->wall - batch->born.wall - age;

    return age < batch->lifetime && drift + MAX_DRIFT <= 2 * MAX_DRIFT;
}

static int can_serve(const EC2_POOL *pool, const EC2_TIME *now)
{
    return pool->batch != NULL && pool->batch->left > 0
        && pool->epoch == current_epoch() && is_fresh(pool->batch, now);
}

/*
 * Whether a batch expired mostly unused, or long ago.  One that a fork wiped
 * has no lifetime, so a child too must show its own demand.
 */
static int is_abandoned(const BATCH *batch, const EC2_TIME *now)
{
    return !is_fresh(batch, now)
        && (batch->left > batch->size / 2
            || now->boot - batch->born.boot >= 2 * batch->lifetime);
}

/* Covers every curve, or one that the thread has left would keep its pages. */
static void stop_abandoned(EC2_POOLS *pools, const EC2_TIME *now)
{
    EC2_POOL *pool;

    for (pool = pools->first; pool != NULL; pool = pool->next)
        if (pool->batch != NULL && is_abandoned(pool->batch, now))
            stop_pooling(pools, pool);
}

static int is_under_load(EC2_POOL *pool, size_t size, const EC2_TIME *now)
{
    const uint64_t gap = now->boot - pool->returned;

    if (pool->calls > 0 && gap < LIFETIME - pool->idle) {
        pool->idle += gap;
    } else {
        pool->calls = 0;
        pool->idle = 0;
    }
    return pool->calls++ >= size;
}

static int map_pages(EC2_POOLS *pools, EC2_POOL *pool, const EC2_RUN *run)
{
    const size_t scratch_bytes = ossl_ec2_run_memory(run);
    const size_t batch_bytes = sizeof(BATCH)
        + run->batch.size * entry_words(pool) * sizeof(uint64_t);

    if (pool->batch_bytes != batch_bytes) {
        free_batch(pools, pool);
        if ((pool->batch = ossl_ec2_os_pages_new(batch_bytes)) == NULL)
            return 0;
        pool->batch_bytes = batch_bytes;
        pools->stats.entry_bytes += batch_bytes;
    }
    if (pools->stats.scratch_bytes < scratch_bytes) {
        free_scratch(pools);
        if ((pools->scratch = ossl_ec2_os_pages_new(scratch_bytes)) == NULL)
            return 0;
        pools->stats.scratch_bytes = scratch_bytes;
    }
    return 1;
}

static void compute_entries(const EC2_POOL *pool, const EC2_RUN *run)
{
    const size_t words = pool->curve->n.words, len = words * sizeof(uint64_t);
    uint64_t *entry = pool->batch->words;
    size_t i;

    if (pool->kind == EC2_KEYS)
        ossl_ec2_run_keys(run, run->batch.size);
    else
        ossl_ec2_run_nonces(run, run->batch.size);
    for (i = 0; i < run->batch.size; i++, entry += entry_words(pool)) {
        if (pool->kind == EC2_KEYS) {
            memcpy(entry, run->k[i].w, len);
            memcpy(entry + words, run->points[i].x, len);
            memcpy(entry + 2 * words, run->points[i].y, len);
        } else {
            memcpy(entry, run->k_inverse[i].w, len);
            memcpy(entry + words, run->k[i].w, len);
        }
    }
}

/*
 * A slow refill earns its batch a longer life, but only as far as an earlier one
 * was as slow: a single long refill may have been a suspension.
 */
static uint64_t earn_lifetime(EC2_POOL *pool, uint64_t took)
{
    const int first = pool->shortest_refill == 0;

    if (first || took < pool->shortest_refill)
        pool->shortest_refill = took > 0 ? took : 1;
    return LIFETIME + (first ? 0 : 2 * pool->shortest_refill);
}

/* On success, *now is a reading from after the refill. */
static int refill(OSSL_LIB_CTX *libctx, EC2_POOLS *pools, EC2_POOL *pool,
    EC2_RUN *run, EC2_TIME *now)
{
    const size_t size = run->batch.size;
    BATCH *batch;
    int ok;

    if (!ossl_ec2_random_is_stock(libctx) || !map_pages(pools, pool, run)
        || !ossl_ec2_run_attach(run, libctx, pools->scratch))
        return 0;
    batch = pool->batch;
    batch->left = 0;
    batch->size = size;
    ok = ossl_ec2_os_time(&batch->born)
        && ossl_ec2_random_scalars(libctx, &pool->curve->n, run->k, size, 1,
            run->points, size * sizeof(*run->points));
    if (ok)
        compute_entries(pool, run);
    ec2_wipe(pools->scratch, ossl_ec2_run_memory(run));
    /* A fork from a signal handler or a callback has zeroed the size. */
    if (!ok || !ossl_ec2_os_time(now) || batch->size != size)
        return 0;
    batch->lifetime = earn_lifetime(pool, now->boot - batch->born.boot);
    batch->left = batch->size;
    pools->stats.refills++;
    return 1;
}

static int refill_if_due(OSSL_LIB_CTX *libctx, EC2_POOLS *pools, EC2_POOL *pool,
    EC2_POOL_MODE mode, EC2_TIME *now)
{
    const unsigned int this_epoch = current_epoch();
    EC2_RUN run;
    int ok;

    /* Or a program that reseeds before each signature would pay for a batch each time. */
    if (pool->epoch != this_epoch)
        stop_pooling(pools, pool);
    pool->epoch = this_epoch;
    stop_abandoned(pools, now);
    if (!ossl_ec2_run_plan(&run, pool->curve)) {
        stop_pooling(pools, pool);
        return 0;
    }
    if (pool->batch == NULL && mode != EC2_POOL_ALWAYS
        && !is_under_load(pool, run.batch.size, now))
        return 0;

    pools->refilling = 1;
    ERR_set_mark();
    ok = refill(libctx, pools, pool, &run, now) && can_serve(pool, now);
    ERR_pop_to_mark();
    pools->refilling = 0;
    if (!ok)
        stop_pooling(pools, pool);
    return ok;
}

/*
 * A signal handler may fork at any point here.  The child then finds the size
 * zeroed, and drops whatever part of the entry it has copied.
 */
static int take(EC2_POOL *pool, EC2_SCALAR entry[3])
{
    volatile BATCH *batch = pool->batch;
    const size_t words = pool->curve->n.words, left = batch->left;
    uint64_t *taken;
    size_t i;

    if (left == 0)
        return 0;
    batch->left = left - 1;
    taken = pool->batch->words + (left - 1) * entry_words(pool);
    for (i = 0; i * words < entry_words(pool); i++)
        memcpy(entry[i].w, taken + i * words, words * sizeof(*taken));
    ec2_wipe(taken, entry_words(pool) * sizeof(*taken));
    if (batch->size != 0)
        return 1;
    ec2_wipe(entry, 3 * sizeof(*entry));
    return 0;
}

int ossl_ec2_pool_take(OSSL_LIB_CTX *libctx, const EC2_CURVE *curve,
    EC2_KIND kind, EC2_SCALAR entry[3], EC2_POOL **single)
{
    const EC2_POOL_MODE mode = ossl_ec2_pool_mode();
    /* A program with a secure heap wants its secrets there and nowhere else. */
    const int allowed = mode != EC2_POOL_OFF && !CRYPTO_secure_malloc_initialized();
    EC2_POOLS *pools = ossl_ec2_thread_pools(libctx, allowed);
    EC2_POOL *pool;
    EC2_TIME now;

    *single = NULL;
    if (pools == NULL || pools->refilling || bypassed > 0)
        return 0;
    if (!allowed || (pool = find_pool(pools, curve, kind)) == NULL
        || !ossl_ec2_os_time(&now)) {
        stop_all(pools);
        return 0;
    }
    if ((!can_serve(pool, &now) && !refill_if_due(libctx, pools, pool, mode, &now))
        || !take(pool, entry)) {
        *single = pool;
        return 0;
    }
    pools->stats.taken++;
    return 1;
}

void ossl_ec2_pool_served(EC2_POOL *pool)
{
    EC2_TIME now;

    if (pool != NULL && ossl_ec2_os_time(&now))
        pool->returned = now.boot;
}

void ossl_ec2_pool_stats(OSSL_LIB_CTX *libctx, EC2_POOL_STATS *stats)
{
    const EC2_POOLS *pools = ossl_ec2_thread_pools(libctx, 0);

    if (pools != NULL)
        *stats = pools->stats;
    else
        memset(stats, 0, sizeof(*stats));
}
