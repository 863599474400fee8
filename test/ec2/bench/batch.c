/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The explicit batch API, on job->calls items that cycle through job->keys keys. */

#include "bench.h"
#include <openssl/ec2.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

typedef struct {
    size_t count;
    EVP_PKEY **keys, **others; /* the others are peers, or new keys */
    unsigned char *bytes, **outputs;
    const unsigned char **sigs, **digests;
    size_t *output_lens, *digest_lens;
    int *status;
} STATE;

#define ARRAY(array, count) MUST(((array) = OPENSSL_zalloc((count) * sizeof(*(array)))) != NULL)

static void *prepare(JOB *job)
{
    const size_t count = job->calls, stride = BENCH_DIGEST_SIZE + BENCH_MAX_OUTPUT;
    STATE *s;
    size_t i;

    ARRAY(s, 1);
    ARRAY(s->keys, count);
    ARRAY(s->others, count);
    ARRAY(s->bytes, count * stride);
    ARRAY(s->outputs, count);
    ARRAY(s->sigs, count);
    ARRAY(s->digests, count);
    ARRAY(s->output_lens, count);
    ARRAY(s->digest_lens, count);
    ARRAY(s->status, count);
    s->count = job->items = count;
    MUST(RAND_bytes_ex(NULL, s->bytes, count * stride, 0) > 0);
    for (i = 0; i < count; i++) {
        if (i < job->keys)
            s->keys[i] = bench_key(job->curve);
        else
            MUST(EVP_PKEY_up_ref(s->keys[i] = s->keys[i - job->keys]));
        s->digests[i] = s->bytes + i * stride;
        s->digest_lens[i] = BENCH_DIGEST_SIZE;
        s->sigs[i] = s->outputs[i] = s->bytes + i * stride + BENCH_DIGEST_SIZE;
    }
    for (i = 0; i < count; i++)
        s->others[i] = s->keys[(i + 1) % count];
    return s;
}

static void release(void *state)
{
    STATE *s = state;
    size_t i;

    for (i = 0; i < s->count; i++)
        EVP_PKEY_free(s->keys[i]);
    OPENSSL_free(s->keys);
    OPENSSL_free(s->others);
    OPENSSL_free(s->bytes);
    OPENSSL_free(s->outputs);
    OPENSSL_free(s->sigs);
    OPENSSL_free(s->digests);
    OPENSSL_free(s->output_lens);
    OPENSSL_free(s->digest_lens);
    OPENSSL_free(s->status);
    OPENSSL_free(s);
}

static size_t *output_room(const STATE *s)
{
    size_t i;

    for (i = 0; i < s->count; i++)
        s->output_lens[i] = BENCH_MAX_OUTPUT;
    return s->output_lens;
}

static void keygen(void *state)
{
    const STATE *s = state;
    size_t i;

    memset(s->others, 0, s->count * sizeof(*s->others));
    MUST(OSSL_EC2_batch_keygen(NULL, NULL, s->count, s->keys, s->others, s->status));
    for (i = 0; i < s->count; i++)
        EVP_PKEY_free(s->others[i]);
}

static void sign(void *state)
{
    const STATE *s = state;

    MUST(OSSL_EC2_batch_sign(NULL, NULL, s->count, s->keys, s->outputs, output_room(s),
        s->digests, s->digest_lens, s->status));
}

static void *prepare_verify(JOB *job)
{
    STATE *s = prepare(job);

    sign(s);
    return s;
}

static void verify(void *state)
{
    const STATE *s = state;

    MUST(OSSL_EC2_batch_verify(NULL, NULL, s->count, s->keys, s->sigs, s->output_lens,
        s->digests, s->digest_lens, s->status));
}

static void ecdh(void *state)
{
    const STATE *s = state;

    MUST(OSSL_EC2_batch_derive(NULL, NULL, s->count, s->keys, s->others, s->outputs,
        output_room(s), s->status));
}

const OPERATION bench_batch_operations[] = {
    { "batch-keygen", prepare, keygen, release, 0 },
    { "batch-sign", prepare, sign, release, 0 },
    { "batch-verify", prepare_verify, verify, release, 0 },
    { "batch-ecdh", prepare, ecdh, release, 0 },
    { NULL }
};
