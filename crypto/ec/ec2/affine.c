/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "affine.h"

#define POINT_WORDS (sizeof(EC2_POINT) / sizeof(uint64_t))

/* Takes rows enough for the elements of one block, in words. */
static uint64_t *block_of_words(EC2_WORK *w)
{
    const size_t len = w->v.ops->lanes * w->v.field->words * sizeof(uint64_t);

    return (void *)ec2_rows(w, (len + w->size - 1) / w->size);
}

void ossl_ec2_load_some(EC2_WORK *w, EC2_ROW *r, const uint64_t *in,
    size_t stride, size_t count)
{
    const size_t lanes = w->v.ops->lanes, words = w->v.field->words;
    const size_t whole = stride == 0 ? w->lanes : count / lanes * lanes;
    EC2_VEC v = w->v;
    uint64_t *last;
    size_t i;

    if ((v.blocks = whole / lanes) > 0)
        v.ops->load(&v, r, in, stride);
    if (whole == w->lanes)
        return;
    last = block_of_words(w);
    for (i = 0; i < lanes; i++)
        memcpy(last + i * words, in + (whole + i < count ? whole + i : 0) * stride,
            words * sizeof(*in));
    r += v.blocks * v.ops->block_size;
    v.blocks = 1;
    v.ops->load(&v, r, last, words);
    w->next = (EC2_ROW *)last;
}

static void store_some(EC2_WORK *w, uint64_t *out, const EC2_ROW *a, size_t count)
{
    const size_t lanes = w->v.ops->lanes, words = w->v.field->words;
    const size_t whole = count / lanes * lanes;
    EC2_VEC v = w->v;
    uint64_t *last;
    size_t i;

    if ((v.blocks = whole / lanes) > 0)
        v.ops->store(&v, out, POINT_WORDS, a);
    if (whole == count)
        return;
    last = block_of_words(w);
    a += v.blocks * v.ops->block_size;
    v.blocks = 1;
    v.ops->store(&v, last, words, a);
    for (i = whole; i < count; i++)
        memcpy(out + i * POINT_WORDS, last + (i - whole) * words,
            words * sizeof(*out));
    w->next = (EC2_ROW *)last;
}

void ossl_ec2_affine_load(EC2_WORK *w, EC2_AFFINE *r, const EC2_POINT *p,
    size_t step, size_t count)
{
    const uint64_t *words = (const uint64_t *)p;
    size_t i;

    r->x = ec2_rows(w, 1);
    r->y = ec2_rows(w, 1);
    ossl_ec2_load_some(w, r->x, words, step * POINT_WORDS, count);
    ossl_ec2_load_some(w, r->y, words + EC2_WORDS, step * POINT_WORDS, count);
    for (i = 0; i < w->lanes; i++)
        r->infinity[i] = (uint8_t)p[i < count ? i * step : 0].infinity;
}

void ossl_ec2_affine_store(EC2_WORK *w, EC2_POINT *r, const EC2_AFFINE *p,
    size_t count, int flags)
{
    EC2_ROW *zero = ec2_rows(w, 1), *t = ec2_rows(w, 1);
    size_t i;

    memset(zero, 0, w->size);
    ec2_select(w, t, p->infinity, zero, p->x);
    store_some(w, (uint64_t *)r, t, count);
    if ((flags & EC2_X_ONLY) == 0) {
        ec2_select(w, t, p->infinity, zero, p->y);
        store_some(w, (uint64_t *)r + EC2_WORDS, t, count);
    }
    for (i = 0; i < count; i++)
        r[i].infinity = ec2_mask_bit(p->infinity[i]);
    w->next = zero;
}

/* x' = s^2 + s + dx + a, and y' = s (x + x') + x' + y */
void ossl_ec2_affine_chord(EC2_WORK *w, EC2_ROW *x, EC2_ROW *y,
    const EC2_ROW *slope, EC2_ROW *dx)
{
    EC2_ROW *t = ec2_rows(w, 1);

    ec2_sqr(w, t, slope);
    ec2_add(w, dx, dx, slope);
    if (!ec2_equals_var(w->v.field, w->curve->a, 0))
        ec2_add(w, dx, dx, w->a);
    ec2_add(w, dx, dx, x);
    ec2_add(w, dx, dx, t);
    ec2_add(w, x, x, dx);
    ec2_mul(w, t, slope, dx);
    ec2_add(w, y, y, x);
    ec2_add(w, y, y, t);
    w->next = t;
}

/*
 * The slope is dy / dx, or the tangent's (x^2 + y) / x where dx = 0.  There the
 * sum is infinity if the points differ, or if x = 0: that point has order 2.
 */
void ossl_ec2_affine_add(EC2_WORK *w, EC2_AFFINE *p, const EC2_AFFINE *q)
{
    EC2_ROW *dx = ec2_rows(w, 1), *slope = ec2_rows(w, 1);
    EC2_ROW *x = ec2_rows(w, 1), *y = ec2_rows(w, 1);
    uint8_t same_x[EC2_MAX_LANES], same_y[EC2_MAX_LANES], vertical[EC2_MAX_LANES];
    size_t i;

    ec2_add(w, dx, p->x, q->x);
    ec2_add(w, slope, p->y, q->y);
    ec2_is_zero(w, same_x, dx);
    ec2_is_zero(w, same_y, slope);
    ec2_sqr(w, y, p->x);
    ec2_add(w, y, y, p->y);
    ec2_select(w, slope, same_x, y, slope);
    ec2_select(w, x, same_x, p->x, dx);
    ossl_ec2_invert_any(w, x, vertical);
    ec2_mul(w, slope, slope, x);

    ec2_copy(w, x, p->x, 1);
    ec2_copy(w, y, p->y, 1);
    ossl_ec2_affine_chord(w, x, y, slope, dx);
    ec2_select(w, x, q->infinity, p->x, x);
    ec2_select(w, y, q->infinity, p->y, y);
    ec2_select(w, p->x, p->infinity, q->x, x);
    ec2_select(w, p->y, p->infinity, q->y, y);
    for (i = 0; i < w->lanes; i++) {
        const uint8_t cancel = vertical[i] | (same_x[i] & ~same_y[i]);
        const uint8_t either = p->infinity[i] | q->infinity[i];

        p->infinity[i] = (p->infinity[i] & q->infinity[i]) | (cancel & ~either);
    }
    w->next = dx;
}
