/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Chooses the algorithm for a single multiplication. */

#include "comb.h"
#include "gls254.h"
#include "halve.h"
#include "ladder.h"
#include "lambda.h"
#include "mul.h"
#include "tau.h"

static EC2_ROW *row_of_blind(EC2_WORK *w, const uint64_t *blind)
{
    EC2_ROW *r = ec2_row_of(w, blind);
    uint8_t zero[2];

    ossl_ec2_avoid_zero(w, r, zero);
    return r;
}

static EC2_NOINLINE void ladder(EC2_WORK *w, EC2_POINT *r, const uint64_t *k,
    size_t bits, const EC2_POINT *p, const uint64_t *blind, int flags)
{
    EC2_LADDER l;

    ossl_ec2_ladder(w, &l, p, 0, k, bits, 1, row_of_blind(w, blind));
    ossl_ec2_ladder_store(w, r, &l, 1, flags);
}

static EC2_NOINLINE void mul(const EC2_SINGLE *e, EC2_POINT *r, const uint64_t *k,
    size_t bits, const EC2_POINT *p, int in_subgroup, const uint64_t *blind,
    int flags)
{
    EC2_ARENA arena;
    EC2_WORK *w = ossl_ec2_arena_open(&arena, e);
    EC2_SCALAR reduced;

    if (in_subgroup && e->curve->family != EC2_PLAIN) {
        ossl_ec2_scalar_reduce(&e->curve->n, &reduced, k, (bits + 63) / 64);
        if (e->curve->family == EC2_GLS254)
            ossl_ec2_gls254(w, r, &reduced, p, blind, flags);
        else
            ossl_ec2_lambda_store(w, r,
                ossl_ec2_tau(w, &reduced, p, row_of_blind(w, blind)), flags);
        ec2_wipe(&reduced, sizeof(reduced));
    } else {
        ladder(w, r, k, bits, p, blind, flags);
    }
    ossl_ec2_arena_close(&arena, EC2_DEEP);
}

void ossl_ec2_mul(const EC2_SINGLE *e, EC2_POINT *r, const uint64_t *k,
    size_t bits, const EC2_POINT *p, const uint64_t *blind, int flags)
{
    /* Every honest point lies in the subgroup, so this says nothing of one. */
    const int in_subgroup = e->curve->family != EC2_PLAIN
        && ec2_reveal(ossl_ec2_in_subgroup(e, p));

    mul(e, r, k, bits, p, in_subgroup, blind, flags);
}

static EC2_NOINLINE void comb(const EC2_SINGLE *e, EC2_POINT *r,
    const EC2_SCALAR *k, int flags)
{
    EC2_ARENA arena;
    EC2_WORK *w = ossl_ec2_arena_open(&arena, e);

    ossl_ec2_lambda_store(w, r, ossl_ec2_comb_single(w, e->table, k), flags);
    ossl_ec2_arena_close(&arena, EC2_DEEP);
}

void ossl_ec2_mul_base(const EC2_SINGLE *e, EC2_POINT *r, const EC2_SCALAR *k,
    const uint64_t *blind, int flags)
{
    if (e->table != NULL)
        comb(e, r, k, flags);
    else
        mul(e, r, k->w, e->curve->n.bits, &e->curve->g, 1, blind, flags);
}

/* In small fields, or with a carry-less multiplier, the ladder measures faster. */
static int halving_pays(const EC2_CURVE *curve, const EC2_OPS *ops)
{
    return ops->slow_products && curve->field->words >= 4 && ec2_can_halve(curve);
}

int ossl_ec2_has_shortcut_var(const EC2_SINGLE *e, const EC2_POINT *p)
{
    return (e->curve->family != EC2_PLAIN || halving_pays(e->curve, e->ops))
        && ossl_ec2_in_subgroup(e, p) != 0;
}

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

EC2_ROW *ossl_ec2_mul_lambda_var(EC2_WORK *w, const EC2_SCALAR *k,
    const EC2_POINT *p, int in_subgroup)
{
    EC2_ROW *r;
    EC2_LADDER l;

    /* Regular digits keep two lanes in step, which outweighs having more. */
    if (in_subgroup && w->curve->family == EC2_KOBLITZ)
        return w->lanes == 1 ? ossl_ec2_tau_naf_var(w, k, p)
                             : ossl_ec2_tau(w, k, p, w->one);
    if (in_subgroup && w->curve->family == EC2_GLS254)
        return gls254_lambda(w, k, p);
    if (in_subgroup && halving_pays(w->curve, w->v.ops))
        return ossl_ec2_halve_var(w, k, p);
    r = ec2_rows(w, 3);
    ossl_ec2_ladder(w, &l, p, 0, k->w, w->curve->n.bits, 1, w->one);
    ossl_ec2_ladder_lambda(w, r, &l);
    w->next = l.p.x;
    return r;
}
