/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "ec2_apiutil.h"
#include "crypto/evp.h"

EC2T_BATCH *ec2t_batch_start(int seed)
{
    ec2t_start(seed);
    ERR_clear_error();
    return ec2t_memory(sizeof(EC2T_BATCH));
}

static void free_new_keys(EC2T_BATCH *b)
{
    size_t i;

    for (i = 0; i < EC2T_MAX_ITEMS; i++) {
        EVP_PKEY_free(b->new_keys[i]);
        b->new_keys[i] = NULL;
    }
}

int ec2t_batch_finish(EC2T_BATCH *b, int ok)
{
    OSSL_LIB_CTX *libctx = b->libctx;

    free_new_keys(b);
    while (b->owned_count > 0)
        EVP_PKEY_free(b->owned[--b->owned_count]);
    ok = ec2t_finish(ok);
    OSSL_LIB_CTX_free(libctx);
    return ok;
}

EVP_PKEY *ec2t_own_pkey(EC2T_BATCH *b, EVP_PKEY *pkey)
{
    EC2T_MUST(pkey != NULL && b->owned_count < OSSL_NELEM(b->owned));
    return b->owned[b->owned_count++] = pkey;
}

EVP_PKEY *ec2t_pkey(EC2T_BATCH *b, const char *curve)
{
    return ec2t_own_pkey(b, EVP_PKEY_Q_keygen(b->libctx, NULL, "EC", curve));
}

EC_KEY *ec2t_inside(EVP_PKEY *pkey)
{
    return pkey->keydata;
}

size_t ec2t_add_item(EC2T_BATCH *b, EVP_PKEY *key, EVP_PKEY *peer)
{
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_pkey(b->libctx, key, NULL);
    const size_t i = b->count++;
    size_t j;

    EC2T_MUST(i < EC2T_MAX_ITEMS);
    b->keys[i] = key;
    b->peers[i] = peer;
    b->digests[i] = ec2t_memory(EC2T_ROOM);
    b->sigs[i] = ec2t_memory(EC2T_ROOM);
    b->out[i] = ec2t_memory(EC2T_ROOM);
    b->digest_lens[i] = 32;
    b->room[i] = b->sig_lens[i] = EC2T_ROOM;
    for (j = 0; j < b->digest_lens[i]; j++)
        b->digests[i][j] = (unsigned char)ec2t_random();
    EC2T_MUST(EVP_PKEY_sign_init(ctx) == 1
        && EVP_PKEY_sign(ctx, b->sigs[i], &b->sig_lens[i], b->digests[i], b->digest_lens[i]) == 1);
    EVP_PKEY_CTX_free(ctx);
    return i;
}

int ec2t_call(EC2T_BATCH *b, EC2T_OPERATION op)
{
    const unsigned char *const *digests = (const unsigned char *const *)b->digests;
    size_t i;

    free_new_keys(b);
    for (i = 0; i < b->count; i++) {
        b->status[i] = 12345;
        b->out_lens[i] = b->room[i];
        if (b->out[i] != NULL)
            memset(b->out[i], 0, EC2T_ROOM);
    }
    if (op == EC2T_KEYGEN)
        return OSSL_EC2_batch_keygen(b->libctx, b->propq, b->count, b->keys, b->new_keys,
            b->status);
    if (op == EC2T_SIGN)
        return OSSL_EC2_batch_sign(b->libctx, b->propq, b->count, b->keys, b->out,
            b->out_lens, digests, b->digest_lens, b->status);
    if (op == EC2T_VERIFY)
        return OSSL_EC2_batch_verify(b->libctx, b->propq, b->count, b->keys,
            (const unsigned char *const *)b->sigs, b->sig_lens, digests, b->digest_lens,
            b->status);
    return OSSL_EC2_batch_derive(b->libctx, b->propq, b->count, b->keys, b->peers, b->out,
        b->out_lens, b->status);
}

static int keygen_agrees(EC2T_BATCH *b, size_t i, EVP_PKEY_CTX *ctx)
{
    EVP_PKEY *expected = NULL, *key = b->new_keys[i];
    EVP_PKEY_CTX *check = NULL;
    int ret, ok;

    if ((ret = EVP_PKEY_keygen_init(ctx)) > 0)
        ret = EVP_PKEY_keygen(ctx, &expected);
    ok = TEST_int_eq(b->status[i], ret);
    if (ok && ret != 1)
        ok = TEST_ptr_null(key);
    else if (ok)
        ok = TEST_ptr(check = EVP_PKEY_CTX_new_from_pkey(b->libctx, key, NULL))
            && TEST_int_eq(EVP_PKEY_pairwise_check(check), 1)
            && TEST_int_eq(EVP_PKEY_parameters_eq(key, expected), 1)
            && TEST_ptr_eq(EVP_PKEY_get0_provider(key), EVP_PKEY_get0_provider(expected))
            && TEST_ptr_eq(key->ameth, expected->ameth)
            && TEST_int_eq(key->save_type, expected->save_type)
            && TEST_int_eq(EVP_PKEY_get_id(key), EVP_PKEY_get_id(expected))
            && TEST_mem_eq(&key->cache, sizeof(key->cache), &expected->cache, sizeof(key->cache))
            && (i == 0 || b->new_keys[i - 1] == NULL
                || TEST_int_ne(EVP_PKEY_eq(key, b->new_keys[i - 1]), 1));
    EVP_PKEY_CTX_free(check);
    EVP_PKEY_free(expected);
    return ok;
}

static int verify(const EC2T_BATCH *b, size_t i, EVP_PKEY_CTX *ctx,
    const unsigned char *sig, size_t len)
{
    const int ret = EVP_PKEY_verify_init(ctx);

    return ret > 0 ? EVP_PKEY_verify(ctx, sig, len, b->digests[i], b->digest_lens[i]) : ret;
}

/* Verifies under d * G, which a damaged key does not hold. */
static int verify_by_private_key(const EC2T_BATCH *b, size_t i, const unsigned char *sig,
    size_t len)
{
    const EC_KEY *key = ec2t_inside(b->keys[i]);
    const EC2_CURVE *curve = ossl_ec2_builtin(key->group);
    const EC_GROUP *group = curve != NULL ? ec2t_group(OBJ_sn2nid(curve->name)) : key->group;

    return ECDSA_verify(0, b->digests[i], (int)b->digest_lens[i], sig, (int)len,
        ec2t_key(group, key->priv_key));
}

static int sign_agrees(EC2T_BATCH *b, size_t i, EVP_PKEY_CTX *ctx)
{
    unsigned char sig[EC2T_ROOM];
    size_t len = b->room[i];
    int ret;

    if ((ret = EVP_PKEY_sign_init(ctx)) > 0)
        ret = EVP_PKEY_sign(ctx, b->out[i] != NULL ? sig : NULL, &len, b->digests[i],
            b->digest_lens[i]);
    if (ret != 1 || b->out[i] == NULL)
        return TEST_int_eq(b->status[i], ret) && TEST_size_t_eq(b->out_lens[i], len);
    return TEST_int_eq(b->status[i], 1)
        && (verify(b, i, ctx, b->out[i], b->out_lens[i]) == 1
            || TEST_int_eq(verify_by_private_key(b, i, b->out[i], b->out_lens[i]),
                verify_by_private_key(b, i, sig, len)));
}

static int derive_agrees(EC2T_BATCH *b, size_t i, EVP_PKEY_CTX *ctx)
{
    unsigned char secret[EC2T_ROOM] = { 0 };
    size_t len = b->room[i];
    int ret;

    if ((ret = EVP_PKEY_derive_init(ctx)) > 0
        && (ret = EVP_PKEY_derive_set_peer(ctx, b->peers[i])) > 0)
        ret = EVP_PKEY_derive(ctx, b->out[i] != NULL ? secret : NULL, &len);
    return TEST_int_eq(b->status[i], ret) && TEST_size_t_eq(b->out_lens[i], len)
        && (b->out[i] == NULL || TEST_mem_eq(b->out[i], EC2T_ROOM, secret, EC2T_ROOM));
}

int ec2t_agrees(EC2T_BATCH *b, EC2T_OPERATION op)
{
    EVP_PKEY_CTX *ctx;
    size_t i;
    int ok = 1;

    for (i = 0; ok && i < b->count; i++) {
        ERR_clear_error();
        if ((ctx = EVP_PKEY_CTX_new_from_pkey(b->libctx, b->keys[i], b->propq)) == NULL)
            ok = TEST_int_eq(b->status[i], -1);
        else if (op == EC2T_KEYGEN)
            ok = keygen_agrees(b, i, ctx);
        else if (op == EC2T_SIGN)
            ok = sign_agrees(b, i, ctx);
        else if (op == EC2T_VERIFY)
            ok = TEST_int_eq(b->status[i], verify(b, i, ctx, b->sigs[i], b->sig_lens[i]));
        else
            ok = derive_agrees(b, i, ctx);
        EVP_PKEY_CTX_free(ctx);
        if (!ok)
            TEST_info("operation %d, item %zu of %zu", (int)op, i, b->count);
    }
    ERR_clear_error();
    return ok;
}

size_t ec2t_successes(const EC2T_BATCH *b)
{
    size_t i, count = 0;

    for (i = 0; i < b->count; i++)
        count += b->status[i] == 1;
    return count;
}

int ec2t_check(EC2T_BATCH *b, EC2T_OPERATION op)
{
    int ret;

    ERR_clear_error();
    ret = ec2t_call(b, op);
    return TEST_int_eq(ret, ec2t_successes(b) == b->count)
        && TEST_int_eq(ret, ERR_peek_error() == 0) && ec2t_agrees(b, op);
}

int ec2t_check_all(EC2T_BATCH *b)
{
    return ec2t_check(b, EC2T_KEYGEN) && ec2t_check(b, EC2T_SIGN)
        && ec2t_check(b, EC2T_VERIFY) && ec2t_check(b, EC2T_DERIVE);
}
