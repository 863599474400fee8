/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "precompute.h"
#include "internal/refcount.h"
#include "../curve/mul.h"
#include "../curve/plan.h"
#include "../runtime/random.h"
#include "../runtime/settings.h"
#include "../runtime/tables.h"
#include "group.h"

/* Below this a table saves nothing. */
#define MIN_ORDER_BITS 32

/*
 * Hangs from group->field_data1.  It never changes, so copies of a group share
 * it; it is used only while the group still has the parameters in |view|.
 */
typedef struct {
    CRYPTO_REF_COUNT references;
    EC2_VIEW view;
    EC2_OWNED_TABLE *table;
} PRECOMPUTED;

static void precomputed_free(PRECOMPUTED *pre)
{
    int references;

    if (pre == NULL)
        return;
    CRYPTO_DOWN_REF(&pre->references, &references);
    if (references > 0)
        return;
    CRYPTO_FREE_REF(&pre->references);
    ossl_ec2_table_free(pre->table);
    OPENSSL_clear_free(pre, sizeof(*pre));
}

/* Fills in g and n, if the group's order is prime and is its generator's. */
static int prove_order(EC2_VIEW *view, const EC_GROUP *group, BN_CTX *ctx)
{
    const int bits = BN_num_bits(group->order), words = bits / 64 + 1;
    EC2_SCALAR n;
    EC2_ELEMENT blind;
    EC2_POINT *g = &view->curve.g, product;
    int ok;

    ok = bits >= MIN_ORDER_BITS && words < EC2_WORDS && group->generator != NULL
        && ossl_ec2_load_point(&view->e, g, group->generator) && g->infinity == 0
        && ossl_ec2_bn_to_words(n.w, words, group->order, bits)
        && BN_check_prime(group->order, ctx, NULL) == 1
        && ossl_ec2_random_blinds(group->libctx, view->curve.field, &blind, 1);
    if (ok) {
        ossl_ec2_mul(&view->e, &product, n.w, bits, g, &blind, EC2_X_ONLY);
        ossl_ec2_modulus_init_var(&view->curve.n, n.w, words);
        /* Every honest generator has the order, so this says nothing of one. */
        ok = ec2_reveal(product.infinity);
    }
    ec2_wipe(&product, sizeof(product));
    ec2_wipe(&blind, sizeof(blind));
    return ok;
}

/* Like the legacy method, this succeeds even if it leaves no table. */
int ossl_ec2_group_precompute(EC_GROUP *group, BN_CTX *ctx)
{
    PRECOMPUTED *pre;
    EC2_SINGLE e;

    if (ossl_ec2_builtin(group) != NULL || ossl_ec2_group_precomputed(&e, group))
        return 1;
    ossl_ec2_group_drop_table(group);
    ERR_set_mark();
    pre = OPENSSL_zalloc(sizeof(*pre));
    if (pre == NULL || !CRYPTO_NEW_REF(&pre->references, 1)) {
        OPENSSL_free(pre);
    } else {
        if (ossl_ec2_view_ring(&pre->view, group) && ossl_ec2_view_prove(&pre->view)
            && prove_order(&pre->view, group, ctx))
            pre->table = ossl_ec2_table_new(&pre->view.e, &pre->view.curve.g,
                EC2_SINGLE_WINDOW, 0);
        if (pre->table != NULL)
            group->field_data1 = pre;
        else
            precomputed_free(pre);
    }
    ERR_pop_to_mark();
    return 1;
}

int ossl_ec2_group_precomputed(EC2_SINGLE *e, const EC_GROUP *group)
{
    const PRECOMPUTED *pre = group->field_data1;

    if (pre == NULL || ossl_ec2_backend() == EC2_BACKEND_LEGACY
        || !ossl_ec2_group_is(group, &pre->view.curve))
        return 0;
    *e = pre->view.e;
    e->table = &pre->table->table;
    return 1;
}

int ossl_ec2_group_share_table(EC_GROUP *dest, const EC_GROUP *src)
{
    PRECOMPUTED *pre = src->field_data1;
    int references;

    ossl_ec2_group_drop_table(dest);
    if (pre != NULL && CRYPTO_UP_REF(&pre->references, &references) <= 0)
        return 0;
    dest->field_data1 = pre;
    return 1;
}

void ossl_ec2_group_drop_table(EC_GROUP *group)
{
    precomputed_free(group->field_data1);
    group->field_data1 = NULL;
}
