/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* How batches follow demand, and what they may cost.  Costs are the tuner's: no test is timed. */

#include "ec2_poolutil.h"
#include "ec2/runtime/budget.h"

#define LIFETIME (20 * MILLISECOND)
#define LOAD_CALLS 128

static EC_KEY *key;
static EC2_JOB full;

static const EC2_TUNING *tuning_of(const EC2_ISA *isa)
{
    return &isa->tuning[full.batch.single.gf.field->id];
}

/* Leaves the back end to the library, and no pool yet.  Returns 0 if there would be none. */
static int start(int nid)
{
    ec2p_start(0, EC2_POOL_AUTO);
    ossl_ec2_set_backend(EC2_BACKEND_AUTO);
    key = ec2p_key(nid);
    if (!ossl_ec2_pool_plan(&full, ossl_ec2_builtin(key->group)))
        return 0;
    while (!ossl_ec2_count_call(NULL, full.batch.single.curve, ossl_ec2_budget_table_calls(&full.batch)))
        continue;
    return 1;
}

#define START(nid)                                                                             \
    do {                                                                                       \
        EC2P_NEED_POOL();                                                                      \
        if (!start(nid))                                                                       \
            return ec2p_finish(1) ? TEST_skip("single operations are faster on this CPU") : 0; \
    } while (0)

/* Wherever the burst ends, its batches have cost at most a tenth more than they saved. */
static int test_bursts_pay(int i)
{
    const EC2_TASK kind = i % 2 == 0 ? EC2_TASK_SIGN : EC2_TASK_KEYGEN;
    uint64_t calls, alone, batched, first = 0, last = 0, before = 0;
    EC2_POOL_STATS stats = { 0 };
    size_t limit;
    int ok = 1;

    START(i < 2 ? NID_sect163k1 : NID_sect233r1);
    alone = tuning_of(full.batch.single.isa)->single_cost;
    batched = tuning_of(full.batch.isa)->batch_cost;
    limit = ossl_ec2_budget_limit(&full.batch, kind == EC2_TASK_SIGN ? full.batch.size : LOAD_CALLS);
    for (calls = 1; ok && last < limit && calls < 20000; calls++) {
        ok = TEST_int_ne(ec2p_use_unchecked(key, kind, NULL), 0);
        stats = ec2p_stats(NULL);
        if (stats.computed > before) {
            last = stats.computed - before;
            before = stats.computed;
            first = first == 0 ? calls : first;
        }
        ok = ok && TEST_uint64_t_le(10 * (stats.computed * batched + (calls - stats.taken) * alone), 11 * calls * alone);
    }
    return ec2p_finish(ok && TEST_uint64_t_ge(last, limit)
        && TEST_uint64_t_gt(first, limit < LOAD_CALLS ? limit : LOAD_CALLS)
        && TEST_int_eq(ec2p_use(key, kind, NULL), EC2P_POOLED));
}

/* A short program must not pay for the table either. */
static int test_table_waits(void)
{
    OSSL_LIB_CTX *libctx;
    EC_KEY *own;
    int ok;

    START(NID_sect113r1);
    EC2T_MUST((libctx = OSSL_LIB_CTX_new()) != NULL);
    own = ec2p_key_in(libctx, key);
    ok = TEST_int_eq(ec2p_load(own, EC2_TASK_SIGN, ossl_ec2_budget_table_calls(&full.batch), 0), 0)
        && TEST_int_gt(ec2p_load(own, EC2_TASK_SIGN, 10000, 0), 0);
    EC_KEY_free(own);
    OSSL_LIB_CTX_free(libctx);
    return ec2p_finish(ok);
}

/* Credit and small batches must not let a pool serve less load than a full batch needs. */
static int test_light_load(void)
{
    size_t enough, tenths;
    int ok;

    START(NID_sect113r1);
    enough = full.batch.size < LOAD_CALLS ? full.batch.size : LOAD_CALLS;
    ok = TEST_int_eq(ec2p_load(key, EC2_TASK_SIGN, 3000, LIFETIME / enough + 1), 0)
        && TEST_int_gt(ec2p_load(key, EC2_TASK_SIGN, 10000, 0), 0);
    /* The load falls so gently that every batch is mostly used. */
    for (tenths = 2; ok && tenths < 30; tenths++)
        ok = TEST_int_ge(ec2p_load(key, EC2_TASK_SIGN, 300, tenths * LIFETIME / 10 / enough), 0);
    return ec2p_finish(ok && TEST_size_t_eq(ec2p_entry_bytes(), 0));
}

/* A steady load gets batches that it can use up. */
static int test_moderate_load(void)
{
    const size_t calls = 5000;
    EC2_POOL_STATS before, after;
    uint64_t gap;
    int ok;

    START(NID_sect163k1);
    gap = LIFETIME / (2 * full.batch.ops->lanes + LOAD_CALLS + 40);
    ok = TEST_int_gt(ec2p_load(key, EC2_TASK_SIGN, 4 * calls, gap), 0);
    before = ec2p_stats(NULL);
    ok = ok && TEST_int_eq(ec2p_load(key, EC2_TASK_SIGN, calls, gap), (int)calls);
    after = ec2p_stats(NULL);
    return ec2p_finish(ok && TEST_uint64_t_le(after.computed - before.computed, calls * 9 / 8));
}

/* With both kinds of pool.  A block of bitsliced lanes may need more. */
static int test_idle_thread(int i)
{
    static const int nids[] = { NID_sect163k1, NID_sect233r1, NID_sect283k1 };
    const size_t page = 4096;

    EC2P_NEED_POOL();
    ec2p_start(0, EC2_POOL_ALWAYS);
    key = ec2p_key(nids[i]);
    return ec2p_finish(TEST_int_eq(ec2p_load(key, EC2_TASK_SIGN, 2, 0), 2)
        && TEST_int_eq(ec2p_load(key, EC2_TASK_KEYGEN, 2, 0), 2)
        && TEST_size_t_le(ec2p_entry_bytes(), 64 * 1024 - 3 * page)
        && TEST_size_t_le(sizeof(EC2_THREAD), 3 * page - 1024));
}

static int test_all_scratch_lent(void)
{
    EC2_AREA **areas;
    size_t count = 0;
    int ok;

    EC2P_NEED_POOL();
    ec2p_start(0, EC2_POOL_ALWAYS);
    key = ec2p_key(CURVE);
    areas = ec2t_memory((17 + 2 * ossl_ec2_os_cores()) * sizeof(*areas));
    while ((areas[count] = ossl_ec2_scratch_borrow(ossl_ec2_scratch(NULL), NULL)) != NULL)
        count++;
    ok = TEST_int_eq(ec2p_use(key, EC2_TASK_SIGN, NULL), EC2P_SINGLE);
    while (count > 0)
        ossl_ec2_scratch_return(areas[--count]);
    return ec2p_finish(ok && TEST_int_eq(ec2p_use(key, EC2_TASK_SIGN, NULL), EC2P_POOLED));
}

int setup_tests(void)
{
    ADD_ALL_TESTS(test_bursts_pay, 4);
    ADD_TEST(test_table_waits);
    ADD_TEST(test_light_load);
    ADD_TEST(test_moderate_load);
    ADD_ALL_TESTS(test_idle_thread, 3);
    ADD_TEST(test_all_scratch_lent);
    return 1;
}
