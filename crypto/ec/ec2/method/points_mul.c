/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "points_mul.h"
#include "crypto/bn.h"
#include "internal/nelem.h"
#include "../curve/mul.h"
#include "../curve/point.h"
#include "../kernel/wipe.h"
#include "../runtime/libctx.h"
#include "../runtime/random.h"
#include "group.h"
#include "precompute.h"

/* The magnitude of a scalar of any length, never reduced. */
typedef struct {
    uint64_t *w;
    size_t words;
    uint64_t room[2 * EC2_WORDS];
} LONG_SCALAR;

static int long_scalar_load(LONG_SCALAR *k, const EC2_FIELD *field, const BIGNUM *a)
{
    const size_t usual = (field->m + 1) / 64 + 1;

    k->words = ossl_ec2_bn_words(a) > usual ? ossl_ec2_bn_words(a) : usual;
    k->w = k->words <= OSSL_NELEM(k->room) ? k->room : OPENSSL_malloc(k->words * sizeof(*k->w));
    return k->w != NULL && ossl_ec2_bn_to_words(k->w, k->words, a, 64 * k->words);
}

static void long_scalar_free(LONG_SCALAR *k)
{
    ec2_wipe(k->w, k->words * sizeof(*k->w));
    if (k->w != k->room)
        OPENSSL_free(k->w);
}

/*
 * Returns 0 if the multiplication needs a blind, as it does without a table.  A
 * replaced generator is asked for one always, so that its sequence can be repeated.
 */
static int find_table(OSSL_LIB_CTX *libctx, EC2_SINGLE *e)
{
    if (e->table == NULL)
        ossl_ec2_tables_find(ossl_ec2_tables(libctx), e);
    return e->table != NULL && ossl_ec2_random_is_stock(libctx);
}

int ossl_ec2_job_for_generator(OSSL_LIB_CTX *libctx, EC2_JOB *job, EC2_ITEM *item,
    const EC2_SINGLE *e)
{
    ossl_ec2_job_of_one(job, item, e);
    if (find_table(libctx, &job->batch.single))
        return 1;
    ossl_ec2_find_workspace(libctx, &job->batch.single);
    job->blinds = &item->blind;
    return ossl_ec2_random_blinds(libctx, e->gf.field, job->blinds, 1);
}

/* r = scalar * point, where no point means a generator of proven order. */
static int product(EC2_SINGLE *e, OSSL_LIB_CTX *libctx, EC2_POINT *r, const BIGNUM *scalar,
    const EC_POINT *point)
{
    const EC2_FIELD *field = e->gf.field;
    LONG_SCALAR k;
    EC2_SCALAR reduced;
    EC2_ELEMENT blind;
    int ok;

    if (point != NULL && !ossl_ec2_load_point(e, r, point))
        return OSSL_EC2_DECLINED;
    if (point != NULL && r->infinity != 0)
        return 1;
    if (!long_scalar_load(&k, field, scalar))
        return 0;
    ok = (point == NULL && find_table(libctx, e)) || ossl_ec2_random_blinds(libctx, field, &blind, 1);
    if (ok && point != NULL) {
        ossl_ec2_mul(e, r, k.w, ossl_ec2_scalar_bits(field, k.w, k.words), r, &blind, 0);
    } else if (ok) {
        ossl_ec2_scalar_reduce(&e->curve->n, &reduced, k.w, k.words);
        ossl_ec2_mul_base(e, r, &reduced, &blind, 0);
    }
    if (ok)
        ossl_ec2_negate(e->curve, r, ec2_mask_bit(BN_is_negative(scalar)));
    long_scalar_free(&k);
    ec2_wipe(&reduced, sizeof(reduced));
    ec2_wipe(&blind, sizeof(blind));
    return ok;
}

/* The result is written last, so it may be one of the points. */
static EC2_NOINLINE int points_mul(const EC_GROUP *group, EC_POINT *r, const BIGNUM *scalar,
    size_t num, const EC_POINT *points[], const BIGNUM *scalars[],
    OSSL_LIB_CTX *libctx)
{
    EC2_VIEW view;
    EC2_SINGLE *e = &view.e;
    EC2_POINT sum, term;
    int ret = 1;
    size_t i;

    /* An empty sum, on which the legacy code would crash. */
    if (scalar == NULL && num == 0)
        return EC_POINT_set_to_infinity(group, r);
    if (scalar != NULL && group->generator == NULL)
        return OSSL_EC2_DECLINED;
    if (!ossl_ec2_group_precomputed(&view.e, group)
        && (!ossl_ec2_view_ring(&view, group) || !ossl_ec2_view_prove(&view)))
        return OSSL_EC2_DECLINED;

    ossl_ec2_find_workspace(libctx, e);
    if (scalar != NULL)
        ret = product(e, libctx, &sum, scalar,
            e->curve->n.bits != 0 ? NULL : group->generator);
    for (i = 0; ret == 1 && i < num; i++) {
        const int first = i == 0 && scalar == NULL;

        ret = product(e, libctx, first ? &sum : &term, scalars[i], points[i]);
        if (ret == 1 && !first)
            ossl_ec2_add(e, &sum, &sum, &term);
    }
    if (ret == 1)
        ret = ossl_ec2_point_from_words(e->curve->field, r, &sum);
    ec2_wipe(&sum, sizeof(sum));
    ec2_wipe(&term, sizeof(term));
    return ret;
}

/* Like the legacy method, this draws on the BN_CTX's library context. */
int ossl_ec2_points_mul(const EC_GROUP *group, EC_POINT *r, const BIGNUM *scalar,
    size_t num, const EC_POINT *points[], const BIGNUM *scalars[], BN_CTX *ctx)
{
    const int ret = points_mul(group, r, scalar, num, points, scalars,
        ossl_bn_get_libctx(ctx));

    ossl_ec2_wipe_stack_and_registers();
    return ret != OSSL_EC2_DECLINED
        ? ret
        : ossl_ec_GF2m_legacy_method()->mul(group, r, scalar, num, points, scalars, ctx);
}
