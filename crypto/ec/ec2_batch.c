/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * A pooled nonce exists before its message, so unlike stock's it is not hedged:
 * using it twice discloses the private key.  Hence a pool serves only a thread
 * under load, its entries live for milliseconds and in pages that a fork wipes,
 * each refill has fresh entropy from the kernel, a snapshot's signal is checked
 * before each use, and an entry is erased as it is taken.  When in any doubt,
 * this file returns 0 and the caller serves itself.
 */

#include <openssl/ec.h>
#include <openssl/err.h>
#include "crypto/ec2.h"
#include "internal/thread_once.h"
#include "ec2/curve/batch_plan.h"
#include "ec2/kernel/wipe.h"
#include "ec2/runtime/atomic.h"
#include "ec2/runtime/budget.h"
#include "ec2/runtime/generation.h"
#include "ec2/runtime/os.h"
#include "ec2/runtime/random.h"
#include "ec2/runtime/settings.h"
#include "ec2/scheme/ecdsa.h"
#include "ec2/scheme/keys.h"
#include "ec2_batch.h"

#define MILLISECOND UINT64_C(1000000)
/* A thread is under load if it idles no longer over load_calls() calls. */
#define LIFETIME (20 * MILLISECOND)
/* If the two clocks move further apart, the machine was suspended or restored. */
#define MAX_DRIFT (2 * MILLISECOND)

/* The calls that show load, where a batch has more items than this. */
#define LOAD_CALLS 128

/* For a thread's entries on one curve, so that with the rest of it they fit in 64 KiB. */
#define ROOM_FOR_NONCES (36 * 1024)
#define ROOM_FOR_KEYS (16 * 1024)

/* Lives in wipe-on-fork pages, and all zero means empty. */
typedef struct {
    size_t size; /* entries at the last refill */
    size_t left;
    EC2_TIME born; /* read before the refill drew its entropy */
    uint64_t generation; /* likewise */
    uint64_t ready; /* the boot clock after the refill */
    uint64_t lifetime;
    uint64_t words[];
} ENTRIES;

struct ec2_pool_st {
    EC2_POOL *next;
    const EC2_CURVE *curve;
    EC2_TASK task;
    unsigned int epoch; /* in which the plan was made, the calls counted, and the batch begun */
    ENTRIES *entries; /* NULL unless the thread is pooling */
    size_t entry_bytes;
    uint64_t shortest_refill; /* 0 before the first */
    /* The single calls since the last refill or pause, the idle time between them, and the last return */
    size_t calls;
    uint64_t idle, returned;
    int is_planned, can_batch, table_is_paid;
    EC2_BATCH plan; /* of a full batch */
    EC2_BUDGET budget;
    size_t unpaid; /* entries taken, for which the budget has no credit yet */
};

struct ec2_pools_st {
    EC2_POOL *first;
    int refilling; /* an ASYNC job or a seed source may get back in */
    EC2_POOL_STATS stats;
    EC2_SCRATCH *scratch; /* the context's, once the thread has joined its users */
    EC2_AREA *last_area;
    EC2_SIGNAL_READER reader;
};

/* series: begin api */
/*
 * Holds a count, because ASYNC jobs share their thread, and holds it for every context.
 * Keys are scarce, so only a program that bypasses the pools takes this one.
 */
static CRYPTO_THREAD_LOCAL bypass_key;
static CRYPTO_ONCE bypass_once = CRYPTO_ONCE_STATIC_INIT;
static TSAN_QUALIFIER int has_bypass_key;

DEFINE_RUN_ONCE_STATIC(make_bypass_key)
{
    tsan_st_rel(&has_bypass_key, CRYPTO_THREAD_init_local(&bypass_key, NULL));
    return has_bypass_key;
}

static uintptr_t bypasses(void)
{
    return tsan_ld_acq(&has_bypass_key) ? (uintptr_t)CRYPTO_THREAD_get_local(&bypass_key) : 0;
}

/* If the thread cannot be marked, no thread has a pool from then on. */
void ossl_ec2_pool_bypass(int on)
{
    const uintptr_t count = bypasses();

    if ((on || count > 0)
        && (!RUN_ONCE(&bypass_once, make_bypass_key)
            || !CRYPTO_THREAD_set_local(&bypass_key, (void *)(on ? count + 1 : count - 1))))
        ossl_ec2_set_pool_mode(EC2_POOL_OFF);
}
/* series: end */

static size_t entry_parts(const EC2_POOL *pool)
{
    return pool->task == EC2_TASK_KEYGEN ? 3 : 2;
}

static size_t entry_size(const EC2_POOL *pool)
{
    return entry_parts(pool) * pool->curve->n.words * sizeof(uint64_t);
}

static void free_entries(EC2_POOLS *pools, EC2_POOL *pool)
{
    if (pool->entries == NULL)
        return;
    /* The rest is zero already, and some of its pages were never touched. */
    ec2_wipe(pool->entries, sizeof(ENTRIES) + pool->entries->size * entry_size(pool));
    ossl_ec2_os_pages_free(pool->entries, pool->entry_bytes);
    pools->stats.entry_bytes -= pool->entry_bytes;
    pool->entries = NULL;
    pool->entry_bytes = 0;
    pool->budget.entry_bytes = 0;
}

/* The thread has to show its demand anew. */
static void stop_pooling(EC2_POOLS *pools, EC2_POOL *pool)
{
    free_entries(pools, pool);
    pool->calls = 0;
    pool->idle = 0;
    pool->unpaid = 0;
    pool->budget.credit = pool->budget.needed = 0;
}

static void stop_all(EC2_POOLS *pools)
{
    EC2_POOL *pool;

    for (pool = pools->first; pool != NULL; pool = pool->next) {
        stop_pooling(pools, pool);
        pool->budget.scratch_bytes = 0;
    }
    if (pools->scratch != NULL)
        ossl_ec2_scratch_leave(pools->scratch);
    pools->scratch = NULL;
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

static int read_generation(EC2_POOLS *pools, uint64_t *generation)
{
    return ossl_ec2_generation(ossl_ec2_signal(), &pools->reader, generation);
}

/* A batch from before a snapshot is erased, and the thread has to show its demand anew. */
static int can_serve(EC2_POOLS *pools, EC2_POOL *pool, const EC2_TIME *now)
{
    uint64_t generation;

    if (pool->entries == NULL || pool->entries->left == 0 || pool->epoch != ossl_ec2_epoch()
        || !is_fresh(pool->entries, now))
        return 0;
    if (read_generation(pools, &generation) && generation == pool->entries->generation)
        return 1;
    stop_pooling(pools, pool);
    return 0;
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

/* A back end that the user has named gets full batches, whatever they cost. */
static int is_budgeted(const EC2_POOL *pool)
{
    return !pool->plan.forced && ossl_ec2_pool_mode() != EC2_POOL_ALWAYS;
}

static size_t load_calls(const EC2_POOL *pool)
{
    const size_t lanes = pool->plan.ops->lanes;
    const size_t enough = 2 * lanes > LOAD_CALLS ? 2 * lanes : LOAD_CALLS;

    return is_budgeted(pool) && enough < pool->plan.size ? enough : pool->plan.size;
}

/* Credit outlasts the count only while the load does. */
static int is_under_load(EC2_POOL *pool, const EC2_TIME *now)
{
    const uint64_t gap = now->boot - pool->returned;

    if (pool->calls > 0 && gap < LIFETIME - pool->idle) {
        pool->idle += gap;
    } else {
        if (pool->calls < load_calls(pool) || gap >= LIFETIME)
            pool->budget.credit = 0;
        pool->calls = 0;
        pool->idle = 0;
    }
    return pool->calls++ >= load_calls(pool);
}

/* How many calls a lifetime would see, at the pace since the last refill; or SIZE_MAX. */
static size_t pace(const EC2_POOL *pool, const EC2_TIME *now)
{
    const ENTRIES *entries = pool->entries;
    uint64_t calls;

    if (entries == NULL || now->boot == entries->ready)
        return SIZE_MAX;
    calls = (entries->size - entries->left + pool->calls) * LIFETIME / (now->boot - entries->ready);
    return calls < SIZE_MAX ? (size_t)calls : SIZE_MAX;
}

static size_t size_limit(const EC2_POOL *pool)
{
    const size_t room = pool->task == EC2_TASK_SIGN ? ROOM_FOR_NONCES : ROOM_FOR_KEYS;

    return ossl_ec2_budget_limit(&pool->plan, (room - sizeof(ENTRIES)) / entry_size(pool));
}

static int map_entries(EC2_POOLS *pools, EC2_POOL *pool, size_t limit)
{
    const size_t bytes = sizeof(ENTRIES) + limit * entry_size(pool);

    if (pool->entry_bytes == bytes)
        return 1;
    free_entries(pools, pool);
    if ((pool->entries = ossl_ec2_os_pages_new(bytes)) == NULL)
        return 0;
    pool->entry_bytes = bytes;
    pools->stats.entry_bytes += bytes;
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
static EC2_NOINLINE int refill(OSSL_LIB_CTX *libctx, EC2_POOLS *pools, EC2_POOL *pool,
    EC2_AREA *area, size_t size, EC2_TIME *now)
{
    ENTRIES *entries = pool->entries;
    EC2_LAYOUT layout;
    EC2_JOB job;
    int ok;

    job.batch = pool->plan;
    if (!ossl_ec2_scratch_grow(area, ossl_ec2_job_size(&job, pool->task))
        || !ossl_ec2_tables_find_batch(ossl_ec2_tables(libctx), &job.batch))
        return 0;
    job.batch.size = size;
    layout = ec2_layout(area->pages, area->size);
    ossl_ec2_job_lay_out(&job, &layout, pool->task);
    ec2_wipe(entries->words, entries->left * entry_size(pool));
    entries->left = 0;
    entries->size = size;
    ok = ossl_ec2_os_time(&entries->born) && read_generation(pools, &entries->generation)
        && ossl_ec2_random_scalars(libctx, &job, size, 1);
    if (ok)
        compute_entries(pool, &job);
    ec2_wipe(area->pages, layout.used);
    /* A fork from a signal handler or a callback has zeroed the size. */
    if (!ok || !ossl_ec2_os_time(now) || entries->size != size) {
        ec2_wipe(entries->words, size * entry_size(pool));
        return 0;
    }
    entries->ready = now->boot;
    entries->lifetime = earn_lifetime(pool, now->boot - entries->born.boot);
    entries->left = entries->size;
    pools->stats.refills++;
    pools->stats.computed += size;
    return 1;
}

static EC2_NOINLINE void make_plan(EC2_POOL *pool)
{
    EC2_JOB job;

    if ((pool->can_batch = ossl_ec2_pool_plan(&job, pool->curve)))
        pool->plan = job.batch;
    pool->is_planned = 1;
}

/* Counts a call that the entries cannot serve, and says whether the load calls for more. */
static int is_due(OSSL_LIB_CTX *libctx, EC2_POOLS *pools, EC2_POOL *pool, const EC2_TIME *now)
{
    const unsigned int this_epoch = ossl_ec2_epoch();
    int due = 1;

    /* Or a program that reseeds before each signature would pay for a batch each time. */
    if (!pool->is_planned || pool->epoch != this_epoch) {
        stop_pooling(pools, pool);
        pool->epoch = this_epoch;
        make_plan(pool);
    }
    stop_abandoned(pools, now);
    if (!pool->can_batch)
        return 0;
    if (is_budgeted(pool) && pace(pool, now) < load_calls(pool) / 2)
        stop_pooling(pools, pool);
    if (pool->entries != NULL)
        pool->calls++;
    else if (ossl_ec2_pool_mode() != EC2_POOL_ALWAYS)
        due = is_under_load(pool, now);
    if (!is_budgeted(pool))
        return due;
    if (!pool->table_is_paid) {
        pool->table_is_paid = ossl_ec2_count_call(libctx, pool->curve,
            ossl_ec2_budget_table_calls(&pool->plan));
        return 0;
    }
    ossl_ec2_budget_earn(&pool->budget, &pool->plan, 1, pool->unpaid);
    pool->unpaid = 0;
    return due && pool->budget.credit >= pool->budget.needed;
}

static EC2_AREA *borrow_area(OSSL_LIB_CTX *libctx, EC2_POOLS *pools)
{
    EC2_AREA *area;

    if (pools->scratch == NULL) {
        if ((pools->scratch = ossl_ec2_scratch(libctx)) == NULL)
            return NULL;
        ossl_ec2_scratch_join(pools->scratch);
    }
    if ((area = ossl_ec2_scratch_borrow(pools->scratch, pools->last_area)) != NULL)
        pools->last_area = area;
    return area;
}

/* With no scratch to be had, or too little credit, a later call tries again. */
static int try_to_refill(OSSL_LIB_CTX *libctx, EC2_POOLS *pools, EC2_POOL *pool, EC2_TIME *now)
{
    const size_t limit = size_limit(pool), expected = pace(pool, now);
    size_t size = limit;
    EC2_AREA *area;
    int ok;

    if (!ossl_ec2_random_is_stock(libctx)) {
        stop_all(pools);
        return 0;
    }
    if ((area = borrow_area(libctx, pools)) == NULL)
        return 0;
    if (is_budgeted(pool))
        size = ossl_ec2_budget_spend(&pool->budget, &pool->plan, pool->task, entry_size(pool),
            expected < limit ? expected : limit);
    ok = size > 0 && map_entries(pools, pool, limit) && refill(libctx, pools, pool, area, size, now);
    ossl_ec2_scratch_return(area);
    if (size == 0)
        return 0;
    ossl_ec2_wipe_stack(EC2_DEEP);
    pool->calls = 0;
    pool->idle = 0;
    if (ok && can_serve(pools, pool, now))
        return 1;
    stop_pooling(pools, pool);
    return 0;
}

static EC2_NOINLINE int refill_if_due(OSSL_LIB_CTX *libctx, EC2_POOLS *pools, EC2_POOL *pool,
    EC2_TIME *now)
{
    int ok;

    if (!is_due(libctx, pools, pool, now))
        return 0;
    pools->refilling = 1;
    ERR_set_mark();
    ok = try_to_refill(libctx, pools, pool, now);
    ERR_pop_to_mark();
    pools->refilling = 0;
    return ok;
}

/*
 * A signal handler may fork at any point here.  The child then finds the size
 * zeroed, and drops whatever part of the entry it has copied.
 */
static int take(EC2_POOL *pool, uint64_t *const parts[])
{
    volatile ENTRIES *entries = pool->entries;
    const size_t words = pool->curve->n.words, count = entry_parts(pool), left = entries->left;
    volatile uint64_t *taken;
    size_t i, j;

    if (left == 0)
        return 0;
    entries->left = left - 1;
    taken = entries->words + (left - 1) * count * words;
    for (i = 0; i < count; i++) {
        for (j = 0; j < words; j++, taken++) {
            parts[i][j] = *taken;
            *taken = 0;
        }
    }
    if (entries->size != 0)
        return 1;
    for (i = 0; i < count; i++)
        ec2_wipe(parts[i], words * sizeof(*taken));
    return 0;
}

/* The obstacles that are cheap enough to look for on every call.  The first call probes. */
static const char *quick_obstacle(const EC2_POOL_USER *user, EC2_POOL_MODE mode)
{
    if (mode == EC2_POOL_OFF)
        return "it is switched off";
    /* A program with a secure heap wants its secrets there and nowhere else. */
    if (CRYPTO_secure_malloc_initialized())
        return "the secure heap is active";
    if ((user->key_flags & EC_FLAG_SM2_RANGE) != 0)
        return "the key has the SM2 flag";
    return ossl_ec2_os_probe() ? NULL : "this system has no dependable fork detection";
}

/* Keys are pooled all the same: after a snapshot, stock's DRBG repeats its keys too. */
static int nonces_lack_signal(EC2_POOL_MODE mode)
{
    return ossl_ec2_signal()->is_missed && mode == EC2_POOL_AUTO;
}

/* series: begin pool-api */
const char *ossl_ec2_pool_obstacle(const EC2_POOL_USER *user)
{
    const EC2_POOL_MODE mode = ossl_ec2_pool_mode();
    const char *obstacle = quick_obstacle(user, mode);

    if (obstacle != NULL)
        return obstacle;
    if (nonces_lack_signal(mode))
        return "this may be a virtual machine, and nothing would signal a snapshot";
    return ossl_ec2_random_is_stock(user->libctx) ? NULL : "the random generator was replaced";
}
/* series: end */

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

int ossl_ec2_pool_take(const EC2_POOL_USER *user, EC2_TASK task, uint64_t *const parts[],
    EC2_POOL **single)
{
    const EC2_POOL_MODE mode = ossl_ec2_pool_mode();
    const int allowed = quick_obstacle(user, mode) == NULL;
    EC2_POOLS *pools = thread_pools(user->libctx, allowed);
    EC2_POOL *pool;
    EC2_TIME now;

    *single = NULL;
    if (pools == NULL || pools->refilling)
        return 0;
    if (bypasses() > 0) /* series: api */
        return 0; /* series: api */
    if (!allowed || (pool = find_pool(pools, user->curve, task)) == NULL
        || !ossl_ec2_os_time(&now)) {
        stop_all(pools);
        return 0;
    }
    if (nonces_lack_signal(mode) && task == EC2_TASK_SIGN) {
        stop_pooling(pools, pool);
        return 0;
    }
    if ((!can_serve(pools, pool, &now) && !refill_if_due(user->libctx, pools, pool, &now))
        || !take(pool, parts)) {
        *single = pool;
        return 0;
    }
    pool->unpaid++;
    pools->stats.taken++;
    return 1;
}

void ossl_ec2_pool_served(EC2_POOL *pool)
{
    EC2_TIME now;

    if (pool != NULL && ossl_ec2_os_time(&now))
        pool->returned = now.boot;
}

void ossl_ec2_pool_flush(void)
{
    ossl_ec2_new_epoch();
}

void ossl_ec2_pool_stats(OSSL_LIB_CTX *libctx, EC2_POOL_STATS *stats)
{
    const EC2_POOLS *pools = thread_pools(libctx, 0);
    const EC2_SCRATCH *scratch = ossl_ec2_scratch(libctx);

    if (pools != NULL)
        *stats = pools->stats;
    else
        memset(stats, 0, sizeof(*stats));
    stats->scratch_bytes = scratch != NULL ? ossl_ec2_scratch_bytes(scratch) : 0;
}
