/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Shares a batch among threads, and does itself whatever it cannot hand out. */

#include "ec2_api.h"
#include "internal/thread.h"

#ifdef OPENSSL_NO_DEFAULT_THREAD_POOL

void ossl_ec2_share_work(const EC2_WORKER *w, void (*fn)(EC2_WORKER *w))
{
    EC2_WORKER own = *w;

    fn(&own);
}

#else

/* Starting a thread and its DRBG takes as long as some tens of signatures. */
#define MIN_SHARE 256

typedef struct {
    EC2_WORKER worker;
    void (*fn)(EC2_WORKER *w);
    CRYPTO_THREAD *thread;
} HELPER;

static CRYPTO_THREAD_RETVAL helper_main(void *arg)
{
    HELPER *helper = arg;

    helper->fn(&helper->worker);
    OPENSSL_thread_stop();
    return 1;
}

void ossl_ec2_share_work(const EC2_WORKER *w, void (*fn)(EC2_WORKER *w))
{
    OSSL_LIB_CTX *libctx = w->call->resolver.libctx;
    const size_t least = w->run.batch.size > MIN_SHARE ? w->run.batch.size : MIN_SHARE;
    EC2_WORKER own = *w;
    HELPER *helpers = NULL;
    size_t reserved = 0, started = 0;

    if (w->count >= 2 * least)
        reserved = ossl_ec2_threads_reserve(libctx, w->count / least - 1);
    /* Another thread would not draw on a generator that was set for this one. */
    if (reserved > 0 && ossl_ec2_random_is_stock(libctx))
        helpers = OPENSSL_malloc(reserved * sizeof(*helpers));
    for (; helpers != NULL && started < reserved; started++) {
        const size_t share = own.count / (reserved - started + 1);
        HELPER *helper = &helpers[started];

        helper->fn = fn;
        helper->worker = own;
        helper->worker.count = share;
        helper->thread = ossl_crypto_thread_native_start(helper_main, helper, 1);
        if (helper->thread == NULL)
            break;
        own.items += share;
        own.count -= share;
    }
    fn(&own);
    while (started-- > 0) {
        /* Even a join that fails has waited for the routine to return. */
        ossl_crypto_thread_native_join(helpers[started].thread, NULL);
        ossl_crypto_thread_native_clean(helpers[started].thread);
    }
    OPENSSL_free(helpers);
    ossl_ec2_threads_release(libctx, reserved);
}

#endif
