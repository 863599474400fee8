/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "crypto/ec2.h"
#include "internal/cryptlib.h"
#include "internal/thread_once.h"
#include "../curve/batch_plan.h" /* series: batch */
#include "../curve/plan.h"
#include "atomic.h"
#include "settings.h"

#if defined(OPENSSL_CPUID_OBJ) && defined(__aarch64__)
#include "../../../arm_arch.h"
#endif

static CRYPTO_ONCE config_once = CRYPTO_ONCE_STATIC_INIT;
static TSAN_QUALIFIER int is_read, backend_setting, cpu_found, cpu_setting;
static TSAN_QUALIFIER int pool_setting; /* series: pool */
static TSAN_QUALIFIER unsigned int epoch;

/* OPENSSL_ia32cap and OPENSSL_armcap have been applied to these bits. */
static unsigned int find_cpu(void)
{
    unsigned int cpu = 0;

#if defined(OPENSSL_CPUID_OBJ) && defined(__x86_64__)
#define HAS(word, bit, feature) (OPENSSL_ia32cap_P[word] >> (bit)&1 ? EC2_CPU_##feature : 0)
    OPENSSL_cpuid_setup();
    cpu = HAS(0, 26, SSE2) | HAS(1, 1, PCLMULQDQ) | HAS(1, 9, SSSE3)
        | (HAS(1, 28, AVX2) & HAS(2, 5, AVX2)) | HAS(2, 16, AVX512F) | HAS(2, 30, AVX512BW)
        | HAS(2, 31, AVX512VL) | HAS(3, 10, VPCLMULQDQ) | HAS(3, 1, AVX512VBMI)
        | HAS(3, 6, AVX512_VBMI2);
#elif defined(OPENSSL_CPUID_OBJ) && defined(__aarch64__)
    OPENSSL_cpuid_setup();
    if ((OPENSSL_armcap_P & ARMV7_NEON) != 0)
        cpu |= EC2_CPU_ASIMD;
    if ((OPENSSL_armcap_P & ARMV8_PMULL) != 0)
        cpu |= EC2_CPU_PMULL;
#endif
    return cpu;
}

static int says(const char *value, const char *word)
{
    return value != NULL && OPENSSL_strcasecmp(value, word) == 0;
}

DEFINE_RUN_ONCE_STATIC(read_config)
{
    const char *backend = ossl_safe_getenv("OPENSSL_EC2_BACKEND");
    const char *pool = ossl_safe_getenv("OPENSSL_EC2_POOL"); /* series: pool */

    if (says(backend, "legacy"))
        backend_setting = EC2_BACKEND_LEGACY;
    else if (says(backend, "bitslice"))
        backend_setting = EC2_BITSLICE;
    else if (says(backend, "clmul"))
        backend_setting = EC2_CLMUL;
    else
        backend_setting = EC2_BACKEND_AUTO;

    /* series: begin pool */
    /* A misspelt "off" must not leave the pool on. */
    if (pool == NULL || *pool == '\0' || says(pool, "auto"))
        pool_setting = EC2_POOL_AUTO;
    else if (says(pool, "on"))
        pool_setting = EC2_POOL_ON;
    else
        pool_setting = says(pool, "always") ? EC2_POOL_ALWAYS : EC2_POOL_OFF;
    /* series: end */

    cpu_setting = cpu_found = (int)find_cpu();
    tsan_st_rel(&is_read, 1);
    return 1;
}

/* Should the first reading fail, zeros mean that only the legacy code runs. */
static int get(TSAN_QUALIFIER int *setting)
{
    return tsan_ld_acq(&is_read) || RUN_ONCE(&config_once, read_config)
        ? tsan_load(setting)
        : 0;
}

static void set(TSAN_QUALIFIER int *setting, int value)
{
    if (RUN_ONCE(&config_once, read_config))
        tsan_store(setting, value);
    ossl_ec2_new_epoch();
}

int ossl_ec2_backend(void)
{
    return get(&backend_setting);
}

void ossl_ec2_set_backend(int backend)
{
    set(&backend_setting, backend);
}

/* series: begin pool */
EC2_POOL_MODE ossl_ec2_pool_mode(void)
{
    return (EC2_POOL_MODE)get(&pool_setting);
}

void ossl_ec2_set_pool_mode(EC2_POOL_MODE mode)
{
    set(&pool_setting, mode);
}
/* series: end */

unsigned int ossl_ec2_cpu(void)
{
    return (unsigned int)get(&cpu_setting);
}

void ossl_ec2_set_cpu(unsigned int mask)
{
    set(&cpu_setting, (int)(get(&cpu_found) & mask));
}

void ossl_ec2_new_epoch(void)
{
    ec2_add_ordered(&epoch, 1);
}

unsigned int ossl_ec2_epoch(void)
{
    return tsan_ld_acq(&epoch);
}

void ossl_ec2_single(EC2_SINGLE *e, const EC2_CURVE *curve)
{
    ec2_single_init(e, curve, ossl_ec2_plan_single_isa(ossl_ec2_cpu()));
}

/* series: begin batch */
int ossl_ec2_pool_plan(EC2_JOB *job, const EC2_CURVE *curve)
{
    const int backends = ossl_ec2_backend();
    EC2_SINGLE e;

    ossl_ec2_single(&e, curve);
    return backends != EC2_BACKEND_LEGACY
        && ossl_ec2_plan_pool(&job->batch, &e, ossl_ec2_cpu(), backends);
}
/* series: end */
