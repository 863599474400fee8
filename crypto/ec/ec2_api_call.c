/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The steps that all batch calls share; see ec2_api.h. */

#include "ec2_api.h"
#include <limits.h>
#include <stdlib.h>
#include <openssl/rand.h>
#include "internal/cryptlib.h"

/* The status of an item that nobody has settled yet. */
#define PENDING INT_MIN

/* Fewer items than this do not repay a worker's memory and table. */
#define FEW_ITEMS 8

int ossl_ec2_load_public_var(const EC2_SINGLE *e, EC2_POINT *q, const EC_KEY *key)
{
    return key->pub_key != NULL && ec_point_is_compat(key->pub_key, key->group)
        && ossl_ec2_load_point(e, q, key->pub_key) && q->infinity == 0;
}

int ossl_ec2_has_order_n_var(const EC2_SINGLE *e, const EC2_POINT *q)
{
    static const uint64_t unblinded[EC2_WORDS] = { 1 };
    const EC2_MODULUS *n = &e->curve->n;
    EC2_POINT product;

    if (ossl_ec2_has_trace_test(e->curve))
        return ossl_ec2_in_subgroup(e, q) != 0;
    ossl_ec2_mul(e, &product, n->n.w, n->bits, q, unblinded, EC2_X_ONLY);
    return product.infinity != 0;
}

/* Chunks are about equal, so that no short one is left at the end. */
void ossl_ec2_each_chunk(EC2_WORKER *w, const EC2_ITEM *items, size_t count,
    EC2_CHUNK_FN *fn, const void *arg)
{
    size_t chunks = (count + w->run.batch.size - 1) / w->run.batch.size, size;

    for (; count > 0; items += size, count -= size, chunks--) {
        size = ossl_ec2_whole_blocks(&w->run, (count + chunks - 1) / chunks);
        if (size > count)
            size = count;
        fn(w, items, size, arg);
    }
}

/* If memory is short, or the secure heap too small, this settles nothing. */
static void work(EC2_WORKER *w)
{
    const EC2_OPERATION *op = w->call->op;
    const int secret = (op->flags & EC2_OP_SECRET) != 0;
    size_t size = w->run.batch.size, bytes;
    void *memory;

    if (w->count < size)
        size = w->run.batch.size = ossl_ec2_whole_blocks(&w->run, w->count);
    bytes = size * (2 * sizeof(EC2_SCALAR) + sizeof(EC2_POINT) + sizeof(*w->lanes))
        + 2 * EC2_ALIGN + ossl_ec2_run_memory(&w->run);
    memory = secret ? OPENSSL_secure_malloc(bytes) : OPENSSL_malloc(bytes);
    if (memory == NULL)
        return;
    w->scalars[0] = ec2_align(memory);
    w->scalars[1] = w->scalars[0] + size;
    w->points = (EC2_POINT *)(w->scalars[1] + size);
    w->lanes = (const EC2_ITEM **)(w->points + size);
    if (ossl_ec2_run_attach(&w->run, w->call->resolver.libctx, ec2_align(w->lanes + size)))
        op->work(w);
    if (secret) {
        ossl_ec2_scrub();
        ec2_wipe(memory, bytes);
        OPENSSL_secure_free(memory);
    } else {
        OPENSSL_free(memory);
    }
}

/* Items that differ in nothing else keep the caller's order. */
static int by_curve(const void *a, const void *b)
{
    const EC2_ITEM *x = a, *y = b;

    if (x->curve != y->curve)
        return x->curve->id - y->curve->id;
    return (x->index > y->index) - (x->index < y->index);
}

static size_t find_items(EC2_CALL *call, EC2_ITEM *items)
{
    EC2_ITEM item = { 0 };
    size_t i, count = 0;
    int mixed = 0;

    for (i = 0; i < call->count; i++) {
        item.index = i;
        if (i == 0 || call->keys[i] != call->keys[i - 1]) {
            item.key = ossl_ec2_resolve(&call->resolver, call->keys[i]);
            item.curve = item.key != NULL ? ossl_ec2_builtin(item.key->group) : NULL;
        }
        if (item.curve == NULL
            || (call->peers != NULL
                && (item.peer = ossl_ec2_resolve(&call->resolver, call->peers[i])) == NULL))
            continue;
        items[count++] = item;
        mixed |= item.curve != items[0].curve;
    }
    if (mixed)
        qsort(items, count, sizeof(*items), by_curve);
    return count;
}

static void settle_curve(EC2_CALL *call, EC2_ITEM *items, size_t count)
{
    const int only_comb = (call->op->flags & EC2_OP_ONLY_COMB) != 0;
    EC2_WORKER w = { 0 };

    if (!ossl_ec2_plan_items(&w.run, items->curve, count, !only_comb))
        return;
    if (!ossl_ec2_comb_pays(&w.run, count) && (only_comb || count < FEW_ITEMS))
        return;
    if (call->op->compare != NULL)
        qsort(items, count, sizeof(*items), call->op->compare);
    w.call = call;
    w.items = items;
    w.count = count;
    ossl_ec2_single(&w.single, items->curve);
    ossl_ec2_share_work(&w, work);
}

static int draw_seed(EC2_CALL *call)
{
    if (RAND_priv_bytes_ex(call->resolver.libctx, call->seed, sizeof(call->seed), 0) <= 0)
        return 0;
    EC2_SECRET(call->seed, sizeof(call->seed));
    return 1;
}

static void settle_in_batches(EC2_CALL *call)
{
    EC2_ITEM *items;
    size_t count, i, end;

    if (ossl_ec2_backend() == EC2_BACKEND_LEGACY || call->count > SIZE_MAX / sizeof(*items)
        || (items = OPENSSL_malloc(call->count * sizeof(*items))) == NULL)
        return;
    count = find_items(call, items);
    if (count > 0 && ((call->op->flags & EC2_OP_SEEDED) == 0 || draw_seed(call))) {
        for (i = 0; i < count; i = end) {
            for (end = i + 1; end < count && items[end].curve == items[i].curve; end++)
                continue;
            settle_curve(call, items + i, end - i);
        }
    }
    ec2_wipe(call->seed, sizeof(call->seed));
    EVP_KEYMGMT_free(call->resolver.keymgmt);
    OPENSSL_free(items);
}

/* A context is kept while the key stays the same, and its calls succeed. */
static int settle_singly(const EC2_CALL *call)
{
    EVP_PKEY_CTX *ctx = NULL;
    int *status = call->status, all = 1;
    size_t i;

    ossl_ec2_pool_bypass(1);
    for (i = 0; i < call->count; all &= status[i++] == 1) {
        if (status[i] != PENDING) {
            /* The one failure that a worker settles */
            if (status[i] == 0)
                ERR_raise_data(ERR_LIB_EC, EC_R_BAD_SIGNATURE, "item %zu", i);
            continue;
        }
        status[i] = 1;
        if (ctx == NULL || EVP_PKEY_CTX_get0_pkey(ctx) != call->keys[i]) {
            EVP_PKEY_CTX_free(ctx);
            ctx = EVP_PKEY_CTX_new_from_pkey(call->resolver.libctx, call->keys[i],
                call->resolver.propq);
            status[i] = ctx != NULL ? call->op->init(ctx) : -1;
        }
        if (status[i] > 0)
            status[i] = call->op->single(call, ctx, i);
        if (status[i] <= 0) {
            ERR_raise_data(ERR_LIB_EC, ERR_R_EVP_LIB, "item %zu", i);
            EVP_PKEY_CTX_free(ctx);
            ctx = NULL;
        }
    }
    ossl_ec2_pool_bypass(0);
    EVP_PKEY_CTX_free(ctx);
    return all;
}

int ossl_ec2_call(EC2_CALL *call, OSSL_LIB_CTX *libctx, const char *propq,
    int complete)
{
    size_t i;

    if (call->count == 0)
        return 1;
    complete = complete && call->keys != NULL && call->status != NULL;
    for (i = 0; call->status != NULL && i < call->count; i++)
        call->status[i] = complete ? PENDING : -1;
    if (!complete) {
        ERR_raise(ERR_LIB_EC, ERR_R_PASSED_NULL_PARAMETER);
        return 0;
    }
    /* A worker's default context need not be this thread's. */
    call->resolver.libctx = ossl_lib_ctx_get_concrete(libctx);
    call->resolver.propq = propq;
    call->resolver.init = call->op->init;
    ERR_set_mark();
    settle_in_batches(call);
    ERR_pop_to_mark();
    return settle_singly(call);
}
