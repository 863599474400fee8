/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../curve/batch.h"
#include "../curve/batch_plan.h"
#include "job.h"

static void *array_if(int wanted, const EC2_JOB *job, EC2_LAYOUT *layout, size_t size)
{
    return wanted ? ec2_reserve(layout, job->batch.size, size) : NULL;
}

void ossl_ec2_job_lay_out(EC2_JOB *job, EC2_LAYOUT *layout, EC2_TASK task)
{
    const int verify = task == EC2_TASK_VERIFY, derive = task == EC2_TASK_DERIVE;
    const int ecdsa = verify || task == EC2_TASK_SIGN;

    job->k = array_if(!verify, job, layout, sizeof(*job->k));
    job->p = array_if(1, job, layout, sizeof(*job->p));
    job->blinds = array_if(derive, job, layout, sizeof(*job->blinds));
    job->inverse = array_if(ecdsa, job, layout, sizeof(*job->inverse));
    job->r = array_if(ecdsa, job, layout, sizeof(*job->r));
    job->s = array_if(verify, job, layout, sizeof(*job->s));
    job->z = array_if(verify, job, layout, sizeof(*job->z));
    job->spare[0] = array_if(verify, job, layout, sizeof(EC2_POINT));
    job->spare[1] = array_if(verify, job, layout, sizeof(EC2_POINT));
    job->verdicts = array_if(verify, job, layout, sizeof(*job->verdicts));
    job->in_subgroup = 0;
    job->batch.scratch_size = ossl_ec2_batch_scratch(&job->batch, verify || derive);
    job->batch.scratch = ec2_reserve(layout, 1, job->batch.scratch_size);
}

size_t ossl_ec2_job_size(const EC2_JOB *job, EC2_TASK task)
{
    EC2_LAYOUT layout = ec2_layout(NULL, 0);
    EC2_JOB copy = *job;

    ossl_ec2_job_lay_out(&copy, &layout, task);
    return layout.used;
}

void ossl_ec2_job_of_one(EC2_JOB *job, EC2_ITEM *item, const EC2_SINGLE *e)
{
    ossl_ec2_plan_one_by_one(&job->batch, e);
    job->k = &item->k;
    job->p = &item->p;
    job->blinds = NULL;
    job->inverse = &item->inverse;
    job->r = &item->r;
    job->s = &item->s;
    job->z = &item->z;
    job->spare[0] = job->spare[1] = NULL;
    job->verdicts = &item->verdict;
    job->in_subgroup = 0;
}
