/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../field/field.h"
#include "../kernel/wipe.h"
#include "block_affine.h"
#include "point.h"

/* r = (x + a) x^2 + b */
static void right_side(const EC2_SINGLE *e, EC2_BLOCK *r, const EC2_BLOCK *x)
{
    const EC2_GF *f = &e->gf;
    EC2_BLOCK t;

    ec2_load(f, r, &e->curve->a);
    ec2_add(f, r, r, x);
    ec2_sqr(f, &t, x);
    ec2_mul(f, r, r, &t);
    ec2_load(f, &t, &e->curve->b);
    ec2_add(f, r, r, &t);
}

static EC2_NOINLINE uint64_t on_curve(const EC2_SINGLE *e, const EC2_POINT *p)
{
    const EC2_GF *f = &e->gf;
    EC2_BLOCK x, y, right;

    ec2_load(f, &x, &p->x);
    ec2_load(f, &y, &p->y);
    right_side(e, &right, &x);
    ec2_add(f, &x, &x, &y);
    ec2_mul(f, &x, &x, &y);
    ec2_add(f, &x, &x, &right);
    return ec2_first_is_zero(f, &x);
}

uint64_t ossl_ec2_on_curve(const EC2_SINGLE *e, const EC2_POINT *p)
{
    const uint64_t ok = on_curve(e, p);

    ossl_ec2_wipe_stack(EC2_SHALLOW);
    return ok;
}

/*
 * Knudsen, Elliptic scalar multiplication using point halving.
 *
 * The points of 2-power order form a cyclic group, so the subgroup is the
 * points that can be halved once (h = 2) or twice (h = 4).  A point is a double
 * if Tr(x) = Tr(a).  Its halves then have x'^2 = y + (L + 1) x, where
 * L^2 + L = x + a; for h = 4, Tr(a) = Tr(x) = 0, so either root serves.
 */
static EC2_NOINLINE uint64_t in_subgroup(const EC2_SINGLE *e, const EC2_POINT *p)
{
    const EC2_GF *f = &e->gf;
    EC2_BLOCK x, root;
    EC2_ELEMENT t;
    uint64_t outside;

    ec2_element_add_if(f->field, &t, &p->x, ~(uint64_t)0, &e->curve->a);
    outside = ossl_ec2_trace(f->field, &t);
    if (e->curve->h == 4) {
        ossl_ec2_solve_quadratic(f, &t, &t);
        ec2_load(f, &x, &p->x);
        ec2_load(f, &root, &t);
        ec2_mul(f, &x, &x, &root);
        ec2_store(f, &t, &x);
        outside |= ossl_ec2_trace(f->field, &t) ^ ossl_ec2_trace(f->field, &p->y);
    }
    return ~ec2_mask_bit(outside);
}

uint64_t ossl_ec2_in_subgroup(const EC2_SINGLE *e, const EC2_POINT *p)
{
    const uint64_t ok = in_subgroup(e, p);

    ossl_ec2_wipe_stack(EC2_SHALLOW);
    return ok;
}

/* SEC 1, section 2.3.4.  With y = s x, the equation is s^2 + s = ((x + a) x^2 + b) / x^2. */
static EC2_NOINLINE uint64_t decompress(const EC2_SINGLE *e, EC2_POINT *p, int y_bit)
{
    const EC2_GF *f = &e->gf;
    uint8_t order_2[EC2_SINGLE_LANES];
    EC2_BLOCK x, y, t;

    ec2_load(f, &x, &p->x);
    ec2_sqr(f, &y, &x);
    ec2_invert_any(f, &y, order_2);
    right_side(e, &t, &x);
    ec2_mul(f, &y, &y, &t);
    ec2_store(f, &p->y, &y);
    ossl_ec2_solve_quadratic(f, &p->y, &p->y);
    p->y.w[0] = (p->y.w[0] & ~(uint64_t)1) | (y_bit & 1);
    ec2_load(f, &y, &p->y);
    ec2_mul(f, &y, &y, &x);
    ec2_load(f, &t, &e->curve->sqrt_b);
    ec2_select(f, &y, order_2, &t, &y);
    ec2_store(f, &p->y, &y);
    p->infinity = 0;
    return on_curve(e, p);
}

uint64_t ossl_ec2_decompress(const EC2_SINGLE *e, EC2_POINT *p, int y_bit)
{
    const uint64_t ok = decompress(e, p, y_bit);

    ossl_ec2_wipe_stack(EC2_DEEP);
    return ok;
}

void ossl_ec2_negate(const EC2_CURVE *curve, EC2_POINT *p, uint64_t mask)
{
    ec2_element_add_if(curve->field, &p->y, &p->y, mask, &p->x);
}

static EC2_NOINLINE void add(const EC2_SINGLE *e, EC2_POINT *r, const EC2_POINT *p,
    const EC2_POINT *q)
{
    AFFINE_BLOCKS blocks[2];
    EC2_BLOCK a, t[4];
    uint8_t mask[3][EC2_SINGLE_LANES];
    const TEMPORARIES room = { { &t[0], &t[1], &t[2], &t[3] }, { mask[0], mask[1], mask[2] } };
    const AFFINE sum = affine_load(&e->gf, &blocks[0], p);
    const AFFINE term = affine_load(&e->gf, &blocks[1], q);

    ec2_load(&e->gf, &a, &e->curve->a);
    affine_add(&e->gf, &a, &sum, &term, &room);
    affine_store(&e->gf, r, &sum);
}

void ossl_ec2_add(const EC2_SINGLE *e, EC2_POINT *r, const EC2_POINT *p, const EC2_POINT *q)
{
    add(e, r, p, q);
    ossl_ec2_wipe_stack(EC2_DEEP);
}
