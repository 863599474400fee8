/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* A comb of adjacent bits, in affine coordinates, with one scalar in each lane. */

#include "../scalar/recode.h"
#include "batch_methods.h"
#include "row_affine.h"

/* About so many blocks share an inversion.  More would crowd the cache. */
#define BLOCKS_IN_FLIGHT 256

typedef struct {
    EC2_ROWS w;
    size_t slots; /* for points; at least 4 */
    EC2_POINT_ROWS points; /* a row for each slot */
    EC2_ROW *a;
    uint64_t *digits; /* word i of every lane's recoded scalar, and then word i + 1 */
    uint8_t *index, *negative;
    TEMPORARIES room;
} COMB;

static void lay_out(COMB *c, EC2_LAYOUT *layout, const EC2_BATCH *b, size_t count)
{
    const EC2_MODULUS *n = &b->single.curve->n;
    const size_t windows = (n->bits + b->window - 1) / b->window;

    ossl_ec2_rows_lay_out(&c->w, layout, b->ops, &b->single.gf, count);
    c->slots = 2 * BLOCKS_IN_FLIGHT / ((b->size + b->ops->lanes - 1) / b->ops->lanes);
    c->slots = c->slots < windows ? c->slots : windows;
    c->slots = c->slots > 4 ? c->slots : 4;
    c->points.x = ec2_reserve_rows(&c->w, layout, c->slots);
    c->points.y = ec2_reserve_rows(&c->w, layout, c->slots);
    c->a = ec2_reserve_rows(&c->w, layout, 1);
    c->digits = ec2_reserve(layout, (n->words + 2) * c->w.lanes, sizeof(*c->digits));
    c->index = ec2_reserve_mask(&c->w, layout);
    c->negative = ec2_reserve_mask(&c->w, layout);
    temporaries_lay_out(&c->w, layout, &c->room);
}

size_t ossl_ec2_batch_comb_scratch(const EC2_BATCH *b)
{
    EC2_LAYOUT layout = ec2_layout(NULL, 0);
    COMB c;

    lay_out(&c, &layout, b, b->size);
    return layout.used;
}

/* Spare lanes need true digits too, or they might divide by zero. */
static void recode(const COMB *c, const EC2_MODULUS *n, const EC2_SCALAR *k, size_t bits)
{
    EC2_SCALAR u;
    size_t lane;
    int i;

    for (lane = 0; lane < c->w.lanes; lane++) {
        ossl_ec2_recode_odd(n, &u, &k[lane < c->w.count ? lane : 0], bits);
        for (i = 0; i <= n->words; i++)
            c->digits[i * c->w.lanes + lane] = u.w[i];
    }
}

static void look_up(const COMB *c, size_t slot, const EC2_BATCH_TABLE *table, size_t window)
{
    const EC2_ROWS *w = &c->w;
    const EC2_POINT_ROWS r = ec2_point_rows_at(w, &c->points, slot);

    ossl_ec2_odd_digits(c->index, c->negative, c->digits, w->lanes, window, table->window);
    w->v.ops->lookup(&w->v, &r, ec2_batch_table_window(table, w->v.gf.field, window),
        (size_t)1 << (table->window - 1), c->index, c->negative);
}

/*
 * Windows fill the slots, and the upper half of those is added to the lower half,
 * until two points are left.  A sum over any windows is a power of two times an odd
 * number below 2^(w s), where s counts the windows from its lowest to its highest.
 * So, as in comb.h, only a sum that has both the first and the last window can be
 * exceptional.  Those start in slots 0 and 1, and so meet only in the last addition.
 */
int ossl_ec2_batch_comb(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k,
    const EC2_BATCH_TABLE *table, size_t count, int flags)
{
    const EC2_CURVE *curve = b->single.curve;
    EC2_LAYOUT layout = ec2_layout(b->scratch, b->scratch_size);
    size_t filled = 2, next = 1;
    EC2_POINT_ROWS upper;
    AFFINE low, high;
    COMB c;

    lay_out(&c, &layout, b, count);
    if (!ossl_ec2_rows_begin(&c.w, &layout))
        return 0;
    ec2_row_load(&c.w, c.a, &curve->a, 0);
    recode(&c, &curve->n, k, table->window * table->windows);
    look_up(&c, 0, table, 0);
    look_up(&c, 1, table, table->windows - 1);
    for (;;) {
        while (filled < c.slots && next < table->windows - 1)
            look_up(&c, filled++, table, next++);
        upper = ec2_point_rows_at(&c.w, &c.points, filled - filled / 2);
        if (filled == 2)
            break;
        ec2_row_add_points(&c.w, &c.points, &upper, filled / 2, c.a);
        filled -= filled / 2;
    }
    low = affine_of(&c.points, memset(c.index, 0, c.w.lanes));
    high = affine_of(&upper, memset(c.negative, 0, c.w.lanes));
    affine_add(&c.w, c.a, &low, &high, &c.room);
    affine_store(&c.w, r, &low, flags);
    return 1;
}
