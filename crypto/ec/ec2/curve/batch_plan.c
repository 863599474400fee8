/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "batch_plan.h"

#define BOTH_BACK_ENDS (EC2_BITSLICE | EC2_CLMUL)

/* A batch's inversions cost about as much as this many single operations. */
#define BATCH_OVERHEAD 1
/* How much further bitslicing must lead, to beat an endomorphism as well. */
#define ENDOMORPHISM_GAIN 3

void ossl_ec2_plan_one_by_one(EC2_BATCH *b, const EC2_SINGLE *e)
{
    static const EC2_BATCH none;

    *b = none;
    b->single = *e;
    b->size = 1;
}

void ossl_ec2_plan_tuned(EC2_BATCH *b, const EC2_SINGLE *e, const EC2_ISA *isa)
{
    const EC2_TUNING *tuning = &isa->tuning[e->gf.field->id];

    ossl_ec2_plan_one_by_one(b, e);
    b->isa = isa;
    b->ops = isa->batch(e->gf.field);
    b->forced = 1;
    b->window = tuning->window;
    b->size = tuning->size;
}

const EC2_ISA *ossl_ec2_plan_batch_isa(unsigned int cpu, int backends, const EC2_FIELD *field)
{
    const EC2_ISA *isa, *best = NULL;
    const int id = field->id;

    for (isa = ossl_ec2_isas; isa < ossl_ec2_isas + ossl_ec2_isa_count; isa++)
        if ((isa->backend & backends) != 0 && ec2_isa_runs(isa, cpu)
            && (best == NULL || isa->tuning[id].batch_cost < best->tuning[id].batch_cost))
            best = isa;
    return best;
}

size_t ossl_ec2_whole_blocks(const EC2_BATCH *b, size_t count)
{
    return (count + b->ops->lanes - 1) / b->ops->lanes * b->ops->lanes;
}

/* Empty lanes cost as much as full ones. */
static uint64_t comb_cost(const EC2_BATCH *b, size_t count)
{
    return (uint64_t)ossl_ec2_whole_blocks(b, count)
        * b->isa->tuning[b->single.gf.field->id].batch_cost;
}

int ossl_ec2_plan_pool(EC2_BATCH *b, const EC2_SINGLE *e, unsigned int cpu, int backends)
{
    ossl_ec2_plan_tuned(b, e, ossl_ec2_plan_batch_isa(cpu, backends, e->gf.field));
    b->forced = backends != BOTH_BACK_ENDS;
    return ossl_ec2_plan_comb(b, b->size);
}

/* A ladder takes a step for each bit, where a comb takes one for each window. */
static uint64_t cost(const EC2_BATCH *b, size_t count, int any_points)
{
    return comb_cost(b, count) * (any_points ? b->window : 1);
}

void ossl_ec2_plan_items(EC2_BATCH *b, const EC2_SINGLE *e, unsigned int cpu, int backends,
    size_t count, int any_points)
{
    EC2_BATCH other;

    ossl_ec2_plan_pool(b, e, cpu, backends);
    if (!b->forced) {
        ossl_ec2_plan_pool(&other, e, cpu, backends & ~b->isa->backend);
        if (cost(&other, count, any_points) < cost(b, count, any_points))
            *b = other;
        b->forced = 0;
    }
    if (count < b->size)
        b->size = ossl_ec2_whole_blocks(b, count);
}

static int beats_single(const EC2_BATCH *b, size_t count, unsigned int handicap)
{
    const uint64_t alone = b->single.isa->tuning[b->single.gf.field->id].single_cost;

    return handicap * comb_cost(b, count) + BATCH_OVERHEAD * alone < count * alone;
}

int ossl_ec2_plan_comb(const EC2_BATCH *b, size_t count)
{
    return b->isa != NULL && count > 0 && (b->forced || beats_single(b, count, 1));
}

/*
 * Only single operations use an endomorphism, which saves products.  On
 * carry-less lanes that counts for more as the field grows and the lanes get
 * fewer.  By measurement, Koblitz curves cross over after 3 words on one lane,
 * and after 5 on two; GLS254 is faster singly on both.
 */
static int ladder_pays(const EC2_BATCH *b, size_t count)
{
    const EC2_CURVE *curve = b->single.curve;

    if (!ossl_ec2_plan_comb(b, count))
        return 0;
    if (curve->family == EC2_PLAIN || b->forced)
        return 1;
    if (b->isa->backend == EC2_BITSLICE)
        return beats_single(b, count, ENDOMORPHISM_GAIN);
    return curve->family == EC2_KOBLITZ ? (size_t)curve->field->words <= 2 * b->ops->lanes + 1
                                        : b->ops->lanes > 2;
}

EC2_ALGORITHM ossl_ec2_plan_points(const EC2_BATCH *b, size_t count)
{
    return ladder_pays(b, count) ? EC2_BY_LADDER : EC2_ONE_BY_ONE;
}

/* A table has 2^(window - 1) points for each one that a multiplication looks up. */
int ossl_ec2_plan_own_table(const EC2_BATCH *b, size_t count)
{
    return count >= (size_t)1 << b->window && ossl_ec2_plan_comb(b, count);
}
