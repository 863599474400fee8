/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* What a pool does when the machine's generation changes, and where nothing would tell. */

#include "ec2_poolutil.h"
#include <fcntl.h>
#include <unistd.h>
#include <sys/stat.h>
#include <openssl/ec2.h> /* series: pool-api */
#include <openssl/evp.h>

/* A stand-in for the vDSO's getrandom(), which leaves the generation where the kernel's does. */
static uint64_t generation;

static ptrdiff_t fake_getrandom(void *out, size_t len, unsigned int flags, void *state,
    size_t state_len)
{
    ((uint64_t *)state)[16] = generation;
    return (ptrdiff_t)len;
}

static const EC2_SIGNAL by_kernel = { "kernel", NULL, fake_getrandom, 0 };
static const EC2_SIGNAL by_device = { "device", &generation, NULL, 0 };
static const EC2_SIGNAL missed = { "none", NULL, NULL, 1 };

static int has_cpu_entropy(void)
{
    unsigned char unused[8];

    return ossl_ec2_os_cpu_entropy(unused, sizeof(unused));
}

#define NEED_SIGNAL(i)                                                     \
    do {                                                                   \
        EC2P_NEED_POOL();                                                  \
        if ((i) >= VARIANTS && !has_cpu_entropy())                         \
            return TEST_skip("a device's signal needs the CPU's entropy"); \
    } while (0)

static EC_KEY *start(int i, EC2_POOL_MODE mode)
{
    ec2p_start(i, mode);
    ossl_ec2_signal_set(i < VARIANTS ? &by_kernel : &by_device);
    generation = 1;
    return ec2p_key(CURVE);
}

/* The clocks stand still, as those of a restored machine may. */
static int change_erases(int i, EC2_POOL_MODE mode)
{
    EC_KEY *key = start(i, mode);
    const size_t size = ec2p_batch_size(key);

    if (!TEST_int_eq(ec2p_load(key, KIND(i), size + 2, 0), 2))
        return ec2p_finish(0);
    generation += UINT64_C(1) << 32;
    return ec2p_finish(TEST_int_eq(ec2p_use(key, KIND(i), NULL), EC2P_SINGLE)
        && TEST_size_t_eq(ec2p_entry_bytes(), 0)
        && TEST_int_eq(ec2p_load(key, KIND(i), size + 1, 0), 2));
}

static int test_change(int i)
{
    NEED_SIGNAL(i);
    return change_erases(i, EC2_POOL_AUTO) && change_erases(i, EC2_POOL_ON);
}

static int change_once(unsigned char *out, size_t len, const unsigned char *additional,
    size_t additional_len)
{
    generation++;
    ec2p_on_draw(NULL, NULL);
    return 1;
}

/* The machine is copied once the entropy has been drawn. */
static int test_change_during_refill(int i)
{
    EC_KEY *key;

    NEED_SIGNAL(i);
    key = start(i, EC2_POOL_ALWAYS);
    ec2p_on_draw(NULL, change_once);
    return ec2p_finish(TEST_int_eq(ec2p_use(key, KIND(i), NULL), EC2P_SINGLE)
        && TEST_size_t_eq(ec2p_entry_bytes(), 0)
        && TEST_int_eq(ec2p_use(key, KIND(i), NULL), EC2P_POOLED));
}

static int test_failed_signal(int i)
{
    EC_KEY *key;
    int ok;

    EC2P_NEED_POOL();
    key = start(i, EC2_POOL_ALWAYS);
    ok = TEST_int_eq(ec2p_use(key, KIND(i), NULL), EC2P_POOLED);
    generation = 0; /* as after a refused system call */
    return ec2p_finish(ok && TEST_int_eq(ec2p_load(key, KIND(i), 3, 0), 0));
}

static size_t entropy_len;

static int note_entropy(unsigned char *out, size_t len, const unsigned char *additional,
    size_t additional_len)
{
    entropy_len = additional_len > 32 && ec2p_is_zero(additional + 32, additional_len - 32)
        ? 0
        : additional_len;
    ec2p_on_draw(NULL, NULL);
    return 1;
}

/* A device's counter may change while the kernel's generator is still the same in each copy. */
static int test_entropy_of_refill(int i)
{
    EC_KEY *key;

    NEED_SIGNAL(i * VARIANTS);
    key = start(i * VARIANTS, EC2_POOL_ALWAYS);
    /* A DRBG that reseeds first, as a new one does, spends the additional input on that. */
    EC2T_MUST(RAND_priv_bytes((unsigned char *)&entropy_len, sizeof(entropy_len)) == 1);
    ec2p_on_draw(NULL, note_entropy);
    return ec2p_finish(TEST_int_eq(ec2p_use(key, EC2_TASK_SIGN, NULL), EC2P_POOLED)
        && TEST_size_t_eq(entropy_len, i == 0 ? 32 : 48));
}

/* series: begin pool-api */
static int info_says(const char *pool, const char *reason, const char *signal)
{
    EVP_PKEY *key = EVP_EC_gen(OBJ_nid2sn(CURVE));
    const int ok = TEST_str_eq(OSSL_EC2_info(NULL, NULL, key, OSSL_EC2_INFO_POOL), pool)
        && TEST_ptr(strstr(OSSL_EC2_info(NULL, NULL, key, OSSL_EC2_INFO_POOL_REASON), reason))
        && TEST_str_eq(OSSL_EC2_info(NULL, NULL, key, OSSL_EC2_INFO_SNAPSHOT_SIGNAL), signal);

    EVP_PKEY_free(key);
    return ok;
}
/* series: end */

static int test_no_signal(int i)
{
    EC_KEY *key;
    size_t size;
    int ok = 1;

    EC2P_NEED_POOL();
    key = start(i, EC2_POOL_AUTO);
    size = ec2p_batch_size(key);
    ok = info_says("auto", "load", "kernel"); /* series: pool-api */
    ossl_ec2_signal_set(&missed);
    ec2p_wait(100 * MILLISECOND);
    ok = ok && TEST_int_eq(ec2p_load(key, KIND(i), size + 2, 0), KIND(i) == EC2_TASK_SIGN ? 0 : 2);
    /* series: begin pool-api */
    ok = ok && info_says("off", "snapshot", "none")
        && TEST_true(OSSL_EC2_set_pool_mode(OSSL_EC2_POOL_ON))
        && TEST_int_eq(OSSL_EC2_get_pool_mode(), OSSL_EC2_POOL_ON)
        && TEST_int_eq(ec2p_load(key, KIND(i), size + 2, 0), 2) && info_says("on", "load", "none");
    /* series: end */
    return ec2p_finish(ok);
}

/* Finding the signal, with files in place of the devices */

static char root[] = "ec2-root-XXXXXX";

static int put_word(const char *path, off_t at, uint64_t word)
{
    const int fd = open(path, O_WRONLY | O_CREAT, 0600);

    return TEST_int_ge(fd, 0) && TEST_true(pwrite(fd, &word, sizeof(word), at) == sizeof(word))
        && TEST_int_eq(close(fd), 0);
}

static int finds(const char *name, uint64_t expected)
{
    EC2_SIGNAL_READER reader = { { 0 } };
    EC2_SIGNAL signal;
    uint64_t found;

    ossl_ec2_signal_find(&signal, "./");
    return TEST_str_eq(signal.name, name) && TEST_true(ossl_ec2_generation(&signal, &reader, &found))
        && TEST_uint64_t_eq(found, expected);
}

static const char *const folders[] = {
    "dev", "sys", "sys/bus", "sys/bus/acpi", "sys/bus/acpi/drivers", "sys/bus/acpi/drivers/vmgenid"
};
static const char *const files[] = { "sys/bus/acpi/drivers/vmgenid/module", "dev/sysgenid", "dev/vmclock0" };

/* The offsets are those of the kernel's vmclock-abi.h. */
static int finds_devices(void)
{
    const uint64_t magic_and_size = UINT64_C(0x10004b4c4356);

    return finds("none", 0) && TEST_int_eq(symlink(".", files[0]), 0) && finds("none", 0)
        && put_word(files[1], 0, 5) && finds("/dev/sysgenid", 5)
        && put_word(files[2], 104, 7) && put_word(files[2], 0, magic_and_size)
        && finds("/dev/sysgenid", 5) /* the flags do not announce a counter */
        && put_word(files[2], 24, 0x100) && finds("/dev/vmclock0", 7)
        && put_word(files[2], 0, magic_and_size + 1) && finds("/dev/sysgenid", 5);
}

static int test_finding(void)
{
    size_t i;
    int ok;

    if (sizeof(long) < 8 || !has_cpu_entropy())
        return TEST_skip("devices need a 64-bit CPU that has entropy");
    if (!TEST_ptr(mkdtemp(root)) || !TEST_int_eq(chdir(root), 0))
        return 0;
    for (i = 0; i < OSSL_NELEM(folders); i++)
        EC2T_MUST(mkdir(folders[i], 0700) == 0);
    ok = finds_devices();
    for (i = 0; i < OSSL_NELEM(files); i++)
        unlink(files[i]);
    for (i = OSSL_NELEM(folders); i > 0; i--)
        rmdir(folders[i - 1]);
    return TEST_int_eq(chdir(".."), 0) && TEST_int_eq(rmdir(root), 0) && ok;
}

/* The kernel reseeds its generator once a minute, as it does for a new generation. */
static int test_real_reseed(void)
{
    EC2_SIGNAL_READER reader = { { 0 } };
    uint64_t first = 0, now = 0;
    EC_KEY *key;
    int ticks, ok;

    EC2P_NEED_POOL();
    if (getenv("EC2_TEST_RESEED") == NULL)
        return TEST_skip("this takes up to two minutes; EC2_TEST_RESEED=1 runs it");
    ossl_ec2_signal_set(NULL);
    if (ossl_ec2_signal()->getrandom == NULL)
        return TEST_skip("this system's signal is %s, not vmgenid", ossl_ec2_signal()->name);
    ec2p_start(0, EC2_POOL_ALWAYS);
    ossl_ec2_signal_set(NULL);
    key = ec2p_key(CURVE);
    ok = TEST_true(ossl_ec2_generation(ossl_ec2_signal(), &reader, &first))
        && TEST_int_eq(ec2p_load(key, EC2_TASK_SIGN, 3, 0), 3)
        && TEST_true(ossl_ec2_generation(ossl_ec2_signal(), &reader, &now));
    if (ok && now != first)
        return ec2p_finish(1) && test_real_reseed();
    ok = ok && TEST_uint64_t_eq(ec2p_stats(NULL).refills, 1);
    for (ticks = 0; ok && now == first && ticks < 1300; ticks++) {
        OSSL_sleep(100);
        ok = TEST_true(ossl_ec2_generation(ossl_ec2_signal(), &reader, &now));
    }
    return ec2p_finish(ok && TEST_uint64_t_ne(now, first)
        && TEST_int_eq(ec2p_use(key, EC2_TASK_SIGN, NULL), EC2P_POOLED)
        && TEST_uint64_t_eq(ec2p_stats(NULL).refills, 2));
}

int setup_tests(void)
{
    ADD_ALL_TESTS(test_change, 2 * VARIANTS);
    ADD_ALL_TESTS(test_change_during_refill, 2 * VARIANTS);
    ADD_ALL_TESTS(test_failed_signal, VARIANTS);
    ADD_ALL_TESTS(test_entropy_of_refill, 2);
    ADD_ALL_TESTS(test_no_signal, VARIANTS);
    ADD_TEST(test_finding);
    ADD_TEST(test_real_reseed);
    return 1;
}
