/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * How batches follow demand.  These tests count entries, and know nothing of what they
 * cost: the benchmark's bursts show that.
 */

#include "ec2_poolutil.h"
#include "ec2/pool/scratch.h"

#define LIFETIME (20 * MILLISECOND)

static EC_KEY *key;

static void start(int i, EC2_POOL_MODE mode, int nid)
{
    ec2p_start(i, mode);
    key = ec2p_key(nid);
}

/* Wherever a burst ends, it wastes no more than it has used and a first batch. */
static int test_burst(int i)
{
    uint64_t calls, start_call = 0, first = 0, last = 0, computed = 0;
    int ok = 1;

    EC2P_NEED_POOL();
    start(i, EC2_POOL_ON, CURVE);
    for (calls = 1; ok && calls <= 3000; calls++) {
        EC2_POOL_STATS stats;

        ok = TEST_int_ne(ec2p_use_unchecked(key, KIND(i), NULL), 0);
        stats = ec2p_stats(NULL);
        if (stats.computed > computed) {
            const uint64_t size = stats.computed - computed;

            if (first == 0) {
                first = size;
                start_call = calls;
            }
            ok = ok && TEST_uint64_t_ge(size, last);
            last = size;
            computed = stats.computed;
        }
        ok = ok && TEST_uint64_t_le(stats.computed - stats.taken, stats.taken + first)
            && TEST_uint64_t_eq(stats.taken, first == 0 ? 0 : calls - start_call + 1);
    }
    /* Only a block of bitsliced lanes may put the start off. */
    if (i % EC2P_BACKENDS == 0)
        ok = ok && TEST_uint64_t_eq(start_call, 257) && TEST_uint64_t_le(first, 32);
    ok = ok && TEST_uint64_t_gt(start_call, 2 * first);
    /* The batches have grown as large as they can be. */
    ossl_ec2_set_pool_mode(EC2_POOL_ALWAYS);
    return ec2p_finish(ok && TEST_int_eq(ec2p_use(key, KIND(i), NULL), EC2P_POOLED)
        && TEST_uint64_t_eq(ec2p_stats(NULL).computed - computed, last));
}

/* A pause ends the run, and the next starts as small as the first. */
static int test_bursts_start_small(int i)
{
    uint64_t first, before;
    int ok;

    EC2P_NEED_POOL();
    start(i, EC2_POOL_ON, CURVE);
    ok = TEST_int_eq(ec2p_load(key, KIND(i), ec2p_run_calls(key) + 1, 0), 1);
    first = ec2p_stats(NULL).computed;
    ok = ok && TEST_int_eq(ec2p_load(key, KIND(i), 1000, 0), 1000);
    before = ec2p_stats(NULL).computed;
    ec2p_wait(2 * LIFETIME);
    return ec2p_finish(ok && TEST_int_eq(ec2p_load(key, KIND(i), ec2p_run_calls(key) + 1, 0), 1)
        && TEST_uint64_t_eq(ec2p_stats(NULL).computed - before, first));
}

/* A thousand calls a second get no pool, and ten thousand do. */
static int test_light_load(int i)
{
    EC2P_NEED_POOL();
    start(i, EC2_POOL_ON, NID_sect113r1);
    return ec2p_finish(TEST_int_eq(ec2p_load(key, KIND(i), 3000, MILLISECOND), 0)
        && TEST_size_t_eq(ec2p_entry_bytes(), 0)
        && TEST_int_gt(ec2p_load(key, KIND(i), 3000, MILLISECOND / 10), 0));
}

/* Where one call takes a millisecond, that is no idle time. */
static int test_slow_cpu(void)
{
    EC2P_NEED_POOL();
    start(1, EC2_POOL_ON, NID_sect571k1);
    ossl_ec2_set_cpu(0);
    return ec2p_finish(TEST_int_eq(ec2p_load(key, EC2_TASK_SIGN, ec2p_run_calls(key) + 1, MILLISECOND), 1));
}

/* What the thread has on the heap is what it gives back. */
static size_t stop_thread(void)
{
    const size_t heap = ec2p_heap_bytes();

    OPENSSL_thread_stop();
    return heap - ec2p_heap_bytes();
}

/* With both kinds of pool.  A block of bitsliced lanes may need more. */
static int test_idle_thread(int i)
{
    static const int nids[] = { NID_sect163k1, NID_sect233r1, NID_sect283k1 };
    size_t entries, held;
    unsigned char byte;

    EC2P_NEED_POOL();
    start(0, EC2_POOL_ALWAYS, nids[i]);
    if (!TEST_int_eq(ec2p_load(key, EC2_TASK_SIGN, 2, 0), 2)
        || !TEST_int_eq(ec2p_load(key, EC2_TASK_KEYGEN, 2, 0), 2))
        return ec2p_finish(0);
    entries = ec2p_entry_bytes();
    held = entries + stop_thread();
    /* OpenSSL's own share is a thread's generator and error queue, whose sizes depend on the release. */
    ERR_clear_error();
    return ec2p_finish(TEST_int_gt(RAND_priv_bytes(&byte, 1), 0) && TEST_size_t_le(held - stop_thread(), 64 * 1024));
}

static int test_all_scratch_lent(void)
{
    EC2_AREA **areas;
    size_t count = 0;
    int ok;

    EC2P_NEED_POOL();
    start(0, EC2_POOL_ALWAYS, CURVE);
    areas = ec2t_memory((17 + 2 * ossl_ec2_os_cores()) * sizeof(*areas));
    while ((areas[count] = ossl_ec2_scratch_borrow(NULL, 0)) != NULL)
        count++;
    ok = TEST_int_eq(ec2p_use(key, EC2_TASK_SIGN, NULL), EC2P_SINGLE);
    while (count > 0)
        ossl_ec2_scratch_return(areas[--count]);
    return ec2p_finish(ok && TEST_int_eq(ec2p_use(key, EC2_TASK_SIGN, NULL), EC2P_POOLED));
}

int setup_tests(void)
{
    ADD_ALL_TESTS(test_burst, VARIANTS);
    ADD_ALL_TESTS(test_bursts_start_small, VARIANTS);
    ADD_ALL_TESTS(test_light_load, VARIANTS);
    ADD_TEST(test_slow_cpu);
    ADD_ALL_TESTS(test_idle_thread, 3);
    ADD_TEST(test_all_scratch_lent);
    return 1;
}
