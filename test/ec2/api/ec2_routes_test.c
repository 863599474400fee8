/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Where the items of a batch go: providers, methods, generators, pools, threads. */

#include "ec2_apiutil.h"
#include <openssl/core_dispatch.h>
#include <openssl/provider.h>
#include <openssl/rand.h>
#include <openssl/thread.h>
#include "internal/thread.h"

#define CURVE "sect163r2"
#define ITEMS 100

static EC2T_BATCH *fill(EC2T_BATCH *b, size_t count)
{
    EVP_PKEY *key = ec2t_pkey(b, CURVE), *peer = ec2t_pkey(b, CURVE);

    while (count-- > 0)
        ec2t_add_item(b, key, peer);
    return b;
}

static EC2T_BATCH *start_in_own_context(void)
{
    EC2T_BATCH *b = ec2t_batch_start(0);

    EC2T_MUST((b->libctx = OSSL_LIB_CTX_new()) != NULL);
    ossl_ec2_set_backend(EC2_CLMUL);
    return b;
}

static const char *info(EC2T_BATCH *b, int type)
{
    return OSSL_EC2_info(b->libctx, b->propq, b->keys[0], type);
}

/* A generator that counts its calls, and gives the same bytes for the same state. */
static size_t draws;
static uint32_t draw_state;

static int counted_bytes(unsigned char *out, size_t len, const char *name, EVP_RAND_CTX *ctx)
{
    for (draws++; len-- > 0; *out++ = (unsigned char)(draw_state >> 24))
        draw_state = draw_state * 1664525 + 1013904223;
    return 1;
}

static int no_bytes(unsigned char *out, size_t len, const char *name, EVP_RAND_CTX *ctx)
{
    return 0;
}

static size_t draws_of(EC2T_BATCH *b, EC2T_OPERATION op)
{
    draws = 0;
    draw_state = 1;
    return TEST_true(ec2t_call(b, op)) ? draws : SIZE_MAX;
}

static EVP_PKEY *legacy_key(EC2T_BATCH *b, const EC_KEY_METHOD *method)
{
    EC_KEY *key = EC_KEY_new_by_curve_name_ex(b->libctx, NULL, OBJ_sn2nid(CURVE));
    EVP_PKEY *pkey = ec2t_own_pkey(b, EVP_PKEY_new());

    EC2T_MUST(key != NULL && EC_KEY_set_method(key, method) && EC_KEY_generate_key(key)
        && EVP_PKEY_assign(pkey, EVP_PKEY_EC, key));
    return pkey;
}

/* A single call draws for each item, so few draws prove that these were batched. */
static int test_items_are_batched(int legacy)
{
    EC2T_BATCH *b = start_in_own_context();
    OSSL_PROVIDER *base = OSSL_PROVIDER_load(b->libctx, "default");
    OSSL_PROVIDER *fake = fake_rand_start(b->libctx);
    EVP_PKEY *key;
    int ok;

    fake_rand_set_public_private_callbacks(b->libctx, counted_bytes);
    key = legacy ? legacy_key(b, EC_KEY_OpenSSL()) : ec2t_pkey(b, CURVE);
    while (b->count < ITEMS)
        ec2t_add_item(b, key, key);
    ok = TEST_size_t_eq(draws_of(b, EC2T_SIGN), 1) && ec2t_agrees(b, EC2T_SIGN)
        && TEST_size_t_lt(draws_of(b, EC2T_KEYGEN), ITEMS / 4) && ec2t_agrees(b, EC2T_KEYGEN)
        && TEST_size_t_lt(draws_of(b, EC2T_DERIVE), ITEMS / 4) && ec2t_agrees(b, EC2T_DERIVE);
    ok = ok && TEST_str_eq(info(b, OSSL_EC2_INFO_POOL), "off");
    /* The single call would raise an error of EVP's. */
    b->digests[7][0] ^= 1;
    ok = ok && TEST_false(ec2t_call(b, EC2T_VERIFY))
        && TEST_int_eq(ERR_GET_REASON(ERR_peek_last_error()), EC_R_BAD_SIGNATURE);

    fake_rand_set_public_private_callbacks(b->libctx, no_bytes);
    ok = ok && ec2t_check(b, EC2T_SIGN) && TEST_size_t_eq(ec2t_successes(b), 0)
        && ec2t_check(b, EC2T_KEYGEN) && TEST_size_t_eq(ec2t_successes(b), 0);
    fake_rand_finish(fake);
    OSSL_PROVIDER_unload(base);
    return ec2t_batch_finish(b, ok);
}

/* Small calls earn their key a table, and another key among them must not borrow it. */
static int test_steady_key(void)
{
    EC2T_BATCH *b = start_in_own_context();
    const size_t few = 2; /* On no ISA do so few repay a table for one call. */
    const EC2_TABLE *table;
    const EC_KEY *key;
    EC2_SINGLE e;
    EC2_POINT q;
    int ok = 1, i;

    ossl_ec2_set_backend(EC2_BACKEND_AUTO);
    key = ec2t_inside(fill(b, few)->keys[0]);
    b->digests[1][0] ^= 1;
    for (i = 0; ok && i <= EC2_USES_BEFORE_KEY_TABLE; i++)
        ok = TEST_false(ec2t_call(b, EC2T_VERIFY)) && TEST_size_t_eq(ec2t_successes(b), few - 1);
    ossl_ec2_single(&e, ossl_ec2_builtin(key->group));
    EC2T_MUST(ossl_ec2_load_public_var(&e, &q, key));
    table = ossl_ec2_key_table_borrow_var(b->libctx, &e, &q);
    ossl_ec2_key_table_return(table);
    ok = ok && TEST_ptr(table) && ec2t_check(b, EC2T_VERIFY);
    /* Items are sorted by key, so other keys come on either side of it. */
    for (i = 0; ok && i < 64; i++, b->count = few)
        ok = ec2t_check(fill(b, 1), EC2T_VERIFY) && TEST_size_t_eq(ec2t_successes(b), few);
    return ec2t_batch_finish(b, ok);
}

static BIGNUM *r_of(const EC2T_BATCH *b, size_t i)
{
    const unsigned char *der = b->out[i];
    ECDSA_SIG *sig = d2i_ECDSA_SIG(NULL, &der, (long)b->out_lens[i]);
    BIGNUM *r;

    EC2T_MUST(sig != NULL);
    r = ec2t_sum(sig->r, 0);
    ECDSA_SIG_free(sig);
    return r;
}

/* The same random bytes again, as in a cloned process. */
static int test_nonces_are_hedged(void)
{
    EC2T_BATCH *b = start_in_own_context();
    OSSL_PROVIDER *base = OSSL_PROVIDER_load(b->libctx, "default");
    OSSL_PROVIDER *fake = fake_rand_start(b->libctx);
    BIGNUM *r[4];
    size_t i;
    int ok;

    fake_rand_set_public_private_callbacks(b->libctx, counted_bytes);
    fill(b, 4);
    b->digests[3] = b->digests[0];
    ok = TEST_size_t_eq(draws_of(b, EC2T_SIGN), 1);
    for (i = 0; ok && i < 4; i++)
        r[i] = r_of(b, i);
    b->digests[1][0] ^= 1;
    b->keys[2] = b->peers[2];
    ok = ok && TEST_BN_ne(r[0], r[3]) && TEST_size_t_eq(draws_of(b, EC2T_SIGN), 1)
        && TEST_BN_eq(r_of(b, 0), r[0]) && TEST_BN_ne(r_of(b, 1), r[1])
        && TEST_BN_ne(r_of(b, 2), r[2])
        && TEST_true(ec2t_call(b, EC2T_SIGN)) && TEST_BN_ne(r_of(b, 0), r[0]);
    fake_rand_finish(fake);
    OSSL_PROVIDER_unload(base);
    return ec2t_batch_finish(b, ok);
}

static size_t method_calls;

static int counted_sign(int type, const unsigned char *digest, int len, unsigned char *sig,
    unsigned int *sig_len, const BIGNUM *k_inverse, const BIGNUM *r, EC_KEY *key)
{
    method_calls++;
    return EC_KEY_OpenSSL()->sign(type, digest, len, sig, sig_len, k_inverse, r, key);
}

/* On a legacy key, and as the default for the provider's own. */
static int test_own_method(int as_default)
{
    EC2T_BATCH *b = ec2t_batch_start(0);
    EC_KEY_METHOD *method = EC_KEY_METHOD_new(EC_KEY_OpenSSL());
    EVP_PKEY *key;
    int ok;

    EC2T_MUST(method != NULL);
    method->sign = counted_sign;
    EC_KEY_set_default_method(as_default ? method : NULL);
    key = as_default ? ec2t_pkey(b, CURVE) : legacy_key(b, method);
    EC_KEY_set_default_method(NULL);
    fill(b, ITEMS);
    while (b->count < 2 * ITEMS)
        ec2t_add_item(b, key, key);
    method_calls = 0;
    ok = TEST_true(ec2t_call(b, EC2T_SIGN)) && TEST_size_t_eq(method_calls, ITEMS)
        && ec2t_agrees(b, EC2T_SIGN);
    ok = ec2t_batch_finish(b, ok);
    EC_KEY_METHOD_free(method);
    return ok;
}

/* A provider that imports any EC key, and signs with one byte. */
static int mock_object;

static void *mock_new(void *provctx)
{
    return &mock_object;
}

static void *mock_newctx(void *provctx, const char *propq)
{
    return &mock_object;
}

static void mock_free(void *object)
{
}

static int mock_has(const void *key, int selection)
{
    return 1;
}

static int mock_import(void *key, int selection, const OSSL_PARAM params[])
{
    return 1;
}

static const OSSL_PARAM *mock_types(int selection)
{
    return NULL;
}

static int mock_sign_init(void *ctx, void *key, const OSSL_PARAM params[])
{
    return 1;
}

static int mock_sign(void *ctx, unsigned char *sig, size_t *len, size_t room,
    const unsigned char *digest, size_t digest_len)
{
    *sig = *digest;
    *len = 1;
    return 1;
}

static const OSSL_ALGORITHM *mock_query(void *provctx, int operation, int *no_cache)
{
    static const OSSL_DISPATCH keymgmt[] = {
        { OSSL_FUNC_KEYMGMT_NEW, (void (*)(void))mock_new },
        { OSSL_FUNC_KEYMGMT_FREE, (void (*)(void))mock_free },
        { OSSL_FUNC_KEYMGMT_HAS, (void (*)(void))mock_has },
        { OSSL_FUNC_KEYMGMT_IMPORT, (void (*)(void))mock_import },
        { OSSL_FUNC_KEYMGMT_IMPORT_TYPES, (void (*)(void))mock_types },
        OSSL_DISPATCH_END
    };
    static const OSSL_DISPATCH signature[] = {
        { OSSL_FUNC_SIGNATURE_NEWCTX, (void (*)(void))mock_newctx },
        { OSSL_FUNC_SIGNATURE_FREECTX, (void (*)(void))mock_free },
        { OSSL_FUNC_SIGNATURE_SIGN_INIT, (void (*)(void))mock_sign_init },
        { OSSL_FUNC_SIGNATURE_SIGN, (void (*)(void))mock_sign },
        OSSL_DISPATCH_END
    };
    static const OSSL_ALGORITHM keymgmts[] = { { "EC", "provider=mock", keymgmt }, { NULL } };
    static const OSSL_ALGORITHM signatures[] = { { "ECDSA", "provider=mock", signature }, { NULL } };

    *no_cache = 0;
    if (operation == OSSL_OP_KEYMGMT)
        return keymgmts;
    return operation == OSSL_OP_SIGNATURE ? signatures : NULL;
}

static int mock_init(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in,
    const OSSL_DISPATCH **out, void **provctx)
{
    static const OSSL_DISPATCH provider[] = {
        { OSSL_FUNC_PROVIDER_QUERY_OPERATION, (void (*)(void))mock_query },
        OSSL_DISPATCH_END
    };

    *out = provider;
    *provctx = &mock_object;
    return 1;
}

static int test_provider_choice(int by_default_properties)
{
    EC2T_BATCH *b = start_in_own_context();
    OSSL_PROVIDER *base = OSSL_PROVIDER_load(b->libctx, "default"), *mock = NULL;
    size_t i;
    int ok;

    fill(b, ITEMS);
    b->propq = "provider=default";
    ok = TEST_true(OSSL_PROVIDER_add_builtin(b->libctx, "mock", mock_init))
        && TEST_ptr(mock = OSSL_PROVIDER_load(b->libctx, "mock"))
        && TEST_str_eq(info(b, OSSL_EC2_INFO_BACKEND), "clmul");
    b->propq = by_default_properties ? NULL : "?provider=mock";
    ok = ok && TEST_true(!by_default_properties || EVP_set_default_properties(b->libctx, "?provider=mock"))
        && TEST_str_eq(info(b, OSSL_EC2_INFO_BACKEND), "none")
        && TEST_true(ec2t_call(b, EC2T_SIGN));
    for (i = 0; ok && i < ITEMS; i++)
        ok = TEST_mem_eq(b->out[i], b->out_lens[i], b->digests[i], 1);

    b->propq = "provider=absent";
    ok = ok && ec2t_check(b, EC2T_SIGN) && TEST_size_t_eq(ec2t_successes(b), 0)
        && ec2t_check(b, EC2T_VERIFY) && ec2t_check(b, EC2T_DERIVE);
    OSSL_PROVIDER_unload(mock);
    OSSL_PROVIDER_unload(base);
    return ec2t_batch_finish(b, ok);
}

static int test_keys_of_another_context(void)
{
    EC2T_BATCH *b = fill(ec2t_batch_start(0), 20);

    EC2T_MUST((b->libctx = OSSL_LIB_CTX_new()) != NULL);
    return ec2t_batch_finish(b, ec2t_check_all(fill(b, 20)));
}

static uint64_t taken(void)
{
    EC2_POOL_STATS stats;

    ossl_ec2_pool_stats(NULL, &stats);
    return stats.taken;
}

static uint64_t refills(void)
{
    EC2_POOL_STATS stats;

    ossl_ec2_pool_stats(NULL, &stats);
    return stats.refills;
}

static int stopped_clock(EC2_TIME *now)
{
    now->boot = now->wall = 1;
    return 1;
}

/* One item alone goes through its single call. */
static int test_pools(void)
{
    EC2T_BATCH *b = fill(ec2t_batch_start(0), 1);
    const int mode = OSSL_EC2_get_pool_mode();
    uint64_t before = taken();
    int ok;

    ossl_ec2_set_backend(EC2_BACKEND_AUTO);
    ossl_ec2_os_set_clock(stopped_clock);
    ok = TEST_true(OSSL_EC2_set_pool_mode(OSSL_EC2_POOL_AUTO)) && TEST_int_eq(ossl_ec2_pool_mode(), EC2_POOL_AUTO)
        && TEST_true(OSSL_EC2_set_pool_mode(OSSL_EC2_POOL_ON)) && TEST_int_eq(ossl_ec2_pool_mode(), EC2_POOL_ON)
        && TEST_true(OSSL_EC2_set_pool_mode(OSSL_EC2_POOL_ALWAYS))
        && TEST_false(OSSL_EC2_set_pool_mode(-1)) && TEST_false(OSSL_EC2_set_pool_mode(OSSL_EC2_POOL_ON + 1))
        && TEST_int_eq(OSSL_EC2_get_pool_mode(), OSSL_EC2_POOL_ALWAYS)
        && TEST_true(ec2t_call(b, EC2T_SIGN)) && TEST_true(ec2t_call(b, EC2T_KEYGEN))
        && TEST_uint64_t_eq(taken(), before);
    if (ok && strcmp(info(b, OSSL_EC2_INFO_POOL), "always") == 0) {
        ec2t_add_item(b, b->keys[0], NULL);
        ok = TEST_uint64_t_eq(taken(), before + 1);
        before = refills();
        ec2t_add_item(b, b->keys[0], NULL);
        ok = ok && TEST_uint64_t_eq(refills(), before);
        OSSL_EC2_flush_pools();
        ec2t_add_item(b, b->keys[0], NULL);
        ok = ok && TEST_uint64_t_eq(refills(), before + 1);
    }
    before = taken();
    ok = ok && TEST_true(OSSL_EC2_set_pool_mode(OSSL_EC2_POOL_OFF))
        && TEST_int_eq(OSSL_EC2_get_pool_mode(), OSSL_EC2_POOL_OFF)
        && TEST_str_eq(info(fill(b, 1), OSSL_EC2_INFO_POOL), "off")
        && TEST_uint64_t_eq(taken(), before);
    ossl_ec2_os_set_clock(NULL);
    OSSL_EC2_set_pool_mode(mode);
    return ec2t_batch_finish(b, ok);
}

static int test_paths(void)
{
    EC2T_BATCH *b = fill(ec2t_batch_start(0), 1);
    int type, ok;

    ossl_ec2_set_cpu(0);
    ossl_ec2_set_backend(EC2_BITSLICE);
    ok = TEST_str_eq(info(b, OSSL_EC2_INFO_BACKEND), "bitslice")
        && TEST_str_eq(info(b, OSSL_EC2_INFO_ISA), "portable")
        && TEST_str_eq(info(b, OSSL_EC2_INFO_SINGLE_ISA), "portable")
        && TEST_ptr_null(info(b, 0))
        && TEST_ptr_null(OSSL_EC2_info(NULL, NULL, NULL, OSSL_EC2_INFO_ISA))
        && TEST_true(OSSL_EC2_self_test(NULL, NID_sect113r2, NULL))
        && TEST_false(OSSL_EC2_self_test(NULL, NID_X9_62_prime256v1, NULL))
        && TEST_false(OSSL_EC2_self_test(NULL, NID_sha256, NULL));
    b->keys[0] = ec2t_pkey(b, "P-256");
    for (type = OSSL_EC2_INFO_BACKEND; ok && type <= OSSL_EC2_INFO_SINGLE_ISA; type++)
        ok = TEST_ptr(info(b, type));
    ok = ok && TEST_ptr(info(b, OSSL_EC2_INFO_POOL)) && TEST_ptr(info(b, OSSL_EC2_INFO_POOL_REASON));
    return ec2t_batch_finish(b, ok && TEST_str_eq(info(b, OSSL_EC2_INFO_BACKEND), "none"));
}

#ifndef OPENSSL_NO_DEFAULT_THREAD_POOL
static CRYPTO_THREAD_ID main_thread;
static unsigned int keys_made_elsewhere;

static void on_new_key(void *key, void *data, CRYPTO_EX_DATA *ex, int index, long l, void *p)
{
    if (!CRYPTO_THREAD_compare_id(CRYPTO_THREAD_get_current_id(), main_thread))
        __atomic_fetch_add(&keys_made_elsewhere, 1, __ATOMIC_RELAXED);
}

/* With the quota free, and used up as in a worker or the child of a fork. */
static int test_threads(int busy)
{
    EC2T_BATCH *b = fill(fill(start_in_own_context(), 1000), 77);
    OSSL_LIB_CTX_THREADS *quota = OSSL_LIB_CTX_GET_THREADS(b->libctx);
    const int index = EC_KEY_get_ex_new_index(0, NULL, on_new_key, NULL, NULL);
    int ok;

    main_thread = CRYPTO_THREAD_get_current_id();
    keys_made_elsewhere = 0;
    b->digests[5][0] ^= 1;
    b->room[1070] = 1;
    ok = TEST_true(ec2t_call(b, EC2T_KEYGEN)) && TEST_uint_eq(keys_made_elsewhere, 0)
        && TEST_true(OSSL_set_max_threads(b->libctx, 2));
    quota->active_threads = busy ? 2 : 0;
    ok = ok && ec2t_check_all(b) && TEST_int_eq(keys_made_elsewhere == 0, busy)
        && TEST_uint64_t_eq(quota->active_threads, busy ? 2 : 0);
    CRYPTO_free_ex_index(CRYPTO_EX_INDEX_EC_KEY, index);
    return ec2t_batch_finish(b, ok);
}
#endif

#ifndef OPENSSL_NO_SECURE_MEMORY
/* One heap has room for a batch's scratch, and the other only for keys. */
static int test_secure_heap(int large)
{
    EC2T_BATCH *b = fill(ec2t_batch_start(0), ITEMS);
    int ok = TEST_int_gt(CRYPTO_secure_malloc_init(large ? 1 << 22 : 1 << 14, 16), 0)
        && ec2t_check_all(b) && TEST_size_t_eq(ec2t_successes(b), ITEMS);

    ok = ok && TEST_str_eq(info(b, OSSL_EC2_INFO_POOL), "off");
    ok = ec2t_batch_finish(b, ok);
    return TEST_true(CRYPTO_secure_malloc_done()) && ok;
}
#endif

int setup_tests(void)
{
    ADD_ALL_TESTS(test_items_are_batched, 2);
    ADD_TEST(test_steady_key);
    ADD_TEST(test_nonces_are_hedged);
    ADD_ALL_TESTS(test_own_method, 2);
    ADD_ALL_TESTS(test_provider_choice, 2);
    ADD_TEST(test_keys_of_another_context);
    ADD_TEST(test_pools);
    ADD_TEST(test_paths);
#ifndef OPENSSL_NO_DEFAULT_THREAD_POOL
    ADD_ALL_TESTS(test_threads, 2);
#endif
#ifndef OPENSSL_NO_SECURE_MEMORY
    ADD_ALL_TESTS(test_secure_heap, 2);
#endif
    return 1;
}
