/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Plans and runs a batch of multiples of a built-in generator. */

#include "ec2_local.h"

void ossl_ec2_run_init(EC2_RUN *run, const EC2_CURVE *curve, const EC2_ISA *isa)
{
    const EC2_PLAN *plan = &isa->plans[curve->field->id];

    run->isa = isa;
    run->window = plan->window;
    run->batch.curve = curve;
    run->batch.ops = isa->ops(curve->field);
    run->batch.size = plan->size;
}

int ossl_ec2_run_plan(EC2_RUN *run, const EC2_CURVE *curve)
{
    const unsigned int cpu = ossl_ec2_cpu();
    const int backend = ossl_ec2_backend(), id = curve->field->id;

    if (backend == EC2_BACKEND_LEGACY)
        return 0;
    ossl_ec2_run_init(run, curve, ossl_ec2_batch_isa(cpu, backend, curve->field));
    return backend != EC2_BACKEND_AUTO
        || run->isa->plans[id].batch_cost < ossl_ec2_single_isa(cpu)->plans[id].single_cost;
}

static size_t items_size(const EC2_RUN *run)
{
    return run->batch.size * (2 * sizeof(EC2_SCALAR) + sizeof(EC2_POINT));
}

size_t ossl_ec2_run_memory(const EC2_RUN *run)
{
    const size_t windows = (run->batch.curve->n.bits + run->window - 1) / run->window;

    return items_size(run) + EC2_ALIGN + ossl_ec2_batch_scratch(&run->batch, windows);
}

int ossl_ec2_run_attach(EC2_RUN *run, OSSL_LIB_CTX *libctx, void *memory)
{
    run->k = memory;
    run->k_inverse = run->k + run->batch.size;
    run->points = (EC2_POINT *)(run->k_inverse + run->batch.size);
    run->batch.scratch = ec2_align(run->points + run->batch.size);
    run->table = ossl_ec2_batch_table(libctx, run->batch.curve, run->window);
    return run->table != NULL;
}

void ossl_ec2_run_keys(const EC2_RUN *run, size_t count)
{
    ossl_ec2_batch_comb(&run->batch, run->points, run->k, run->table, count, 0);
}

void ossl_ec2_run_nonces(const EC2_RUN *run, size_t count)
{
    const EC2_CURVE *curve = run->batch.curve;
    size_t i;

    ossl_ec2_batch_comb(&run->batch, run->points, run->k, run->table, count,
        EC2_X_ONLY);
    ossl_ec2_scalar_inv_batch(&curve->n, run->k_inverse, run->k, count);
    for (i = 0; i < count; i++)
        ossl_ec2_ecdsa_r(curve, &run->k[i], &run->points[i]);
    ossl_ec2_burn_stack();
}
