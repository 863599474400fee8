/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Gives each of a thousand devices a key, lets each sign a reading, and checks
 * all the signatures, of which one is for a reading that was altered.
 *
 *     cc batch.c $(pkg-config --cflags --libs libcrypto) -o batch
 */

#include <stdio.h>
#include <stdlib.h>
#include <openssl/ec2.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#define DEVICES 1000
#define ALTERED 42
#define MAX_SIGNATURE 72 /* at least EVP_PKEY_get_size() on this curve */

static EVP_PKEY *params[DEVICES], *keys[DEVICES];
static unsigned char digest_space[DEVICES][EVP_MAX_MD_SIZE];
static unsigned char sig_space[DEVICES][MAX_SIGNATURE], *sigs[DEVICES];
static const unsigned char *digests[DEVICES];
static size_t digest_lens[DEVICES], sig_lens[DEVICES];
static int status[DEVICES];

static int hash_reading(int device, int kwh)
{
    char text[64];
    int len = snprintf(text, sizeof(text), "meter %d: %d kWh", device, kwh);

    return EVP_Q_digest(NULL, "SHA256", NULL, text, len, digest_space[device],
        &digest_lens[device]);
}

int main(void)
{
    /* Any key on the curve can stand for its parameters. */
    EVP_PKEY *curve = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "B-233");
    int i, good = 0, ok = curve != NULL;

    for (i = 0; ok && i < DEVICES; i++) {
        params[i] = curve;
        digests[i] = digest_space[i];
        sigs[i] = sig_space[i];
        sig_lens[i] = MAX_SIGNATURE;
        ok = hash_reading(i, 100 + i);
    }
    ok = ok && OSSL_EC2_batch_keygen(NULL, NULL, DEVICES, params, keys, status)
        && OSSL_EC2_batch_sign(NULL, NULL, DEVICES, keys, sigs, sig_lens, digests,
            digest_lens, status)
        && hash_reading(ALTERED, 0);

    if (ok) {
        /* This returns 0, because not all are good.  The statuses say which. */
        OSSL_EC2_batch_verify(NULL, NULL, DEVICES, keys,
            (const unsigned char *const *)sigs, sig_lens, digests, digest_lens, status);
        for (i = 0; i < DEVICES; i++) {
            if (status[i] == 1)
                good++;
            else
                printf("meter %d: bad signature\n", i);
        }
        printf("%d of %d signatures are good\n", good, DEVICES);
    } else {
        ERR_print_errors_fp(stderr);
    }

    for (i = 0; i < DEVICES; i++)
        EVP_PKEY_free(keys[i]);
    EVP_PKEY_free(curve);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
