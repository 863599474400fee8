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
#include "internal/nelem.h"
#include "../../../evp/evp_local.h"
#include "libctx.h"
#include "os.h"
#include "random.h"

/* A sound generator gets past this many draws with a chance below 2^-128. */
#define MAX_FRUITLESS_DRAWS 128

/*
 * A call of the DRBG costs a tenth of an ECDH, so blinds are drawn ahead.  After
 * a fork both processes may use the same ones; no result depends on a blind, and
 * each is still unknown outside.
 */
static int draw_blind(OSSL_LIB_CTX *libctx, EC2_THREAD *ahead, uint64_t *blind, size_t words)
{
    const size_t len = words * sizeof(*blind);

    if (ahead == NULL)
        return RAND_priv_bytes_ex(libctx, (unsigned char *)blind, len, 0) > 0;
    if (ahead->blinds_left < words) {
        ahead->blinds_left = 0;
        if (RAND_priv_bytes_ex(libctx, (unsigned char *)ahead->blinds, sizeof(ahead->blinds), 0) <= 0)
            return 0;
        ahead->blinds_left = OSSL_NELEM(ahead->blinds);
    }
    ahead->blinds_left -= words;
    memcpy(blind, ahead->blinds + ahead->blinds_left, len);
    ec2_wipe(ahead->blinds + ahead->blinds_left, len);
    return 1;
}

int ossl_ec2_random_blinds(OSSL_LIB_CTX *libctx, const EC2_FIELD *field, EC2_ELEMENT *blinds,
    size_t count)
{
    EC2_THREAD *thread = ossl_ec2_thread(libctx, 1);
    size_t i;

    for (i = 0; i < count; i++) {
        if (!draw_blind(libctx, thread, blinds[i].w, field->words)) {
            ERR_raise(ERR_LIB_EC, EC_R_RANDOM_NUMBER_GENERATION_FAILED);
            return 0;
        }
        EC2_SECRET(&blinds[i], sizeof(*blinds));
        blinds[i].w[field->words - 1] &= ~(uint64_t)0 >> (64 * field->words - field->m);
    }
    return 1;
}

int ossl_ec2_random_seed(OSSL_LIB_CTX *libctx, EC2_SEED *seed)
{
    if (RAND_priv_bytes_ex(libctx, seed->bytes, sizeof(seed->bytes), 0) <= 0) {
        ERR_raise(ERR_LIB_EC, EC_R_RANDOM_NUMBER_GENERATION_FAILED);
        return 0;
    }
    EC2_SECRET(seed, sizeof(*seed));
    return 1;
}

static int is_stock_drbg(EVP_RAND_CTX *ctx)
{
    const EVP_RAND *rand = EVP_RAND_CTX_get0_rand(ctx);
    const char *provider = OSSL_PROVIDER_get0_name(EVP_RAND_get0_provider(rand));

    return strcmp(provider, "default") == 0
        && (EVP_RAND_is_a(rand, "CTR-DRBG") || EVP_RAND_is_a(rand, "HASH-DRBG")
            || EVP_RAND_is_a(rand, "HMAC-DRBG"));
}

int ossl_ec2_random_is_stock(OSSL_LIB_CTX *libctx)
{
    EVP_RAND_CTX *drbg, *seed;

    if (ossl_rand_is_replaced(libctx)
        || (drbg = RAND_get0_private(libctx)) == NULL || !is_stock_drbg(drbg)
        || drbg->parent == NULL || drbg->parent != RAND_get0_primary(libctx))
        return 0;
    /* A test seed asks for repeatable output, which a pool would not give. */
    seed = drbg->parent->parent;
    return seed == NULL || !EVP_RAND_is_a(EVP_RAND_CTX_get0_rand(seed), "TEST-RAND");
}

/* The DRBG notices a fork only by its pid, and a snapshot not at all. */
static int fresh_bytes(OSSL_LIB_CTX *libctx, unsigned char *out, size_t len)
{
    EVP_RAND_CTX *drbg = RAND_get0_private(libctx);
    unsigned char entropy[32];
    const int ok = drbg != NULL && ossl_ec2_os_entropy(entropy, sizeof(entropy))
        && EVP_RAND_generate(drbg, out, len, 0, 0, entropy, sizeof(entropy));

    ec2_wipe(entropy, sizeof(entropy));
    return ok;
}

int ossl_ec2_random_scalars(OSSL_LIB_CTX *libctx, const EC2_JOB *job, size_t count, int fresh)
{
    const EC2_MODULUS *n = &job->batch.single.curve->n;
    const size_t len = job->batch.size * sizeof(*job->p);
    const size_t words = (n->bits + 63) / 64, size = words * sizeof(uint64_t);
    const uint64_t top = ~(uint64_t)0 >> (64 * words - n->bits);
    unsigned char *bytes = (unsigned char *)job->p;
    EC2_SCALAR *k = job->k;
    int fruitless = 0;
    size_t i;

    while (count > 0 && fruitless++ < MAX_FRUITLESS_DRAWS) {
        /* At worst half are rejected, and a second draw costs more than bytes. */
        const size_t wanted = 2 * count + count / 2 + 8;
        const size_t candidates = wanted < len / size ? wanted : len / size;

        if (fresh ? !fresh_bytes(libctx, bytes, candidates * size)
                  : RAND_priv_bytes_ex(libctx, bytes, candidates * size, 0) <= 0)
            break;
        EC2_SECRET(bytes, candidates * size);
        for (i = 0; i < candidates && count > 0; i++) {
            memset(k, 0, sizeof(*k));
            memcpy(k->w, bytes + i * size, size);
            k->w[words - 1] &= top;
            /* This says nothing about a scalar that is kept. */
            if (ec2_reveal(ossl_ec2_scalar_in_range(n, k))) {
                k++;
                count--;
                fruitless = 0;
            }
        }
    }
    if (count > 0)
        ERR_raise(ERR_LIB_EC, EC_R_RANDOM_NUMBER_GENERATION_FAILED);
    return count == 0;
}
