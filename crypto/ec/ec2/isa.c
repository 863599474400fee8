/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "isa.h"

/* Generated: EC2_ISA_NAME and an array of EC2_PLAN for each ISA that is built. */
#include "plans.inc"

#define ISA(backend, BACKEND, name, needs)                                   \
    {                                                                        \
#name, BACKEND, needs, ossl_ec2_##backend##_##name, backend##_##name \
    }
#define CLMUL(name, needs) ISA(clmul, EC2_CLMUL, name, needs)
#define BITSLICE(name, needs) ISA(bitslice, EC2_BITSLICE, name, needs)

const EC2_ISA ossl_ec2_isas[] = {
    CLMUL(portable, 0),
#ifdef EC2_ISA_PMULL
    CLMUL(pmull, EC2_CPU_NEON | EC2_CPU_PMULL),
#endif
#ifdef EC2_ISA_PCLMUL
    CLMUL(pclmul, EC2_CPU_PCLMUL),
#endif
#ifdef EC2_ISA_VPCLMUL
    CLMUL(vpclmul, EC2_CPU_PCLMUL | EC2_CPU_VPCLMUL | EC2_CPU_AVX2),
#endif
#ifdef EC2_ISA_VPCLMUL512
    CLMUL(vpclmul512,
        EC2_CPU_PCLMUL | EC2_CPU_VPCLMUL | EC2_CPU_AVX2 | EC2_CPU_AVX512),
#endif
    BITSLICE(portable, 0),
#ifdef EC2_ISA_NEON
    BITSLICE(neon, EC2_CPU_NEON),
#endif
#ifdef EC2_ISA_SSE2
    BITSLICE(sse2, EC2_CPU_SSE2),
#endif
#ifdef EC2_ISA_AVX2
    BITSLICE(avx2, EC2_CPU_AVX2),
#endif
#ifdef EC2_ISA_AVX512
    BITSLICE(avx512, EC2_CPU_AVX2 | EC2_CPU_AVX512),
#endif
};

#define ISA_COUNT (sizeof(ossl_ec2_isas) / sizeof(ossl_ec2_isas[0]))

const size_t ossl_ec2_isa_count = ISA_COUNT;

const EC2_ISA *ossl_ec2_single_isa(unsigned int cpu)
{
    const EC2_ISA *isa = &ossl_ec2_isas[ISA_COUNT - 1];

    while (!ec2_isa_runs(isa, cpu) || isa->plans[0].single_cost == 0)
        isa--;
    return isa;
}

const EC2_ISA *ossl_ec2_batch_isa(unsigned int cpu, int backends,
    const EC2_FIELD *field)
{
    const EC2_ISA *isa, *best = NULL;
    const int id = field->id;

    for (isa = ossl_ec2_isas; isa < ossl_ec2_isas + ISA_COUNT; isa++)
        if ((isa->backend & backends) != 0 && ec2_isa_runs(isa, cpu)
            && (best == NULL
                || isa->plans[id].batch_cost < best->plans[id].batch_cost))
            best = isa;
    return best;
}
