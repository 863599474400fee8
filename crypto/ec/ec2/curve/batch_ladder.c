/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The ladder of ladder.h, with one scalar in each lane. */

#include "../field/field.h"
#include "batch_methods.h"
#include "row_affine.h"

typedef struct {
    EC2_ROWS w;
    LADDER l;
    EC2_ROW *s, *t;
    /* A byte for each lane, in words, so that eight lanes are handled at a time */
    uint64_t *turns, *mask;
} STATE;

static void lay_out(STATE *c, EC2_LAYOUT *layout, const EC2_BATCH *b, size_t count)
{
    const EC2_ROWS *w = &c->w;

    ossl_ec2_rows_lay_out(&c->w, layout, b->ops, &b->single.gf, count);
    affine_lay_out(w, layout, &c->l.p);
    c->l.x0 = ec2_reserve_rows(w, layout, 1);
    c->l.z0 = ec2_reserve_rows(w, layout, 1);
    c->l.x1 = ec2_reserve_rows(w, layout, 1);
    c->l.z1 = ec2_reserve_rows(w, layout, 1);
    c->s = ec2_reserve_rows(w, layout, 1);
    c->t = ec2_reserve_rows(w, layout, 1);
    c->turns = ec2_reserve(layout, (w->lanes + 7) / 8, sizeof(uint64_t));
    c->mask = ec2_reserve(layout, (w->lanes + 7) / 8, sizeof(uint64_t));
}

size_t ossl_ec2_batch_ladder_scratch(const EC2_BATCH *b)
{
    EC2_LAYOUT layout = ec2_layout(NULL, 0);
    STATE c;

    lay_out(&c, &layout, b, b->size);
    return layout.used;
}

/*
 * Sets bit j of a lane's byte if bit at + j of its scalar differs from the next
 * higher.  Bits from |bits| on count as 0.
 */
static void find_turns(const STATE *c, const EC2_SCALAR *k, size_t at, size_t bits)
{
    const size_t known = bits - at < 9 ? bits - at : 9;
    uint8_t *bytes = (uint8_t *)c->turns;
    size_t i;

    for (i = 0; i < c->w.count; i++) {
        const uint64_t nine = ec2_words_bits(k[i].w, at, known);

        bytes[i] = (uint8_t)(nine ^ nine >> 1);
    }
    memset(bytes + i, bytes[0], (c->w.lanes + 7) / 8 * 8 - i);
}

/* Returns the mask of the lanes whose byte has that bit. */
static const uint8_t *mask_of(const STATE *c, size_t bit)
{
    size_t i;

    for (i = 0; 8 * i < c->w.lanes; i++) {
        const uint64_t ones = ec2_barrier(c->turns[i] >> bit & UINT64_C(0x0101010101010101));

        c->mask[i] = (ones << 8) - ones;
    }
    return (const uint8_t *)c->mask;
}

static void steps(const STATE *c, const EC2_CURVE *curve, EC2_UNARY_FN *times_x,
    const EC2_SCALAR *k, size_t bits)
{
    const EC2_ROWS *w = &c->w;
    EC2_LADDER_ROWS rows = { c->l.x0, c->l.z0, c->l.x1, c->l.z1, c->l.p.x, NULL, times_x, NULL };
    size_t at = bits;

    if (!ec2_equals_var(curve->field, &curve->b, 1)) {
        EC2_ELEMENT root_b;
        EC2_BLOCK t;

        ossl_ec2_load_sqrt(&w->v.gf, &t, &curve->sqrt_b);
        ec2_store(&w->v.gf, &root_b, &t);
        ec2_row_load(w, c->s, &root_b, 0);
        rows.root_b = c->s;
        rows.times_b = w->v.ops->linear_map(&curve->b);
    }
    while (at-- > 0) {
        if (at == bits - 1 || at % 8 == 7)
            find_turns(c, k, at - at % 8, bits);
        w->v.ops->ladder_step(&w->v, &rows, mask_of(c, at % 8));
    }
}

int ossl_ec2_batch_ladder(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k, size_t bits,
    const EC2_POINT *p, size_t step, const EC2_ELEMENT *blinds, size_t count, int flags)
{
    EC2_LAYOUT layout = ec2_layout(b->scratch, b->scratch_size);
    STATE c;
    const EC2_ROWS *w = &c.w;
    const LADDER *l = &c.l;

    EC2_CHECK(step <= 1 && bits <= 64 * EC2_WORDS);
    lay_out(&c, &layout, b, count);
    if (!ossl_ec2_rows_begin(&c.w, &layout))
        return 0;
    affine_load(w, &l->p, p, step);
    ossl_ec2_row_load_blinds(w, l->x0, blinds, (uint8_t *)c.mask);
    memset(l->z0, 0, w->size);
    ec2_row_mul(w, l->x1, l->p.x, l->x0);
    ec2_row_copy(w, l->z1, l->x0);
    steps(&c, b->single.curve, step == 0 ? b->ops->linear_map(&p->x) : NULL, k, bits);

    find_turns(&c, k, 0, 1);
    ladder_swap_back(w, l, mask_of(&c, 0), c.t);
    ladder_finish(w, l, flags, c.s, c.t, (uint8_t *)c.mask);
    affine_store(w, r, &l->p, flags);
    return 1;
}
