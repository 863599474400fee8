/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The primitives of the ISA that EC2_BITSLICE_<ISA> names.
 *
 * A VEC is a whole number of 64-bit words, to each of which C's bitwise
 * operators and shifts apply.  An ISA supplies its size, the attribute that
 * lets a function use it, and the asm constraint for one of its registers.
 */

#ifndef OSSL_CRYPTO_EC_BITSLICE_VECTOR_H
#define OSSL_CRYPTO_EC_BITSLICE_VECTOR_H

#include <stddef.h>
#include <stdint.h>

#if defined(EC2_BITSLICE_PORTABLE)
#define VEC_BYTES 8
#define VEC_TARGET
#if defined(__GNUC__) && SIZE_MAX > UINT32_MAX
#define VEC_REGISTER "+r"
#endif

#elif defined(EC2_BITSLICE_SSE2)
#define VEC_BYTES 16
#define VEC_TARGET __attribute__((target("sse2")))
#define VEC_REGISTER "+x"

#elif defined(EC2_BITSLICE_AVX2)
#define VEC_BYTES 32
#define VEC_TARGET __attribute__((target("avx2")))
#define VEC_REGISTER "+x"

#elif defined(EC2_BITSLICE_AVX512) && defined(EC2_SIMDE)
/* For tests on a CPU without AVX-512. */
#include <simde/x86/avx512/ternarylogic.h>
#define VEC_BYTES 64
#define VEC_TARGET
#define VEC_TERNARY(x, y, z, table)                                            \
    ((VEC)simde_mm512_ternarylogic_epi64((simde__m512i)(x), (simde__m512i)(y), \
        (simde__m512i)(z), table))

#elif defined(EC2_BITSLICE_AVX512)
#include <immintrin.h>
#define VEC_BYTES 64
#define VEC_TARGET __attribute__((target("avx512f")))
#define VEC_REGISTER "+v"
#define VEC_TERNARY(x, y, z, table) \
    ((VEC)_mm512_ternarylogic_epi64((__m512i)(x), (__m512i)(y), (__m512i)(z), table))

#elif defined(EC2_BITSLICE_NEON)
#define VEC_BYTES 16
#define VEC_TARGET
#define VEC_REGISTER "+w"

#else
#error "No ISA is selected"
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
