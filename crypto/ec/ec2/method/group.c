/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * A group keeps its name when its curve or generator is replaced, and callers declare
 * false orders and cofactors, so each call looks at the parameters.
 */

#include "group.h"
#include "../../../bn/bn_words.h"
#include "../cache/field_cache.h"
#include "../curve/point.h"
#include "../system/settings.h"

static int is_ours(const EC_GROUP *group)
{
    return (group->meth->flags & EC2_METHOD_FLAG) != 0 && ossl_ec2_backend() != EC2_BACKEND_LEGACY;
}

/* Zero if |a| = b.  This branches only on a's number of limbs, which every BIGNUM shows. */
EC2_INLINE uint64_t difference(const BIGNUM *a, const uint64_t *b, size_t words)
{
    uint64_t bits = bn_word_count(a) > words;
    size_t i;

    for (i = 0; i < words; i++)
        bits |= bn_word(a, i) ^ b[i];
    return bits;
}

/* A caller's generator may be secret; this shows only whether it is the curve's. */
EC2_INLINE int has_parameters(const EC_GROUP *group, const EC2_CURVE *curve, size_t words)
{
    const EC_POINT *g = group->generator;

    return difference(group->b, curve->b.w, words) == 0
        && difference(group->a, curve->a.w, words) == 0
        && difference(group->order, curve->n.n.w, curve->n.words) == 0
        && g != NULL && g->Z_is_one
        && ec2_reveal(ec2_mask_zero(difference(g->X, curve->g.x.w, words)
            | difference(g->Y, curve->g.y.w, words)));
}

int ossl_ec2_group_is(const EC_GROUP *group, const EC2_CURVE *curve)
{
    return ec2_has_exponents(curve->field, group->poly)
        && has_parameters(group, curve, curve->field->words);
}

/* Every pooled signature pays for this, so it goes straight to the curves of one field. */
const EC2_CURVE *ossl_ec2_builtin(const EC_GROUP *group)
{
    const EC2_CURVE *const *curve;
    const EC2_FIELD *field;

    if (group == NULL || !is_ours(group) || (field = ec2_builtin_field(group->poly)) == NULL)
        return NULL;
    for (curve = ossl_ec2_curves_over[field->id]; *curve != NULL; curve++)
        if (bn_word(group->b, 0) == (*curve)->b.w[0] && has_parameters(group, *curve, field->words))
            break;
    return *curve;
}

/* BN_GF2m_poly2arr() visits every bit, and takes as long as several products. */
int ossl_ec2_exponents(int exponents[5], const BIGNUM *p)
{
    int terms = 0, i, bit;
    uint64_t word;

    for (i = (int)bn_word_count(p) - 1; i >= 0; i--) {
        for (word = bn_word(p, i); word != 0; word ^= (uint64_t)1 << bit) {
            if (terms == 5)
                return 0;
            bit = 63 - __builtin_clzll(word);
            exponents[terms++] = 64 * i + bit;
        }
    }
    return (terms == 3 || terms == 5) && exponents[terms - 1] == 0 ? terms : 0;
}

int ossl_ec2_group_load(EC2_GROUP *loaded, const EC_GROUP *group)
{
    const EC2_CURVE *builtin = ossl_ec2_builtin(group);
    EC2_CURVE *curve = &loaded->curve;
    const EC2_FIELD *field;

    if (builtin != NULL) {
        ossl_ec2_single(&loaded->e, builtin);
        return 1;
    }
    /* A failed EC_GROUP_set_curve() can leave anything in group->poly. */
    if (group == NULL || !is_ours(group) || !ec2_is_polynomial(group->poly))
        return 0;
    field = ossl_ec2_field_find(&loaded->field, group->poly);
    ec2_wipe(curve, sizeof(*curve));
    curve->id = -1;
    curve->field = field;
    curve->family = EC2_PLAIN;
    ossl_ec2_single(&loaded->e, curve);
    return ossl_ec2_load_element(field, &curve->a, group->a)
        && ossl_ec2_load_element(field, &curve->b, group->b);
}

int ossl_ec2_group_is_elliptic(EC2_GROUP *loaded)
{
    EC2_CURVE *curve = &loaded->curve;
    EC2_BLOCK root;

    if (loaded->e.curve != curve)
        return 1;
    /* With b = 0 the curve is singular. */
    if (ec2_words_zero(curve->b.w, curve->field->words) != 0
        || !ossl_ec2_field_is_irreducible(&loaded->field, &loaded->e.gf))
        return 0;
    ossl_ec2_load_sqrt(&loaded->e.gf, &root, &curve->b);
    ec2_store(&loaded->e.gf, &curve->sqrt_b, &root);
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
