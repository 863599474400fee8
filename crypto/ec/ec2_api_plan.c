/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Where and whether to batch.  The tuner measures only k * G, in a full batch
 * and alone; the rest is estimated from that.
 */

#include "ec2_api.h"

/* A chunk's inversions cost about as much as this many single operations. */
#define CHUNK_OVERHEAD 1
/* How much further bitslicing must lead, to beat an endomorphism as well. */
#define ENDOMORPHISM_GAIN 3

size_t ossl_ec2_whole_blocks(const EC2_RUN *run, size_t count)
{
    const size_t lanes = run->batch.ops->lanes;

    return (count + lanes - 1) / lanes * lanes;
}

/* Empty lanes cost as much as full ones. */
static uint64_t comb_cost(const EC2_RUN *run, size_t count)
{
    return (uint64_t)ossl_ec2_whole_blocks(run, count)
        * run->isa->plans[run->batch.curve->field->id].batch_cost;
}

/* A ladder takes a step for each bit, where a comb takes one for each window. */
static uint64_t cost(const EC2_RUN *run, size_t count, int ladders)
{
    return comb_cost(run, count) * (ladders ? run->window : 1);
}

int ossl_ec2_plan_items(EC2_RUN *run, const EC2_CURVE *curve, size_t count, int ladders)
{
    const unsigned int cpu = ossl_ec2_cpu();
    const int backends = ossl_ec2_backend();
    EC2_RUN other;

    if (backends == EC2_BACKEND_LEGACY)
        return 0;
    ossl_ec2_run_init(run, curve, ossl_ec2_batch_isa(cpu, backends, curve->field));
    if (backends == EC2_BACKEND_AUTO) {
        ossl_ec2_run_init(&other, curve,
            ossl_ec2_batch_isa(cpu, backends & ~run->isa->backend, curve->field));
        if (cost(&other, count, ladders) < cost(run, count, ladders))
            *run = other;
    }
    return 1;
}

static int beats_single(const EC2_RUN *run, size_t count, unsigned int handicap)
{
    const int id = run->batch.curve->field->id;
    const uint64_t alone = ossl_ec2_single_isa(ossl_ec2_cpu())->plans[id].single_cost;

    return handicap * comb_cost(run, count) + CHUNK_OVERHEAD * alone < count * alone;
}

int ossl_ec2_comb_pays(const EC2_RUN *run, size_t count)
{
    return count > 0 && (ossl_ec2_backend() != EC2_BACKEND_AUTO || beats_single(run, count, 1));
}

/*
 * Only single operations use an endomorphism, which saves products.  On
 * carry-less lanes that counts for more as the field grows and the lanes get
 * fewer.  By measurement, Koblitz curves cross over after 3 words on one lane,
 * and after 5 on two; GLS254 is faster singly on both.
 */
int ossl_ec2_ladder_pays(const EC2_RUN *run, size_t count)
{
    const EC2_CURVE *curve = run->batch.curve;
    const size_t lanes = run->batch.ops->lanes;

    if (curve->family == EC2_PLAIN || ossl_ec2_backend() != EC2_BACKEND_AUTO)
        return ossl_ec2_comb_pays(run, count);
    if (run->isa->backend == EC2_BITSLICE)
        return beats_single(run, count, ENDOMORPHISM_GAIN);
    return beats_single(run, count, 1)
        && (curve->family == EC2_KOBLITZ ? (size_t)curve->field->words <= 2 * lanes + 1
                                         : lanes > 2);
}
