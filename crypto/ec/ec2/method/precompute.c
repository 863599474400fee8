/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Tables for the generators of groups that are not built in.  Such a generator may be
 * secret, so its table belongs to the group and its copies, and is wiped with the last.
 */

#include "precompute.h"
#include "crypto/bn.h"
#include "internal/refcount.h"
#include "../curve/mul.h"
#include "../curve/plan.h"
#include "../system/atomic.h"
#include "../system/os.h"
#include "../system/random.h"
#include "../system/settings.h"
#include "../cache/tables.h"
#include "../thresholds.h"
#include "group.h"

/* Is used only while a group has the parameters in |loaded|. */
typedef struct {
    EC2_GROUP loaded;
    EC2_OWNED_TABLE *table;
    EC2_OWNED_TABLE *TSAN_QUALIFIER batch; /* all that is set later, and only once */
} PRECOMPUTED;

/*
 * Hangs from field_data1 of a group that has a generator and is not built in.  Its
 * copies share it until they change, and threads share those, so it is all atomic.
 */
typedef struct {
    CRYPTO_REF_COUNT references;
    TSAN_QUALIFIER size_t uses;
    PRECOMPUTED *TSAN_QUALIFIER pre;
} SHARED;

static void precomputed_free(PRECOMPUTED *pre)
{
    if (pre == NULL)
        return;
    ossl_ec2_table_free(pre->table);
    ossl_ec2_table_free(pre->batch);
    OPENSSL_clear_free(pre, sizeof(*pre));
}

/* Fills in g and n, if the group's order is prime and is its generator's. */
static int prove_order(EC2_GROUP *loaded, const EC_GROUP *group, BN_CTX *ctx)
{
    const int bits = BN_num_bits(group->order), m = loaded->curve.field->m;
    const int words = (bits > m - 1 ? bits : m - 1) / 64 + 1;
    EC2_SCALAR n;
    EC2_ELEMENT blind;
    EC2_POINT *g = &loaded->curve.g, product;
    int ok;

    ok = bits >= EC2_MIN_TABLE_ORDER_BITS && words < EC2_WORDS && group->generator != NULL
        && ossl_ec2_load_point(&loaded->e, g, group->generator) && g->infinity == 0
        && ossl_ec2_bn_to_words(n.w, words, group->order, bits)
        && BN_check_prime(group->order, ctx, NULL) == 1
        && ossl_ec2_random_blind(ossl_bn_get_libctx(ctx), loaded->curve.field, &blind);
    if (ok) {
        ossl_ec2_mul(&loaded->e, &product, n.w, bits, g, &blind, EC2_X_ONLY);
        ossl_ec2_modulus_init_var(&loaded->curve.n, n.w, words);
        /* Every honest generator has the order, so this says nothing of one. */
        ok = ec2_reveal(product.infinity);
    }
    ec2_wipe(&product, sizeof(product));
    ec2_wipe(&blind, sizeof(blind));
    return ok;
}

/* Raises no error.  Copies that race both build the table, and the loser frees its own. */
static EC2_NOINLINE void build(SHARED *shared, const EC_GROUP *group, BN_CTX *ctx)
{
    PRECOMPUTED *pre, *none = NULL;
    int dit;

    if (tsan_load(&shared->pre) != NULL)
        return;
    dit = ossl_ec2_os_set_dit();
    ERR_set_mark();
    if ((pre = OPENSSL_zalloc(sizeof(*pre))) != NULL && ossl_ec2_group_load(&pre->loaded, group)
        && pre->loaded.e.curve->id < 0 && ossl_ec2_group_is_elliptic(&pre->loaded) && prove_order(&pre->loaded, group, ctx))
        pre->table = ossl_ec2_table_new(&pre->loaded.e, &pre->loaded.curve.g, EC2_FOR_SECRETS);
    if (pre == NULL || pre->table == NULL
        || !ec2_compare_and_swap(&shared->pre, &none, pre))
        precomputed_free(pre);
    ERR_pop_to_mark();
    ossl_ec2_os_restore_dit(dit);
}

/* Like the legacy method, this succeeds even if it leaves no table. */
int ossl_ec2_group_precompute(EC_GROUP *group, BN_CTX *ctx)
{
    EC2_SINGLE e;

    if (ossl_ec2_group_precomputed(&e, group))
        return 1;
    ossl_ec2_group_changed(group);
    if (group->field_data1 != NULL)
        build(group->field_data1, group, ctx);
    return 1;
}

/* The test of the order draws random numbers, which would upset a replaced generator. */
void ossl_ec2_group_count_uses(const EC_GROUP *group, size_t uses, BN_CTX *ctx)
{
    SHARED *shared = group->field_data1;
    size_t before;

    if (shared == NULL
        || tsan_load(&shared->uses) >= EC2_USES_BEFORE_OWN_TABLE
        || ossl_ec2_backend() == EC2_BACKEND_LEGACY
        || !ossl_ec2_random_is_stock(ossl_bn_get_libctx(ctx)))
        return;
    before = tsan_add(&shared->uses, uses);
    if (before < EC2_USES_BEFORE_OWN_TABLE && uses >= EC2_USES_BEFORE_OWN_TABLE - before)
        build(shared, group, ctx);
}

int ossl_ec2_group_precomputed(EC2_SINGLE *e, const EC_GROUP *group)
{
    const SHARED *shared = group->field_data1;
    const PRECOMPUTED *pre;

    if (shared == NULL || (pre = tsan_ld_acq(&shared->pre)) == NULL
        || ossl_ec2_backend() == EC2_BACKEND_LEGACY || !ossl_ec2_group_is(group, &pre->loaded.curve))
        return 0;
    *e = pre->loaded.e;
    e->table = &pre->table->table;
    return 1;
}

/* ECDSA in batches reads an x as a scalar, which needs a spare bit in the field's words. */
int ossl_ec2_group_has_batches(EC2_SINGLE *e, const EC_GROUP *group)
{
    return (group->meth->flags & EC2_METHOD_FLAG) != 0 && ossl_ec2_group_precomputed(e, group)
        && e->gf.field->m % 64 != 0 && e->curve->n.words == e->gf.field->words
        && e->curve->n.bits + EC2_MAX_BATCH_COFACTOR_BITS > e->gf.field->m;
}

int ossl_ec2_group_find_batch_table(EC2_BATCH *b, const EC_GROUP *group)
{
    SHARED *shared = group->field_data1;
    PRECOMPUTED *pre = tsan_ld_acq(&shared->pre);
    const int dit = ossl_ec2_os_set_dit();

    b->table = ossl_ec2_batch_table_in(&pre->batch, &b->single, &b->single.curve->g, b->window);
    ossl_ec2_os_restore_dit(dit);
    if (b->table != NULL)
        b->window = b->table->window;
    return b->table != NULL;
}

/* If memory is short, the group goes without. */
void ossl_ec2_group_changed(EC_GROUP *group)
{
    SHARED *shared;

    if ((group->meth->flags & EC2_METHOD_FLAG) == 0)
        return;
    ossl_ec2_group_drop_table(group);
    if (group->generator == NULL || ossl_ec2_builtin(group) != NULL)
        return;
    ERR_set_mark();
    if ((shared = OPENSSL_zalloc(sizeof(*shared))) != NULL && CRYPTO_NEW_REF(&shared->references, 1))
        group->field_data1 = shared;
    else
        OPENSSL_free(shared);
    ERR_pop_to_mark();
}

int ossl_ec2_group_share_table(EC_GROUP *dest, const EC_GROUP *src)
{
    SHARED *shared = src->field_data1;
    int references;

    ossl_ec2_group_drop_table(dest);
    if (shared != NULL && CRYPTO_UP_REF(&shared->references, &references) <= 0)
        return 0;
    dest->field_data1 = shared;
    return 1;
}

void ossl_ec2_group_drop_table(EC_GROUP *group)
{
    SHARED *shared = group->field_data1;
    int references;

    if (shared == NULL)
        return;
    group->field_data1 = NULL;
    CRYPTO_DOWN_REF(&shared->references, &references);
    if (references > 0)
        return;
    CRYPTO_FREE_REF(&shared->references);
    precomputed_free(shared->pre);
    OPENSSL_free(shared);
}
