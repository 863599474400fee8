/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The short formulas run unchecked.  Should one meet an exceptional case, Z
 * stays 0 to the end, and the complete ones start again.
 */

#include "comb.h"
#include "gls254.h"
#include "halve.h"
#include "ladder.h"
#include "lambda.h"
#include "mul.h"
#include "plan.h"
#include "point.h"
#include "sum.h"
#include "tau.h"

/* The largest cofactor for which trying each x = r + j n beats an inversion. */
#define FEW_CANDIDATES 10

/* No built-in field fills its last word, so x is as long as a scalar. */
void ossl_ec2_x_mod_n(const EC2_CURVE *curve, EC2_SCALAR *r, const EC2_POINT *p)
{
    ossl_ec2_scalar_reduce_short(&curve->n, r, p->x.w, curve->field->m);
}

int ossl_ec2_x_matches_var(const EC2_CURVE *curve, const EC2_POINT *p, const EC2_SCALAR *r)
{
    EC2_SCALAR x;

    if (p->infinity != 0)
        return -1;
    ossl_ec2_x_mod_n(curve, &x, p);
    return memcmp(x.w, r->w, curve->n.words * sizeof(*x.w)) == 0;
}

/* Lane 0 of r = k p */
static void product_var(const EC2_SINGLE *e, EC2_LAMBDA *r, const EC2_SCALAR *k,
    const EC2_POINT *p, int in_subgroup)
{
    EC2_POINT affine;

    switch (in_subgroup ? ossl_ec2_plan_public(e) : EC2_BY_LADDER) {
    case EC2_BY_TAU:
        ossl_ec2_tau_part_var(e, r, k, p, 0, 0);
        break;
    case EC2_BY_TAU_NAF:
        ossl_ec2_tau_naf_var(e, r, k, p);
        break;
    case EC2_BY_GLS:
        /* Infinity has x = 0, and so gets Z = 0. */
        ossl_ec2_gls254(e, &affine, k, p, NULL, 0);
        ossl_ec2_lambda_load(&e->gf, r, &affine, NULL);
        break;
    case EC2_BY_HALVING:
        ossl_ec2_halve_var(e, r, k, p, e->curve->n.bits);
        break;
    default:
        ossl_ec2_ladder_lambda(e, r, k, e->curve->n.bits, p);
    }
}

/* Lane 0 of r = one of two terms that add up to v q */
static void shared_product_var(const EC2_SINGLE *e, EC2_LAMBDA *r, const EC2_SUM *sum, int part)
{
    const EC2_MODULUS *n = &e->curve->n;
    EC2_SCALAR whole;

    if (ossl_ec2_plan_public(e) == EC2_BY_TAU) {
        ossl_ec2_tau_part_var(e, r, sum->v, sum->q, sum->share, part == 1);
    } else if (part == 1) {
        ossl_ec2_halve_var(e, r, sum->v, sum->q, sum->share);
    } else {
        ossl_ec2_halve_rest(n, &whole, sum->v, sum->share);
        ossl_ec2_ladder_lambda(e, r, &whole, n->bits - sum->share, sum->q);
    }
}

void ossl_ec2_sum_begin_var(EC2_SUM *sum, const EC2_SINGLE *e, const EC2_SCALAR *u,
    const EC2_SCALAR *v, const EC2_POINT *q, const EC2_SCALAR *r, int threads)
{
    const int share = threads > 1 && e->key_table == NULL ? ossl_ec2_plan_shared_bits(e) : 0;

    sum->e = *e;
    sum->u = u;
    sum->v = v;
    sum->r = r;
    sum->q = q;
    sum->in_subgroup = e->key_table != NULL
        || ((share > 0 || ossl_ec2_plan_public(e) != EC2_BY_LADDER) && ossl_ec2_in_subgroup(e, q) != 0);
    sum->share = sum->in_subgroup ? share : 0;
}

void ossl_ec2_sum_part_var(EC2_SUM *sum, int part, EC2_WORKSPACE *workspace)
{
    EC2_SINGLE e = sum->e;
    EC2_LAMBDA p, shared;

    e.workspace = workspace;
    if (part == 0 && e.key_table != NULL)
        ossl_ec2_comb_var(&e, &p, e.key_table, sum->v);
    else if (part == 0 && sum->share == 0)
        product_var(&e, &p, sum->v, sum->q, sum->in_subgroup);
    else if (part == 0)
        shared_product_var(&e, &p, sum, 0);
    else if (e.table != NULL)
        ossl_ec2_comb_var(&e, &p, e.table, sum->u);
    else
        product_var(&e, &p, sum->u, &e.curve->g, 1);
    if (part == 1 && sum->share != 0) {
        shared_product_var(&e, &shared, sum, 1);
        ec2_lambda_add(&e.gf, &p, &p, &shared);
    }
    ec2_store(&e.gf, &sum->parts[part].x, &p.x);
    ec2_store(&e.gf, &sum->parts[part].l, &p.l);
    ec2_store(&e.gf, &sum->parts[part].z, &p.z);
}

static int lambda_matches_var(const EC2_SINGLE *e, EC2_LAMBDA *p, const EC2_SCALAR *r)
{
    const EC2_GF *f = &e->gf;
    const EC2_MODULUS *n = &e->curve->n;
    EC2_POINT candidate;
    uint64_t *x = candidate.x.w, carry = 0;
    EC2_BLOCK t;
    int i;

    if (e->curve->h > FEW_CANDIDATES) {
        ossl_ec2_lambda_store(f, &candidate, p, EC2_X_ONLY);
        return ossl_ec2_x_matches_var(e->curve, &candidate, r);
    }
    memcpy(x, r->w, sizeof(r->w));
    while (carry == 0 && x[n->words - 1] >> (f->field->m % 64) == 0) {
        ec2_load(f, &t, &candidate.x);
        ec2_mul(f, &t, &t, &p->z);
        ec2_add(f, &t, &t, &p->x);
        if (ec2_first_is_zero(f, &t) != 0)
            return 1;
        for (i = 0; i < n->words; i++)
            x[i] = ec2_mul_add(x[i], 1, n->n.w[i], &carry);
    }
    return 0;
}

/* Returns -1 if the short formulas cannot tell. */
static EC2_NOINLINE int add_parts_var(const EC2_SUM *sum)
{
    const EC2_GF *f = &sum->e.gf;
    EC2_LAMBDA p[2];
    int i;

    for (i = 0; i < 2; i++) {
        ec2_load(f, &p[i].x, &sum->parts[i].x);
        ec2_load(f, &p[i].l, &sum->parts[i].l);
        ec2_load(f, &p[i].z, &sum->parts[i].z);
    }
    ec2_lambda_add(f, &p[0], &p[0], &p[1]);
    if (ec2_first_is_zero(f, &p[0].z) != 0)
        return -1;
    return lambda_matches_var(&sum->e, &p[0], sum->r);
}

int ossl_ec2_sum_end_var(const EC2_SUM *sum)
{
    const EC2_SINGLE *e = &sum->e;
    const int verdict = add_parts_var(sum);
    EC2_POINT ug, vq;

    if (verdict >= 0)
        return verdict;
    ossl_ec2_mul_base(e, &ug, sum->u, NULL, 0);
    ossl_ec2_mul(e, &vq, sum->v->w, e->curve->n.bits, sum->q, NULL, 0);
    ossl_ec2_add(e, &ug, &ug, &vq);
    return ossl_ec2_x_matches_var(e->curve, &ug, sum->r);
}
