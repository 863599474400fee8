/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include <openssl/ecerr.h>
#include <openssl/err.h>
#include <openssl/provider.h>
#include <openssl/rand.h>
#include "crypto/ec2.h"
#include "crypto/evp.h"
#include "crypto/rand.h"
#include "internal/cryptlib.h"
#include "../../../evp/evp_local.h"
#include "generation.h" /* series: pool */
#include "libctx.h"
#include "os.h" /* series: pool */
#include "random.h"
#include "settings.h"

/* A sound generator gets past this many draws with a chance below 2^-128. */
#define MAX_FRUITLESS_DRAWS 128

/* Stock blinds both points of its ladder, and then its inversion. */
#define STOCK_BLINDS 3

static int is_stock_drbg(EVP_RAND_CTX *ctx)
{
    const EVP_RAND *rand = EVP_RAND_CTX_get0_rand(ctx);
    const char *provider = OSSL_PROVIDER_get0_name(EVP_RAND_get0_provider(rand));

    return strcmp(provider, "default") == 0
        && (EVP_RAND_is_a(rand, "CTR-DRBG") || EVP_RAND_is_a(rand, "HASH-DRBG")
            || EVP_RAND_is_a(rand, "HMAC-DRBG"));
}

static int hangs_from_stock(OSSL_LIB_CTX *libctx, const EVP_RAND_CTX *drbg)
{
    EVP_RAND_CTX *seed;

    if (drbg->parent == NULL || drbg->parent != RAND_get0_primary(libctx))
        return 0;
    /* A test seed asks for repeatable output, which a pool would not give. */
    seed = drbg->parent->parent;
    return seed == NULL || !EVP_RAND_is_a(EVP_RAND_CTX_get0_rand(seed), "TEST-RAND");
}

/*
 * Returns NULL unless the generator is stock.  Finding that out takes locks that
 * all threads share, but whatever replaces or reseeds a generator moves the epoch.
 */
static EC2_RANDOM_CACHE *find_cache(OSSL_LIB_CTX *libctx)
{
    const unsigned int epoch = ossl_ec2_epoch();
    EC2_THREAD *thread = ossl_ec2_thread(libctx, 1);
    EC2_RANDOM_CACHE *cache;
    EVP_RAND_CTX *drbg;

    if (thread == NULL)
        return NULL;
    cache = &thread->random;
    if (cache->is_stock && cache->epoch == epoch)
        return cache;
    ec2_wipe(cache, sizeof(*cache));
    ERR_set_mark();
    cache->is_stock = !ossl_rand_is_replaced(libctx) && (drbg = RAND_get0_private(libctx)) != NULL
        && is_stock_drbg(drbg) && hangs_from_stock(libctx, drbg);
    ERR_pop_to_mark();
    cache->epoch = epoch;
    return cache->is_stock ? cache : NULL;
}

int ossl_ec2_random_is_stock(OSSL_LIB_CTX *libctx)
{
    return find_cache(libctx) != NULL;
}

/* A call of the DRBG costs a tenth of a signature, however few bytes it gives. */
static int draw(OSSL_LIB_CTX *libctx, EC2_RANDOM_CACHE *cache, void *out, size_t len)
{
    if (cache == NULL)
        return RAND_priv_bytes_ex(libctx, out, len, 0) > 0;
    if (cache->left < len) {
        cache->left = 0;
        if (RAND_priv_bytes_ex(libctx, cache->bytes, sizeof(cache->bytes), 0) <= 0)
            return 0;
        cache->left = sizeof(cache->bytes);
    }
    cache->left -= len;
    memcpy(out, cache->bytes + cache->left, len);
    ec2_wipe(cache->bytes + cache->left, len);
    return 1;
}

static int raise_failure(void)
{
    ERR_raise(ERR_LIB_EC, EC_R_RANDOM_NUMBER_GENERATION_FAILED);
    return 0;
}

/*
 * After a fork both processes may use the same blinds; no result depends on one,
 * and each is still unknown outside.  For one blind, a replaced generator is read
 * |draws| times.
 */
static int draw_blinds(OSSL_LIB_CTX *libctx, const EC2_FIELD *field, EC2_ELEMENT *blinds,
    size_t count, size_t draws)
{
    EC2_RANDOM_CACHE *cache = find_cache(libctx);
    const size_t len = (field->m + 7) / 8;
    size_t i;
    int ok = 1;

    memset(blinds, 0, count * sizeof(*blinds));
    if (cache != NULL)
        for (i = 0; ok && i < count; i++)
            ok = draw(libctx, cache, blinds[i].w, len);
    else if (count == 1)
        for (i = 0; ok && i < draws; i++)
            ok = draw(libctx, NULL, blinds->w, len);
    else /* a batch, which stock does not have */
        ok = draw(libctx, NULL, blinds, count * sizeof(*blinds));
    if (!ok)
        return raise_failure();
    for (i = 0; i < count; i++) {
        EC2_SECRET(&blinds[i], sizeof(*blinds));
        blinds[i].w[field->words - 1] &= ~(uint64_t)0 >> (64 * field->words - field->m);
    }
    return 1;
}

int ossl_ec2_random_blind(OSSL_LIB_CTX *libctx, const EC2_FIELD *field, EC2_ELEMENT *blind)
{
    return draw_blinds(libctx, field, blind, 1, 1);
}

int ossl_ec2_random_blinds(OSSL_LIB_CTX *libctx, const EC2_FIELD *field, EC2_ELEMENT *blinds,
    size_t count)
{
    return draw_blinds(libctx, field, blinds, count, STOCK_BLINDS);
}

/* Like the DRBG itself, this notices a fork by the process's id. */
int ossl_ec2_random_seed(OSSL_LIB_CTX *libctx, EC2_SEED *seed)
{
    EC2_RANDOM_CACHE *cache = CRYPTO_secure_malloc_initialized() ? NULL : find_cache(libctx);
    int fork_id;

    if (cache != NULL && (fork_id = openssl_get_fork_id()) != cache->fork_id) {
        ec2_wipe(cache->bytes, cache->left);
        cache->left = 0;
        cache->fork_id = fork_id;
    }
    if (!draw(libctx, cache, seed->bytes, sizeof(seed->bytes)))
        return raise_failure();
    EC2_SECRET(seed, sizeof(*seed));
    return 1;
}

static int plain_bytes(OSSL_LIB_CTX *libctx, unsigned char *out, size_t len)
{
    return draw(libctx, NULL, out, len);
}

/*
 * Many orders lie just above a power of 2, where half of all bit strings are too
 * large.  So a candidate's top word is drawn from the |range| that n's allows, by
 * Lemire's method (Fast Random Integer Generation in an Interval): the high half
 * of word * range is uniform once low halves below 2^64 mod range are rejected.
 */
static int draw_scalars(OSSL_LIB_CTX *libctx, const EC2_JOB *job, size_t count,
    int (*source)(OSSL_LIB_CTX *, unsigned char *, size_t))
{
    const EC2_MODULUS *n = &job->batch.single.curve->n;
    const size_t top = (n->bits - 1) / 64, size = (top + 1) * sizeof(uint64_t);
    const uint64_t range = n->n.w[top] + 1, surplus = (0 - range) % range;
    uint64_t *words = (uint64_t *)job->p;
    EC2_SCALAR *k = job->k;
    int fruitless = 0;
    size_t i, j;

    for (; count > 0 && fruitless++ < MAX_FRUITLESS_DRAWS; source = plain_bytes) {
        const size_t candidates = count;

        if (!source(libctx, (unsigned char *)words, candidates * size))
            break;
        EC2_SECRET(words, candidates * size);
        for (i = 0; i < candidates; i++) {
            const uint64_t *candidate = words + i * (top + 1);
            uint64_t high = 0, low = ec2_mul_add(candidate[top], range, 0, &high);

            memset(k, 0, sizeof(*k));
            for (j = 0; j < top; j++)
                k->w[j] = ec2_barrier(candidate[j]);
            k->w[top] = high;
            /* This says nothing about a scalar that is kept. */
            if (ec2_reveal(ossl_ec2_scalar_in_range(n, k) & ~ec2_words_sub(&low, &low, &surplus, 1))) {
                k++;
                count--;
                fruitless = 0;
            }
        }
    }
    return count == 0 || raise_failure();
}

int ossl_ec2_random_keys(OSSL_LIB_CTX *libctx, const EC2_JOB *job, size_t count)
{
    return draw_scalars(libctx, job, count, plain_bytes);
}

/* series: begin pool */
/*
 * The DRBG notices a fork only by its pid, and a snapshot not at all.  The kernel's
 * generator may notice one later than a device's counter does.
 */
static int fresh_bytes(OSSL_LIB_CTX *libctx, unsigned char *out, size_t len)
{
    EVP_RAND_CTX *drbg = RAND_get0_private(libctx);
    unsigned char entropy[48];
    const size_t from_kernel = 32;
    const size_t from_cpu = ossl_ec2_signal()->counter != NULL ? sizeof(entropy) - from_kernel : 0;
    const int ok = drbg != NULL && ossl_ec2_os_entropy(entropy, from_kernel)
        && (from_cpu == 0 || ossl_ec2_os_cpu_entropy(entropy + from_kernel, from_cpu))
        && EVP_RAND_generate(drbg, out, len, 0, 0, entropy, from_kernel + from_cpu);

    ec2_wipe(entropy, sizeof(entropy));
    return ok;
}

int ossl_ec2_random_scalars(OSSL_LIB_CTX *libctx, const EC2_JOB *job, size_t count, int fresh)
{
    return draw_scalars(libctx, job, count, fresh ? fresh_bytes : plain_bytes);
}
/* series: end */
