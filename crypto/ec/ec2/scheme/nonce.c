/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "internal/deprecated.h"

#include <openssl/sha.h>
#include "nonce.h"

/* A hash this much longer than n leaves no bias that anyone can find. */
#define SPARE_BITS 128
#define HASH_WORDS (SHA512_DIGEST_LENGTH / 8)

/* In place of an id.  The generator and a settle b and n. */
static void hash_curve(SHA512_CTX *sha, const EC2_CURVE *curve)
{
    const size_t len = curve->field->words * sizeof(uint64_t);

    SHA512_Update(sha, curve->field->exponents, sizeof(curve->field->exponents));
    SHA512_Update(sha, curve->a.w, len);
    SHA512_Update(sha, curve->g.x.w, len);
    SHA512_Update(sha, curve->g.y.w, len);
}

/*
 * k = SHA-512(seed, index, curve, counter, d, z) mod n, with as many values of
 * the counter as n needs blocks, and further ones should k be 0.  All that the
 * signature depends on is hashed.  So if a seed comes twice, as in a cloned
 * process, a nonce comes twice only in two copies of one signature.
 */
void ossl_ec2_hedged_nonce(const EC2_CURVE *curve, EC2_SCALAR *k, const EC2_SEED *seed,
    uint64_t index, const EC2_SCALAR *d, const EC2_SCALAR *z)
{
    const EC2_MODULUS *n = &curve->n;
    const size_t words = (n->bits + SPARE_BITS + 63) / 64;
    const size_t len = n->words * sizeof(uint64_t);
    uint16_t label[2];
    uint64_t wide[2 * HASH_WORDS];
    SHA512_CTX sha;
    size_t i;

    label[0] = (uint16_t)curve->id;
    label[1] = 0;
    do {
        for (i = 0; i < words; i += HASH_WORDS, label[1]++) {
            SHA512_Init(&sha);
            SHA512_Update(&sha, seed->bytes, sizeof(seed->bytes));
            SHA512_Update(&sha, &index, sizeof(index));
            SHA512_Update(&sha, label, sizeof(label));
            if (curve->id < 0)
                hash_curve(&sha, curve);
            SHA512_Update(&sha, d->w, len);
            SHA512_Update(&sha, z->w, len);
            SHA512_Final((unsigned char *)(wide + i), &sha);
        }
        EC2_SECRET(wide, sizeof(wide));
        ossl_ec2_scalar_reduce(n, k, wide, words);
        /* This says nothing about a nonce that is kept. */
    } while (ec2_reveal(ec2_words_zero(k->w, n->words)));
    ec2_wipe(wide, sizeof(wide));
    ec2_wipe(&sha, sizeof(sha));
}
