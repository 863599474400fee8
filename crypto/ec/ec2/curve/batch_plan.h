/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The planner's choices for batches. */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_BATCH_PLAN_H
#define OSSL_CRYPTO_EC_EC2_CURVE_BATCH_PLAN_H

#include "plan.h"

/* |backends| is a set that is not empty.  A field that is not built in gets carry-less lanes. */

/* No ISA, and one item at a time. */
void ossl_ec2_plan_one_by_one(EC2_BATCH *b, const EC2_SINGLE *e);
/* The window and size that were tuned for this ISA, and no memory or table yet. */
void ossl_ec2_plan_tuned(EC2_BATCH *b, const EC2_SINGLE *e, const EC2_ISA *isa);
/* The ISA that is cheapest for full batches of k g. */
const EC2_ISA *ossl_ec2_plan_batch_isa(unsigned int cpu, int backends, const EC2_FIELD *field);
/* The plan for full batches of k g.  Returns 0 if single operations should serve. */
int ossl_ec2_plan_full_batch(EC2_BATCH *b, const EC2_SINGLE *e, unsigned int cpu, int backends);
/* The plan for so many items, which multiply the generator or any points. */
void ossl_ec2_plan_items(EC2_BATCH *b, const EC2_SINGLE *e, unsigned int cpu, int backends,
    size_t count, int any_points);
size_t ossl_ec2_whole_blocks(const EC2_BATCH *b, size_t count);

/* Whether so many multiples of a point with a table should be computed together. */
int ossl_ec2_plan_comb(const EC2_BATCH *b, size_t count);
/* For so many multiples of any points. */
EC2_ALGORITHM ossl_ec2_plan_points(const EC2_BATCH *b, size_t count);
/* The window of a table that so many multiples of one point would repay, or 0. */
int ossl_ec2_plan_own_table(const EC2_BATCH *b, size_t count);

#endif
