/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../curve/batch_plan.h"
#include "budget.h"

#define ALLOWANCE 10 /* each call earns a single k * G over this */

/* So many single k * G go on what any refill does: inverting, and bringing the table back. */
#define REFILL_COST 4
/* So many single k * G build one point of a table, times the bits of n. */
#define TABLE_POINT_COST 15

/* In cycles, as measured in a virtual machine, where the kernel is dear. */
#define ENTROPY_COST 5000
#define MAPPING_COST 72000 /* with its first page, and unmapping it */
#define PAGE_COST 12000
#define PAGE 4096

#define LIMITED_WORDS 5
#define MAX_REFILL_COST UINT64_C(2200000) /* under a millisecond */

static uint64_t single_cost(const EC2_BATCH *plan)
{
    return plan->single.isa->tuning[plan->single.gf.field->id].single_cost;
}

/* A table has 2^(window - 1) points for each window. */
size_t ossl_ec2_budget_table_calls(const EC2_BATCH *plan)
{
    return ((size_t)ALLOWANCE * TABLE_POINT_COST << (plan->window - 1)) / plan->window;
}

void ossl_ec2_budget_earn(EC2_BUDGET *budget, const EC2_BATCH *plan, size_t singles, size_t taken)
{
    budget->credit += single_cost(plan) * (singles + (ALLOWANCE + 1) * taken) / ALLOWANCE;
}

static uint64_t work_cost(const EC2_BATCH *plan, size_t size)
{
    return ossl_ec2_plan_comb_cost(plan, size) + REFILL_COST * single_cost(plan) + ENTROPY_COST;
}

static uint64_t pages_cost(size_t paid, size_t bytes)
{
    if (bytes <= paid)
        return 0;
    return (paid == 0 ? MAPPING_COST : 0) + (uint64_t)(bytes - paid) * PAGE_COST / PAGE;
}

/* Rounds down, but to no less than one. */
static size_t in_whole_blocks(const EC2_BATCH *plan, size_t size)
{
    const size_t lanes = plan->ops->lanes;

    return size > lanes ? size - size % lanes : lanes;
}

size_t ossl_ec2_budget_spend(EC2_BUDGET *budget, const EC2_BATCH *plan, EC2_TASK task,
    size_t entry_size, size_t wanted)
{
    size_t size = in_whole_blocks(plan, wanted);
    EC2_JOB job;

    if (budget->credit < budget->needed)
        return 0;
    job.batch = *plan;
    /* A batch that is too small for its inversions would lose even if it were used up. */
    for (; work_cost(plan, size) < size * single_cost(plan); size = in_whole_blocks(plan, size * 3 / 4)) {
        const size_t entry_bytes = size * entry_size;
        size_t scratch_bytes;

        job.batch.size = size;
        scratch_bytes = ossl_ec2_job_size(&job, task);
        budget->needed = work_cost(plan, size) + pages_cost(budget->entry_bytes, entry_bytes)
            + pages_cost(budget->scratch_bytes, scratch_bytes);
        if (budget->needed <= budget->credit) {
            budget->credit -= budget->needed;
            budget->needed = 0;
            if (entry_bytes > budget->entry_bytes)
                budget->entry_bytes = entry_bytes;
            if (scratch_bytes > budget->scratch_bytes)
                budget->scratch_bytes = scratch_bytes;
            return size;
        }
        if (size == plan->ops->lanes)
            break;
    }
    return 0;
}

/* A back end that the user has named is not held to the time. */
size_t ossl_ec2_budget_limit(const EC2_BATCH *plan, size_t room)
{
    const size_t lanes = plan->ops->lanes;
    const size_t in_time = (size_t)(MAX_REFILL_COST * plan->size / work_cost(plan, plan->size));
    size_t size = plan->size < room ? plan->size : room;

    if (plan->single.gf.field->words > LIMITED_WORDS)
        return plan->size;
    if (!plan->forced && size > in_time && in_time >= lanes)
        size = in_time;
    return in_whole_blocks(plan, size);
}
