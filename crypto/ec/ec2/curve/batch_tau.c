/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The method of tau.h.  Points stay affine, and each step's additions share one inversion.
 * A digit then costs 5 products and 9 squares, where lambda coordinates take 11 and 14.
 */

#include "../scalar/recode.h"
#include "batch_methods.h"
#include "row_affine.h"

typedef struct {
    EC2_ROWS w;
    size_t places;
    int8_t *digits; /* every lane's digit for one place, and then for the next */
    EC2_POINT_ROWS table, terms; /* a row for each entry, and for three terms */
    AFFINE sum;
    EC2_ROW *a;
    uint8_t *index, *negative;
    TEMPORARIES room;
} TAU;

static void lay_out(TAU *c, EC2_LAYOUT *layout, const EC2_BATCH *b, size_t count)
{
    const EC2_ROWS *w = &c->w;

    ossl_ec2_rows_lay_out(&c->w, layout, b->ops, &b->single.gf, count);
    c->places = (b->single.curve->n.bits + 3) / 4 + 1;
    c->digits = ec2_reserve(layout, c->places, w->lanes);
    c->table.x = ec2_reserve_rows(w, layout, EC2_TAU_ENTRIES);
    c->table.y = ec2_reserve_rows(w, layout, EC2_TAU_ENTRIES);
    c->terms.x = ec2_reserve_rows(w, layout, 3);
    c->terms.y = ec2_reserve_rows(w, layout, 3);
    affine_lay_out(w, layout, &c->sum);
    c->a = ec2_reserve_rows(w, layout, 1);
    c->index = ec2_reserve_mask(w, layout);
    c->negative = ec2_reserve_mask(w, layout);
    temporaries_lay_out(w, layout, &c->room);
}

size_t ossl_ec2_batch_tau_scratch(const EC2_BATCH *b)
{
    EC2_LAYOUT layout = ec2_layout(NULL, 0);
    TAU c;

    lay_out(&c, &layout, b, b->size);
    return layout.used;
}

static void recode(const TAU *c, const EC2_CURVE *curve, const EC2_SCALAR *k)
{
    int8_t digits[EC2_MAX_TAU_PLACES / 4];
    size_t lane, i;

    /* Spare lanes need true digits too, or they might divide by zero. */
    for (lane = 0; lane < c->w.lanes; lane++) {
        if (lane < c->w.count)
            ossl_ec2_recode_tau(&curve->n, curve->lattice, digits, c->places, &k[lane]);
        for (i = 0; i < c->places; i++)
            c->digits[i * c->w.lanes + lane] = digits[i];
    }
}

/* Row i of r = p, or -p. */
static void put(const EC2_ROWS *w, const EC2_POINT_ROWS *r, size_t i, const EC2_POINT_ROWS *p,
    int negate)
{
    const EC2_POINT_ROWS out = ec2_point_rows_at(w, r, i);

    ec2_row_copy(w, out.x, p->x);
    if (negate)
        ec2_row_add(w, out.y, p->y, p->x);
    else
        ec2_row_copy(w, out.y, p->y);
}

/* r = s^times p */
static void apply_s(const EC2_ROWS *w, const EC2_CURVE *curve, const EC2_POINT_ROWS *r,
    const EC2_POINT_ROWS *p, int times)
{
    w->v.ops->sqr(&w->v, r->x, p->x, times);
    w->v.ops->sqr(&w->v, r->y, p->y, times);
    if (times % 2 == 1 && curve->a.w[0] == 0)
        ec2_row_add(w, r->y, r->y, r->x);
}

/*
 * Given p in entry 0, sets entry i to alpha(2i + 1) p, in three rounds of additions:
 *
 *   s^2 - 1, s - 1 and s + 1;   then each of those plus s;   then -(2s - 1) - s
 *
 * No two terms are equal or opposite, as their sums and differences have norms below n.
 */
static void precompute(const TAU *c, const EC2_CURVE *curve)
{
    const EC2_ROWS *w = &c->w;
    const EC2_POINT_ROWS *table = &c->table, sp = { c->sum.x, c->sum.y };
    EC2_POINT_ROWS sums = ec2_point_rows_at(w, table, 1), from;
    size_t i;

    apply_s(w, curve, &sp, table, 1);
    apply_s(w, curve, &sums, &sp, 1);
    for (i = 0; i < 3; i++) {
        if (i > 0)
            put(w, &sums, i, &sp, 0);
        put(w, &c->terms, i, table, i < 2);
    }
    ec2_row_add_points(w, &sums, &c->terms, 3, c->a);

    sums = ec2_point_rows_at(w, table, 4);
    for (i = 0; i < 3; i++) {
        from = ec2_point_rows_at(w, table, 1 + i);
        put(w, &sums, i, &from, 0);
        put(w, &c->terms, i, &sp, 0);
    }
    ec2_row_add_points(w, &sums, &c->terms, 3, c->a);

    sums = ec2_point_rows_at(w, table, 7);
    from = ec2_point_rows_at(w, table, 5);
    put(w, &sums, 0, &from, 1);
    put(w, &c->terms, 0, &sp, 1);
    ec2_row_add_points(w, &sums, &c->terms, 1, c->a);
}

/* r = the digits at that place, times p */
static void look_up(const TAU *c, const EC2_POINT_ROWS *r, size_t place)
{
    const EC2_ROWS *w = &c->w;

    ossl_ec2_signed_digits(c->index, c->negative, c->digits + place * w->lanes, w->lanes);
    w->v.ops->gather(&w->v, r, &c->table, EC2_TAU_ENTRIES, c->index);
    ec2_row_add(w, c->room.t[0], r->y, r->x);
    ec2_row_select(w, r->y, c->negative, c->room.t[0], r->y);
}

/*
 * Horner's rule.  The sum and the difference of the terms of addition j are not zero, as s
 * does not divide them, and have norms below 2^(4j + 5).  So up to n they are no multiple
 * of the subgroup's annihilator, whose norm is n, and the short formula holds.
 */
int ossl_ec2_batch_tau(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k, const EC2_POINT *p,
    size_t count, int flags)
{
    const EC2_CURVE *curve = b->single.curve;
    EC2_LAYOUT layout = ec2_layout(b->scratch, b->scratch_size);
    EC2_POINT_ROWS sum;
    AFFINE term;
    size_t j;
    TAU c;

    EC2_CHECK(curve->family == EC2_KOBLITZ);
    lay_out(&c, &layout, b, count);
    if (!ossl_ec2_rows_begin(&c.w, &layout))
        return 0;
    ec2_row_load(&c.w, c.a, &curve->a, 0);
    term = affine_of(&c.table, c.sum.infinity);
    affine_load(&c.w, &term, p, 1);
    recode(&c, curve, k);
    precompute(&c, curve);

    sum.x = c.sum.x;
    sum.y = c.sum.y;
    look_up(&c, &sum, c.places - 1);
    for (j = 1; j < c.places; j++) {
        apply_s(&c.w, curve, &sum, &sum, 4);
        look_up(&c, &c.terms, c.places - 1 - j);
        if (4 * j + 5 < (size_t)curve->n.bits) {
            ec2_row_add_points(&c.w, &sum, &c.terms, 1, c.a);
        } else {
            term = affine_of(&c.terms, memset(c.index, 0, c.w.lanes));
            affine_add(&c.w, c.a, &c.sum, &term, &c.room);
        }
    }
    affine_store(&c.w, r, &c.sum, flags);
    return 1;
}
