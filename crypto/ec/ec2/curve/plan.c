/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The tuner measures k g, in a full batch and alone.  All else is estimated from that. */

#include "plan.h"

/* A sleeping thread wakes in about this many cycles, which its work must outweigh. */
#define WAKING_COST 60000
/*
 * The second thread wakes late and has u g to do, so it takes only this fraction
 * of v q: halvings are several times slower than the ladder's steps.
 */
#define TAU_SHARE 8
#define HALVING_SHARE 16

const EC2_ISA *ossl_ec2_plan_single_isa(unsigned int cpu)
{
    const EC2_ISA *isa = &ossl_ec2_isas[ossl_ec2_isa_count - 1];

    while (!ec2_isa_runs(isa, cpu) || isa->single == NULL)
        isa--;
    return isa;
}

static uint64_t single_cost(const EC2_SINGLE *e)
{
    return e->isa->tuning[e->gf.field->id].single_cost;
}

EC2_ALGORITHM ossl_ec2_plan_secret(const EC2_SINGLE *e)
{
    if (e->workspace == NULL || e->curve->family == EC2_PLAIN)
        return EC2_BY_LADDER;
    return e->curve->family == EC2_KOBLITZ ? EC2_BY_TAU : EC2_BY_GLS;
}

/*
 * A comb takes about two products for each bit.  Halving trades products for
 * linear maps, which pays where a product costs over a cycle for each bit.
 */
static int has_slow_products(const EC2_SINGLE *e)
{
    const uint64_t m = e->gf.field->m;

    return single_cost(e) > 2 * m * m;
}

static int can_halve(const EC2_SINGLE *e)
{
    return e->workspace != NULL && ec2_can_halve(e->curve);
}

EC2_ALGORITHM ossl_ec2_plan_public(const EC2_SINGLE *e)
{
    const EC2_ALGORITHM regular = ossl_ec2_plan_secret(e);

    /* Regular digits keep the lanes in step, which outweighs having more of them. */
    if (regular == EC2_BY_TAU && e->gf.ops->lanes == 1)
        return EC2_BY_TAU_NAF;
    /* In small fields, the rest of a halving outweighs its products. */
    if (regular == EC2_BY_LADDER && can_halve(e) && has_slow_products(e)
        && e->gf.field->words >= 4)
        return EC2_BY_HALVING;
    return regular;
}

int ossl_ec2_plan_second_thread(const EC2_SINGLE *e)
{
    return e->key_table == NULL && e->gf.field->words >= 7 && single_cost(e) > WAKING_COST;
}

int ossl_ec2_plan_shared_bits(const EC2_SINGLE *e)
{
    const EC2_ALGORITHM algorithm = ossl_ec2_plan_public(e);

    /* Each thread needs a digit, of four bits, for each lane. */
    if (algorithm == EC2_BY_TAU)
        return (size_t)e->curve->n.bits >= 4 * e->gf.ops->lanes ? e->curve->n.bits / TAU_SHARE : 0;
    if (algorithm == EC2_BY_LADDER && can_halve(e) && !has_slow_products(e))
        return e->curve->n.bits / HALVING_SHARE;
    return 0;
}

/* Nothing scans this table, so only its size limits the window. */
int ossl_ec2_plan_public_window(const EC2_SINGLE *e)
{
    return e->gf.field->words <= 5 ? 8 : 7;
}
