/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Tells which path a group may take.  A group keeps its name when its curve or
 * generator is replaced, and callers declare false orders and cofactors, so
 * each call looks at the parameters.  Nothing is remembered: threads share
 * groups, and programs make a new one for every key.
 */

#include "ec2_local.h"

/* A failed EC_GROUP_set_curve() can leave anything in group->poly. */
static int has_polynomial(const EC_GROUP *group)
{
    const int *poly = group->poly;

    return group->meth->mul == ossl_ec2_points_mul
        && ossl_ec2_backend() != EC2_BACKEND_LEGACY
        && poly[0] >= 2 && poly[0] <= EC2_MAX_DEGREE && poly[1] > 0
        && (poly[2] == 0 || (poly[2] > 0 && poly[3] > 0 && poly[4] == 0));
}

static int has_field(const EC_GROUP *group, const EC2_FIELD *field)
{
    int i;

    for (i = 0; group->poly[i] == field->exponents[i]; i++)
        if (group->poly[i] == 0)
            return 1;
    return 0;
}

/* A caller's generator may be secret; this shows only whether it is ours. */
int ossl_ec2_group_is(const EC_GROUP *group, const EC2_CURVE *curve)
{
    const size_t words = curve->field->words;
    const EC_POINT *g = group->generator;

    return has_field(group, curve->field)
        && ossl_ec2_bn_equals(group->b, curve->b, words)
        && ossl_ec2_bn_equals(group->a, curve->a, words)
        && ossl_ec2_bn_equals(group->order, curve->n.n.w, curve->n.words)
        && g != NULL && g->Z_is_one
        && ossl_ec2_bn_equals(g->X, curve->g.x, words)
        && ossl_ec2_bn_equals(g->Y, curve->g.y, words);
}

const EC2_CURVE *ossl_ec2_builtin(const EC_GROUP *group)
{
    const EC2_CURVE *curve, *end = ossl_ec2_curves + ossl_ec2_curve_count;

    if (group == NULL || !has_polynomial(group))
        return NULL;
    for (curve = ossl_ec2_curves; curve < end; curve++)
        if (curve->field->m == group->poly[0]
            && BN_is_word(group->cofactor, curve->h)
            && ossl_ec2_group_is(group, curve))
            return curve;
    return NULL;
}

void ossl_ec2_single(EC2_SINGLE *e, const EC2_CURVE *curve)
{
    e->curve = curve;
    e->ops = ossl_ec2_single_isa(ossl_ec2_cpu())->ops(curve->field);
    e->table = NULL;
}

const EC2_FIELD *ossl_ec2_builtin_field(const EC_GROUP *group)
{
    size_t i;

    for (i = 0; i < ossl_ec2_field_count; i++)
        if (has_field(group, &ossl_ec2_fields[i]))
            return &ossl_ec2_fields[i];
    return NULL;
}

int ossl_ec2_view_ring(EC2_VIEW *view, const EC_GROUP *group)
{
    const EC2_CURVE *builtin = ossl_ec2_builtin(group);
    EC2_CURVE *curve = &view->curve;
    const EC2_FIELD *field;

    if (builtin != NULL) {
        ossl_ec2_single(&view->e, builtin);
        return 1;
    }
    if (group == NULL || !has_polynomial(group))
        return 0;
    if ((field = ossl_ec2_builtin_field(group)) == NULL) {
        ossl_ec2_field_init_var(&view->field, group->poly);
        field = &view->field;
    }
    ec2_wipe(curve, sizeof(*curve));
    curve->id = -1;
    curve->field = field;
    curve->family = EC2_PLAIN;
    ossl_ec2_single(&view->e, curve);
    return ossl_ec2_bn_to_words(curve->a, field->words, group->a, field->m)
        && ossl_ec2_bn_to_words(curve->b, field->words, group->b, field->m);
}

int ossl_ec2_view_prove(EC2_VIEW *view)
{
    EC2_CURVE *curve = &view->curve;

    if (view->e.curve != curve)
        return 1;
    /* With b = 0 the curve is singular. */
    if (ec2_words_zero(curve->b, curve->field->words) != 0
        || (curve->field->id < 0 && !ossl_ec2_field_is_irreducible_var(&view->e)))
        return 0;
    ossl_ec2_field_sqrt(&view->e, curve->sqrt_b, curve->b);
    return 1;
}

int ossl_ec2_load_point(const EC2_SINGLE *e, EC2_POINT *r, const EC_POINT *p)
{
    /* Every honest point is on the curve, so this says nothing of one. */
    return ossl_ec2_point_to_words(e->curve->field, r, p)
        && (r->infinity != 0 || ec2_reveal(ossl_ec2_on_curve(e, r)));
}

int ossl_ec2_point_has_order(const EC_GROUP *group, const EC_POINT *point)
{
    const EC2_CURVE *curve = ossl_ec2_builtin(group);
    EC2_SINGLE e;
    EC2_POINT p;

    if (curve == NULL || !ossl_ec2_has_trace_test(curve)
        || !ossl_ec2_point_to_words(curve->field, &p, point))
        return -1;
    ossl_ec2_single(&e, curve);
    /* The verdict is the caller's result. */
    return ec2_reveal(ossl_ec2_in_subgroup(&e, &p));
}

static int set_parameters(EC_GROUP *group, const unsigned char *params, size_t len)
{
    BIGNUM *const numbers[] = {
        group->field, group->a, group->b, group->generator->X,
        group->generator->Y, group->order
    };
    const size_t words = (len + 7) / 8;
    uint64_t t[EC2_WORDS];
    size_t i;
    int terms = 0, bit;

    for (i = 0; i < OSSL_NELEM(numbers); i++) {
        ossl_ec2_words_from_bytes(t, words, params + i * len, len);
        if (!ossl_ec2_bn_from_words(numbers[i], t, words))
            return 0;
    }
    /* BN_GF2m_poly2arr() visits every bit, and would take longer than all this. */
    ossl_ec2_words_from_bytes(t, words, params, len);
    for (i = words; i-- > 0;) {
        for (; t[i] != 0 && terms < 5; t[i] ^= (uint64_t)1 << bit) {
            bit = 63 - __builtin_clzll(t[i]);
            group->poly[terms++] = 64 * (int)i + bit;
        }
    }
    group->poly[terms] = -1;
    group->generator->Z_is_one = 1;
    return BN_one(group->generator->Z);
}

EC_GROUP *ossl_ec2_group_new_named(OSSL_LIB_CTX *libctx, int nid,
    const unsigned char *seed, size_t seed_len, const unsigned char *params,
    size_t len, unsigned int cofactor)
{
    const EC2_CURVE *curve;
    EC_GROUP *group;

    /* The Oakley curves have no descriptor, and would be built twice. */
    if (ossl_ec2_backend() == EC2_BACKEND_LEGACY || BN_BITS2 != 64
        || nid == NID_ipsec3 || nid == NID_ipsec4)
        return NULL;
    ERR_set_mark();
    if ((group = ossl_ec_group_new_ex(libctx, NULL, EC_GF2m_simple_method())) == NULL)
        goto err;
    EC_GROUP_set_curve_name(group, nid);
    if ((group->generator = EC_POINT_new(group)) == NULL
        || !set_parameters(group, params, len)
        || !BN_set_word(group->cofactor, cofactor)
        || (curve = ossl_ec2_builtin(group)) == NULL
        || (group->mont_data = ossl_ec2_mont_ctx_new(&curve->n)) == NULL
        || !EC_GROUP_set_seed(group, seed, seed_len))
        goto err;
    /* A curve without an OID can only be written out in full. */
    if (OBJ_length(OBJ_nid2obj(nid)) == 0)
        EC_GROUP_set_asn1_flag(group, OPENSSL_EC_EXPLICIT_CURVE);
    ERR_clear_last_mark();
    return group;
err:
    ERR_pop_to_mark();
    EC_GROUP_free(group);
    return NULL;
}
