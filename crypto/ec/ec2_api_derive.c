/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* OSSL_EC2_batch_derive() */

#include "ec2_api.h"

/* Two names for one curve do not match, for EC_GROUP_cmp() or for us. */
static int same_group(const EC2_ITEM *item)
{
    const EC_GROUP *own = item->key->group, *other = item->peer->group;

    return ossl_ec2_builtin(other) == item->curve
        && (own->curve_name == 0 || other->curve_name == 0
            || own->curve_name == other->curve_name)
        && ec_point_is_compat(own->generator, own)
        && ec_point_is_compat(other->generator, own);
}

/* Passes only what EVP_PKEY_derive_set_peer() does. */
static int load_peer_var(const EC2_SINGLE *e, EC2_POINT *q, const EC2_ITEM *item)
{
    return same_group(item) && ossl_ec2_load_public_var(e, q, item->peer)
        && ec_point_is_compat(item->peer->pub_key, item->key->group)
        && ossl_ec2_has_order_n_var(e, q);
}

/* The peer has order n, so d or h * d may be reduced. */
static int load_multiplier(EC2_SCALAR *k, const EC2_ITEM *item)
{
    const EC2_MODULUS *n = &item->curve->n;
    const uint64_t factor = (item->key->flags & EC_FLAG_COFACTOR_ECDH) != 0
        ? item->curve->h
        : 1;
    uint64_t product[EC2_WORDS + 1];

    if (!ossl_ec2_load_scalar(n, k, item->key->priv_key))
        return 0;
    EC2_SECRET(k, sizeof(*k));
    ossl_ec2_words_mul(product, k->w, n->words, &factor, 1);
    ossl_ec2_scalar_reduce(n, k, product, n->words + 1);
    ec2_wipe(product, sizeof(product));
    return 1;
}

static void derive_chunk(EC2_WORKER *w, const EC2_ITEM *items, size_t count,
    const void *arg)
{
    const EC2_CALL *call = w->call;
    const EC2_RUN *run = &w->run;
    const EC2_MODULUS *n = &items->curve->n;
    const size_t len = (items->curve->field->m + 7) / 8;
    EC2_SCALAR *blind = w->scalars[0];
    size_t i, used = 0;

    for (i = 0; i < count; i++)
        if (call->out[items[i].index] != NULL && call->out_lens[items[i].index] >= len
            && load_peer_var(&w->single, &w->points[used], &items[i])
            && load_multiplier(&run->k[used], &items[i]))
            w->lanes[used++] = &items[i];
    /* As n < 2^m, a scalar's bits make a field element. */
    if (!ossl_ec2_random_scalars(call->resolver.libctx, n, blind, used, 0, run->points,
            run->batch.size * sizeof(*run->points)))
        return;
    if (ossl_ec2_ladder_pays(run, used))
        ossl_ec2_batch_ladder(&run->batch, run->points, run->k, n->bits, w->points, 1,
            blind, used, EC2_X_ONLY);
    else
        for (i = 0; i < used; i++)
            ossl_ec2_mul(&w->single, &run->points[i], run->k[i].w, n->bits,
                &w->points[i], blind[i].w, EC2_X_ONLY);

    for (i = 0; i < used; i++) {
        const size_t index = w->lanes[i]->index;

        /* The caller learns this from the single call's error. */
        if (ec2_reveal(run->points[i].infinity))
            continue;
        ossl_ec2_words_to_bytes(call->out[index], len, run->points[i].x);
        call->out_lens[index] = len;
        call->status[index] = 1;
    }
}

static void derive_work(EC2_WORKER *w)
{
    ossl_ec2_each_chunk(w, w->items, w->count, derive_chunk, NULL);
}

static int derive_single(const EC2_CALL *call, EVP_PKEY_CTX *ctx, size_t i)
{
    const int ret = EVP_PKEY_derive_set_peer(ctx, call->peers[i]);

    return ret > 0 ? EVP_PKEY_derive(ctx, call->out[i], &call->out_lens[i]) : ret;
}

int OSSL_EC2_batch_derive(OSSL_LIB_CTX *libctx, const char *propq, size_t count,
    EVP_PKEY *const keys[], EVP_PKEY *const peers[],
    unsigned char *const secrets[], size_t secretlens[], int status[])
{
    static const EC2_OPERATION derive = {
        EVP_PKEY_derive_init, derive_single, derive_work, NULL, EC2_OP_SECRET
    };
    EC2_CALL call = { 0 };

    call.op = &derive;
    call.count = count;
    call.status = status;
    call.keys = keys;
    call.peers = peers;
    call.out = secrets;
    call.out_lens = secretlens;
    return ossl_ec2_call(&call, libctx, propq,
        peers != NULL && secrets != NULL && secretlens != NULL);
}
