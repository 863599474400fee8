/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * ECDSA verification: whether u g + v q has the x that r stands for.  All of it
 * is public, so the short formulas run unchecked; should one meet an exceptional
 * case, Z stays 0 to the end, and the complete ones start again.
 */

#include "comb.h"
#include "gls254.h"
#include "halve.h"
#include "ladder.h"
#include "lambda.h"
#include "tau.h"

/* The largest cofactor for which trying each x = r + j n beats an inversion. */
#define FEW_CANDIDATES 10

/*
 * The second thread wakes late and has u g to do, so it takes only this fraction
 * of v q: halvings are several times slower than the ladder's steps.
 */
#define TAU_SHARE 8
#define HALVING_SHARE 16

/* Infinity has x = 0, and so gets Z = 0. */
static EC2_NOINLINE EC2_ROW *gls254_lambda(EC2_WORK *w, const EC2_SCALAR *k,
    const EC2_POINT *p)
{
    static const uint64_t unblinded[EC2_WORDS] = { 1 };
    EC2_ROW *r = ec2_rows(w, 3), *x;
    EC2_POINT product;

    ossl_ec2_gls254(w, &product, k, p, unblinded, 0);
    x = ec2_row_of(w, product.x);
    ossl_ec2_lambda_from_affine(w, r, x, ec2_row_of(w, product.y), w->one);
    w->next = x;
    return r;
}

static EC2_NOINLINE EC2_ROW *ladder_lambda(EC2_WORK *w, const EC2_SCALAR *k,
    size_t bits, const EC2_POINT *p)
{
    EC2_ROW *r = ec2_rows(w, 3);
    EC2_LADDER l;

    ossl_ec2_ladder(w, &l, p, 0, k->w, bits, 1, w->one);
    ossl_ec2_ladder_lambda(w, r, &l);
    w->next = l.p.x;
    return r;
}

/* Takes rows for k p, by the fastest algorithm that p's order allows. */
static EC2_ROW *product_var(EC2_WORK *w, const EC2_SCALAR *k, const EC2_POINT *p,
    int in_subgroup)
{
    const EC2_CURVE *curve = w->curve;

    /* Regular digits keep two lanes in step, which outweighs having more. */
    if (in_subgroup && curve->family == EC2_KOBLITZ)
        return w->lanes == 1 ? ossl_ec2_tau_naf_var(w, k, p)
                             : ossl_ec2_tau(w, k, p, w->one);
    if (in_subgroup && curve->family == EC2_GLS254)
        return gls254_lambda(w, k, p);
    /* In small fields, or with a carry-less multiplier, the ladder is faster. */
    if (in_subgroup && ec2_can_halve(curve) && w->v.ops->slow_products
        && curve->field->words >= 4)
        return ossl_ec2_halve_var(w, k, p, curve->n.bits);
    return ladder_lambda(w, k, curve->n.bits, p);
}

/* Takes rows for one of two terms that add up to v q. */
static EC2_ROW *shared_product_var(EC2_WORK *w, const EC2_VERIFICATION *job, int part)
{
    const EC2_MODULUS *n = &w->curve->n;
    EC2_SCALAR whole;

    if (w->curve->family == EC2_KOBLITZ)
        return ossl_ec2_tau_part(w, &job->v, &job->q, job->share, part == 1);
    if (part == 1)
        return ossl_ec2_halve_var(w, &job->v, &job->q, job->share);
    ossl_ec2_halve_rest(n, &whole, &job->v, job->share);
    return ladder_lambda(w, &whole, n->bits - job->share, &job->q);
}

void ossl_ec2_verify_begin_var(EC2_VERIFICATION *job, const EC2_SINGLE *e,
    const EC2_SCALAR *r, const EC2_SCALAR *s, const EC2_SCALAR *z,
    const EC2_POINT *q, int threads)
{
    const EC2_CURVE *curve = e->curve;
    const EC2_MODULUS *n = &curve->n;

    job->e = *e;
    job->r = *r;
    job->q = *q;
    job->in_subgroup = (curve->family != EC2_PLAIN || ec2_can_halve(curve))
        && ossl_ec2_in_subgroup(e, q) != 0;
    job->share = 0;
    if (threads > 1 && job->in_subgroup) {
        /* On one lane, the NAF saves more than sharing regular digits would. */
        if (curve->family == EC2_KOBLITZ)
            job->share = e->ops->lanes == 2 ? n->bits / TAU_SHARE : 0;
        else if (ec2_can_halve(curve) && !e->ops->slow_products)
            job->share = n->bits / HALVING_SHARE;
    }
    ossl_ec2_scalar_inv_var(n, &job->v, s);
    ossl_ec2_scalar_mul(n, &job->v, &job->v, n->r2.w);
    ossl_ec2_scalar_mul(n, &job->u, &job->v, z->w);
    ossl_ec2_scalar_mul(n, &job->v, &job->v, r->w);
}

EC2_NOINLINE void ossl_ec2_verify_part_var(EC2_VERIFICATION *job, int part)
{
    const EC2_SINGLE *e = &job->e;
    EC2_ARENA arena;
    EC2_WORK *w = ossl_ec2_arena_open(&arena, e);
    EC2_ROW *sum;
    int i;

    w->is_public = 1;
    if (part == 0) {
        sum = job->share != 0 ? shared_product_var(w, job, 0)
                              : product_var(w, &job->v, &job->q, job->in_subgroup);
    } else {
        sum = e->table != NULL ? ossl_ec2_comb_single(w, e->table, &job->u)
                               : product_var(w, &job->u, &e->curve->g, 1);
        if (job->share != 0)
            ossl_ec2_lambda_add(w, sum, sum, shared_product_var(w, job, 1));
    }
    for (i = 0; i < 3; i++)
        ossl_ec2_store_first(w, job->parts[part][i], sum + i * w->size);
}

static EC2_NOINLINE int matches_var(EC2_WORK *w, EC2_ROW *p,
    const EC2_SCALAR *r)
{
    const EC2_MODULUS *n = &w->curve->n;
    const int spare = w->v.field->m % 64;
    EC2_SCALAR x = *r;
    EC2_POINT affine;
    int i;

    if (w->curve->h > FEW_CANDIDATES) {
        ossl_ec2_lambda_store(w, &affine, p, EC2_X_ONLY);
        return ossl_ec2_ecdsa_matches_var(w->curve, &affine, r);
    }
    while (x.w[n->words - 1] >> spare == 0) {
        EC2_ROW *t = ec2_row_of(w, x.w);
        uint64_t carry = 0;

        ec2_mul(w, t, t, EC2_Z(w, p));
        ec2_add(w, t, t, EC2_X(w, p));
        if (ossl_ec2_first_is_zero(w, t) != 0)
            return 1;
        w->next = t;
        for (i = 0; i < n->words; i++)
            x.w[i] = ec2_mul_add(x.w[i], 1, n->n.w[i], &carry);
        if (carry != 0)
            break;
    }
    return 0;
}

/* Returns -1 if the short formulas cannot tell. */
static EC2_NOINLINE int add_parts_var(const EC2_VERIFICATION *job)
{
    EC2_ARENA arena;
    EC2_WORK *w = ossl_ec2_arena_open(&arena, &job->e);
    EC2_ROW *sum = w->next;
    int i;

    for (i = 0; i < 6; i++)
        ec2_row_of(w, job->parts[i / 3][i % 3]);
    ossl_ec2_lambda_add(w, sum, sum, sum + 3 * w->size);
    if (ossl_ec2_first_is_zero(w, EC2_Z(w, sum)) != 0)
        return -1;
    return matches_var(w, sum, &job->r);
}

int ossl_ec2_verify_end_var(const EC2_VERIFICATION *job)
{
    static const uint64_t unblinded[EC2_WORDS] = { 1 };
    const EC2_SINGLE *e = &job->e;
    const int verdict = add_parts_var(job);
    EC2_POINT ug, vq;

    if (verdict >= 0)
        return verdict;
    ossl_ec2_mul_base(e, &ug, &job->u, unblinded, 0);
    ossl_ec2_mul(e, &vq, job->v.w, e->curve->n.bits, &job->q, unblinded, 0);
    ossl_ec2_add(e, &ug, &ug, &vq);
    return ossl_ec2_ecdsa_matches_var(e->curve, &ug, &job->r);
}

int ossl_ec2_ecdsa_verify_var(const EC2_SINGLE *e, const EC2_SCALAR *r,
    const EC2_SCALAR *s, const EC2_SCALAR *z, const EC2_POINT *q)
{
    EC2_VERIFICATION job;

    ossl_ec2_verify_begin_var(&job, e, r, s, z, q, 1);
    ossl_ec2_verify_part_var(&job, 0);
    ossl_ec2_verify_part_var(&job, 1);
    return ossl_ec2_verify_end_var(&job);
}
