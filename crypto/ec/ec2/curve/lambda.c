/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "lambda.h"

void ossl_ec2_lambda_from_affine(const EC2_GF *f, EC2_LAMBDA *r, const EC2_ELEMENT *blind)
{
    EC2_BLOCK scale;

    ec2_load_blind(f, &scale, blind);
    ec2_sqr(f, &r->z, &r->x);
    ec2_add(f, &r->l, &r->l, &r->z);
    ec2_mul(f, &r->z, &r->x, &scale);
    ec2_mul(f, &r->l, &r->l, &scale);
    ec2_mul(f, &r->x, &r->x, &r->z);
}

void ossl_ec2_lambda_load(const EC2_GF *f, EC2_LAMBDA *r, const EC2_POINT *p,
    const EC2_ELEMENT *blind)
{
    ec2_load(f, &r->x, &p->x);
    ec2_load(f, &r->l, &p->y);
    ossl_ec2_lambda_from_affine(f, r, blind);
}

/* The inverse of 0 is 0, so infinity gets x = y = 0. */
void ossl_ec2_lambda_store(const EC2_GF *f, EC2_POINT *r, EC2_LAMBDA *p, int flags)
{
    uint8_t infinity[EC2_SINGLE_LANES];

    ec2_invert_any(f, &p->z, infinity);
    ec2_add(f, &p->l, &p->l, &p->x);
    ec2_mul(f, &p->x, &p->x, &p->z);
    ec2_store(f, &r->x, &p->x);
    if ((flags & EC2_X_ONLY) == 0) {
        ec2_mul(f, &p->l, &p->l, &p->z);
        ec2_mul(f, &p->l, &p->l, &p->x);
        ec2_store(f, &r->y, &p->l);
    }
    r->infinity = ec2_mask_bit(infinity[0]);
}

/* r = 1 / r in each lane, where none is 0: the other lanes' product over that of all. */
static void invert_lanes(const EC2_GF *f, EC2_BLOCK *r)
{
    EC2_BLOCK others;
    size_t lane;

    if (f->ops->lanes == 1) {
        f->ops->inv(f, r, r);
        return;
    }
    f->ops->rotate(&others, r);
    for (lane = 2; lane < f->ops->lanes; lane++) {
        ec2_mul(f, &others, &others, r);
        f->ops->rotate(&others, &others);
    }
    ec2_mul(f, r, r, &others);
    f->ops->inv(f, r, r);
    ec2_mul(f, r, r, &others);
}

/*
 * Montgomery's simultaneous inversion, in place: each point is first scaled by
 * the product of all earlier Z.
 */
void ossl_ec2_lambda_normalise(const EC2_GF *f, EC2_LAMBDA *p, size_t count)
{
    EC2_BLOCK product;
    size_t i;

    ec2_copy(f, &product, &p[0].z);
    for (i = 1; i < count; i++) {
        ec2_mul(f, &p[i].x, &p[i].x, &product);
        ec2_mul(f, &p[i].l, &p[i].l, &product);
        ec2_mul(f, &product, &product, &p[i].z);
    }
    invert_lanes(f, &product);
    while (i-- > 0) {
        ec2_mul(f, &p[i].x, &p[i].x, &product);
        ec2_mul(f, &p[i].l, &p[i].l, &product);
        if (i > 0)
            ec2_mul(f, &product, &product, &p[i].z);
    }
}

void ossl_ec2_lambda_select(const EC2_GF *f, EC2_LAMBDA *r, const uint8_t *mask,
    const EC2_LAMBDA *p, const EC2_LAMBDA *q)
{
    ec2_select(f, &r->x, mask, &p->x, &q->x);
    ec2_select(f, &r->l, mask, &p->l, &q->l);
    ec2_select(f, &r->z, mask, &p->z, &q->z);
}

/*
 * Oliveira et al., Theorem 1:
 *
 *   T = L^2 + L Z + a Z^2
 *   X' = T^2, Z' = T Z^2, L' = (X Z)^2 + X' + T L Z + Z'
 */
void ossl_ec2_lambda_double(const EC2_GF *f, const EC2_ELEMENT *a, EC2_LAMBDA *r,
    const EC2_LAMBDA *p)
{
    EC2_BLOCK t, lz, zz, xz;

    ec2_mul(f, &lz, &p->l, &p->z);
    ec2_sqr(f, &zz, &p->z);
    ec2_sqr(f, &t, &p->l);
    ec2_mul(f, &xz, &p->x, &p->z);
    ec2_load(f, &r->l, a);
    ec2_mul(f, &r->l, &r->l, &zz);
    ec2_add(f, &t, &t, &lz);
    ec2_add(f, &t, &t, &r->l);
    ec2_sqr(f, &r->l, &xz);
    ec2_mul(f, &lz, &lz, &t);
    ec2_mul(f, &r->z, &zz, &t);
    ec2_sqr(f, &r->x, &t);
    ec2_add(f, &r->l, &r->l, &lz);
    ec2_add(f, &r->l, &r->l, &r->z);
    ec2_add(f, &r->l, &r->l, &r->x);
}

/*
 * The short formula gives X = 0 just where finite points are equal.  Opposite points
 * need no care: it gives Z = 0, which is right.
 */
void ossl_ec2_lambda_add_complete(const EC2_SINGLE *e, EC2_LAMBDA *p, const EC2_LAMBDA *q)
{
    const EC2_GF *f = &e->gf;
    uint8_t no_p[EC2_SINGLE_LANES], no_q[EC2_SINGLE_LANES], equal[EC2_SINGLE_LANES];
    EC2_LAMBDA sum;
    size_t i;

    ec2_lambda_add(f, &sum, p, q);
    ec2_is_zero(f, no_p, &p->z);
    ec2_is_zero(f, no_q, &q->z);
    ec2_is_zero(f, equal, &sum.x);
    ossl_ec2_lambda_select(f, &sum, no_q, p, &sum);
    for (i = 0; i < f->ops->lanes; i++)
        equal[i] &= ~no_q[i];
    ossl_ec2_lambda_double(f, &e->curve->a, p, p);
    ossl_ec2_lambda_select(f, &sum, equal, p, &sum);
    ossl_ec2_lambda_select(f, p, no_p, q, &sum);
}

/* Lane i of r = lane i + distance of p */
static void rotate(const EC2_GF *f, EC2_LAMBDA *r, const EC2_LAMBDA *p, size_t distance)
{
    for (; distance > 0; distance--, p = r) {
        f->ops->rotate(&r->x, &p->x);
        f->ops->rotate(&r->l, &p->l);
        f->ops->rotate(&r->z, &p->z);
    }
}

void ossl_ec2_lambda_sum_lanes(const EC2_SINGLE *e, EC2_LAMBDA *p, EC2_LAMBDA *spare)
{
    size_t distance;

    for (distance = 1; distance < e->gf.ops->lanes; distance *= 2) {
        rotate(&e->gf, spare, p, distance);
        ossl_ec2_lambda_add_complete(e, p, spare);
    }
}

void ossl_ec2_lambda_sum_lanes_var(const EC2_SINGLE *e, EC2_LAMBDA *p, EC2_LAMBDA *spare)
{
    size_t distance;

    for (distance = 1; distance < e->gf.ops->lanes; distance *= 2) {
        rotate(&e->gf, spare, p, distance);
        ec2_lambda_add(&e->gf, p, p, spare);
    }
}
