/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Tests the loadable module from inside a host: ec2_host_test ec2.so [hidden]
 *
 * It must link with any libcrypto from 3.0 on, so it cannot use libtestutil.
 * "hidden" says that this libcrypto exports no symbols.  Each test runs in a
 * process of its own, as several change OpenSSL for good.
 */

#define OPENSSL_SUPPRESS_DEPRECATED

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/decoder.h>
#include <openssl/ec.h>
#include <openssl/encoder.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <openssl/rand.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(condition) check((condition) != 0, #condition, __LINE__)
#define SKIPPED 77

#define CURVE "sect233r1"
#define PREFER_MODULE "?provider=ec2"
#define STOCK "provider=default"

static const char *module_path, *subject = "";
static int is_hidden;
static OSSL_PROVIDER *module;
static const unsigned char digest[32] = { 1, 2, 3 };

static void check(int ok, const char *condition, int line)
{
    if (ok)
        return;
    fprintf(stderr, "# line %d: %s %s\n", line, condition, subject);
    ERR_print_errors_fp(stderr);
    _exit(1);
}

static void skip_if(int condition, const char *why)
{
    if (!condition)
        return;
    fprintf(stderr, "# skipped, because %s\n", why);
    _exit(SKIPPED);
}

static OSSL_PROVIDER *load(OSSL_LIB_CTX *libctx, const char *name)
{
    OSSL_PROVIDER *provider = OSSL_PROVIDER_load(libctx, name);

    CHECK(provider != NULL);
    return provider;
}

static void set_up(void)
{
    load(NULL, "default");
    module = load(NULL, module_path);
    CHECK(EVP_set_default_properties(NULL, PREFER_MODULE));
}

static int is_ours(const EVP_PKEY *key)
{
    return strcmp(OSSL_PROVIDER_get0_name(EVP_PKEY_get0_provider(key)), module_path) == 0;
}

static int has_pool(void)
{
    char *state = NULL;
    OSSL_PARAM params[] = { OSSL_PARAM_utf8_ptr("pool", NULL, 0), OSSL_PARAM_END };

    params[0].data = &state;
    CHECK(OSSL_PROVIDER_get_params(module, params) && state != NULL);
    return strcmp(state, "off") != 0;
}

static EVP_PKEY *generate(OSSL_LIB_CTX *libctx, const char *propq, const char *curve)
{
    EVP_PKEY *key = EVP_PKEY_Q_keygen(libctx, propq, "EC", curve);

    CHECK(key != NULL);
    return key;
}

typedef struct {
    unsigned char bytes[256];
    size_t len;
} BYTES;

static int same(const BYTES *a, const BYTES *b)
{
    return a->len == b->len && memcmp(a->bytes, b->bytes, a->len) == 0;
}

static BYTES sign(OSSL_LIB_CTX *libctx, const char *propq, EVP_PKEY *key)
{
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_pkey(libctx, key, propq);
    BYTES sig = { { 0 }, sizeof(sig.bytes) };

    CHECK(ctx != NULL && EVP_PKEY_sign_init(ctx) > 0
        && EVP_PKEY_sign(ctx, sig.bytes, &sig.len, digest, sizeof(digest)) > 0);
    EVP_PKEY_CTX_free(ctx);
    return sig;
}

static int verify(OSSL_LIB_CTX *libctx, const char *propq, EVP_PKEY *key, BYTES sig)
{
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_pkey(libctx, key, propq);
    int verdict;

    CHECK(ctx != NULL && EVP_PKEY_verify_init(ctx) > 0);
    verdict = EVP_PKEY_verify(ctx, sig.bytes, sig.len, digest, sizeof(digest));
    EVP_PKEY_CTX_free(ctx);
    return verdict;
}

/* The length is 0 on failure. */
static BYTES derive(const char *propq, EVP_PKEY *key, EVP_PKEY *peer)
{
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_pkey(NULL, key, propq);
    BYTES secret = { { 0 }, sizeof(secret.bytes) };

    CHECK(ctx != NULL && EVP_PKEY_derive_init(ctx) > 0);
    if (EVP_PKEY_derive_set_peer(ctx, peer) <= 0 || EVP_PKEY_derive(ctx, secret.bytes, &secret.len) <= 0)
        secret.len = 0;
    EVP_PKEY_CTX_free(ctx);
    return secret;
}

static EVP_PKEY *from_params(const char *propq, OSSL_PARAM *params)
{
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_name(NULL, "EC", propq);
    EVP_PKEY *key = NULL;

    CHECK(ctx != NULL && EVP_PKEY_fromdata_init(ctx) > 0);
    if (EVP_PKEY_fromdata(ctx, &key, EVP_PKEY_KEYPAIR, params) <= 0) {
        EVP_PKEY_free(key);
        key = NULL;
    }
    EVP_PKEY_CTX_free(ctx);
    return key;
}

static EVP_PKEY *copy(const char *propq, const EVP_PKEY *key)
{
    OSSL_PARAM *params = NULL;
    EVP_PKEY *result;

    CHECK(EVP_PKEY_todata(key, EVP_PKEY_KEYPAIR, &params));
    CHECK(result = from_params(propq, params));
    OSSL_PARAM_free(params);
    return result;
}

static BYTES get_param(const EVP_PKEY *key, const OSSL_PARAM *description)
{
    OSSL_PARAM params[2] = { OSSL_PARAM_END, OSSL_PARAM_END };
    BYTES value = { { 0 }, 0 };

    params[0] = *description;
    params[0].data = value.bytes;
    params[0].data_size = description->data_size != 0 ? description->data_size : sizeof(value.bytes);
    CHECK(EVP_PKEY_get_params(key, params));
    value.len = OSSL_PARAM_modified(params) ? params[0].return_size : 0;
    return value;
}

static void compare_params(const EVP_PKEY *ours, const EVP_PKEY *stock)
{
    const OSSL_PARAM *p;

    for (p = EVP_PKEY_gettable_params(stock); p->key != NULL; p++) {
        const BYTES a = get_param(ours, p), b = get_param(stock, p);

        subject = p->key;
        CHECK(same(&a, &b));
    }
}

static void test_every_curve_agrees_with_the_host(void)
{
    EC_builtin_curve curves[200];
    size_t i, count;

    set_up();
    count = EC_get_builtin_curves(curves, COUNT(curves));
    for (i = 0; i < count; i++) {
        const char *name = subject = OBJ_nid2sn(curves[i].nid);
        EVP_PKEY *ours, *stock, *peer;
        BYTES a, b;

        /* SM2 is an algorithm of its own.  The curves without an OID cannot sign, or lose their name. */
        if (curves[i].nid == NID_sm2 || OBJ_length(OBJ_nid2obj(curves[i].nid)) == 0)
            continue;
        ours = generate(NULL, NULL, name);
        stock = copy(STOCK, ours);
        peer = generate(NULL, STOCK, name);
        CHECK(is_ours(ours) && !is_ours(stock) && !is_ours(peer));
        CHECK(EVP_PKEY_eq(ours, stock) == 1 && EVP_PKEY_eq(ours, peer) == 0);
        CHECK(verify(NULL, STOCK, stock, sign(NULL, NULL, ours)) == 1);
        CHECK(verify(NULL, NULL, peer, sign(NULL, STOCK, peer)) == 1);
        CHECK(verify(NULL, NULL, ours, sign(NULL, NULL, peer)) == 0);
        a = derive(NULL, ours, peer);
        b = derive(STOCK, peer, stock);
        CHECK(a.len > 0 && same(&a, &b));
        compare_params(ours, stock);
        EVP_PKEY_free(ours);
        EVP_PKEY_free(stock);
        EVP_PKEY_free(peer);
    }
}

/* Passes |key| through one structure, in DER. */
static EVP_PKEY *recode(const EVP_PKEY *key, int selection, const char *structure)
{
    OSSL_ENCODER_CTX *encoder = OSSL_ENCODER_CTX_new_for_pkey(key, selection, "DER", structure, NULL);
    EVP_PKEY *result = NULL;
    OSSL_DECODER_CTX *decoder = OSSL_DECODER_CTX_new_for_pkey(&result, "DER", structure, NULL, selection, NULL, NULL);
    BIO *bio = BIO_new(BIO_s_mem()), *in;
    char *der;
    long len;

    CHECK(OSSL_ENCODER_to_bio(encoder, bio));
    len = BIO_get_mem_data(bio, &der);
    in = BIO_new_mem_buf(der, (int)len);
    CHECK(OSSL_DECODER_from_bio(decoder, in));
    OSSL_ENCODER_CTX_free(encoder);
    OSSL_DECODER_CTX_free(decoder);
    BIO_free(bio);
    BIO_free(in);
    return result;
}

static void test_decoded_keys_are_the_modules(void)
{
    static const char *const curves[] = {
        CURVE, "c2pnb176v1",
        "gls254", "curve2251", /* series: curves */
        "P-256"
    };
    static const struct {
        int selection;
        const char *structure;
    } forms[] = {
        { EVP_PKEY_KEYPAIR, "PrivateKeyInfo" },
        { EVP_PKEY_KEYPAIR, "type-specific" },
        { EVP_PKEY_PUBLIC_KEY, "SubjectPublicKeyInfo" },
        { EVP_PKEY_KEY_PARAMETERS, "type-specific" },
    };
    size_t i, j;

    set_up();
    for (i = 0; i < COUNT(curves) * 2; i++) {
        EVP_PKEY *key = generate(NULL, NULL, subject = curves[i / 2]);

        if (i % 2 == 1)
            CHECK(EVP_PKEY_set_utf8_string_param(key, OSSL_PKEY_PARAM_EC_ENCODING, "explicit"));
        for (j = 0; j < COUNT(forms); j++) {
            EVP_PKEY *again = recode(key, forms[j].selection, forms[j].structure);

            CHECK(is_ours(again) && EVP_PKEY_parameters_eq(key, again) == 1);
            if (forms[j].selection != EVP_PKEY_KEY_PARAMETERS)
                CHECK(verify(NULL, NULL, again, sign(NULL, NULL, key)) == 1);
            EVP_PKEY_free(again);
        }
        EVP_PKEY_free(key);
    }
}

static void test_errors_reach_the_host(void)
{
    unsigned char point[61] = { POINT_CONVERSION_UNCOMPRESSED, 0, 1 };
    OSSL_PARAM params[3] = { OSSL_PARAM_END, OSSL_PARAM_END, OSSL_PARAM_END };
    EVP_PKEY *binary, *prime;
    unsigned long error;

    set_up();
    params[0] = OSSL_PARAM_construct_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, CURVE, 0);
    params[1] = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY, point, sizeof(point));
    CHECK(from_params(NULL, params) == NULL);
    error = ERR_get_error();
    CHECK(ERR_GET_LIB(error) == ERR_LIB_EC && ERR_GET_REASON(error) == EC_R_POINT_IS_NOT_ON_CURVE);
    ERR_clear_error();

    /* Success leaves the queue as it was. */
    ERR_raise(ERR_LIB_USER, 5);
    binary = recode(generate(NULL, NULL, CURVE), EVP_PKEY_KEYPAIR, "PrivateKeyInfo");
    prime = generate(NULL, NULL, "P-256");
    CHECK(verify(NULL, NULL, binary, sign(NULL, NULL, binary)) == 1);
    CHECK(ERR_GET_LIB(ERR_get_error()) == ERR_LIB_USER && ERR_get_error() == 0);

    CHECK(EVP_PKEY_eq(binary, prime) == 0);
    CHECK(derive(NULL, binary, prime).len == 0 && ERR_GET_LIB(ERR_get_error()) == ERR_LIB_PROV);
    ERR_clear_error();
    CHECK(derive(NULL, prime, binary).len == 0 && ERR_GET_LIB(ERR_get_error()) == ERR_LIB_PROV);
}

static void check_properties(OSSL_ENCODER *encoder, void *count)
{
    if (OSSL_ENCODER_get0_provider(encoder) != module)
        return;
    CHECK(strstr(OSSL_ENCODER_get0_properties(encoder), "fips") == NULL);
    ++*(int *)count;
}

static void test_nothing_claims_fips(void)
{
    int count = 0;

    set_up();
    OSSL_ENCODER_do_all_provided(NULL, check_properties, &count);
    CHECK(count > 0);
    CHECK(EVP_KEYMGMT_fetch(NULL, "EC", "provider=ec2,fips=yes") == NULL);
    CHECK(EVP_SIGNATURE_fetch(NULL, "ECDSA", "provider=ec2,fips=yes") == NULL);
    CHECK(EVP_KEYEXCH_fetch(NULL, "ECDH", "provider=ec2,fips=yes") == NULL);
    CHECK(EVP_KEYEXCH_fetch(NULL, "ECDH", "provider=ec2") != NULL);
}

static void test_idle_until_the_default_provider_comes(void)
{
    load(NULL, module_path);
    CHECK(EVP_KEYMGMT_fetch(NULL, "EC", NULL) == NULL);
    load(NULL, "default");
    CHECK(is_ours(generate(NULL, PREFER_MODULE, CURVE)));
}

static void test_a_second_libcrypto_is_refused(void)
{
    static const OSSL_DISPATCH other_core[] = { { 0, NULL } };
    OSSL_provider_init_fn *init;
    const OSSL_DISPATCH *out;
    void *symbol, *provctx;

    set_up();
    CHECK(symbol = dlsym(dlopen(module_path, RTLD_NOW), "OSSL_provider_init"));
    memcpy(&init, &symbol, sizeof(init));
    CHECK(init(NULL, other_core, &out, &provctx) == 0);
    CHECK(is_ours(generate(NULL, NULL, CURVE)));
}

/* The generator and the pool */

/* Copies the pages that a fork would wipe, which is where the pools are. */
static size_t read_pools(unsigned char *out, size_t size)
{
    FILE *maps = fopen("/proc/self/smaps", "r");
    unsigned long start = 0, end = 0, a, b;
    size_t len = 0;
    char line[4200];

    CHECK(maps != NULL);
    while (fgets(line, sizeof(line), maps) != NULL) {
        if (sscanf(line, "%lx-%lx ", &a, &b) == 2) {
            start = a;
            end = b;
        } else if (strncmp(line, "VmFlags: rd", 11) == 0 && strstr(line, " wf") != NULL) {
            CHECK(end - start <= size - len);
            memcpy(out + len, (void *)start, end - start);
            len += end - start;
        }
    }
    fclose(maps);
    return len;
}

/*
 * Whether a signature after |event| can use an entry from before it.  Taking an
 * entry only erases, where a refill writes many new bytes.  A pool also runs out
 * or expires, so one such signature in many tries means yes.
 */
static int pool_survives(EVP_PKEY *key, void (*event)(void))
{
    static unsigned char before[1 << 23], after[1 << 23];
    int try;

    for (try = 0; try < 30; try++) {
        size_t len, i, written = 0, erased = 0;

        sign(NULL, NULL, key);
        len = read_pools(before, sizeof(before));
        event();
        sign(NULL, NULL, key);
        if (read_pools(after, sizeof(after)) != len)
            continue;
        for (i = 0; i < len; i++) {
            written += after[i] != before[i] && after[i] != 0;
            erased += after[i] != before[i] && after[i] == 0;
        }
        if (erased > 40 && written < erased)
            return 1;
    }
    return 0;
}

static void do_nothing(void)
{
}

static void add_seed(void)
{
    RAND_add("seed", 4, 0);
}

static void reseed_private(void)
{
    CHECK(EVP_RAND_reseed(RAND_get0_private(NULL), 0, NULL, 0, NULL, 0));
}

static void test_reseeding_the_host_flushes_the_pool(void)
{
    EVP_PKEY *key;

    set_up();
    skip_if(!has_pool(), "there is no pool here");
    key = recode(generate(NULL, NULL, CURVE), EVP_PKEY_KEYPAIR, "type-specific");
    CHECK(pool_survives(key, do_nothing));
    CHECK(!pool_survives(key, add_seed));
    CHECK(!pool_survives(key, reseed_private));
    CHECK(pool_survives(key, do_nothing));
}

static void test_a_hidden_host_has_no_pool(void)
{
    EVP_PKEY *key;

    skip_if(!is_hidden, "this host exports its symbols");
    set_up();
    key = generate(NULL, NULL, CURVE);
    CHECK(!has_pool() && !pool_survives(key, do_nothing));
}

static EVP_RAND_CTX *new_rand(const char *name, EVP_RAND_CTX *parent, const OSSL_PARAM *params)
{
    EVP_RAND_CTX *ctx = EVP_RAND_CTX_new(EVP_RAND_fetch(NULL, name, NULL), parent);

    CHECK(ctx != NULL && EVP_RAND_CTX_set_params(ctx, params)
        && EVP_RAND_instantiate(ctx, 0, 0, NULL, 0, NULL));
    return ctx;
}

static EVP_RAND_CTX *new_test_rand(void)
{
    static unsigned char entropy[4096];
    unsigned int strength = 256;
    OSSL_PARAM params[4];
    size_t i;

    for (i = 0; i < sizeof(entropy); i++)
        entropy[i] = (unsigned char)(i % 30 == 0 ? 0 : i * 37);
    params[0] = OSSL_PARAM_construct_uint(OSSL_RAND_PARAM_STRENGTH, &strength);
    params[1] = OSSL_PARAM_construct_octet_string(OSSL_RAND_PARAM_TEST_ENTROPY, entropy, sizeof(entropy));
    params[2] = OSSL_PARAM_construct_octet_string(OSSL_RAND_PARAM_TEST_NONCE, entropy, 32);
    params[3] = OSSL_PARAM_construct_end();
    return new_rand("TEST-RAND", NULL, params);
}

/* OpenSSL 3.0 lacks this function. */
#pragma weak RAND_set0_private

static void use_test_rand(void)
{
    CHECK(RAND_set0_private(NULL, new_test_rand()));
}

static void use_drbg_on_test_seed(void)
{
    OSSL_PARAM params[2] = { OSSL_PARAM_END, OSSL_PARAM_END };

    params[0] = OSSL_PARAM_construct_utf8_string(OSSL_DRBG_PARAM_CIPHER, "AES-256-CTR", 0);
    CHECK(RAND_set0_private(NULL, new_rand("CTR-DRBG", new_test_rand(), params)));
}

/* |reset| installs a generator that then gives the same bytes each time. */
static void check_repeatable(void (*reset)(void))
{
    EVP_PKEY *key, *keys[2];
    BYTES sigs[2];
    int i;

    skip_if(is_hidden, "the module cannot reach this host's generator");
    key = generate(NULL, NULL, CURVE);
    sign(NULL, NULL, key); /* and so the pools are full */
    for (i = 0; i < 2; i++) {
        reset();
        keys[i] = generate(NULL, NULL, CURVE);
        reset();
        sigs[i] = sign(NULL, NULL, key);
    }
    CHECK(EVP_PKEY_eq(keys[0], keys[1]) == 1 && same(&sigs[0], &sigs[1]) && !has_pool());
}

static void test_a_replaced_drbg_is_used(void)
{
    skip_if(RAND_set0_private == NULL, "this host cannot replace a DRBG");
    set_up();
    check_repeatable(use_test_rand);
    check_repeatable(use_drbg_on_test_seed);
}

static unsigned int counter;

static int counted_bytes(unsigned char *out, int len)
{
    while (len-- > 0)
        *out++ = (unsigned char)((counter = counter * 69069 + 1) >> 24);
    return 1;
}

static int provider_bytes(void *provctx, int which, void *out, size_t len, unsigned int strength)
{
    return counted_bytes(out, (int)len);
}

static int random_provider_init(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in,
    const OSSL_DISPATCH **out, void **provctx)
{
    static const OSSL_DISPATCH functions[] = {
        { OSSL_FUNC_PROVIDER_RANDOM_BYTES, (void (*)(void))provider_bytes }, { 0, NULL }
    };

    *out = functions;
    return 1;
}

/* This one came with OpenSSL 3.5. */
#pragma weak RAND_set1_random_provider

static void use_random_provider(void)
{
    counter = 0;
    CHECK(RAND_set1_random_provider(NULL, load(NULL, "counter")));
}

static void test_a_random_provider_is_used(void)
{
    skip_if(RAND_set1_random_provider == NULL, "this host has no random providers");
    set_up();
    CHECK(OSSL_PROVIDER_add_builtin(NULL, "counter", random_provider_init));
    check_repeatable(use_random_provider);
}

#ifndef OPENSSL_NO_DEPRECATED_3_0
static void use_rand_method(void)
{
    static RAND_METHOD method;

    method.bytes = counted_bytes;
    counter = 0;
    CHECK(RAND_set_rand_method(&method));
}

static void test_a_rand_method_is_used(void)
{
    set_up();
    check_repeatable(use_rand_method);
}

static int (*stock_keygen)(EC_KEY *);
static int host_keygens;

static int count_keygen(EC_KEY *key)
{
    host_keygens++;
    return stock_keygen(key);
}

static void test_prime_curves_stay_with_the_host(void)
{
    EC_KEY_METHOD *method = EC_KEY_METHOD_new(EC_KEY_OpenSSL());
    EC_builtin_curve curves[200];
    size_t i, count;

    set_up();
    EC_KEY_METHOD_get_keygen(method, &stock_keygen);
    EC_KEY_METHOD_set_keygen(method, count_keygen);
    EC_KEY_set_default_method(method);
    count = EC_get_builtin_curves(curves, COUNT(curves));
    for (i = 0; i < count; i++) {
        EC_GROUP *group = EC_GROUP_new_by_curve_name(curves[i].nid);
        EVP_PKEY *key;

        host_keygens = 0;
        key = generate(NULL, NULL, subject = OBJ_nid2sn(curves[i].nid));
        CHECK(is_ours(key) && host_keygens == (EC_GROUP_get_field_type(group) == NID_X9_62_prime_field));
        EVP_PKEY_free(key);
        EC_GROUP_free(group);
    }
}
#endif

static void test_secrets_go_to_the_secure_heap(void)
{
    EVP_PKEY *key;
    size_t used;

    skip_if(!CRYPTO_secure_malloc_init(1 << 17, 16), "this host has no secure heap");
    set_up();
    key = generate(NULL, NULL, CURVE);
    CHECK(!has_pool() && !pool_survives(key, do_nothing));
    used = CRYPTO_secure_used();
    EVP_PKEY_free(key);
    CHECK(CRYPTO_secure_used() < used);
}

/* Processes, threads and contexts */

static void test_forks_share_no_nonce(void)
{
    BYTES sigs[9];
    EVP_PKEY *key;
    int ends[2], status;
    size_t i, j;

    set_up();
    key = generate(NULL, NULL, CURVE);
    CHECK(pipe(ends) == 0);
    for (i = 0; i + 1 < COUNT(sigs); i += 2) {
        sign(NULL, NULL, key);
        if (fork() == 0) {
            sigs[0] = sign(NULL, NULL, key);
            _exit(write(ends[1], sigs, sizeof(*sigs)) != sizeof(*sigs));
        }
        sigs[i] = sign(NULL, NULL, key);
        CHECK(wait(&status) > 0 && status == 0 && read(ends[0], &sigs[i + 1], sizeof(*sigs)) == sizeof(*sigs));
    }
    sigs[i] = sign(NULL, NULL, key);
    for (i = 0; i < COUNT(sigs); i++) {
        CHECK(verify(NULL, NULL, key, sigs[i]) == 1);
        for (j = 0; j < i; j++)
            CHECK(!same(&sigs[i], &sigs[j]));
    }
}

#ifdef OPENSSL_THREADS
#define THREADS 4
#define ROUNDS 3

static OSSL_LIB_CTX *contexts[2];
static pthread_barrier_t barrier;

static void *work(void *unused)
{
    int round, i;

    for (round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&barrier);
        for (i = 0; i < 40; i++) {
            OSSL_LIB_CTX *libctx = contexts[i % 2];
            EVP_PKEY *key = generate(libctx, PREFER_MODULE, i % 8 < 6 ? CURVE : "P-256");

            CHECK(is_ours(key) && verify(libctx, PREFER_MODULE, key, sign(libctx, PREFER_MODULE, key)) == 1);
            EVP_PKEY_free(key);
        }
        /* The host asks this of a thread that outlives a context. */
        OPENSSL_thread_stop_ex(contexts[0]);
        OPENSSL_thread_stop_ex(contexts[1]);
        pthread_barrier_wait(&barrier);
    }
    pthread_barrier_wait(&barrier);
    return NULL;
}

/* The second context has no stock generator, so its calls take the module's other way. */
static void test_threads_outlive_contexts_and_unloading(void)
{
    OSSL_PROVIDER *providers[2][3];
    pthread_t threads[THREADS];
    int round, i, j;

    CHECK(pthread_barrier_init(&barrier, NULL, THREADS + 1) == 0);
    for (i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, work, NULL) == 0);
    for (round = 0; round < ROUNDS; round++) {
        for (i = 0; i < 2; i++) {
            CHECK(contexts[i] = OSSL_LIB_CTX_new());
            CHECK(OSSL_PROVIDER_add_builtin(contexts[i], "counter", random_provider_init));
            providers[i][0] = load(contexts[i], round == 1 ? module_path : "default");
            providers[i][1] = load(contexts[i], round == 1 ? "default" : module_path);
            providers[i][2] = load(contexts[i], i == 1 ? "counter" : "base");
        }
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
        for (i = 0; i < 2; i++) {
            for (j = 0; j < 3; j++)
                CHECK(OSSL_PROVIDER_unload(providers[i][j]));
            CHECK(EVP_KEYMGMT_fetch(contexts[i], "EC", "provider=ec2") == NULL);
            OSSL_LIB_CTX_free(contexts[i]);
        }
    }
    pthread_barrier_wait(&barrier);
    for (i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}
#endif

#define TEST(name)         \
    {                      \
#name, test_##name \
    }

static const struct {
    const char *name;
    void (*run)(void);
} tests[] = {
    TEST(every_curve_agrees_with_the_host),
    TEST(decoded_keys_are_the_modules),
    TEST(errors_reach_the_host),
    TEST(nothing_claims_fips),
    TEST(idle_until_the_default_provider_comes),
    TEST(a_second_libcrypto_is_refused),
    TEST(reseeding_the_host_flushes_the_pool),
    TEST(a_hidden_host_has_no_pool),
    TEST(a_replaced_drbg_is_used),
    TEST(a_random_provider_is_used),
#ifndef OPENSSL_NO_DEPRECATED_3_0
    TEST(a_rand_method_is_used),
    TEST(prime_curves_stay_with_the_host),
#endif
    TEST(secrets_go_to_the_secure_heap),
    TEST(forks_share_no_nonce),
#ifdef OPENSSL_THREADS
    TEST(threads_outlive_contexts_and_unloading),
#endif
};

int main(int argc, char **argv)
{
    int failed = 0, status;
    size_t i;

    CHECK(argc >= 2);
    module_path = argv[1];
    is_hidden = argc > 2;
    CHECK(setenv("OPENSSL_EC2_POOL", "always", 1) == 0 && setenv("OPENSSL_CONF", "/dev/null", 1) == 0);
    for (i = 0; i < COUNT(tests); i++) {
        if (fork() == 0) {
            tests[i].run();
            /* The tests free little, but the host's own clean-up must work. */
            OPENSSL_cleanup();
            _exit(0);
        }
        CHECK(wait(&status) > 0);
        if (WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED) {
            fprintf(stderr, "# %s: skipped\n", tests[i].name);
        } else {
            fprintf(stderr, "# %s: %s\n", tests[i].name, status == 0 ? "passed" : "FAILED");
            failed |= status != 0;
        }
    }
    return failed;
}
