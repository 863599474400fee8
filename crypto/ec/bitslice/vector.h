/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The primitives of a bitsliced ISA.  A VEC is a whole number of 64-bit words, to
 * each of which C's bitwise operators and shifts apply.  The generated source
 * defines VEC_BYTES, VEC_TARGET, VEC_CONSTRAINT and perhaps VEC_HAS_TERNARY.
 */

#ifndef OSSL_CRYPTO_EC_BITSLICE_VECTOR_H
#define OSSL_CRYPTO_EC_BITSLICE_VECTOR_H

#include <stddef.h>
#include <stdint.h>

#if defined(VEC_HAS_TERNARY) && defined(EC2_SIMDE)
/* For tests on a CPU without AVX-512. */
#include <simde/x86/avx512/ternarylogic.h>
#undef VEC_TARGET
#define VEC_TARGET
#define VEC_TERNARY(x, y, z, table)                                            \
    ((VEC)simde_mm512_ternarylogic_epi64((simde__m512i)(x), (simde__m512i)(y), \
        (simde__m512i)(z), table))
#else
#ifdef VEC_HAS_TERNARY
#include <immintrin.h>
#define VEC_TERNARY(x, y, z, table) \
    ((VEC)_mm512_ternarylogic_epi64((__m512i)(x), (__m512i)(y), (__m512i)(z), table))
#endif
#if SIZE_MAX > UINT32_MAX
#define VEC_REGISTER "+" VEC_CONSTRAINT
#endif
#endif

#if VEC_BYTES == 8
typedef uint64_t VEC;
#else
typedef uint64_t VEC __attribute__((vector_size(VEC_BYTES), may_alias));
#endif

#define VEC_WORDS (VEC_BYTES / 8)
#define VEC_LANES (VEC_BYTES * 8)

static const VEC vec_zero = { 0 };

#define VEC_ZERO() vec_zero
#define VEC_XOR(x, y) ((x) ^ (y))
#define VEC_AND(x, y) ((x) & (y))
#ifdef VEC_TERNARY
#define VEC_XOR3(x, y, z) VEC_TERNARY(x, y, z, 0x96)
#define VEC_XORAND(x, y, z) VEC_TERNARY(x, y, z, 0x78)
#else
#define VEC_XORAND(x, y, z) ((x) ^ ((y) & (z)))
#endif

/*
 * Makes the compiler have x in a register here, and assume nothing about x or
 * memory.  It emits no instruction.  Left to themselves, compilers reorder the
 * generator's schedules and then spill far more.
 */
#ifdef VEC_REGISTER
#define VEC_PIN(x) __asm__ __volatile__(""                \
                                        : VEC_REGISTER(x) \
                                        :                 \
                                        : "memory")
#else
#define VEC_PIN(x) (void)0
#endif

/* Fields share kernels, and copies of one would only crowd the caches. */
#if defined(__clang__)
#define KERNEL static VEC_TARGET __attribute__((noinline))
#define ROLLED _Pragma("clang loop unroll(disable)")
#elif defined(__GNUC__) && __GNUC__ >= 8
#define KERNEL static VEC_TARGET __attribute__((noipa))
#define ROLLED _Pragma("GCC unroll 1")
#else
#define KERNEL static VEC_TARGET
#define ROLLED
#endif

#define LOOP(i, count) ROLLED for (i = 0; i < (count); i++)

#endif
