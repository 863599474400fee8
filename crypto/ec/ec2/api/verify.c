/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* OSSL_EC2_batch_verify() and OSSL_EC2_batch_verify_encoded() */

#include "peers.h"
#include "../curve/mul.h"
#include "../curve/batch_plan.h"
#include "../cache/key_tables.h"
#include "../cache/tables.h"
#include "../scheme/der.h"
#include "../scheme/ecdsa.h"

/* As ossl_ec2_load_peers_var().  But the single call takes a key of any order, so we do. */
static size_t load_keys_var(EC2_WORKER *w, const EC2_REQUEST *requests, size_t count)
{
    size_t i, loaded = 0;

    if (w->call->points != NULL)
        return ossl_ec2_load_peers_var(w, requests, count);
    for (i = 0; i < count; i++)
        if (ossl_ec2_load_public_var(&w->job.batch.single, &w->job.p[loaded], requests[i].key))
            w->origins[loaded++] = &requests[i];
    return loaded;
}

/* The same for requests that all have one key. */
static size_t repeat_key_var(EC2_WORKER *w, const EC2_REQUEST *requests, size_t count)
{
    size_t i;

    if (load_keys_var(w, requests, 1) == 0)
        return 0;
    for (i = 1; i < count; i++) {
        w->job.p[i] = w->job.p[0];
        w->origins[i] = &requests[i];
    }
    return count;
}

/* A few items with one key in steady use are quickest one by one.  They count as one use. */
static int verify_if_steady_var(const EC2_WORKER *w, size_t count)
{
    OSSL_LIB_CTX *libctx = w->call->resolver.libctx;
    EC2_SINGLE e = w->job.batch.single;
    EC2_JOB job = w->job;

    if (job.batch.forced || e.curve->id < 0
        || w->call->op->compare(w->origins[0], w->origins[count - 1]) != 0)
        return 0;
    e.key_table = ossl_ec2_key_table_borrow_var(libctx, &e, job.p);
    if (e.key_table == NULL)
        return 0;
    ossl_ec2_tables_find_public(libctx, &e, count);
    ossl_ec2_plan_one_by_one(&job.batch, &e);
    ossl_ec2_ecdsa_verify_var(&job, NULL, count);
    ossl_ec2_key_table_return(e.key_table);
    return 1;
}

/* The requests are sorted by key.  |table| is of the key that all the requests have, or NULL. */
static void verify_batch_var(EC2_WORKER *w, const EC2_REQUEST *requests, size_t count,
    const EC2_BATCH_TABLE *table)
{
    const EC2_CALL *call = w->call;
    EC2_JOB *job = &w->job;
    EC2_SINGLE *e = &job->batch.single;
    const size_t loaded = (table != NULL ? repeat_key_var : load_keys_var)(w, requests, count);
    size_t i, used = 0;

    for (i = 0; i < loaded; i++) {
        const size_t index = w->origins[i]->index;

        if (ossl_ec2_der_decode_var(&e->curve->n, &job->r[used], &job->s[used], call->sigs[index],
                call->sig_lens[index])
            && ossl_ec2_load_digest(&job->z[used], call, w->origins[i]))
            ec2_keep_item(w, used++, i);
    }
    if (used == 0)
        return;
    if (table == NULL && e->curve->id >= 0 && ossl_ec2_plan_points(&job->batch, used) == EC2_ONE_BY_ONE)
        ossl_ec2_tables_find_public(call->resolver.libctx, e, used);
    job->in_subgroup = requests->point != NULL;
    if (table != NULL || !verify_if_steady_var(w, used))
        ossl_ec2_ecdsa_verify_var(job, table, used);
    /* A sum at infinity is an error, which the single call reports. */
    for (i = 0; i < used; i++)
        if (job->verdicts[i] >= 0)
            call->status[w->origins[i]->index] = job->verdicts[i];
}

/* By value, since a program may well parse one key again for each signature. */
static int by_public_key_var(const void *a, const void *b)
{
    const EC2_REQUEST *x = a, *y = b;
    const EC_POINT *p, *q;
    int order;

    if (x->tag != y->tag)
        return x->tag < y->tag ? -1 : 1;
    p = x->key->pub_key;
    q = y->key->pub_key;
    if (p == q || p == NULL || q == NULL)
        return (p != NULL) - (q != NULL);
    if ((order = BN_cmp(p->X, q->X)) != 0 || (order = BN_cmp(p->Y, q->Y)) != 0
        || (order = BN_cmp(p->Z, q->Z)) != 0)
        return order;
    return ec_point_is_compat(p, x->key->group) - ec_point_is_compat(q, y->key->group);
}

static int by_encoding_var(const void *a, const void *b)
{
    const EC2_REQUEST *x = a, *y = b;

    if (x->point_len != y->point_len)
        return x->point_len < y->point_len ? -1 : 1;
    return memcmp(x->point, y->point, x->point_len);
}

static const EC2_BATCH_TABLE *table_for(EC2_WORKER *w, const EC2_REQUEST *request, size_t uses,
    EC2_OWNED_TABLE *TSAN_QUALIFIER *owned)
{
    const EC2_BATCH *b = &w->job.batch;
    const int window = ossl_ec2_plan_own_table(b, uses);

    if (window == 0 || load_keys_var(w, request, 1) == 0
        || !ossl_ec2_has_order_n_var(&b->single, w->job.p))
        return NULL;
    return ossl_ec2_batch_table_in(owned, &b->single, w->job.p, window);
}

/* Requests whose key gets no table gather at the front, and go last. */
static void verify_work_var(EC2_WORKER *w)
{
    EC2_REQUEST *requests = w->requests;
    const EC2_BATCH_TABLE *table;
    size_t i, uses, rest = 0;

    for (i = 0; i < w->count; i += uses) {
        EC2_OWNED_TABLE *TSAN_QUALIFIER owned = NULL;

        for (uses = 1; i + uses < w->count; uses++)
            if (w->call->op->compare(&requests[i], &requests[i + uses]) != 0)
                break;
        if ((table = table_for(w, &requests[i], uses, &owned)) != NULL) {
            ossl_ec2_each_batch(w, requests + i, uses, verify_batch_var, table);
            ossl_ec2_table_free(owned);
        } else {
            memmove(requests + rest, requests + i, uses * sizeof(*requests));
            rest += uses;
        }
    }
    ossl_ec2_each_batch(w, requests, rest, verify_batch_var, NULL);
}

static int verify_single(const EC2_CALL *call, EVP_PKEY_CTX *ctx, size_t i)
{
    if (!ossl_ec2_is_readable(call->sigs[i], call->sig_lens[i])
        || !ossl_ec2_is_readable(call->digests[i], call->digest_lens[i]))
        return -1;
    return EVP_PKEY_verify(ctx, call->sigs[i], call->sig_lens[i], call->digests[i],
        call->digest_lens[i]);
}

/* The context that it is given has only the curve. */
static int verify_encoded_single(const EC2_CALL *call, EVP_PKEY_CTX *curve_ctx, size_t i)
{
    EVP_PKEY_CTX *ctx = NULL;
    EVP_PKEY *key;
    int ret = ossl_ec2_decode_peer(&key, call, call->params, i);

    if (ret > 0) {
        ctx = EVP_PKEY_CTX_new_from_pkey(call->resolver.libctx, key, call->resolver.propq);
        ret = ctx != NULL && EVP_PKEY_verify_init(ctx) > 0 ? verify_single(call, ctx, i) : -1;
    }
    EVP_PKEY_CTX_free(ctx);
    EVP_PKEY_free(key);
    return ret;
}

static int has_signatures(const EC2_CALL *call)
{
    return call->sigs != NULL && call->sig_lens != NULL && call->digests != NULL && call->digest_lens != NULL;
}

int OSSL_EC2_batch_verify(OSSL_LIB_CTX *libctx, const char *propq, size_t count,
    EVP_PKEY *const keys[], const unsigned char *const sigs[],
    const size_t siglens[], const unsigned char *const digests[],
    const size_t digestlens[], int status[])
{
    static const EC2_CALL_METHOD verify = {
        EC2_TASK_VERIFY, EVP_PKEY_verify_init, verify_single, verify_work_var, by_public_key_var
    };
    EC2_CALL call = { .op = &verify, .count = count, .status = status, .keys = keys, .sigs = sigs, .sig_lens = siglens, .digests = digests, .digest_lens = digestlens };

    return ossl_ec2_call(&call, libctx, propq, has_signatures(&call));
}

int OSSL_EC2_batch_verify_encoded(OSSL_LIB_CTX *libctx, const char *propq, size_t count,
    EVP_PKEY *params, const unsigned char *const points[], const size_t pointlens[],
    const unsigned char *const sigs[], const size_t siglens[],
    const unsigned char *const digests[], const size_t digestlens[], int status[])
{
    static const EC2_CALL_METHOD verify = {
        EC2_TASK_VERIFY, EVP_PKEY_verify_init, verify_encoded_single, verify_work_var,
        by_encoding_var
    };
    EC2_CALL call = { .op = &verify, .count = count, .status = status, .params = params, .points = points, .point_lens = pointlens, .sigs = sigs, .sig_lens = siglens, .digests = digests, .digest_lens = digestlens };

    return ossl_ec2_call(&call, libctx, propq, has_signatures(&call) && points != NULL && pointlens != NULL);
}
