/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../kernel/wipe.h"
#include "batch.h"
#include "batch_methods.h"
#include "batch_plan.h"
#include "batch_point.h"
#include "mul.h"
#include "point.h"

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

size_t ossl_ec2_batch_scratch(const EC2_BATCH *b, int any_points)
{
    const EC2_FAMILY family = b->single.curve->family;
    size_t size;

    if (b->isa == NULL)
        return 0;
    size = ossl_ec2_batch_comb_scratch(b);
    if (!any_points)
        return size;
    size = larger(size, larger(ossl_ec2_batch_point_scratch(b), ossl_ec2_batch_ladder_scratch(b)));
    if (family == EC2_KOBLITZ)
        return larger(size, ossl_ec2_batch_tau_scratch(b));
    if (family == EC2_GLS254 && b->isa->batch_tower != NULL)
        return larger(size, ossl_ec2_batch_gls254_scratch(b));
    return size;
}

static int comb(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k,
    const EC2_BATCH_TABLE *table, size_t count, int flags)
{
    return table != NULL && ossl_ec2_plan_comb(b, count)
        && ossl_ec2_batch_comb(b, r, k, table, count, flags);
}

/* Returns 0 if it is left to single operations.  Only the ladder takes points of any order. */
static int multiply(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k, const EC2_POINT *p,
    const EC2_ELEMENT *blinds, size_t count, int flags)
{
    switch (ossl_ec2_plan_points(b, count)) {
    case EC2_BY_LADDER:
        return ossl_ec2_batch_ladder(b, r, k, b->single.curve->n.bits, p, 1, blinds, count, flags);
    case EC2_BY_TAU:
        return ossl_ec2_batch_tau(b, r, k, p, count, flags);
    case EC2_BY_GLS:
        return ossl_ec2_batch_gls254(b, r, k, p, blinds, count, flags);
    default:
        return 0;
    }
}

void ossl_ec2_batch_mul_base(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k,
    const EC2_ELEMENT *blinds, size_t count, int flags)
{
    size_t i;

    if (comb(b, r, k, b->table, count, flags))
        ossl_ec2_wipe_stack(EC2_DEEP);
    else
        for (i = 0; i < count; i++)
            ossl_ec2_mul_base(&b->single, &r[i], &k[i], blinds != NULL ? &blinds[i] : NULL, flags);
}

void ossl_ec2_batch_mul_in_subgroup(const EC2_BATCH *b, EC2_POINT *p, const EC2_SCALAR *k,
    const EC2_ELEMENT *blinds, size_t count, int flags)
{
    size_t i;

    if (multiply(b, p, k, p, blinds, count, flags))
        ossl_ec2_wipe_stack(EC2_DEEP);
    else
        for (i = 0; i < count; i++)
            ossl_ec2_mul_in_subgroup(&b->single, &p[i], &k[i], &p[i],
                blinds != NULL ? &blinds[i] : NULL, flags);
}

void ossl_ec2_batch_validate_var(const EC2_BATCH *b, int *valid, EC2_POINT *p,
    const int8_t *y_bits, size_t count)
{
    const EC2_SINGLE *e = &b->single;
    const int together = ossl_ec2_plan_comb(b, count)
        && ossl_ec2_batch_decompress_var(b, valid, p, y_bits, count);
    size_t i;

    for (i = 0; !together && i < count; i++) {
        p[i].infinity = 0;
        valid[i] = (y_bits != NULL && y_bits[i] >= 0 ? ossl_ec2_decompress(e, &p[i], y_bits[i])
                                                     : ossl_ec2_on_curve(e, &p[i]))
            != 0;
    }
    if (together && ec2_has_trace_test(e->curve) && ossl_ec2_batch_in_subgroup_var(b, valid, p, count))
        return;
    for (i = 0; i < count; i++)
        valid[i] = valid[i] && ossl_ec2_has_order_n_var(e, &p[i]);
}

/*
 * r[i] = v[i] q[i] wherever usable[i] stays set.  An endomorphism cannot take a key
 * from outside the subgroup, so the generator stands in for one.
 */
static int times_keys_var(const EC2_BATCH *b, EC2_POINT *r, int *usable, const EC2_SUMS *s,
    size_t count)
{
    const EC2_ALGORITHM algorithm = ossl_ec2_plan_points(b, count);
    size_t i;

    if (algorithm == EC2_ONE_BY_ONE
        || (algorithm != EC2_BY_LADDER && !s->in_subgroup
            && !ossl_ec2_batch_in_subgroup_var(b, usable, s->q, count)))
        return 0;
    for (i = 0; i < count; i++)
        r[i] = usable[i] ? s->q[i] : b->single.curve->g;
    return multiply(b, r, s->v, r, NULL, count, 0);
}

void ossl_ec2_batch_sums_var(const EC2_BATCH *b, EC2_POINT *r, int *done, const EC2_SUMS *s,
    EC2_POINT *spare, size_t count)
{
    size_t i;

    for (i = 0; i < count; i++)
        done[i] = 1;
    if (comb(b, spare, s->v, s->table, count, 0) || times_keys_var(b, spare, done, s, count)) {
        ossl_ec2_batch_mul_base(b, r, s->u, NULL, count, 0);
        if (ossl_ec2_batch_add(b, r, r, spare, count))
            return;
    }
    memset(done, 0, count * sizeof(*done));
}
