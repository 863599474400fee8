/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * A pooled nonce exists before its message, so unlike stock's it is not hedged:
 * using it twice discloses the private key.  Hence a pool serves only a thread
 * under load, its entries live for milliseconds and in pages that a fork wipes,
 * each refill has fresh entropy from the kernel, and an entry is erased as it
 * is taken.  When in any doubt, this file returns 0 and the caller goes the
 * stock way.
 */

#include <openssl/ec.h>
#include <openssl/err.h>
#include "ec2/curve/batch_plan.h"
#include "ec2/runtime/os.h"
#include "ec2/runtime/random.h"
#include "ec2/runtime/settings.h"
#include "ec2/scheme/ecdsa.h"
#include "ec2/scheme/keys.h"
#include "ec2_batch.h"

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
} ENTRIES;

struct ec2_pool_st {
    EC2_POOL *next;
    const EC2_CURVE *curve;
    EC2_TASK task;
    ENTRIES *entries; /* NULL unless the thread is pooling */
    size_t entry_bytes;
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

/* Counts, because ASYNC jobs share their thread.  It holds for every context. */
static __thread unsigned int bypassed;

void ossl_ec2_pool_bypass(int on)
{
    if (on)
        bypassed++;
    else
        bypassed--;
}

static size_t entry_parts(const EC2_POOL *pool)
{
    return pool->task == EC2_TASK_KEYGEN ? 3 : 2;
}

static size_t entry_words(const EC2_POOL *pool)
{
    return entry_parts(pool) * pool->curve->n.words;
}

static void free_scratch(EC2_POOLS *pools)
{
    ossl_ec2_os_pages_free(pools->scratch, pools->stats.scratch_bytes);
    pools->scratch = NULL;
    pools->stats.scratch_bytes = 0;
}

static void free_entries(EC2_POOLS *pools, EC2_POOL *pool)
{
    if (pool->entries == NULL)
        return;
    ec2_wipe(pool->entries, pool->entry_bytes);
    ossl_ec2_os_pages_free(pool->entries, pool->entry_bytes);
    pools->stats.entry_bytes -= pool->entry_bytes;
    pool->entries = NULL;
    pool->entry_bytes = 0;
}

/* The thread has to show its demand anew. */
static void stop_pooling(EC2_POOLS *pools, EC2_POOL *pool)
{
    free_entries(pools, pool);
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

static void pools_free(EC2_POOLS *pools)
{
    EC2_POOL *pool;

    stop_all(pools);
    while ((pool = pools->first) != NULL) {
        pools->first = pool->next;
        OPENSSL_free(pool);
    }
    OPENSSL_free(pools);
}

static EC2_POOL *find_pool(EC2_POOLS *pools, const EC2_CURVE *curve, EC2_TASK task)
{
    EC2_POOL *pool;

    for (pool = pools->first; pool != NULL; pool = pool->next)
        if (pool->curve == curve && pool->task == task)
            return pool;
    ERR_set_mark();
    if ((pool = OPENSSL_zalloc(sizeof(*pool))) != NULL) {
        pool->curve = curve;
        pool->task = task;
        pool->next = pools->first;
        pools->first = pool;
    }
    ERR_pop_to_mark();
    return pool;
}

/* A clock that ran backwards gives an enormous age. */
static int is_fresh(const ENTRIES *entries, const EC2_TIME *now)
{
    const uint64_t age = now->boot - entries->born.boot;
    const uint64_t drift = now->wall - entries->born.wall - age;

    return age < entries->lifetime && drift + MAX_DRIFT <= 2 * MAX_DRIFT;
}

static int can_serve(const EC2_POOL *pool, const EC2_TIME *now)
{
    return pool->entries != NULL && pool->entries->left > 0
        && pool->epoch == ossl_ec2_epoch() && is_fresh(pool->entries, now);
}

/*
 * Whether a batch expired mostly unused, or long ago.  One that a fork wiped
 * has no lifetime, so a child too must show its own demand.
 */
static int is_abandoned(const ENTRIES *entries, const EC2_TIME *now)
{
    return !is_fresh(entries, now)
        && (entries->left > entries->size / 2
            || now->boot - entries->born.boot >= 2 * entries->lifetime);
}

/* Covers every curve, or one that the thread has left would keep its pages. */
static void stop_abandoned(EC2_POOLS *pools, const EC2_TIME *now)
{
    EC2_POOL *pool;

    for (pool = pools->first; pool != NULL; pool = pool->next)
        if (pool->entries != NULL && is_abandoned(pool->entries, now))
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

static int map_pages(EC2_POOLS *pools, EC2_POOL *pool, const EC2_JOB *job)
{
    const size_t scratch_bytes = ossl_ec2_job_size(job, pool->task);
    const size_t entry_bytes = sizeof(ENTRIES)
        + job->batch.size * entry_words(pool) * sizeof(uint64_t);

    if (pool->entry_bytes != entry_bytes) {
        free_entries(pools, pool);
        if ((pool->entries = ossl_ec2_os_pages_new(entry_bytes)) == NULL)
            return 0;
        pool->entry_bytes = entry_bytes;
        pools->stats.entry_bytes += entry_bytes;
    }
    if (pools->stats.scratch_bytes < scratch_bytes) {
        free_scratch(pools);
        if ((pools->scratch = ossl_ec2_os_pages_new(scratch_bytes)) == NULL)
            return 0;
        pools->stats.scratch_bytes = scratch_bytes;
    }
    return 1;
}

/* Where the words of an entry belong in item i of a job. */
static uint64_t *part_of(const EC2_POOL *pool, const EC2_JOB *job, size_t i, size_t part)
{
    if (pool->task == EC2_TASK_SIGN)
        return part == 0 ? job->inverse[i].w : job->r[i].w;
    if (part == 0)
        return job->k[i].w;
    return part == 1 ? job->p[i].x.w : job->p[i].y.w;
}

static void compute_entries(const EC2_POOL *pool, const EC2_JOB *job)
{
    const size_t words = pool->curve->n.words;
    uint64_t *entry = pool->entries->words;
    size_t i, part;

    (pool->task == EC2_TASK_KEYGEN ? ossl_ec2_keygen : ossl_ec2_ecdsa_prepare)(job, job->batch.size);
    for (i = 0; i < job->batch.size; i++)
        for (part = 0; part < entry_parts(pool); part++, entry += words)
            memcpy(entry, part_of(pool, job, i, part), words * sizeof(*entry));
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
    EC2_JOB *job, EC2_TIME *now)
{
    const size_t size = job->batch.size;
    ENTRIES *entries;
    EC2_LAYOUT layout;
    int ok;

    if (!ossl_ec2_random_is_stock(libctx) || !map_pages(pools, pool, job)
        || !ossl_ec2_tables_find_batch(ossl_ec2_tables(libctx), &job->batch))
        return 0;
    layout = ec2_layout(pools->scratch, pools->stats.scratch_bytes);
    ossl_ec2_job_lay_out(job, &layout, pool->task);
    entries = pool->entries;
    entries->left = 0;
    entries->size = size;
    ok = ossl_ec2_os_time(&entries->born)
        && ossl_ec2_random_scalars(libctx, job, size, 1);
    if (ok)
        compute_entries(pool, job);
    ec2_wipe(pools->scratch, layout.used);
    /* A fork from a signal handler or a callback has zeroed the size. */
    if (!ok || !ossl_ec2_os_time(now) || entries->size != size)
        return 0;
    entries->lifetime = earn_lifetime(pool, now->boot - entries->born.boot);
    entries->left = entries->size;
    pools->stats.refills++;
    return 1;
}

int ossl_ec2_pool_plan(EC2_JOB *job, const EC2_CURVE *curve)
{
    const int backends = ossl_ec2_backend();
    EC2_SINGLE e;

    ossl_ec2_single(&e, curve);
    return backends != EC2_BACKEND_LEGACY
        && ossl_ec2_plan_pool(&job->batch, &e, ossl_ec2_cpu(), backends);
}

static EC2_NOINLINE int refill_if_due(OSSL_LIB_CTX *libctx, EC2_POOLS *pools, EC2_POOL *pool,
    EC2_TIME *now)
{
    const unsigned int this_epoch = ossl_ec2_epoch();
    EC2_JOB job;
    int ok;

    /* Or a program that reseeds before each signature would pay for a batch each time. */
    if (pool->epoch != this_epoch)
        stop_pooling(pools, pool);
    pool->epoch = this_epoch;
    stop_abandoned(pools, now);
    if (!ossl_ec2_pool_plan(&job, pool->curve)) {
        stop_pooling(pools, pool);
        return 0;
    }
    if (pool->entries == NULL && ossl_ec2_pool_mode() != EC2_POOL_ALWAYS
        && !is_under_load(pool, job.batch.size, now))
        return 0;

    pools->refilling = 1;
    ERR_set_mark();
    ok = refill(libctx, pools, pool, &job, now) && can_serve(pool, now);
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
static int take(EC2_POOL *pool, EC2_ITEM *item)
{
    volatile ENTRIES *entries = pool->entries;
    const size_t words = pool->curve->n.words, left = entries->left;
    uint64_t *taken;
    EC2_JOB job;
    size_t i;

    if (left == 0)
        return 0;
    entries->left = left - 1;
    taken = pool->entries->words + (left - 1) * entry_words(pool);
    job.k = &item->k;
    job.p = &item->p;
    job.inverse = &item->inverse;
    job.r = &item->r;
    item->p.infinity = 0;
    for (i = 0; i < entry_parts(pool); i++)
        memcpy(part_of(pool, &job, 0, i), taken + i * words, words * sizeof(*taken));
    ec2_wipe(taken, entry_words(pool) * sizeof(*taken));
    if (entries->size != 0)
        return 1;
    for (i = 0; i < entry_parts(pool); i++)
        ec2_wipe(part_of(pool, &job, 0, i), words * sizeof(*taken));
    return 0;
}

/* The obstacles that are cheap enough to look for on every call. */
static const char *quick_obstacle(const EC2_POOL_USER *user)
{
    if (ossl_ec2_pool_mode() == EC2_POOL_OFF)
        return "it is switched off";
    /* A program with a secure heap wants its secrets there and nowhere else. */
    if (CRYPTO_secure_malloc_initialized())
        return "the secure heap is active";
    return (user->key_flags & EC_FLAG_SM2_RANGE) != 0 ? "the key has the SM2 flag" : NULL;
}

/* A refill meets the others when it maps its pages, and before it draws. */
const char *ossl_ec2_pool_obstacle(const EC2_POOL_USER *user)
{
    const char *obstacle = quick_obstacle(user);
    void *pages;

    if (obstacle != NULL)
        return obstacle;
    if ((pages = ossl_ec2_os_pages_new(1)) == NULL)
        return "this system has no dependable fork detection";
    ossl_ec2_os_pages_free(pages, 1);
    return ossl_ec2_random_is_stock(user->libctx) ? NULL : "the random generator was replaced";
}

static EC2_POOLS *thread_pools(OSSL_LIB_CTX *libctx, int create)
{
    EC2_THREAD *thread = ossl_ec2_thread(libctx, create);

    if (thread != NULL && thread->pools == NULL && create) {
        ERR_set_mark();
        thread->pools = OPENSSL_zalloc(sizeof(*thread->pools));
        thread->pools_free = pools_free;
        ERR_pop_to_mark();
    }
    return thread != NULL ? thread->pools : NULL;
}

int ossl_ec2_pool_take(const EC2_POOL_USER *user, EC2_TASK task, EC2_ITEM *item,
    EC2_POOL **single)
{
    const int allowed = quick_obstacle(user) == NULL;
    EC2_POOLS *pools = thread_pools(user->libctx, allowed);
    EC2_POOL *pool;
    EC2_TIME now;

    *single = NULL;
    if (pools == NULL || pools->refilling || bypassed > 0)
        return 0;
    if (!allowed || (pool = find_pool(pools, user->curve, task)) == NULL
        || !ossl_ec2_os_time(&now)) {
        stop_all(pools);
        return 0;
    }
    if ((!can_serve(pool, &now) && !refill_if_due(user->libctx, pools, pool, &now))
        || !take(pool, item)) {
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
    const EC2_POOLS *pools = thread_pools(libctx, 0);

    if (pools != NULL)
        *stats = pools->stats;
    else
        memset(stats, 0, sizeof(*stats));
}
