/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The method of gls254.c, with one scalar in each lane. */

#include "../scalar/recode.h"
#include "batch_methods.h"
#include "gls254.h"
#include "row_affine.h"

typedef struct {
    EC2_ROWS w;
    const EC2_BATCH_TOWER_OPS *tower;
    uint8_t *digits; /* every lane's digit for one place, and then for the next */
    EC2_POINT_ROWS table; /* a row for each entry */
    EC2_LAMBDA_ROWS sum;
    AFFINE p, q;
    EC2_ROW *u; /* the curve's a */
    uint8_t *bytes;
    TEMPORARIES room;
} GLS;

static void lay_out(GLS *c, EC2_LAYOUT *layout, const EC2_BATCH *b, size_t count)
{
    const EC2_GF gf = { ossl_ec2_gls254_basis.subfield, &b->single.isa->tower->block };
    const EC2_ROWS *w = &c->w;

    c->tower = b->isa->batch_tower;
    ossl_ec2_rows_lay_out(&c->w, layout, &c->tower->rows, &gf, count);
    c->digits = ec2_reserve(layout, EC2_GLS_DIGITS, w->lanes);
    c->table.x = ec2_reserve_rows(w, layout, EC2_TOWER_ENTRIES);
    c->table.y = ec2_reserve_rows(w, layout, EC2_TOWER_ENTRIES);
    c->sum.x = ec2_reserve_rows(w, layout, 1);
    c->sum.l = ec2_reserve_rows(w, layout, 1);
    c->sum.z = ec2_reserve_rows(w, layout, 1);
    affine_lay_out(w, layout, &c->p);
    affine_lay_out(w, layout, &c->q);
    c->u = ec2_reserve_rows(w, layout, 1);
    c->bytes = ec2_reserve_mask(w, layout);
    temporaries_lay_out(w, layout, &c->room);
}

size_t ossl_ec2_batch_gls254_scratch(const EC2_BATCH *b)
{
    EC2_LAYOUT layout = ec2_layout(NULL, 0);
    GLS c;

    lay_out(&c, &layout, b, b->size);
    return layout.used;
}

static void recode(const GLS *c, const EC2_CURVE *curve, const EC2_SCALAR *k)
{
    uint8_t digits[EC2_GLS_DIGITS];
    size_t lane, i;

    for (lane = 0; lane < c->w.lanes; lane++) {
        if (lane < c->w.count)
            ossl_ec2_recode_gls(&curve->n, curve->lattice, digits, &k[lane]);
        for (i = 0; i < EC2_GLS_DIGITS; i++)
            c->digits[i * c->w.lanes + lane] = digits[i];
    }
}

static void copy(const GLS *c, const EC2_POINT_ROWS *r, const EC2_POINT_ROWS *p)
{
    ec2_row_copy(&c->w, r->x, p->x);
    ec2_row_copy(&c->w, r->y, p->y);
}

/* psi(x, y) = (conj x, conj y + u conj x), where a twist adds u alone. */
static void psi(const GLS *c, const EC2_POINT_ROWS *p)
{
    EC2_ROW *t = c->room.t[0];

    c->tower->twist(&c->w.v, p, memset(c->bytes, 1 << EC2_TOWER_PSI_BIT, c->w.lanes));
    ec2_row_add(&c->w, t, p->x, c->w.one);
    ec2_row_mul(&c->w, t, t, c->u);
    ec2_row_add(&c->w, p->y, p->y, t);
}

/* Entry |to| = entry |from| + term */
static void extend(const GLS *c, size_t to, size_t from, const EC2_POINT_ROWS *term)
{
    const EC2_POINT_ROWS r = ec2_point_rows_at(&c->w, &c->table, to);
    const EC2_POINT_ROWS p = ec2_point_rows_at(&c->w, &c->table, from);
    const EC2_POINT_ROWS spent = { c->sum.x, c->sum.l };

    if (to != from)
        copy(c, &r, &p);
    copy(c, &spent, term);
    ec2_row_add_points(&c->w, &r, &spent, 1, c->u);
}

/* Makes the table of gls254.c from c->p, with entries of the form (x, lambda). */
static void precompute(const GLS *c)
{
    const EC2_ROWS *w = &c->w;
    const EC2_POINT_ROWS p = { c->p.x, c->p.y }, q = { c->q.x, c->q.y };
    size_t i;

    copy(c, &c->table, &p);
    psi(c, &c->table);
    extend(c, 0, 0, &p);
    copy(c, &q, &p);
    affine_add(w, c->u, &c->p, &c->q, &c->room);
    extend(c, 1, 0, &p);
    psi(c, &p);
    extend(c, 2, 0, &p);
    extend(c, 3, 1, &p);
    for (i = 0; i < EC2_TOWER_ENTRIES; i++) {
        const EC2_POINT_ROWS entry = ec2_point_rows_at(w, &c->table, i);

        ec2_row_copy(w, q.x, entry.x);
        ossl_ec2_row_invert(w, q.x);
        ec2_row_mul(w, entry.y, entry.y, q.x);
        ec2_row_add(w, entry.y, entry.y, entry.x);
    }
}

/* r = the points of the digits at that place */
static void look_up(const GLS *c, const EC2_POINT_ROWS *r, size_t place)
{
    const uint8_t *digits = c->digits + place * c->w.lanes;
    uint8_t *index = c->bytes;
    const size_t lanes = c->w.lanes;
    size_t lane;

    for (lane = 0; lane < lanes; lane++)
        index[lane] = digits[lane] % EC2_TOWER_ENTRIES;
    c->w.v.ops->gather(&c->w.v, r, &c->table, EC2_TOWER_ENTRIES, index);
    c->tower->twist(&c->w.v, r, digits);
}

/*
 * Makes c->p the sum in affine form, given the last term in c->q.  If the last
 * step met opposite points, Z is 0.  If it met equal ones, so is X, and the sum
 * is twice the term.
 */
static void finish(const GLS *c)
{
    const EC2_ROWS *w = &c->w;
    const AFFINE *p = &c->p, *q = &c->q;
    uint8_t *equal = c->bytes;
    size_t lane;

    ec2_row_is_zero(w, equal, c->sum.x);
    ec2_row_invert_any(w, c->sum.z, p->infinity);
    ec2_row_add(w, c->sum.l, c->sum.l, c->sum.x);
    ec2_row_mul(w, p->x, c->sum.x, c->sum.z);
    ec2_row_mul(w, p->y, c->sum.l, c->sum.z);
    ec2_row_mul(w, p->y, p->y, p->x);
    ec2_row_add(w, q->y, q->y, q->x);
    ec2_row_mul(w, q->y, q->y, q->x);
    ec2_row_select(w, p->x, equal, q->x, p->x);
    ec2_row_select(w, p->y, equal, q->y, p->y);
    for (lane = 0; lane < w->lanes; lane++) {
        p->infinity[lane] &= ~equal[lane];
        q->infinity[lane] = ~equal[lane];
    }
    affine_add(w, c->u, p, q, &c->room);
}

int ossl_ec2_batch_gls254(const EC2_BATCH *b, EC2_POINT *r, const EC2_SCALAR *k,
    const EC2_POINT *p, const EC2_ELEMENT *blinds, size_t count, int flags)
{
    static const EC2_ELEMENT u = { { 0, 0, 1 } };
    const EC2_GLS254_BASIS *basis = &ossl_ec2_gls254_basis;
    EC2_LAYOUT layout = ec2_layout(b->scratch, b->scratch_size);
    size_t place = EC2_GLS_DIGITS - 1;
    EC2_POINT_ROWS term;
    GLS c;
    const EC2_ROWS *w = &c.w;

    EC2_CHECK(b->single.curve->family == EC2_GLS254 && b->isa->batch_tower != NULL);
    lay_out(&c, &layout, b, count);
    if (!ossl_ec2_rows_begin(&c.w, &layout))
        return 0;
    ec2_row_load(w, c.u, &u, 0);
    affine_load(w, &c.p, p, 1);
    memset(c.q.infinity, 0, w->lanes);
    c.tower->convert(&w->v, c.p.x, basis->to_tower);
    c.tower->convert(&w->v, c.p.y, basis->to_tower);
    precompute(&c);
    recode(&c, b->single.curve, k);

    term.x = c.q.x;
    term.y = c.q.y;
    look_up(&c, &term, place);
    ossl_ec2_row_load_blinds(w, c.sum.z, blinds, c.bytes);
    ec2_row_mul(w, c.sum.x, term.x, c.sum.z);
    ec2_row_mul(w, c.sum.l, term.y, c.sum.z);
    while (place-- > 0) {
        look_up(&c, &term, place);
        c.tower->step(&w->v, &c.sum, &term);
    }
    finish(&c);
    c.tower->convert(&w->v, c.p.x, basis->from_tower);
    if ((flags & EC2_X_ONLY) == 0)
        c.tower->convert(&w->v, c.p.y, basis->from_tower);
    affine_store(w, r, &c.p, flags);
    return 1;
}
