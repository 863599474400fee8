/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * What a library context owns: the built-in curves' tables, and every thread's
 * pools.  Tables are published with atomics, so that threads that sign share no
 * lock, and a fork cannot catch one held.
 */

#include "ec2_local.h"
#include "crypto/cryptlib.h"
#include "internal/list.h"

/* A wide table costs about what it saves in this many verifications. */
#define USES_BEFORE_WIDE_TABLE 256

typedef struct {
    unsigned int uses, verifications;
    EC2_OWNED_TABLE *single[2], *wide[2]; /* by lanes, less 1 */
    EC2_OWNED_TABLE *batch[EC2_MAX_WINDOW + 1]; /* by window */
} TABLES;

typedef struct thread_st THREAD;

struct thread_st {
    OSSL_LIST_MEMBER(thread, THREAD);
    CRYPTO_THREAD_ID id;
    EC2_POOLS *pools;
    EC2_BLINDS blinds;
};

DEFINE_LIST_OF(thread, THREAD);

typedef struct {
    TABLES *tables; /* by curve id */
    EC2_PARTNER *partner;
    CRYPTO_RWLOCK *lock; /* for the list, and for making the key */
    /* Keys are scarce, so only a context that uses these curves takes one. */
    int has_key;
    CRYPTO_THREAD_LOCAL key;
    /* Freeing a context runs only the calling thread's stop handlers. */
    OSSL_LIST(thread) threads;
} CONTEXT;

static CONTEXT *context_of(OSSL_LIB_CTX *libctx)
{
    return ossl_lib_ctx_get_data(libctx, OSSL_LIB_CTX_EC2_INDEX);
}

void *ossl_ec2_context_new(OSSL_LIB_CTX *libctx)
{
    CONTEXT *context = OPENSSL_zalloc(sizeof(*context));

    if (context == NULL)
        return NULL;
    context->tables = OPENSSL_zalloc(ossl_ec2_curve_count * sizeof(TABLES));
    context->lock = CRYPTO_THREAD_lock_new();
    if (context->tables == NULL || context->lock == NULL) {
        ossl_ec2_context_free(context);
        return NULL;
    }
    return context;
}

static void thread_free(THREAD *thread)
{
    if (thread != NULL)
        ossl_ec2_pools_free(thread->pools);
    OPENSSL_clear_free(thread, sizeof(*thread));
}

void ossl_ec2_context_free(void *data)
{
    CONTEXT *context = data;
    THREAD *thread;
    size_t i, j;

    if (context == NULL)
        return;
    ossl_ec2_partner_free(context->partner);
    if (context->has_key) {
        ossl_init_thread_deregister(context);
        CRYPTO_THREAD_cleanup_local(&context->key);
    }
    while ((thread = ossl_list_thread_head(&context->threads)) != NULL) {
        ossl_list_thread_remove(&context->threads, thread);
        thread_free(thread);
    }
    for (i = 0; context->tables != NULL && i < ossl_ec2_curve_count; i++) {
        for (j = 0; j < OSSL_NELEM(context->tables[i].single); j++) {
            OPENSSL_free(context->tables[i].single[j]);
            OPENSSL_free(context->tables[i].wide[j]);
        }
        for (j = 0; j < OSSL_NELEM(context->tables[i].batch); j++)
            OPENSSL_free(context->tables[i].batch[j]);
    }
    OPENSSL_free(context->tables);
    CRYPTO_THREAD_lock_free(context->lock);
    OPENSSL_free(context);
}

/* Threads that race both build the table, and the loser frees its own. */
static const EC2_TABLE *table_in(EC2_OWNED_TABLE **slot, const EC2_SINGLE *e,
    int window, int for_batches)
{
    EC2_OWNED_TABLE *table = __atomic_load_n(slot, __ATOMIC_ACQUIRE), *mine;

    if (table != NULL)
        return &table->table;
    if ((mine = ossl_ec2_table_new(e, &e->curve->g, window, for_batches)) == NULL)
        return NULL;
    if (__atomic_compare_exchange_n(slot, &table, mine, 0, __ATOMIC_ACQ_REL,
            __ATOMIC_ACQUIRE))
        return &mine->table;
    ossl_ec2_table_free(mine);
    return &table->table;
}

/* Stops counting there, so that threads then only read the count. */
static int has_reached(unsigned int *count, unsigned int limit)
{
    if (__atomic_load_n(count, __ATOMIC_RELAXED) >= limit)
        return 1;
    __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
    return 0;
}

void ossl_ec2_find_table(OSSL_LIB_CTX *libctx, EC2_SINGLE *e)
{
    CONTEXT *context = context_of(libctx);
    TABLES *tables = context != NULL ? &context->tables[e->curve->id] : NULL;

    if (tables != NULL && has_reached(&tables->uses, EC2_USES_BEFORE_TABLE))
        e->table = table_in(&tables->single[e->ops->lanes - 1], e,
            EC2_SINGLE_WINDOW, 0);
}

void ossl_ec2_find_public_table(OSSL_LIB_CTX *libctx, EC2_SINGLE *e)
{
    CONTEXT *context = context_of(libctx);
    TABLES *tables = context != NULL ? &context->tables[e->curve->id] : NULL;

    if (tables != NULL && has_reached(&tables->verifications, USES_BEFORE_WIDE_TABLE))
        e->table = table_in(&tables->wide[e->ops->lanes - 1], e,
            EC2_PUBLIC_WINDOW(e->curve->field), 0);
    if (e->table == NULL)
        ossl_ec2_find_table(libctx, e);
}

const EC2_TABLE *ossl_ec2_batch_table(OSSL_LIB_CTX *libctx,
    const EC2_CURVE *curve, int window)
{
    CONTEXT *context = context_of(libctx);
    EC2_SINGLE e;

    if (context == NULL)
        return NULL;
    ossl_ec2_single(&e, curve);
    return table_in(&context->tables[curve->id].batch[window], &e, window, 1);
}

/* After a fork the list holds dead threads, whose ids are reused: newest first. */
static THREAD *find_by_id(CONTEXT *context, CRYPTO_THREAD_ID id)
{
    THREAD *thread = ossl_list_thread_tail(&context->threads);

    while (thread != NULL && !CRYPTO_THREAD_compare_id(thread->id, id))
        thread = ossl_list_thread_prev(thread);
    return thread;
}

EC2_PARTNER **ossl_ec2_partner_slot(OSSL_LIB_CTX *libctx)
{
    CONTEXT *context = context_of(libctx);

    return context != NULL ? &context->partner : NULL;
}

/* The thread may carry on afterwards, and then starts afresh. */
static void thread_stop(void *libctx)
{
    CONTEXT *context = context_of(libctx);
    THREAD *thread;

    if (context == NULL || !CRYPTO_THREAD_write_lock(context->lock))
        return;
    /* An exiting thread has lost this already, if our key sorts before OpenSSL's. */
    if ((thread = CRYPTO_THREAD_get_local(&context->key)) != NULL)
        CRYPTO_THREAD_set_local(&context->key, NULL);
    else
        thread = find_by_id(context, CRYPTO_THREAD_get_current_id());
    if (thread != NULL)
        ossl_list_thread_remove(&context->threads, thread);
    CRYPTO_THREAD_unlock(context->lock);
    thread_free(thread);
}

static int make_key(CONTEXT *context)
{
    int ok;

    if (!CRYPTO_THREAD_write_lock(context->lock))
        return 0;
    ok = context->has_key || CRYPTO_THREAD_init_local(&context->key, NULL);
    if (ok && !context->has_key)
        __atomic_store_n(&context->has_key, 1, __ATOMIC_RELEASE);
    CRYPTO_THREAD_unlock(context->lock);
    return ok;
}

static THREAD *thread_start(CONTEXT *context, OSSL_LIB_CTX *libctx)
{
    THREAD *thread = NULL;

    if (!make_key(context)
        || (thread = OPENSSL_zalloc(sizeof(*thread))) == NULL
        || (thread->pools = ossl_ec2_pools_new()) == NULL
        || !ossl_init_thread_start(context, ossl_lib_ctx_get_concrete(libctx),
            thread_stop)
        || !CRYPTO_THREAD_write_lock(context->lock)) {
        thread_free(thread);
        return NULL;
    }
    thread->id = CRYPTO_THREAD_get_current_id();
    if (CRYPTO_THREAD_set_local(&context->key, thread)) {
        ossl_list_thread_insert_tail(&context->threads, thread);
    } else {
        thread_free(thread);
        thread = NULL;
    }
    CRYPTO_THREAD_unlock(context->lock);
    return thread;
}

static THREAD *this_thread(OSSL_LIB_CTX *libctx, int create)
{
    CONTEXT *context = context_of(libctx);
    THREAD *thread = NULL;

    if (context == NULL)
        return NULL;
    if (__atomic_load_n(&context->has_key, __ATOMIC_ACQUIRE))
        thread = CRYPTO_THREAD_get_local(&context->key);
    if (thread == NULL && create) {
        ERR_set_mark();
        thread = thread_start(context, libctx);
        ERR_pop_to_mark();
    }
    return thread;
}

EC2_POOLS *ossl_ec2_thread_pools(OSSL_LIB_CTX *libctx, int create)
{
    THREAD *thread = this_thread(libctx, create);

    return thread != NULL ? thread->pools : NULL;
}

EC2_BLINDS *ossl_ec2_thread_blinds(OSSL_LIB_CTX *libctx)
{
    THREAD *thread = this_thread(libctx, 1);

    return thread != NULL ? &thread->blinds : NULL;
}
