/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../kernel/wipe.h"
#include "batch.h"
#include "batch_comb.h"
#include "batch_ladder.h"
#include "mul.h"
#include "batch_plan.h"
#include "row_affine.h"
#include "sum.h"

typedef struct {
    EC2_ROWS w;
    EC2_ROW *a;
    AFFINE sum, term;
    TEMPORARIES room;
} ADDITION;

static void lay_out(ADDITION *c, EC2_LAYOUT *layout, const EC2_BATCH *b, size_t count)
{
    ossl_ec2_rows_lay_out(&c->w, layout, b->ops, &b->single.gf, count);
    c->a = ec2_reserve_rows(&c->w, layout, 1);
    affine_lay_out(&c->w, layout, &c->sum);
    affine_lay_out(&c->w, layout, &c->term);
    temporaries_lay_out(&c->w, layout, &c->room);
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

size_t ossl_ec2_batch_scratch(const EC2_BATCH *b, int any_points)
{
    EC2_LAYOUT layout = ec2_layout(NULL, 0);
    ADDITION c;

    if (b->isa == NULL)
        return 0;
    if (!any_points)
        return ossl_ec2_batch_comb_scratch(b);
    lay_out(&c, &layout, b, b->size);
    return larger(layout.used,
        larger(ossl_ec2_batch_comb_scratch(b), ossl_ec2_batch_ladder_scratch(b)));
}

int ossl_ec2_batch_add(const EC2_BATCH *b, EC2_POINT *r, const EC2_POINT *p,
    const EC2_POINT *q, size_t count)
{
    EC2_LAYOUT layout = ec2_layout(b->scratch, b->scratch_size);
    ADDITION c;

    lay_out(&c, &layout, b, count);
    if (!ossl_ec2_rows_begin(&c.w, &layout))
        return 0;
    ec2_row_load(&c.w, c.a, &b->single.curve->a, 0);
    affine_load(&c.w, &c.sum, p, 1);
    affine_load(&c.w, &c.term, q, 1);
    affine_add(&c.w, c.a, &c.sum, &c.term, &c.room);
    affine_store(&c.w, r, &c.sum, 0);
    return 1;
}

static int comb(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k, const EC2_TABLE *table,
    size_t count, int flags)
{
    return table != NULL && ossl_ec2_plan_comb(b, count)
        && ossl_ec2_batch_comb(b, r, k, table, count, flags);
}

static int ladder(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k, const EC2_POINT *p,
    const EC2_ELEMENT *blinds, size_t count, int flags)
{
    return ossl_ec2_plan_points(b, count) == EC2_BY_LADDER
        && ossl_ec2_batch_ladder(b, r, k, b->single.curve->n.bits, p, 1, blinds, count, flags);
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

    if (ladder(b, p, k, p, blinds, count, flags))
        ossl_ec2_wipe_stack(EC2_DEEP);
    else
        for (i = 0; i < count; i++)
            ossl_ec2_mul_in_subgroup(&b->single, &p[i], &k[i], &p[i],
                blinds != NULL ? &blinds[i] : NULL, flags);
}

static EC2_NOINLINE int single_sum_var(const EC2_SINGLE *e, const EC2_SUMS *s, size_t i)
{
    EC2_SUM sum;

    ossl_ec2_sum_begin_var(&sum, e, &s->u[i], &s->v[i], &s->q[i], &s->r[i], 1);
    ossl_ec2_sum_part_var(&sum, 0, e->workspace);
    ossl_ec2_sum_part_var(&sum, 1, e->workspace);
    return ossl_ec2_sum_end_var(&sum);
}

void ossl_ec2_batch_sums_var(const EC2_BATCH *b, int *verdicts, const EC2_SUMS *s, size_t count)
{
    EC2_POINT *ug = s->spare[0], *vq = s->spare[1];
    const int together = (comb(b, vq, s->v, s->table, count, 0)
                             || ladder(b, vq, s->v, s->q, NULL, count, 0))
        && comb(b, ug, s->u, b->table, count, 0) && ossl_ec2_batch_add(b, ug, ug, vq, count);
    size_t i;

    for (i = 0; i < count; i++)
        verdicts[i] = together ? ossl_ec2_x_matches_var(b->single.curve, &ug[i], &s->r[i])
                               : single_sum_var(&b->single, s, i);
}
