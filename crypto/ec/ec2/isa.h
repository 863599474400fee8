/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The ISAs that were built, and which of them to use. */

#ifndef OSSL_CRYPTO_EC_EC2_ISA_H
#define OSSL_CRYPTO_EC_EC2_ISA_H

#include "curve.h"

/* What a CPU can run, as a set of bits. */
#define EC2_CPU_SSE2 0x01
#define EC2_CPU_AVX2 0x02
#define EC2_CPU_AVX512 0x04 /* F, BW and VL */
#define EC2_CPU_PCLMUL 0x08 /* with SSSE3 */
#define EC2_CPU_VPCLMUL 0x10
#define EC2_CPU_NEON 0x20
#define EC2_CPU_PMULL 0x40

/* Back ends, also as a set of bits. */
#define EC2_BITSLICE 1
#define EC2_CLMUL 2

/* The tuner's findings for one field on one ISA.  Only ratios of costs count. */
typedef struct {
    uint16_t window;
    uint16_t size; /* of a batch */
    uint32_t batch_cost; /* of one k * G in a full batch */
    uint32_t single_cost; /* of one k * G alone, or 0 if the ISA has no such path */
} EC2_PLAN;

typedef struct {
    const char *name;
    int backend;
    unsigned int needs;
    EC2_OPS_FN *ops;
    const EC2_PLAN *plans; /* by field id */
} EC2_ISA;

/* Within a back end, later ones are wider.  The first runs everywhere. */
extern const EC2_ISA ossl_ec2_isas[];
extern const size_t ossl_ec2_isa_count;

EC2_INLINE int ec2_isa_runs(const EC2_ISA *isa, unsigned int cpu)
{
    return (isa->needs & ~cpu) == 0;
}

/* Neither returns NULL.  |backends| is not empty, and the field is built in. */
const EC2_ISA *ossl_ec2_single_isa(unsigned int cpu);
const EC2_ISA *ossl_ec2_batch_isa(unsigned int cpu, int backends,
    const EC2_FIELD *field);

#endif
