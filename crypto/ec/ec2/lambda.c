/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "affine.h"
#include "lambda.h"

#define X(p) EC2_X(w, p)
#define L(p) EC2_L(w, p)
#define Z(p) EC2_Z(w, p)

void ossl_ec2_lambda_from_affine(EC2_WORK *w, EC2_ROW *r, const EC2_ROW *x,
    const EC2_ROW *y, const EC2_ROW *scale)
{
    ec2_sqr(w, L(r), x);
    ec2_add(w, L(r), L(r), y);
    ec2_mul(w, Z(r), x, scale);
    ec2_mul(w, L(r), L(r), scale);
    ec2_mul(w, X(r), x, Z(r));
}

void ossl_ec2_lambda_store(EC2_WORK *w, EC2_POINT *r, EC2_ROW *p, int flags)
{
    EC2_AFFINE affine;

    ossl_ec2_invert_any(w, Z(p), affine.infinity);
    ec2_add(w, L(p), L(p), X(p));
    ec2_mul(w, X(p), X(p), Z(p));
    if ((flags & EC2_X_ONLY) == 0) {
        ec2_mul(w, L(p), L(p), Z(p));
        ec2_mul(w, L(p), L(p), X(p));
    }
    affine.x = X(p);
    affine.y = L(p);
    ossl_ec2_affine_store(w, r, &affine, 1, flags);
}

/*
 * T = L^2 + L Z + a Z^2
 * X' = T^2, Z' = T Z^2, L' = (X Z)^2 + X' + T L Z + Z'
 */
void ossl_ec2_lambda_double(EC2_WORK *w, EC2_ROW *r, const EC2_ROW *p)
{
    EC2_ROW *t = ec2_rows(w, 1), *lz = ec2_rows(w, 1);
    EC2_ROW *zz = ec2_rows(w, 1), *xz = ec2_rows(w, 1);

    ec2_mul(w, lz, L(p), Z(p));
    ec2_sqr(w, zz, Z(p));
    ec2_sqr(w, t, L(p));
    ec2_mul(w, xz, X(p), Z(p));
    ec2_mul(w, L(r), zz, w->a);
    ec2_add(w, t, t, lz);
    ec2_add(w, t, t, L(r));
    ec2_sqr(w, L(r), xz);
    ec2_mul(w, lz, lz, t);
    ec2_mul(w, Z(r), zz, t);
    ec2_sqr(w, X(r), t);
    ec2_add(w, L(r), L(r), lz);
    ec2_add(w, L(r), L(r), Z(r));
    ec2_add(w, L(r), L(r), X(r));
    w->next = t;
}

/*
 * A = L1 Z2 + L2 Z1, B = (X1 Z2 + X2 Z1)^2, C = A B Z2
 * X' = (A X1 Z2)(A X2 Z1), L' = (A X2 Z1 + B)^2 + C (L1 + Z1), Z' = C Z1
 *
 * Independent products stand side by side, for the CPU to overlap.  If |same|
 * is given, it receives whether p = q, for finite points.
 */
EC2_INLINE void add(EC2_WORK *w, EC2_ROW *r, const EC2_ROW *p, const EC2_ROW *q,
    int mixed, uint8_t *same)
{
    EC2_ROW *a = ec2_rows(w, 1), *b = ec2_rows(w, 1), *c = ec2_rows(w, 1);
    EC2_ROW *u = ec2_rows(w, 1), *v = ec2_rows(w, 1);
    const EC2_ROW *x1 = mixed ? X(p) : u, *l1 = mixed ? L(p) : c;

    ec2_mul(w, v, X(q), Z(p));
    if (!mixed)
        ec2_mul(w, u, X(p), Z(q));
    ec2_mul(w, a, L(q), Z(p));
    ec2_add(w, b, x1, v);
    if (!mixed)
        ec2_mul(w, c, L(p), Z(q));
    ec2_sqr(w, b, b);
    ec2_add(w, a, a, l1);
    if (same != NULL) {
        uint8_t same_x[2] = { 0 };

        ec2_is_zero(w, same, a);
        ec2_is_zero(w, same_x, b);
        same[0] &= same_x[0];
        same[1] &= same_x[1];
    }
    if (!mixed)
        ec2_mul(w, c, b, Z(q));
    ec2_mul(w, v, v, a);
    ec2_mul(w, c, mixed ? b : c, a);
    ec2_mul(w, u, x1, a);
    ec2_add(w, a, L(p), Z(p));
    ec2_add(w, b, b, v);
    ec2_mul(w, Z(r), c, Z(p));
    ec2_mul(w, a, a, c);
    ec2_sqr(w, b, b);
    ec2_mul(w, X(r), u, v);
    ec2_add(w, L(r), a, b);
    w->next = a;
}

void ossl_ec2_lambda_add(EC2_WORK *w, EC2_ROW *r, const EC2_ROW *p,
    const EC2_ROW *q)
{
    add(w, r, p, q, 0, NULL);
}

void ossl_ec2_lambda_add_mixed(EC2_WORK *w, EC2_ROW *r, const EC2_ROW *p,
    const EC2_ROW *q)
{
    add(w, r, p, q, 1, NULL);
}

void ossl_ec2_lambda_select(EC2_WORK *w, EC2_ROW *r, const uint8_t *mask,
    const EC2_ROW *p, const EC2_ROW *q)
{
    ec2_select(w, X(r), mask, X(p), X(q));
    ec2_select(w, L(r), mask, L(p), L(q));
    ec2_select(w, Z(r), mask, Z(p), Z(q));
}

/* Opposite points need no care: the formula gives Z = 0, which is right. */
void ossl_ec2_lambda_add_complete(EC2_WORK *w, EC2_ROW *p, const EC2_ROW *q)
{
    EC2_ROW *sum, *twice;
    uint8_t mask[2] = { 0 };

    if (w->is_public) {
        ossl_ec2_lambda_add(w, p, p, q);
        return;
    }
    sum = ec2_rows(w, 3);
    add(w, sum, p, q, 0, mask);
    twice = ec2_rows(w, 3);
    ossl_ec2_lambda_double(w, twice, p);
    ossl_ec2_lambda_select(w, sum, mask, twice, sum);
    ec2_is_zero(w, mask, Z(q));
    ossl_ec2_lambda_select(w, sum, mask, p, sum);
    ec2_is_zero(w, mask, Z(p));
    ossl_ec2_lambda_select(w, p, mask, q, sum);
    w->next = sum;
}

void ossl_ec2_lambda_sum_lanes(EC2_WORK *w, EC2_ROW *p)
{
    EC2_ROW *other;

    if (w->lanes == 1)
        return;
    other = ec2_rows(w, 3);
    w->v.ops->swap(&w->v, X(other), X(p));
    w->v.ops->swap(&w->v, L(other), L(p));
    w->v.ops->swap(&w->v, Z(other), Z(p));
    ossl_ec2_lambda_add_complete(w, p, other);
    w->next = other;
}
