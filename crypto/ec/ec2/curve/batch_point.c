/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* point.c derives these formulas.  Products and inversions run in lanes, and linear maps singly. */

#include "../field/field.h"
#include "batch_point.h"
#include "row_affine.h"

typedef struct {
    EC2_ROWS w;
    EC2_ROW *a;
    AFFINE p, q;
    TEMPORARIES room;
    EC2_ELEMENT *elements;
} POINTS;

static void lay_out(POINTS *c, EC2_LAYOUT *layout, const EC2_BATCH *b, size_t count)
{
    ossl_ec2_rows_lay_out(&c->w, layout, b->ops, &b->single.gf, count);
    c->a = ec2_reserve_rows(&c->w, layout, 1);
    affine_lay_out(&c->w, layout, &c->p);
    affine_lay_out(&c->w, layout, &c->q);
    temporaries_lay_out(&c->w, layout, &c->room);
    c->elements = ec2_reserve(layout, count, sizeof(*c->elements));
}

size_t ossl_ec2_batch_point_scratch(const EC2_BATCH *b)
{
    EC2_LAYOUT layout = ec2_layout(NULL, 0);
    POINTS c;

    lay_out(&c, &layout, b, b->size);
    return layout.used;
}

static int begin(POINTS *c, const EC2_BATCH *b, size_t count)
{
    EC2_LAYOUT layout = ec2_layout(b->scratch, b->scratch_size);

    lay_out(c, &layout, b, count);
    if (!ossl_ec2_rows_begin(&c->w, &layout))
        return 0;
    ec2_row_load(&c->w, c->a, &b->single.curve->a, 0);
    return 1;
}

int ossl_ec2_batch_add(const EC2_BATCH *b, EC2_POINT *r, const EC2_POINT *p,
    const EC2_POINT *q, size_t count)
{
    POINTS c;

    if (!begin(&c, b, count))
        return 0;
    affine_load(&c.w, &c.p, p, 1);
    affine_load(&c.w, &c.q, q, 1);
    affine_add(&c.w, c.a, &c.p, &c.q, &c.room);
    affine_store(&c.w, r, &c.p, 0);
    return 1;
}

/* y = s x, where s^2 + s = right / x^2.  Destroys |squared|. */
static void find_y_var(const POINTS *c, EC2_POINT *p, const int8_t *y_bits, const EC2_ROW *right,
    EC2_ROW *squared)
{
    const EC2_ROWS *w = &c->w;
    EC2_ELEMENT *s = c->elements;
    size_t i;

    ec2_row_invert_any(w, squared, c->room.mask[0]);
    ec2_row_mul(w, squared, squared, right);
    ec2_row_store(w, s, sizeof(*s), squared);
    for (i = 0; i < w->count; i++) {
        if (y_bits[i] >= 0) {
            ossl_ec2_solve_quadratic(&w->v.gf, &s[i], &s[i]);
            s[i].w[0] = (s[i].w[0] & ~(uint64_t)1) | (y_bits[i] & 1);
        }
    }
    ec2_row_load(w, squared, s, sizeof(*s));
    ec2_row_mul(w, squared, squared, c->p.x);
    ec2_row_store(w, s, sizeof(*s), squared);
    for (i = 0; i < w->count; i++)
        if (y_bits[i] >= 0)
            p[i].y = s[i];
}

int ossl_ec2_batch_decompress_var(const EC2_BATCH *b, int *on_curve, EC2_POINT *p,
    const int8_t *y_bits, size_t count)
{
    POINTS c;
    const EC2_ROWS *w = &c.w;
    EC2_ROW *right, *t;
    size_t i;

    if (!begin(&c, b, count))
        return 0;
    right = c.q.x;
    t = c.q.y;
    ec2_row_load(w, c.p.x, &p->x, sizeof(*p));
    ec2_row_sqr(w, t, c.p.x);
    ec2_row_add(w, right, c.p.x, c.a);
    ec2_row_mul(w, right, right, t);
    ec2_row_load(w, c.p.y, &b->single.curve->b, 0);
    ec2_row_add(w, right, right, c.p.y);
    if (y_bits != NULL)
        find_y_var(&c, p, y_bits, right, t);

    ec2_row_load(w, c.p.y, &p->y, sizeof(*p));
    ec2_row_add(w, t, c.p.x, c.p.y);
    ec2_row_mul(w, t, t, c.p.y);
    ec2_row_add(w, t, t, right);
    ec2_row_is_zero(w, c.room.mask[0], t);
    ec2_row_is_zero(w, c.room.mask[1], c.p.x);
    for (i = 0; i < count; i++) {
        on_curve[i] = c.room.mask[0][i] != 0 && c.room.mask[1][i] == 0;
        p[i].infinity = 0;
    }
    return 1;
}

int ossl_ec2_batch_in_subgroup_var(const EC2_BATCH *b, int *valid, const EC2_POINT *p,
    size_t count)
{
    const EC2_CURVE *curve = b->single.curve;
    const EC2_FIELD *field = curve->field;
    POINTS c;
    size_t i;

    if (!begin(&c, b, count))
        return 0;
    for (i = 0; i < count; i++) {
        ec2_element_add_if(field, &c.elements[i], &p[i].x, ~(uint64_t)0, &curve->a);
        valid[i] &= ossl_ec2_trace(field, &c.elements[i]) == 0;
        if (curve->h == 4)
            ossl_ec2_solve_quadratic(&b->single.gf, &c.elements[i], &c.elements[i]);
    }
    if (curve->h != 4)
        return 1;
    ec2_row_load(&c.w, c.p.x, &p->x, sizeof(*p));
    ec2_row_load(&c.w, c.p.y, c.elements, sizeof(*c.elements));
    ec2_row_mul(&c.w, c.p.x, c.p.x, c.p.y);
    ec2_row_store(&c.w, c.elements, sizeof(*c.elements), c.p.x);
    for (i = 0; i < count; i++)
        valid[i] &= ossl_ec2_trace(field, &c.elements[i]) == ossl_ec2_trace(field, &p[i].y);
    return 1;
}
