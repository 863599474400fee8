/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Single points: validation, decompression and addition. */

#include "affine.h"
#include "field.h"

/* Takes a row and returns (x + a) x^2 + b in it. */
static EC2_ROW *right_side(EC2_WORK *w, const EC2_ROW *x)
{
    EC2_ROW *r = ec2_rows(w, 1), *t = ec2_rows(w, 1);

    ec2_add(w, r, x, w->a);
    ec2_sqr(w, t, x);
    ec2_mul(w, r, r, t);
    ec2_add(w, r, r, ec2_row_of(w, w->curve->b));
    w->next = t;
    return r;
}

static uint64_t on_curve(EC2_WORK *w, const EC2_ROW *x, const EC2_ROW *y)
{
    EC2_ROW *t = ec2_rows(w, 1);

    ec2_add(w, t, x, y);
    ec2_mul(w, t, t, y);
    ec2_add(w, t, t, right_side(w, x));
    w->next = t;
    return ossl_ec2_first_is_zero(w, t);
}

uint64_t ossl_ec2_on_curve(const EC2_SINGLE *e, const EC2_POINT *p)
{
    EC2_ARENA arena;
    EC2_WORK *w = ossl_ec2_arena_open(&arena, e);
    const EC2_ROW *x = ec2_row_of(w, p->x), *y = ec2_row_of(w, p->y);
    const uint64_t ok = on_curve(w, x, y);

    ossl_ec2_arena_close(&arena, EC2_SHALLOW);
    return ok;
}

int ossl_ec2_has_trace_test(const EC2_CURVE *curve)
{
    return curve->h == 2 || (curve->h == 4 && curve->field->m % 2 == 1);
}

/*
 * The points of 2-power order form a cyclic group, so the subgroup is the
 * points that can be halved once (h = 2) or twice (h = 4).  A point is a double
 * if Tr(x) = Tr(a).  Its halves then have x'^2 = y + (L + 1) x, where
 * L^2 + L = x + a; for h = 4, Tr(a) = Tr(x) = 0, so either root serves.
 */
static EC2_NOINLINE uint64_t in_subgroup(EC2_WORK *w, const EC2_POINT *p)
{
    const EC2_CURVE *curve = w->curve;
    const EC2_FIELD *field = curve->field;
    uint64_t t[EC2_WORDS], outside;
    int i;

    for (i = 0; i < field->words; i++)
        t[i] = p->x[i] ^ curve->a[i];
    outside = ossl_ec2_trace(field, t);
    if (curve->h == 4) {
        EC2_ROW *product = ec2_row_of(w, p->x);

        ossl_ec2_solve_quadratic(w, t, t);
        ec2_mul(w, product, product, ec2_row_of(w, t));
        ossl_ec2_store_first(w, t, product);
        outside |= ossl_ec2_trace(field, t) ^ ossl_ec2_trace(field, p->y);
    }
    return ~ec2_mask_bit(outside);
}

uint64_t ossl_ec2_in_subgroup(const EC2_SINGLE *e, const EC2_POINT *p)
{
    EC2_ARENA arena;
    const uint64_t ok = in_subgroup(ossl_ec2_arena_open(&arena, e), p);

    ossl_ec2_arena_close(&arena, EC2_SHALLOW);
    return ok;
}

/* With y = s x, the equation is s^2 + s = ((x + a) x^2 + b) / x^2. */
static EC2_NOINLINE uint64_t decompress(EC2_WORK *w, EC2_POINT *p, int y_bit)
{
    EC2_ROW *x = ec2_row_of(w, p->x), *y = ec2_rows(w, 1);
    uint8_t order_2[2];

    ec2_sqr(w, y, x);
    ossl_ec2_invert_any(w, y, order_2);
    ec2_mul(w, y, y, right_side(w, x));
    ossl_ec2_store_first(w, p->y, y);
    ossl_ec2_solve_quadratic(w, p->y, p->y);
    p->y[0] = (p->y[0] & ~(uint64_t)1) | (y_bit & 1);
    ec2_mul(w, y, x, ec2_row_of(w, p->y));
    ec2_select(w, y, order_2, ec2_row_of(w, w->curve->sqrt_b), y);
    ossl_ec2_store_first(w, p->y, y);
    p->infinity = 0;
    return on_curve(w, x, y);
}

uint64_t ossl_ec2_decompress(const EC2_SINGLE *e, EC2_POINT *p, int y_bit)
{
    EC2_ARENA arena;
    const uint64_t ok = decompress(ossl_ec2_arena_open(&arena, e), p, y_bit);

    ossl_ec2_arena_close(&arena, EC2_DEEP);
    return ok;
}

void ossl_ec2_negate(const EC2_CURVE *curve, EC2_POINT *p, uint64_t mask)
{
    int i;

    for (i = 0; i < curve->field->words; i++)
        p->y[i] ^= p->x[i] & mask;
}

static EC2_NOINLINE void add(EC2_WORK *w, EC2_POINT *r, const EC2_POINT *p,
    const EC2_POINT *q)
{
    EC2_AFFINE sum, term;

    ossl_ec2_affine_load(w, &sum, p, 0, 1);
    ossl_ec2_affine_load(w, &term, q, 0, 1);
    ossl_ec2_affine_add(w, &sum, &term);
    ossl_ec2_affine_store(w, r, &sum, 1, 0);
}

void ossl_ec2_add(const EC2_SINGLE *e, EC2_POINT *r, const EC2_POINT *p,
    const EC2_POINT *q)
{
    EC2_ARENA arena;

    add(ossl_ec2_arena_open(&arena, e), r, p, q);
    ossl_ec2_arena_close(&arena, EC2_DEEP);
}
