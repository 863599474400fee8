/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Batch calls on curves that are not built in. */

#include "ec2_apiutil.h"
#include "ec2/method/precompute.h"

#define ITEMS (EC2_USES_BEFORE_OWN_TABLE + 5)

/* Each key has a group of its own, as when it is parsed. */
static EVP_PKEY *new_key(EC2T_BATCH *b, const EC_GROUP *group)
{
    EVP_PKEY *pkey = ec2t_pkey(b, "sect113r1");
    EC_KEY *key = ec2t_inside(pkey);

    EC_POINT_free(key->pub_key);
    key->pub_key = NULL;
    EC2T_MUST(EC_KEY_set_group(key, group));
    ossl_ec2_group_changed(key->group);
    EC2T_MUST(EC_KEY_generate_key(key));
    return ec2t_own_pkey(b, EVP_PKEY_dup(pkey));
}

/* A Koblitz curve has the same order over any polynomial of its degree. */
static EC_GROUP *koblitz(const int *exponents, int like)
{
    const EC_GROUP *known = ec2t_group(like);
    EC_GROUP *group = ec2t_own_group(EC_GROUP_new_curve_GF2m(ec2t_polynomial(exponents), known->a, known->b, NULL));

    EC2T_MUST(EC_GROUP_set_generator(group,
        ec2t_plain_mul(group, known->cofactor, ec2t_random_point(group)), known->order, known->cofactor));
    return group;
}

static EC_GROUP *new_group(int kind)
{
    static const int low[5] = { 113, 15 }, high[5] = { 113, 104 }, dstu257[5] = { 257, 12 };
    EC_GROUP *group;

    if (kind < 2)
        return koblitz(kind == 0 ? low : high, NID_wap_wsg_idm_ecid_wtls1);
    /* A built-in field, with another generator and an order that leaves a word empty */
    group = ec2t_builtin_group(ossl_ec2_curves_over[ec2_builtin_field(dstu257)->id][0]);
    EC2T_MUST(EC_GROUP_set_generator(group, ec2t_plain_mul(group, ec2t_word(kind), group->generator),
        ec2t_sum(group->order, 0), ec2t_word(kind == 2 ? 4 : 1)));
    return group;
}

/* A single call would count as a use of the item's group, and so many would earn it a table. */
static int signs_in_a_batch(EC2T_BATCH *b)
{
    EVP_PKEY *key = new_key(b, ec2t_inside(b->keys[0])->group);
    EC2_SINGLE e;
    size_t i;

    for (b->count = ITEMS, i = 1; i < b->count; i++)
        b->keys[i] = key;
    ossl_ec2_set_backend(EC2_CLMUL);
    return ec2t_call(b, EC2T_SIGN) && !ossl_ec2_group_precomputed(&e, ec2t_inside(key)->group);
}

static int test_own_curve(int i)
{
    static const int backends[] = { EC2_CLMUL, EC2_BACKEND_AUTO, EC2_BITSLICE };
    EC2T_BATCH *b = ec2t_batch_start(i);
    const EC_GROUP *group = new_group(i % 4), *other = new_group((i + 1) % 4);
    EVP_PKEY *peer = new_key(b, group), *key;
    const int backend = backends[i / 4];
    EC2_SINGLE e;
    int ok;

    ossl_ec2_set_backend(backend);
    while (b->count < ITEMS)
        peer = b->keys[ec2t_add_item(b, new_key(b, group), peer)];
    key = b->keys[0];
    ok = TEST_false(ossl_ec2_group_has_batches(&e, ec2t_inside(key)->group))
        && ec2t_check_all(b) && TEST_size_t_eq(ec2t_successes(b), ITEMS)
        && TEST_true(ossl_ec2_group_has_batches(&e, ec2t_inside(key)->group));

    /* Among them come a forgery, a point outside the subgroup, and a second such curve. */
    b->count = 20;
    b->digests[3][0] ^= 1;
    key = b->keys[5];
    EC2T_MUST(EC_POINT_copy(ec2t_inside(key)->pub_key,
        ec2t_legacy_add(group, ec2t_inside(key)->pub_key, ec2t_order_2_point(group))));
    key = new_key(b, other);
    EC2T_MUST(ossl_ec2_group_precompute(ec2t_inside(key)->group, ec2t_ctx));
    while (b->count < 40)
        ec2t_add_item(b, key, b->count % 2 == 0 ? key : peer);
    ossl_ec2_set_backend(backend);
    return ec2t_batch_finish(b, ok && ec2t_check_all(b) && TEST_true(signs_in_a_batch(b)));
}

/* The single call signs only if the order has 64 bits, and this one has 40. */
static int test_short_order(void)
{
    static const int exponents[5] = { 41, 3 };
    EC2T_BATCH *b = ec2t_batch_start(0);
    EC_GROUP *group = ec2t_own_group(EC_GROUP_new_curve_GF2m(ec2t_polynomial(exponents),
        ec2t_word(0), ec2t_word(1), NULL));
    const EC_POINT *g = ec2t_plain_mul(group, ec2t_word(4), ec2t_random_point(group));
    EC2_SINGLE e;
    EVP_PKEY *key;

    EC2T_MUST(EC_GROUP_set_generator(group, g, ec2t_hex("800008CE1F"), ec2t_word(4)));
    key = new_key(b, ec2t_builtin_group(ec2t_curve("sect113r1")));
    while (b->count < ITEMS)
        ec2t_add_item(b, key, key);
    key = new_key(b, group);
    for (b->count = 0; b->count < ITEMS; b->count++)
        b->keys[b->count] = key;
    ossl_ec2_set_backend(EC2_CLMUL);
    return ec2t_batch_finish(b, TEST_false(ec2t_call(b, EC2T_SIGN)) && TEST_size_t_eq(ec2t_successes(b), 0) && TEST_true(ossl_ec2_group_has_batches(&e, ec2t_inside(key)->group)));
}

int setup_tests(void)
{
    ADD_TEST(test_short_order);
    ADD_ALL_TESTS(test_own_curve, 12);
    return 1;
}
