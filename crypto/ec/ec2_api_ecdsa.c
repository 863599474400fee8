/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* OSSL_EC2_batch_sign() and OSSL_EC2_batch_verify() */

#include "ec2_api.h"
#include <limits.h>
#include <openssl/sha.h>

/* A hash this much longer than n leaves no bias that anyone can find. */
#define NONCE_SPARE_BITS 128
#define HASH_WORDS (SHA512_DIGEST_LENGTH / 8)

static int load_digest(EC2_SCALAR *z, const EC2_CALL *call, const EC2_ITEM *item)
{
    const unsigned char *digest = call->digests[item->index];
    const size_t len = call->digest_lens[item->index];

    if (digest == NULL || len > INT_MAX)
        return 0;
    ossl_ec2_ecdsa_digest(&item->curve->n, z, digest, len);
    return 1;
}

/* The single calls would read through such a pointer. */
static int is_readable(const unsigned char *data, size_t len)
{
    if (data == NULL && len > 0) {
        ERR_raise(ERR_LIB_EC, ERR_R_PASSED_NULL_PARAMETER);
        return 0;
    }
    return 1;
}

/*
 * k = SHA-512(seed, index, curve, counter, d, z) mod n, with as many values of
 * the counter as n needs blocks, and further ones should k be 0.  All that the
 * signature depends on is hashed.  So if a seed comes twice, as in a cloned
 * process, a nonce comes twice only in two copies of one signature.
 */
static void hedged_nonce(EC2_SCALAR *k, const EC2_CALL *call, const EC2_ITEM *item,
    const EC2_SCALAR *d, const EC2_SCALAR *z)
{
    const EC2_MODULUS *n = &item->curve->n;
    const size_t words = (n->bits + NONCE_SPARE_BITS + 63) / 64;
    const size_t len = n->words * sizeof(uint64_t);
    const uint64_t index = item->index;
    uint16_t label[2];
    uint64_t wide[2 * HASH_WORDS];
    SHA512_CTX sha;
    size_t i;

    label[0] = (uint16_t)item->curve->id;
    label[1] = 0;
    do {
        for (i = 0; i < words; i += HASH_WORDS, label[1]++) {
            SHA512_Init(&sha);
            SHA512_Update(&sha, call->seed, sizeof(call->seed));
            SHA512_Update(&sha, &index, sizeof(index));
            SHA512_Update(&sha, label, sizeof(label));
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

static void sign_chunk(EC2_WORKER *w, const EC2_ITEM *items, size_t count,
    const void *arg)
{
    const EC2_CALL *call = w->call;
    const EC2_RUN *run = &w->run;
    const EC2_MODULUS *n = &items->curve->n;
    EC2_SCALAR *d = w->scalars[0], *z = w->scalars[1], *r = run->k, s;
    unsigned char longest[EC2_MAX_SIGNATURE];
    const size_t room = ossl_ec2_der_encode_var(longest, n, &n->n, &n->n); /* ECDSA_size() */
    size_t i, used = 0;

    for (i = 0; i < count; i++) {
        if (call->out[items[i].index] == NULL || call->out_lens[items[i].index] < room
            || !load_digest(&z[used], call, &items[i])
            || !ossl_ec2_load_scalar(n, &d[used], items[i].key->priv_key))
            continue;
        EC2_SECRET(&d[used], sizeof(*d));
        hedged_nonce(&run->k[used], call, &items[i], &d[used], &z[used]);
        w->lanes[used++] = &items[i];
    }
    if (used > 0)
        ossl_ec2_run_nonces(run, used);
    for (i = 0; i < used; i++) {
        const size_t index = w->lanes[i]->index;

        ossl_ec2_ecdsa_s(n, &s, &run->k_inverse[i], &r[i], &d[i], &z[i]);
        /* They are the signature, or else tell only that a nonce was dropped. */
        EC2_DECLASSIFY(&r[i], sizeof(*r));
        EC2_DECLASSIFY(&s, sizeof(s));
        if ((ec2_words_zero(r[i].w, n->words) | ec2_words_zero(s.w, n->words)) != 0)
            continue;
        call->out_lens[index] = ossl_ec2_der_encode_var(call->out[index], n, &r[i], &s);
        call->status[index] = 1;
    }
}

static void sign_work(EC2_WORKER *w)
{
    ossl_ec2_each_chunk(w, w->items, w->count, sign_chunk, NULL);
}

static int sign_single(const EC2_CALL *call, EVP_PKEY_CTX *ctx, size_t i)
{
    if (call->out[i] != NULL && !is_readable(call->digests[i], call->digest_lens[i]))
        return -1;
    return EVP_PKEY_sign(ctx, call->out[i], &call->out_lens[i], call->digests[i],
        call->digest_lens[i]);
}

int OSSL_EC2_batch_sign(OSSL_LIB_CTX *libctx, const char *propq, size_t count,
    EVP_PKEY *const keys[], unsigned char *const sigs[], size_t siglens[],
    const unsigned char *const digests[], const size_t digestlens[],
    int status[])
{
    static const EC2_OPERATION sign = {
        EVP_PKEY_sign_init, sign_single, sign_work, NULL,
        EC2_OP_SECRET | EC2_OP_SEEDED | EC2_OP_ONLY_COMB
    };
    EC2_CALL call = { 0 };

    call.op = &sign;
    call.count = count;
    call.status = status;
    call.keys = keys;
    call.out = sigs;
    call.out_lens = siglens;
    call.digests = digests;
    call.digest_lens = digestlens;
    return ossl_ec2_call(&call, libctx, propq,
        sigs != NULL && siglens != NULL && digests != NULL && digestlens != NULL);
}

/* A sum at infinity is an error, which the single call reports. */
static void settle(const EC2_WORKER *w, size_t lane, int verdict)
{
    if (verdict >= 0)
        w->call->status[w->lanes[lane]->index] = verdict;
}

/* |table| is of the key that all the items have, or NULL. */
static void verify_chunk_var(EC2_WORKER *w, const EC2_ITEM *items, size_t count,
    const void *table)
{
    const EC2_CALL *call = w->call;
    const EC2_RUN *run = &w->run;
    const EC2_MODULUS *n = &items->curve->n;
    EC2_SCALAR *r = w->scalars[0], *z = w->scalars[1], *s = run->k;
    EC2_SCALAR *u = z, *v = s;
    EC2_POINT *q = w->points;
    size_t i, used = 0;

    for (i = 0; i < count; i++)
        if (ossl_ec2_der_decode_var(n, &r[used], &s[used], call->sigs[items[i].index],
                call->sig_lens[items[i].index])
            && load_digest(&z[used], call, &items[i])
            && (table != NULL || ossl_ec2_load_public_var(&w->single, &q[used], items[i].key)))
            w->lanes[used++] = &items[i];
    if (used == 0)
        return;
    if (table == NULL && !ossl_ec2_ladder_pays(run, used)) {
        for (i = 0; i < used; i++) {
            if (w->single.table == NULL)
                ossl_ec2_find_public_table(call->resolver.libctx, &w->single);
            settle(w, i, ossl_ec2_ecdsa_verify_var(&w->single, &r[i], &s[i], &z[i], &q[i]));
        }
        return;
    }

    ossl_ec2_scalar_inv_batch(n, run->k_inverse, s, used);
    for (i = 0; i < used; i++) {
        ossl_ec2_scalar_mul(n, &u[i], &run->k_inverse[i], z[i].w);
        ossl_ec2_scalar_mul(n, &v[i], &run->k_inverse[i], r[i].w);
    }
    if (table != NULL)
        ossl_ec2_batch_comb(&run->batch, q, v, table, used, 0);
    else
        ossl_ec2_batch_ladder(&run->batch, q, v, n->bits, q, 1, NULL, used, 0);
    ossl_ec2_batch_comb(&run->batch, run->points, u, run->table, used, 0);
    ossl_ec2_batch_add(&run->batch, q, q, run->points, used);
    for (i = 0; i < used; i++)
        settle(w, i, ossl_ec2_ecdsa_matches_var(items->curve, &q[i], &r[i]));
}

/* By value, since a program may well parse one key again for each signature. */
static int by_public_key_var(const void *a, const void *b)
{
    const EC_KEY *x = ((const EC2_ITEM *)a)->key, *y = ((const EC2_ITEM *)b)->key;
    const EC_POINT *p = x->pub_key, *q = y->pub_key;
    int order;

    if (p == q || p == NULL || q == NULL)
        return (p != NULL) - (q != NULL);
    if ((order = BN_cmp(p->X, q->X)) != 0 || (order = BN_cmp(p->Y, q->Y)) != 0
        || (order = BN_cmp(p->Z, q->Z)) != 0)
        return order;
    return ec_point_is_compat(p, x->group) - ec_point_is_compat(q, y->group);
}

/* A table has 2^(window - 1) points for each one that a signature looks up. */
static EC2_OWNED_TABLE *table_for(const EC2_WORKER *w, const EC_KEY *key, size_t uses)
{
    EC2_POINT q;

    if (uses < (size_t)1 << w->run.window || !ossl_ec2_comb_pays(&w->run, uses)
        || !ossl_ec2_load_public_var(&w->single, &q, key)
        || !ossl_ec2_has_order_n_var(&w->single, &q))
        return NULL;
    return ossl_ec2_table_new(&w->single, &q, w->run.window, 1);
}

/* Items whose key gets no table gather at the front, and go last. */
static void verify_work_var(EC2_WORKER *w)
{
    EC2_ITEM *items = w->items;
    EC2_OWNED_TABLE *table;
    size_t i, uses, rest = 0;

    for (i = 0; i < w->count; i += uses) {
        for (uses = 1; i + uses < w->count; uses++)
            if (by_public_key_var(&items[i], &items[i + uses]) != 0)
                break;
        if ((table = table_for(w, items[i].key, uses)) != NULL) {
            ossl_ec2_each_chunk(w, items + i, uses, verify_chunk_var, &table->table);
            ossl_ec2_table_free(table);
        } else {
            memmove(items + rest, items + i, uses * sizeof(*items));
            rest += uses;
        }
    }
    ossl_ec2_each_chunk(w, items, rest, verify_chunk_var, NULL);
}

static int verify_single(const EC2_CALL *call, EVP_PKEY_CTX *ctx, size_t i)
{
    if (!is_readable(call->sigs[i], call->sig_lens[i])
        || !is_readable(call->digests[i], call->digest_lens[i]))
        return -1;
    return EVP_PKEY_verify(ctx, call->sigs[i], call->sig_lens[i], call->digests[i],
        call->digest_lens[i]);
}

int OSSL_EC2_batch_verify(OSSL_LIB_CTX *libctx, const char *propq, size_t count,
    EVP_PKEY *const keys[], const unsigned char *const sigs[],
    const size_t siglens[], const unsigned char *const digests[],
    const size_t digestlens[], int status[])
{
    static const EC2_OPERATION verify = {
        EVP_PKEY_verify_init, verify_single, verify_work_var, by_public_key_var, 0
    };
    EC2_CALL call = { 0 };

    call.op = &verify;
    call.count = count;
    call.status = status;
    call.keys = keys;
    call.sigs = sigs;
    call.sig_lens = siglens;
    call.digests = digests;
    call.digest_lens = digestlens;
    return ossl_ec2_call(&call, libctx, propq,
        sigs != NULL && siglens != NULL && digests != NULL && digestlens != NULL);
}
