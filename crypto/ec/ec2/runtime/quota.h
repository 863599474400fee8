/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Threads within the limit of OSSL_set_max_threads().  Argon2 fails if it finds
 * that quota taken, so ours use only what is spare, and are counted apart from it.
 */

#ifndef OSSL_CRYPTO_EC_EC2_RUNTIME_QUOTA_H
#define OSSL_CRYPTO_EC_EC2_RUNTIME_QUOTA_H

#include "internal/thread.h"
#include "atomic.h"

#ifndef OPENSSL_NO_DEFAULT_THREAD_POOL

/* Returns how many could be had without waiting.  |busy| counts ours in the context. */
size_t ossl_ec2_quota_reserve(OSSL_LIB_CTX *libctx, TSAN_QUALIFIER size_t *busy, size_t wanted);
void ossl_ec2_quota_release(TSAN_QUALIFIER size_t *busy, size_t count);

/* The thread receives none of the program's signals. */
CRYPTO_THREAD *ossl_ec2_quota_start(CRYPTO_THREAD_ROUTINE routine, void *arg);
/* Waits for the routine to return, and frees the thread. */
void ossl_ec2_quota_join(CRYPTO_THREAD *thread);

#endif

#endif
