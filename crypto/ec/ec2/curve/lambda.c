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
    f->ops->inv(f, &product, &product);
    while (i-- > 0) {
        ec2_mul(f, &p[i].x, &p[i].x, &product);
        ec2_mul(f, &p[i].l, &p[i].l, &product);
        if (i > 0)
            ec2_mul(f, &product, &product, &p[i].z);
    }
}

void ossl_ec2_lambda_negate_if(const EC2_GF *f, EC2_LAMBDA *p, const uint8_t *mask)
{
    EC2_BLOCK negated;

    ec2_add(f, &negated, &p->l, &p->z);
    ec2_select(f, &p->l, mask, &negated, &p->l);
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
 * Oliveira et al., Theorem 2:
 *
 *   A = L1 Z2 + L2 Z1, B = (X1 Z2 + X2 Z1)^2, C = A B Z2
 *   X' = (A X1 Z2)(A X2 Z1), L' = (A X2 Z1 + B)^2 + C (L1 + Z1), Z' = C Z1
 *
 * Independent products stand side by side, for the CPU to overlap.  If |same|
 * is given, it receives whether p = q, for finite points.
 */
EC2_INLINE void add(const EC2_GF *f, EC2_LAMBDA *r, const EC2_LAMBDA *p, const EC2_LAMBDA *q,
    int mixed, uint8_t *same)
{
    EC2_BLOCK a, b, c, u, v;
    const EC2_BLOCK *x1 = mixed ? &p->x : &u, *l1 = mixed ? &p->l : &c;

    ec2_mul(f, &v, &q->x, &p->z);
    if (!mixed)
        ec2_mul(f, &u, &p->x, &q->z);
    ec2_mul(f, &a, &q->l, &p->z);
    ec2_add(f, &b, x1, &v);
    if (!mixed)
        ec2_mul(f, &c, &p->l, &q->z);
    ec2_sqr(f, &b, &b);
    ec2_add(f, &a, &a, l1);
    if (same != NULL) {
        uint8_t same_x[EC2_SINGLE_LANES];
        size_t i;

        ec2_is_zero(f, same, &a);
        ec2_is_zero(f, same_x, &b);
        for (i = 0; i < f->ops->lanes; i++)
            same[i] &= same_x[i];
    }
    if (!mixed)
        ec2_mul(f, &c, &b, &q->z);
    ec2_mul(f, &v, &v, &a);
    ec2_mul(f, &c, mixed ? &b : &c, &a);
    ec2_mul(f, &u, x1, &a);
    ec2_add(f, &a, &p->l, &p->z);
    ec2_add(f, &b, &b, &v);
    ec2_mul(f, &r->z, &c, &p->z);
    ec2_mul(f, &a, &a, &c);
    ec2_sqr(f, &b, &b);
    ec2_mul(f, &r->x, &u, &v);
    ec2_add(f, &r->l, &a, &b);
}

void ossl_ec2_lambda_add(const EC2_GF *f, EC2_LAMBDA *r, const EC2_LAMBDA *p,
    const EC2_LAMBDA *q)
{
    add(f, r, p, q, 0, NULL);
}

void ossl_ec2_lambda_add_mixed(const EC2_GF *f, EC2_LAMBDA *r, const EC2_LAMBDA *p,
    const EC2_LAMBDA *q)
{
    add(f, r, p, q, 1, NULL);
}

/* Opposite points need no care: the formula gives Z = 0, which is right. */
void ossl_ec2_lambda_add_complete(const EC2_SINGLE *e, EC2_LAMBDA *p, const EC2_LAMBDA *q)
{
    const EC2_GF *f = &e->gf;
    uint8_t mask[EC2_SINGLE_LANES];
    EC2_LAMBDA sum, twice;

    add(f, &sum, p, q, 0, mask);
    ossl_ec2_lambda_double(f, &e->curve->a, &twice, p);
    ossl_ec2_lambda_select(f, &sum, mask, &twice, &sum);
    ec2_is_zero(f, mask, &q->z);
    ossl_ec2_lambda_select(f, &sum, mask, p, &sum);
    ec2_is_zero(f, mask, &p->z);
    ossl_ec2_lambda_select(f, p, mask, q, &sum);
}

/* Returns 0 if there is only one lane. */
static int other_lane(const EC2_SINGLE *e, EC2_LAMBDA *r, const EC2_LAMBDA *p)
{
    e->ops->rotate(&r->x, &p->x);
    e->ops->rotate(&r->l, &p->l);
    e->ops->rotate(&r->z, &p->z);
    return e->gf.ops->lanes > 1;
}

void ossl_ec2_lambda_sum_lanes(const EC2_SINGLE *e, EC2_LAMBDA *p, EC2_LAMBDA *spare)
{
    if (other_lane(e, spare, p))
        ossl_ec2_lambda_add_complete(e, p, spare);
}

void ossl_ec2_lambda_sum_lanes_var(const EC2_SINGLE *e, EC2_LAMBDA *p, EC2_LAMBDA *spare)
{
    if (other_lane(e, spare, p))
        ossl_ec2_lambda_add(&e->gf, p, p, spare);
}
