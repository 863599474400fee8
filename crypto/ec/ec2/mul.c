/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Chooses the algorithm for a single multiplication by a secret scalar. */

#include "comb.h"
#include "gls254.h"
#include "ladder.h"
#include "lambda.h"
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
