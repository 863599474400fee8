/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* affine.inc for single operations. */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_BLOCK_AFFINE_H
#define OSSL_CRYPTO_EC_EC2_CURVE_BLOCK_AFFINE_H

#include "../field/block.h"
#include "curve.h"

#define CONTEXT EC2_GF
#define VALUE EC2_BLOCK
#define OP(name, ...) ec2_##name(__VA_ARGS__)
#define LANES(f) ((f)->ops->lanes)
#include "affine.inc"

/* Room for an AFFINE. */
typedef struct {
    EC2_BLOCK x, y;
    uint8_t infinity[EC2_SINGLE_LANES];
} AFFINE_BLOCKS;

EC2_INLINE AFFINE affine_load(const EC2_GF *f, AFFINE_BLOCKS *room, const EC2_POINT *p)
{
    const AFFINE r = { &room->x, &room->y, room->infinity };

    ec2_load(f, r.x, &p->x);
    ec2_load(f, r.y, &p->y);
    memset(r.infinity, (uint8_t)p->infinity, EC2_SINGLE_LANES);
    return r;
}

EC2_INLINE void affine_store(const EC2_GF *f, EC2_POINT *r, const AFFINE *p)
{
    ec2_store(f, &r->x, p->x);
    ec2_store(f, &r->y, p->y);
    ec2_set_infinity(r, p->infinity[0], f->field->words);
}

#endif
