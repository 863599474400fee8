/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../field/field.h"
#include "block_affine.h"
#include "ladder.h"

typedef struct {
    AFFINE_BLOCKS p;
    EC2_XZ q[2];
    EC2_BLOCK s, t;
} ROOM;

static void climb(const EC2_SINGLE *e, LADDER *l, ROOM *room, const uint64_t *k, size_t bits,
    const EC2_POINT *p, const EC2_ELEMENT *blind)
{
    const EC2_GF *f = &e->gf;
    uint8_t odd[EC2_SINGLE_LANES];

    EC2_CHECK(p->infinity == 0);
    l->p = affine_load(f, &room->p, p);
    l->x0 = &room->q[0].x;
    l->z0 = &room->q[0].z;
    l->x1 = &room->q[1].x;
    l->z1 = &room->q[1].z;
    ec2_load_blind(f, l->x0, blind);
    memset(l->z0, 0, sizeof(*l->z0));
    ec2_mul(f, l->x1, l->p.x, l->x0);
    ec2_copy(f, l->z1, l->x0);
    ossl_ec2_load_sqrt(f, &room->s, &e->curve->sqrt_b);
    e->ops->ladder(f, &room->q[0], &room->q[1], l->p.x, &room->s, k, bits);
    memset(odd, (uint8_t)ec2_mask_bit(k[0]), sizeof(odd));
    ladder_swap_back(f, l, odd, &room->t);
}

void ossl_ec2_ladder(const EC2_SINGLE *e, EC2_POINT *r, const uint64_t *k, size_t bits,
    const EC2_POINT *p, const EC2_ELEMENT *blind, int flags)
{
    uint8_t opposite[EC2_SINGLE_LANES];
    LADDER l;
    ROOM room;

    climb(e, &l, &room, k, bits, p, blind);
    ladder_finish(&e->gf, &l, flags, &room.s, &room.t, opposite);
    affine_store(&e->gf, r, &l.p);
}

/* With U = x' D: (X, L, Z) = (U^2, U^2 + (x D + U) N + y D^2, U D) */
void ossl_ec2_ladder_lambda(const EC2_SINGLE *e, EC2_LAMBDA *r, const EC2_SCALAR *k,
    size_t bits, const EC2_POINT *p)
{
    const EC2_GF *f = &e->gf;
    LADDER l;
    ROOM room;

    climb(e, &l, &room, k->w, bits, p, NULL);
    ladder_recover(f, &l, &room.s, &room.t);
    ec2_sqr(f, &r->x, l.x0);
    ec2_mul(f, &r->z, l.x0, l.z1);
    ec2_mul(f, l.z0, l.p.x, l.z1);
    ec2_sqr(f, l.z1, l.z1);
    ec2_add(f, l.z0, l.z0, l.x0);
    ec2_mul(f, l.z1, l.z1, l.p.y);
    ec2_mul(f, l.z0, l.z0, l.x1);
    ec2_add(f, l.z1, l.z1, &r->x);
    ec2_add(f, &r->l, l.z0, l.z1);
}
