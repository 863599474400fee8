/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "ladder.h"
#include "lambda.h"

/* A byte for each lane, in words, so that eight lanes are handled at a time. */
typedef struct {
    uint64_t words[EC2_MAX_LANES / 8];
} BYTES;

/*
 * Sets bit j of a lane's byte if bit at + j of its scalar differs from the next
 * higher, for the byte at |at|.  Bits from |bits| on count as 0.
 */
static void turns(const EC2_WORK *w, BYTES *r, const uint64_t *k, size_t count,
    size_t at, size_t bits)
{
    const size_t known = bits - at < 9 ? bits - at : 9;
    uint8_t *bytes = (uint8_t *)r->words;
    size_t i;

    for (i = 0; i < count; i++) {
        const uint64_t nine = ec2_words_bits(k + i * EC2_WORDS, at, known);

        bytes[i] = (uint8_t)(nine ^ nine >> 1);
    }
    memset(bytes + count, bytes[0], (w->lanes + 7) / 8 * 8 - count);
}

/* Returns the mask of the lanes whose byte has that bit. */
static const uint8_t *mask_of(const EC2_WORK *w, BYTES *r, const BYTES *a, size_t bit)
{
    size_t i;

    for (i = 0; 8 * i < w->lanes; i++) {
        const uint64_t ones = ec2_barrier(a->words[i] >> bit & UINT64_C(0x0101010101010101));

        r->words[i] = (ones << 8) - ones;
    }
    return (const uint8_t *)r->words;
}

static EC2_UNARY_FN *linear_map(const EC2_WORK *w, const uint64_t *c)
{
    return w->v.ops->linear_map != NULL ? w->v.ops->linear_map(c) : NULL;
}

/*
 * A step adds the two points, whose difference has x, and doubles one:
 *
 *   sum:    Z = (X0 Z1 + X1 Z0)^2, X = x Z + X0 Z1 X1 Z0
 *   double: Z = X^2 Z^2,           X = (X^2 + sqrt(b) Z^2)^2 = X^4 + b Z^4
 *
 * Both hold for infinity, (X : 0), so leading zeros need no care.  The sum is
 * symmetric, so the points are never swapped back: point 0 is always the last
 * double and point 1 the last sum, and the scalar only picks which to double.
 */
static void ladder_steps(EC2_WORK *w, EC2_LADDER *l, EC2_UNARY_FN *times_x,
    const uint64_t *k, size_t bits, size_t count)
{
    EC2_UNARY_FN *times_b = linear_map(w, w->curve->b);
    const int b_is_one = ec2_equals_var(w->v.field, w->curve->b, 1);
    EC2_ROW *s = ec2_rows(w, 1), *t = ec2_rows(w, 1);
    const EC2_ROW *sqrt_b = ec2_row_of(w, w->curve->sqrt_b);
    BYTES turn, room;
    size_t at = bits;

    while (at-- > 0) {
        const uint8_t *mask;

        if (at == bits - 1 || at % 8 == 7)
            turns(w, &turn, k, count, at - at % 8, bits);
        mask = mask_of(w, &room, &turn, at % 8);
        ec2_mul(w, s, l->x0, l->z1);
        ec2_mul(w, t, l->x1, l->z0);
        ec2_select(w, l->x0, mask, l->x1, l->x0);
        ec2_select(w, l->z0, mask, l->z1, l->z0);
        ec2_add(w, l->z1, s, t);
        ec2_sqr(w, l->x0, l->x0);
        ec2_sqr(w, l->z1, l->z1);
        ec2_mul(w, l->x1, s, t);
        ec2_sqr(w, t, l->z0);
        if (times_x != NULL)
            times_x(&w->v, s, l->z1);
        else
            ec2_mul(w, s, l->z1, l->p.x);
        ec2_mul(w, l->z0, l->x0, t);
        if (times_b != NULL && !b_is_one) {
            ec2_sqr(w, t, t);
            times_b(&w->v, t, t);
            ec2_sqr(w, l->x0, l->x0);
            ec2_add(w, l->x0, l->x0, t);
        } else {
            if (!b_is_one)
                ec2_mul(w, t, t, sqrt_b);
            ec2_add(w, l->x0, l->x0, t);
            ec2_sqr(w, l->x0, l->x0);
        }
        ec2_add(w, l->x1, l->x1, s);
    }
    w->next = s;
}

/* A lone ladder leaves lanes and units idle, unless the back end pairs it up. */
static void ladder_paired(EC2_WORK *w, EC2_LADDER *l, const uint64_t *k,
    size_t bits)
{
    static const uint8_t first[2] = { 0xff, 0 };
    EC2_ROW *sqrt_b = ec2_row_of(w, w->curve->sqrt_b);

    /* In blocks of one lane, each X is followed by its Z already. */
    if (w->lanes == 2) {
        ec2_select(w, l->x0, first, l->x0, l->z0);
        ec2_select(w, l->x1, first, l->x1, l->z1);
    }
    w->v.ops->ladder(&w->v, l->x0, l->x1, l->p.x, sqrt_b, k, bits);
    if (w->lanes == 2) {
        w->v.ops->swap(&w->v, l->z0, l->x0);
        w->v.ops->swap(&w->v, l->z1, l->x1);
    }
    w->next = sqrt_b;
}

static void swap_if(EC2_WORK *w, const uint8_t *mask, EC2_ROW *a, EC2_ROW *b)
{
    EC2_ROW *t = ec2_rows(w, 1);

    ec2_select(w, t, mask, b, a);
    ec2_select(w, b, mask, a, b);
    ec2_copy(w, a, t, 1);
    w->next = t;
}

void ossl_ec2_ladder(EC2_WORK *w, EC2_LADDER *l, const EC2_POINT *p, size_t step,
    const uint64_t *k, size_t bits, size_t count, const EC2_ROW *blind)
{
    const uint8_t *odd;
    BYTES last;

    ossl_ec2_affine_load(w, &l->p, p, step, count);
    l->x0 = ec2_rows(w, 1);
    l->z0 = ec2_rows(w, 1);
    l->x1 = ec2_rows(w, 1);
    l->z1 = ec2_rows(w, 1);
    ec2_copy(w, l->x0, blind, 1);
    memset(l->z0, 0, w->size);
    ec2_mul(w, l->x1, l->p.x, blind);
    ec2_copy(w, l->z1, blind, 1);

    if (count == 1 && w->v.ops->ladder != NULL)
        ladder_paired(w, l, k, bits);
    else
        ladder_steps(w, l, step == 0 ? linear_map(w, p->x) : NULL, k, bits, count);

    turns(w, &last, k, count, 0, 1);
    odd = mask_of(w, &last, &last, 0);
    swap_if(w, odd, l->x0, l->x1);
    swap_if(w, odd, l->z0, l->z1);
}

/*
 * With D = x Z0 Z1 and N = (X0 + x Z0)(X1 + x Z1) + (x^2 + y) Z0 Z1, k p has
 *
 *   x' = X0 x Z1 / D,   y' = (x + x') N / D + y.
 *
 * Leaves X0 x Z1 in x0, N in x1 and D in z1.
 */
static void recover(EC2_WORK *w, EC2_LADDER *l)
{
    EC2_ROW *s = ec2_rows(w, 1), *t = ec2_rows(w, 1);

    ec2_mul(w, s, l->p.x, l->z0);
    ec2_mul(w, t, l->p.x, l->z1);
    ec2_mul(w, l->z1, l->z0, l->z1);
    ec2_add(w, s, s, l->x0);
    ec2_add(w, l->x1, l->x1, t);
    ec2_mul(w, l->x0, l->x0, t);
    ec2_mul(w, l->x1, l->x1, s);
    ec2_sqr(w, s, l->p.x);
    ec2_add(w, s, s, l->p.y);
    ec2_mul(w, s, s, l->z1);
    ec2_add(w, l->x1, l->x1, s);
    ec2_mul(w, l->z1, l->z1, l->p.x);
    w->next = s;
}

/*
 * D = 0 in three cases.  If Z0 = 0 the result is infinity.  If Z1 = 0 it is -p.
 * If x = 0 then p has order 2, and one of those two holds as well.
 */
void ossl_ec2_ladder_store(EC2_WORK *w, EC2_POINT *r, EC2_LADDER *l,
    size_t count, int flags)
{
    uint8_t opposite[EC2_MAX_LANES];
    EC2_AFFINE result;

    result.x = l->x0;
    result.y = l->x1;
    if ((flags & EC2_X_ONLY) != 0) {
        ossl_ec2_invert_any(w, l->z0, result.infinity);
        ec2_mul(w, result.x, l->x0, l->z0);
    } else {
        ec2_is_zero(w, result.infinity, l->z0);
        recover(w, l);
        ossl_ec2_invert_any(w, l->z1, opposite);
        ec2_mul(w, result.x, l->x0, l->z1);
        ec2_mul(w, result.y, l->x1, l->z1);
        ec2_add(w, l->z0, result.x, l->p.x);
        ec2_mul(w, result.y, result.y, l->z0);
        ec2_select(w, result.x, opposite, l->p.x, result.x);
        ec2_select(w, result.y, opposite, l->p.x, result.y);
        ec2_add(w, result.y, result.y, l->p.y);
    }
    ossl_ec2_affine_store(w, r, &result, count, flags);
}

/* With U = x' D: (X, L, Z) = (U^2, U^2 + (x D + U) N + y D^2, U D) */
void ossl_ec2_ladder_lambda(EC2_WORK *w, EC2_ROW *r, EC2_LADDER *l)
{
    recover(w, l);
    ec2_sqr(w, EC2_X(w, r), l->x0);
    ec2_mul(w, EC2_Z(w, r), l->x0, l->z1);
    ec2_mul(w, l->z0, l->p.x, l->z1);
    ec2_sqr(w, l->z1, l->z1);
    ec2_add(w, l->z0, l->z0, l->x0);
    ec2_mul(w, l->z1, l->z1, l->p.y);
    ec2_mul(w, l->z0, l->z0, l->x1);
    ec2_add(w, l->z1, l->z1, EC2_X(w, r));
    ec2_add(w, EC2_L(w, r), l->z0, l->z1);
}
