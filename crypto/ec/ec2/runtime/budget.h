/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * How large a refill may be.  Nobody knows when a burst of calls will end, so a
 * pool spends only what it has earned: a tenth of a single k * G for each call,
 * and the whole of one for each entry that it has served.  Whenever the calls stop,
 * they have then cost at most a tenth more than without a pool.
 */

#ifndef OSSL_CRYPTO_EC_EC2_RUNTIME_BUDGET_H
#define OSSL_CRYPTO_EC_EC2_RUNTIME_BUDGET_H

#include "../scheme/job.h"

/* Starts out zero. */
typedef struct {
    uint64_t credit; /* in cycles */
    uint64_t needed; /* for the smallest refill, when the credit last fell short */
    size_t entry_bytes, scratch_bytes; /* whose pages are paid for */
} EC2_BUDGET;

/* The calls that pay for the generator's table, once in each context. */
size_t ossl_ec2_budget_table_calls(const EC2_BATCH *plan);
void ossl_ec2_budget_earn(EC2_BUDGET *budget, const EC2_BATCH *plan, size_t singles, size_t taken);
/* Pays for a refill of at most |wanted| entries, or one block.  Returns its size, or 0. */
size_t ossl_ec2_budget_spend(EC2_BUDGET *budget, const EC2_BATCH *plan, EC2_TASK task,
    size_t entry_size, size_t wanted);

/*
 * The size of the largest refill.  On fields of up to 320 bits it keeps within a
 * millisecond and |room| entries, unless a single block of lanes exceeds them.
 */
size_t ossl_ec2_budget_limit(const EC2_BATCH *plan, size_t room);

#endif
