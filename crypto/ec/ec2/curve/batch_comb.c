/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../field/field.h"
#include "../scalar/recode.h"
#include "batch_comb.h"
#include "row_affine.h"
#include "table.h"

typedef struct {
    EC2_ROWS w;
    EC2_SCALAR *digits;
    EC2_ROW *a, *x, *y; /* x and y have a row for each window */
    uint8_t *index, *negative;
    TEMPORARIES room;
} COMB;

static void lay_out(COMB *c, EC2_LAYOUT *layout, const EC2_BATCH *b, size_t windows, size_t count)
{
    ossl_ec2_rows_lay_out(&c->w, layout, b->ops, &b->single.gf, count);
    c->digits = ec2_reserve(layout, count, sizeof(*c->digits));
    c->a = ec2_reserve_rows(&c->w, layout, 1);
    c->x = ec2_reserve_rows(&c->w, layout, windows);
    c->y = ec2_reserve_rows(&c->w, layout, windows);
    c->index = ec2_reserve_mask(&c->w, layout);
    c->negative = ec2_reserve_mask(&c->w, layout);
    temporaries_lay_out(&c->w, layout, &c->room);
}

size_t ossl_ec2_batch_comb_scratch(const EC2_BATCH *b)
{
    EC2_LAYOUT layout = ec2_layout(NULL, 0);
    COMB c;

    lay_out(&c, &layout, b, (b->single.curve->n.bits + b->window - 1) / b->window, b->size);
    return layout.used;
}

static void look_up(const COMB *c, const EC2_TABLE *table, size_t i)
{
    const EC2_ROWS *w = &c->w;
    const size_t entries = ec2_table_entries(table);
    EC2_ROW *x = ec2_row_at(w, c->x, i), *y = ec2_row_at(w, c->y, i), *negated = c->room.t[0];
    size_t lane;

    /* Spare lanes need true digits too, or they might divide by zero. */
    for (lane = 0; lane < w->lanes; lane++)
        ec2_odd_digit(&c->digits[lane < w->count ? lane : 0], i, table->window, &c->index[lane],
            &c->negative[lane]);
    w->v.ops->lookup(&w->v, x, y, table->data + 2 * i * entries * ec2_table_stride(w->v.gf.field),
        entries, c->index);
    ec2_row_add(w, negated, y, x);
    ec2_row_select(w, y, c->negative, negated, y);
}

/*
 * Adds each point at an odd multiple of |gap| to the one |gap| before it, with
 * one inversion for all.  The forward pass leaves dx in the second point's x,
 * and dy times all earlier dx in its y; the backward pass peels the inverse of
 * the whole product, so that each addition costs 5 products and a square.
 */
static void add_pairs(const COMB *c, size_t count, size_t gap, int a_is_zero)
{
    const EC2_ROWS *w = &c->w;
    EC2_ROW *product = c->room.t[0], *t = c->room.t[1];
    size_t i;

    for (i = 0; i + gap < count; i += 2 * gap) {
        EC2_ROW *dx = ec2_row_at(w, c->x, i + gap), *dy = ec2_row_at(w, c->y, i + gap);

        ec2_row_add(w, dx, dx, ec2_row_at(w, c->x, i));
        ec2_row_add(w, dy, dy, ec2_row_at(w, c->y, i));
        if (i == 0) {
            ec2_row_copy(w, product, dx);
        } else {
            ec2_row_mul(w, dy, dy, product);
            ec2_row_mul(w, product, product, dx);
        }
    }
    ossl_ec2_row_invert(w, product);
    for (; i > 0; i -= 2 * gap) {
        EC2_ROW *x = ec2_row_at(w, c->x, i - 2 * gap), *y = ec2_row_at(w, c->y, i - 2 * gap);
        EC2_ROW *dx = ec2_row_at(w, x, gap), *slope = ec2_row_at(w, y, gap);

        ec2_row_mul(w, slope, slope, product);
        if (i > 2 * gap)
            ec2_row_mul(w, product, product, dx);
        ec2_row_sqr(w, t, slope);
        ec2_row_add(w, dx, dx, slope);
        if (!a_is_zero)
            ec2_row_add(w, dx, dx, c->a);
        ec2_row_add(w, dx, dx, x);
        ec2_row_add(w, dx, dx, t);
        ec2_row_add(w, x, x, dx);
        ec2_row_mul(w, t, slope, dx);
        ec2_row_add(w, y, y, x);
        ec2_row_add(w, y, y, t);
    }
}

/* The windows are summed as a tree of affine additions, which needs few inversions. */
int ossl_ec2_batch_comb(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k,
    const EC2_TABLE *table, size_t count, int flags)
{
    const EC2_CURVE *curve = b->single.curve;
    EC2_LAYOUT layout = ec2_layout(b->scratch, b->scratch_size);
    AFFINE low, high;
    size_t i, gap;
    COMB c;

    lay_out(&c, &layout, b, table->windows, count);
    if (!ossl_ec2_rows_begin(&c.w, &layout))
        return 0;
    ec2_row_load(&c.w, c.a, &curve->a, 0);
    for (i = 0; i < count; i++)
        ossl_ec2_recode_odd(&curve->n, &c.digits[i], &k[i], table->window * table->windows);
    for (i = 0; i < table->windows; i++)
        look_up(&c, table, i);
    for (gap = 1; 2 * gap < table->windows; gap *= 2)
        add_pairs(&c, table->windows, gap, ec2_equals_var(curve->field, &curve->a, 0));

    low.x = c.x;
    low.y = c.y;
    low.infinity = memset(c.index, 0, c.w.lanes);
    high.x = ec2_row_at(&c.w, c.x, gap);
    high.y = ec2_row_at(&c.w, c.y, gap);
    high.infinity = memset(c.negative, 0, c.w.lanes);
    affine_add(&c.w, c.a, &low, &high, &c.room);
    affine_store(&c.w, r, &low, flags);
    return 1;
}
