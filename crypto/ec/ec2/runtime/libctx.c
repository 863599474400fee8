/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include <openssl/err.h>
#include "crypto/cryptlib.h"
#include "crypto/ec2.h"
#include "internal/list.h"
#include "../kernel/layout.h"
#include "libctx.h"

typedef struct thread_st THREAD;

struct thread_st {
    OSSL_LIST_MEMBER(thread, THREAD);
    CRYPTO_THREAD_ID id;
    EC2_THREAD own;
};

DEFINE_LIST_OF(thread, THREAD);

typedef struct {
    EC2_TABLES *tables;
    EC2_KEY_TABLES *TSAN_QUALIFIER key_tables; /* series: key-tables */
    EC2_WORKERS workers; /* series: api */
    EC2_SCRATCH scratch; /* series: pool */
    CRYPTO_RWLOCK *lock; /* for the list, and for making the key */
    /* Keys are scarce, so only a context that uses these curves takes one. */
    TSAN_QUALIFIER int has_key;
    CRYPTO_THREAD_LOCAL key;
    /* Freeing a context runs only the calling thread's stop handlers. */
    OSSL_LIST(thread) threads;
    /* series: begin pool */
    TSAN_QUALIFIER size_t calls[]; /* for each built-in curve */
    /* series: end */
} CONTEXT;

static CONTEXT *context_of(OSSL_LIB_CTX *libctx)
{
    return ossl_lib_ctx_get_data(libctx, OSSL_LIB_CTX_EC2_INDEX);
}

void *ossl_ec2_context_new(OSSL_LIB_CTX *libctx)
{
    size_t size = sizeof(CONTEXT);
    CONTEXT *context;

    size += ossl_ec2_curve_count * sizeof(*context->calls); /* series: pool */
    if ((context = OPENSSL_zalloc(size)) == NULL)
        return NULL;
    context->tables = ossl_ec2_tables_new();
    context->lock = CRYPTO_THREAD_lock_new();
    if (context->tables == NULL || context->lock == NULL) {
        ossl_ec2_context_free(context);
        return NULL;
    }
    return context;
}

static void thread_free(THREAD *thread)
{
    if (thread != NULL && thread->own.pools != NULL) /* series: pool */
        thread->own.pools_free(thread->own.pools); /* series: pool */
    OPENSSL_clear_free(thread, sizeof(*thread));
}

void ossl_ec2_context_free(void *data)
{
    CONTEXT *context = data;
    THREAD *thread;

    if (context == NULL)
        return;
    ossl_ec2_helper_free(context->workers.helper); /* series: helper */
    if (context->has_key) {
        ossl_init_thread_deregister(context);
        CRYPTO_THREAD_cleanup_local(&context->key);
    }
    while ((thread = ossl_list_thread_head(&context->threads)) != NULL) {
        ossl_list_thread_remove(&context->threads, thread);
        thread_free(thread);
    }
    ossl_ec2_scratch_free(&context->scratch); /* series: pool */
    ossl_ec2_key_tables_free(context->key_tables); /* series: key-tables */
    ossl_ec2_tables_free(context->tables);
    CRYPTO_THREAD_lock_free(context->lock);
    OPENSSL_free(context);
}

/* series: begin key-tables */
EC2_KEY_TABLES *TSAN_QUALIFIER *ossl_ec2_key_tables_home(OSSL_LIB_CTX *libctx)
{
    CONTEXT *context = context_of(libctx);

    return context != NULL ? &context->key_tables : NULL;
}
/* series: end */

EC2_TABLES *ossl_ec2_tables(OSSL_LIB_CTX *libctx)
{
    const CONTEXT *context = context_of(libctx);

    return context != NULL ? context->tables : NULL;
}

/* series: begin api */
EC2_WORKERS *ossl_ec2_workers(OSSL_LIB_CTX *libctx)
{
    CONTEXT *context = context_of(libctx);

    return context != NULL ? &context->workers : NULL;
}
/* series: end */

/* series: begin helper */
void ossl_ec2_end_helper(OSSL_LIB_CTX *libctx)
{
    CONTEXT *context = context_of(libctx);

    if (context != NULL)
        ossl_ec2_helper_end(tsan_ld_acq(&context->workers.helper));
}
/* series: end */

/* series: begin pool */
EC2_SCRATCH *ossl_ec2_scratch(OSSL_LIB_CTX *libctx)
{
    CONTEXT *context = context_of(libctx);

    return context != NULL ? &context->scratch : NULL;
}

int ossl_ec2_count_call(OSSL_LIB_CTX *libctx, const EC2_CURVE *curve, size_t calls)
{
    CONTEXT *context = context_of(libctx);

    return context != NULL
        && tsan_counter(&context->calls[curve->id]) + 1 >= calls;
}
/* series: end */

/* After a fork the list holds dead threads, whose ids are reused: newest first. */
static THREAD *find_by_id(CONTEXT *context, CRYPTO_THREAD_ID id)
{
    THREAD *thread = ossl_list_thread_tail(&context->threads);

    while (thread != NULL && !CRYPTO_THREAD_compare_id(thread->id, id))
        thread = ossl_list_thread_prev(thread);
    return thread;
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
        tsan_st_rel(&context->has_key, 1);
    CRYPTO_THREAD_unlock(context->lock);
    return ok;
}

static THREAD *thread_start(CONTEXT *context, OSSL_LIB_CTX *libctx)
{
    THREAD *thread = NULL;

    if (!make_key(context)
        || (thread = OPENSSL_zalloc(sizeof(*thread))) == NULL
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

EC2_THREAD *ossl_ec2_thread(OSSL_LIB_CTX *libctx, int create)
{
    CONTEXT *context = context_of(libctx);
    THREAD *thread = NULL;

    if (context == NULL)
        return NULL;
    if (tsan_ld_acq(&context->has_key))
        thread = CRYPTO_THREAD_get_local(&context->key);
    if (thread == NULL && create) {
        ERR_set_mark();
        thread = thread_start(context, libctx);
        ERR_pop_to_mark();
    }
    return thread != NULL ? &thread->own : NULL;
}

void ossl_ec2_find_workspace(OSSL_LIB_CTX *libctx, EC2_SINGLE *e)
{
    EC2_THREAD *thread = ossl_ec2_thread(libctx, 1);

    e->workspace = thread != NULL ? ec2_align(thread->workspace) : NULL;
}
