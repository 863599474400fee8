/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../kernel/wipe.h"
#include "batch.h"
#include "batch_comb.h"
#include "batch_gls254.h"
#include "batch_ladder.h"
#include "batch_plan.h"
#include "batch_point.h"
#include "batch_tau.h"
#include "mul.h"
#include "point.h"
#include "sum.h"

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

static EC2_NOINLINE int single_sum_var(const EC2_SINGLE *e, const EC2_SUMS *s, size_t i)
{
    EC2_SUM sum;

    ossl_ec2_sum_begin_var(&sum, e, &s->u[i], &s->v[i], &s->q[i], &s->r[i], 1);
    ossl_ec2_sum_part_var(&sum, 0, e->workspace);
    ossl_ec2_sum_part_var(&sum, 1, e->workspace);
    return ossl_ec2_sum_end_var(&sum);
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

void ossl_ec2_batch_sums_var(const EC2_BATCH *b, int *verdicts, const EC2_SUMS *s, size_t count)
{
    EC2_POINT *ug = s->spare[0], *vq = s->spare[1];
    int *usable = verdicts, together;
    size_t i;

    for (i = 0; i < count; i++)
        usable[i] = 1;
    together = (comb(b, vq, s->v, s->table, count, 0) || times_keys_var(b, vq, usable, s, count));
    if (together) {
        ossl_ec2_batch_mul_base(b, ug, s->u, NULL, count, 0);
        together = ossl_ec2_batch_add(b, ug, ug, vq, count);
    }
    for (i = 0; i < count; i++)
        verdicts[i] = together && usable[i]
            ? ossl_ec2_x_matches_var(b->single.curve, &ug[i], &s->r[i])
            : single_sum_var(&b->single, s, i);
}
