/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* OSSL_EC2_batch_derive() */

#include "call.h"
#include "../curve/mul.h"
#include "../method/group.h"
#include "../method/key_pair.h"
#include "../runtime/random.h"
#include "../scheme/keys.h"

/* Two names for one curve do not match, for EC_GROUP_cmp() or for us. */
static int same_group(const EC2_REQUEST *request)
{
    const EC_GROUP *own = request->key->group, *other = request->peer->group;

    return ossl_ec2_builtin(other) == request->curve
        && (own->curve_name == 0 || other->curve_name == 0
            || own->curve_name == other->curve_name)
        && ec_point_is_compat(own->generator, own)
        && ec_point_is_compat(other->generator, own);
}

/* Passes only what EVP_PKEY_derive_set_peer() does. */
static int load_peer_var(const EC2_SINGLE *e, EC2_POINT *q, const EC2_REQUEST *request)
{
    return same_group(request) && ossl_ec2_load_public_var(e, q, request->peer)
        && ec_point_is_compat(request->peer->pub_key, request->key->group)
        && ossl_ec2_has_order_n_var(e, q);
}

static void derive_batch(EC2_WORKER *w, const EC2_REQUEST *requests, size_t count,
    const EC2_TABLE *table)
{
    const EC2_CALL *call = w->call;
    const EC2_JOB *job = &w->job;
    const EC2_FIELD *field = requests->curve->field;
    const size_t len = ec2_secret_size(field);
    size_t i, used = 0;

    for (i = 0; i < count; i++)
        if (call->out[requests[i].index] != NULL && call->out_lens[requests[i].index] >= len
            && load_peer_var(&job->batch.single, &job->p[used], &requests[i])
            && ossl_ec2_load_multiplier(field, &job->k[used], requests[i].key))
            w->origins[used++] = &requests[i];
    if (!ossl_ec2_random_blinds(call->resolver.libctx, field, job->blinds, used))
        return;
    ossl_ec2_ecdh(job, used, 1);
    for (i = 0; i < used; i++) {
        const size_t index = w->origins[i]->index;

        if (ossl_ec2_ecdh_secret(field, call->out[index], &job->p[i])) {
            call->out_lens[index] = len;
            call->status[index] = 1;
        }
    }
}

static void derive_work(EC2_WORKER *w)
{
    ossl_ec2_each_batch(w, w->requests, w->count, derive_batch, NULL);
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
        EC2_TASK_DERIVE, EVP_PKEY_derive_init, derive_single, derive_work, NULL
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
