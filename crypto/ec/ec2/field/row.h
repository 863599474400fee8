/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Arithmetic for batches, under the contracts of batch_ops.h. */

#ifndef OSSL_CRYPTO_EC_EC2_FIELD_ROW_H
#define OSSL_CRYPTO_EC_EC2_FIELD_ROW_H

#include "../kernel/batch_ops.h"
#include "../kernel/layout.h"

#define EC2_INVERSION_LEVELS 9 /* halvings that leave one of EC2_MAX_BATCH blocks */

/* The shape of a call's rows, and the rows that this module needs itself. */
typedef struct {
    EC2_LANES v;
    size_t count; /* items */
    size_t lanes; /* in a row: the count, rounded up to whole blocks */
    size_t size; /* of a row, in bytes */
    EC2_ROW *one;
    EC2_ROW *saved, *products[EC2_INVERSION_LEVELS];
} EC2_ROWS;

/* For 1 to EC2_MAX_BATCH items. */
void ossl_ec2_rows_lay_out(EC2_ROWS *w, EC2_LAYOUT *layout, const EC2_BATCH_OPS *ops,
    const EC2_GF *gf, size_t count);
/* Makes w ready once the layout is complete.  Returns 0 if that does not fit. */
int ossl_ec2_rows_begin(EC2_ROWS *w, const EC2_LAYOUT *layout);

/* Reserves |count| consecutive rows. */
EC2_INLINE EC2_ROW *ec2_reserve_rows(const EC2_ROWS *w, EC2_LAYOUT *layout, size_t count)
{
    return ec2_reserve(layout, count, w->size);
}

EC2_INLINE uint8_t *ec2_reserve_mask(const EC2_ROWS *w, EC2_LAYOUT *layout)
{
    return ec2_reserve(layout, w->lanes, 1);
}

/* Of consecutive rows, number i. */
EC2_INLINE EC2_ROW *ec2_row_at(const EC2_ROWS *w, EC2_ROW *rows, size_t i)
{
    return (EC2_ROW *)((unsigned char *)rows + i * w->size);
}

/* A stride of 0 puts one element in every lane. */
EC2_INLINE void ec2_row_load(const EC2_ROWS *w, EC2_ROW *r, const EC2_ELEMENT *in, size_t stride)
{
    w->v.ops->load(&w->v, r, in, stride, w->count);
}

EC2_INLINE void ec2_row_store(const EC2_ROWS *w, EC2_ELEMENT *out, size_t stride,
    const EC2_ROW *a)
{
    w->v.ops->store(&w->v, out, stride, w->count, a);
}

EC2_INLINE void ec2_row_copy(const EC2_ROWS *w, EC2_ROW *r, const EC2_ROW *a)
{
    memcpy(r, a, w->size);
}

EC2_INLINE void ec2_row_add(const EC2_ROWS *w, EC2_ROW *r, const EC2_ROW *a, const EC2_ROW *b)
{
    w->v.ops->add(&w->v, r, a, b);
}

EC2_INLINE void ec2_row_mul(const EC2_ROWS *w, EC2_ROW *r, const EC2_ROW *a, const EC2_ROW *b)
{
    w->v.ops->mul(&w->v, r, a, b);
}

EC2_INLINE void ec2_row_sqr(const EC2_ROWS *w, EC2_ROW *r, const EC2_ROW *a)
{
    w->v.ops->sqr(&w->v, r, a, 1);
}

EC2_INLINE void ec2_row_select(const EC2_ROWS *w, EC2_ROW *r, const uint8_t *mask,
    const EC2_ROW *a, const EC2_ROW *b)
{
    w->v.ops->select(&w->v, r, mask, a, b);
}

EC2_INLINE void ec2_row_is_zero(const EC2_ROWS *w, uint8_t *mask, const EC2_ROW *a)
{
    w->v.ops->is_zero(&w->v, mask, a);
}

EC2_INLINE EC2_POINT_ROWS ec2_point_rows_at(const EC2_ROWS *w, const EC2_POINT_ROWS *p, size_t i)
{
    const EC2_POINT_ROWS r = { ec2_row_at(w, p->x, i), ec2_row_at(w, p->y, i) };

    return r;
}

/* The back end's add_points, on so many consecutive rows. */
EC2_INLINE void ec2_row_add_points(const EC2_ROWS *w, const EC2_POINT_ROWS *p,
    const EC2_POINT_ROWS *q, size_t rows, const EC2_ROW *a)
{
    EC2_LANES v = w->v;

    v.blocks *= rows;
    v.ops->add_points(&v, p, q, a);
}

/* r = random elements, with 1 for any that is zero or missing.  Destroys a mask. */
void ossl_ec2_row_load_blinds(const EC2_ROWS *w, EC2_ROW *r, const EC2_ELEMENT *blinds,
    uint8_t *spare);
/* Puts 1 in the lanes of r that are zero, and sets |zero| there. */
void ossl_ec2_row_avoid_zero(const EC2_ROWS *w, EC2_ROW *r, uint8_t *zero);
/* r = 1 / r.  No lane may be zero, since that would spoil the others. */
void ossl_ec2_row_invert(const EC2_ROWS *w, EC2_ROW *r);

/* The same, with zeros allowed: they give 1, and set |zero|. */
EC2_INLINE void ec2_row_invert_any(const EC2_ROWS *w, EC2_ROW *r, uint8_t *zero)
{
    ossl_ec2_row_avoid_zero(w, r, zero);
    ossl_ec2_row_invert(w, r);
}

#endif
