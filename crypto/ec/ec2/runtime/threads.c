/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * ossl_crypto_thread_start() waits while the quota is used up.  That is for ever
 * if the caller is itself a worker, or the child of a fork that caught one
 * running.  So threads are reserved here without waiting.
 */

#include "internal/thread.h"
#include "threads.h"

#ifdef OPENSSL_NO_DEFAULT_THREAD_POOL

size_t ossl_ec2_threads_reserve(OSSL_LIB_CTX *libctx, size_t wanted)
{
    return 0;
}

void ossl_ec2_threads_release(OSSL_LIB_CTX *libctx, size_t count)
{
}

void ossl_ec2_threads_share(OSSL_LIB_CTX *libctx, size_t count, size_t least,
    EC2_SHARE_FN *fn, void *arg)
{
    fn(arg, 0, count);
}

#else

/* A fork may have left the lock held, so this does not wait for that either. */
size_t ossl_ec2_threads_reserve(OSSL_LIB_CTX *libctx, size_t wanted)
{
    OSSL_LIB_CTX_THREADS *quota = OSSL_LIB_CTX_GET_THREADS(libctx);
    uint64_t spare;

    if (quota == NULL || !ossl_crypto_mutex_try_lock(quota->lock))
        return 0;
    spare = quota->max_threads > quota->active_threads
        ? quota->max_threads - quota->active_threads
        : 0;
    if (wanted > spare)
        wanted = (size_t)spare;
    quota->active_threads += wanted;
    ossl_crypto_mutex_unlock(quota->lock);
    return wanted;
}

void ossl_ec2_threads_release(OSSL_LIB_CTX *libctx, size_t count)
{
    OSSL_LIB_CTX_THREADS *quota = OSSL_LIB_CTX_GET_THREADS(libctx);

    if (count == 0)
        return;
    ossl_crypto_mutex_lock(quota->lock);
    quota->active_threads -= count;
    ossl_crypto_condvar_broadcast(quota->cond_finished);
    ossl_crypto_mutex_unlock(quota->lock);
}

typedef struct {
    EC2_SHARE_FN *fn;
    void *arg;
    size_t first, count;
    CRYPTO_THREAD *thread;
} SHARE;

static CRYPTO_THREAD_RETVAL share_main(void *arg)
{
    const SHARE *share = arg;

    share->fn(share->arg, share->first, share->count);
    OPENSSL_thread_stop();
    return 1;
}

void ossl_ec2_threads_share(OSSL_LIB_CTX *libctx, size_t count, size_t least,
    EC2_SHARE_FN *fn, void *arg)
{
    const size_t reserved = count / least >= 2
        ? ossl_ec2_threads_reserve(libctx, count / least - 1)
        : 0;
    SHARE *shares = reserved > 0 ? OPENSSL_malloc(reserved * sizeof(*shares)) : NULL;
    size_t first = 0, started;

    for (started = 0; shares != NULL && started < reserved; started++) {
        SHARE *share = &shares[started];

        share->fn = fn;
        share->arg = arg;
        share->first = first;
        share->count = (count - first) / (reserved - started + 1);
        if ((share->thread = ossl_crypto_thread_native_start(share_main, share, 1)) == NULL)
            break;
        first += share->count;
    }
    fn(arg, first, count - first);
    while (started-- > 0) {
        /* Even a join that fails has waited for the routine to return. */
        ossl_crypto_thread_native_join(shares[started].thread, NULL);
        ossl_crypto_thread_native_clean(shares[started].thread);
    }
    OPENSSL_free(shares);
    ossl_ec2_threads_release(libctx, reserved);
}

#endif
