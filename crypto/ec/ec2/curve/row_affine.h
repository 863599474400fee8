/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* affine.inc for batches. */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_ROW_AFFINE_H
#define OSSL_CRYPTO_EC_EC2_CURVE_ROW_AFFINE_H

#include "../field/row.h"
#include "curve.h"

#define CONTEXT EC2_ROWS
#define VALUE EC2_ROW
#define OP(name, ...) ec2_row_##name(__VA_ARGS__)
#define LANES(w) ((w)->lanes)
#include "affine.inc"

EC2_INLINE void affine_lay_out(const EC2_ROWS *w, EC2_LAYOUT *layout, AFFINE *p)
{
    p->x = ec2_reserve_rows(w, layout, 1);
    p->y = ec2_reserve_rows(w, layout, 1);
    p->infinity = ec2_reserve_mask(w, layout);
}

EC2_INLINE AFFINE affine_of(const EC2_POINT_ROWS *p, uint8_t *infinity)
{
    const AFFINE r = { p->x, p->y, infinity };

    return r;
}

EC2_INLINE void temporaries_lay_out(const EC2_ROWS *w, EC2_LAYOUT *layout, TEMPORARIES *room)
{
    size_t i;

    for (i = 0; i < sizeof(room->t) / sizeof(*room->t); i++)
        room->t[i] = ec2_reserve_rows(w, layout, 1);
    for (i = 0; i < sizeof(room->mask) / sizeof(*room->mask); i++)
        room->mask[i] = ec2_reserve_mask(w, layout);
}

/* |step| is 1, or 0 for one point in every lane. */
EC2_INLINE void affine_load(const EC2_ROWS *w, const AFFINE *r, const EC2_POINT *p, size_t step)
{
    size_t i;

    ec2_row_load(w, r->x, &p->x, step * sizeof(*p));
    ec2_row_load(w, r->y, &p->y, step * sizeof(*p));
    for (i = 0; i < w->lanes; i++)
        r->infinity[i] = (uint8_t)p[i < w->count ? i * step : 0].infinity;
}

EC2_INLINE void affine_store(const EC2_ROWS *w, EC2_POINT *r, const AFFINE *p, int flags)
{
    size_t i;

    ec2_row_store(w, &r->x, sizeof(*r), p->x);
    if ((flags & EC2_X_ONLY) == 0)
        ec2_row_store(w, &r->y, sizeof(*r), p->y);
    for (i = 0; i < w->count; i++)
        ec2_set_infinity(&r[i], p->infinity[i], EC2_WORDS);
}

#endif
