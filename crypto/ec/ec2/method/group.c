/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * A group keeps its name when its curve or generator is replaced,
 * and callers declare false orders and cofactors, so
 * each call looks at the parameters.  Nothing is remembered: threads share
 * groups, and programs make a new one for every key.
 */

#include "group.h"
#include "../curve/point.h"
#include "../field/field.h"
#include "../runtime/settings.h"

/* A failed EC_GROUP_set_curve() can leave anything in group->poly. */
static int has_polynomial(const EC_GROUP *group)
{
    const int *poly = group->poly;

    return (group->meth->flags & EC2_METHOD_FLAG) != 0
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
        && ossl_ec2_bn_equals(group->b, curve->b.w, words)
        && ossl_ec2_bn_equals(group->a, curve->a.w, words)
        && ossl_ec2_bn_equals(group->order, curve->n.n.w, curve->n.words)
        && g != NULL && g->Z_is_one
        && ossl_ec2_bn_equals(g->X, curve->g.x.w, words)
        && ossl_ec2_bn_equals(g->Y, curve->g.y.w, words);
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
    return ossl_ec2_load_element(field, &curve->a, group->a)
        && ossl_ec2_load_element(field, &curve->b, group->b);
}

int ossl_ec2_view_prove(EC2_VIEW *view)
{
    EC2_CURVE *curve = &view->curve;
    EC2_BLOCK root;

    if (view->e.curve != curve)
        return 1;
    /* With b = 0 the curve is singular. */
    if (ec2_words_zero(curve->b.w, curve->field->words) != 0
        || (curve->field->id < 0 && !ossl_ec2_field_is_irreducible_var(&view->e.gf)))
        return 0;
    ossl_ec2_load_sqrt(&view->e.gf, &root, &curve->b);
    ec2_store(&view->e.gf, &curve->sqrt_b, &root);
    return 1;
}

int ossl_ec2_point_has_order(const EC_GROUP *group, const EC_POINT *point)
{
    const EC2_CURVE *curve = ossl_ec2_builtin(group);
    EC2_SINGLE e;
    EC2_POINT p;

    if (curve == NULL || !ec2_has_trace_test(curve)
        || !ossl_ec2_point_to_words(curve->field, &p, point))
        return -1;
    ossl_ec2_single(&e, curve);
    /* The verdict is the caller's result. */
    return ec2_reveal(ossl_ec2_in_subgroup(&e, &p));
}
