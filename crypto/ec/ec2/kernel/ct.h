/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Constant-time helpers for the layers that do not depend on OpenSSL. */

#ifndef OSSL_CRYPTO_EC_EC2_KERNEL_CT_H
#define OSSL_CRYPTO_EC_EC2_KERNEL_CT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include "check.h"
#include "sizes.h"

#define EC2_INLINE static inline __attribute__((always_inline, unused))
#define EC2_NOINLINE __attribute__((noinline))
#define EC2_ALIGNED __attribute__((aligned(EC2_ALIGN)))

/* Runs a statement with the public |words| as a constant for the usual sizes, so that its loops unroll. */
#define EC2_WITH_WORDS(count, statement)                               \
    switch (count) {                                                   \
        EC2_SIZE_CASE(case 3, const size_t words = 3, statement);      \
        EC2_SIZE_CASE(case 4, const size_t words = 4, statement);      \
        EC2_SIZE_CASE(case 5, const size_t words = 5, statement);      \
        EC2_SIZE_CASE(case 7, const size_t words = 7, statement);      \
        EC2_SIZE_CASE(case 9, const size_t words = 9, statement);      \
        EC2_SIZE_CASE(default, const size_t words = count, statement); \
    }
#define EC2_SIZE_CASE(label, declaration, statement) \
    label : {                                        \
        declaration;                                 \
        statement;                                   \
    } break

/*
 * The constant-time checks treat secrets as undefined memory.  EC2_SECRET marks
 * a secret where it is born.  EC2_DECLASSIFY releases a value that was computed
 * from one; each use says why that is safe.
 */
#if defined(EC2_CT_VALGRIND)
#include <valgrind/memcheck.h>
#define EC2_SECRET(p, len) ((void)VALGRIND_MAKE_MEM_UNDEFINED(p, len))
#define EC2_DECLASSIFY(p, len) ((void)VALGRIND_MAKE_MEM_DEFINED(p, len))
#elif defined(EC2_CT_MSAN)
#include <sanitizer/msan_interface.h>
#define EC2_SECRET(p, len) __msan_poison(p, len)
#define EC2_DECLASSIFY(p, len) __msan_unpoison(p, len)
#else
#define EC2_SECRET(p, len) ((void)0)
#define EC2_DECLASSIFY(p, len) ((void)0)
#endif

/* Hides a value from the optimiser, which might turn a mask into a branch. */
EC2_INLINE uint64_t ec2_barrier(uint64_t a)
{
#ifdef EC2_CT_MSAN
    /* MemorySanitizer takes any operand of an asm for a use. */
    volatile uint64_t hidden = a;

    return hidden;
#else
    __asm__(""
            : "+r"(a));
    return a;
#endif
}

/* All ones if the lowest bit of a is set, else zero. */
EC2_INLINE uint64_t ec2_mask_bit(uint64_t a)
{
#ifdef EC2_CT_MSAN
    /* MemorySanitizer follows a secret bit through a shift, but not through a borrow. */
    return (uint64_t)((int64_t)ec2_barrier(a << 63) >> 63);
#else
    return ec2_barrier(0 - (a & 1));
#endif
}

/* All ones if a is zero, else zero. */
EC2_INLINE uint64_t ec2_mask_zero(uint64_t a)
{
    return ec2_mask_bit((~a & (a - 1)) >> 63);
}

/* All ones if all n words are zero, else zero. */
EC2_INLINE uint64_t ec2_words_zero(const uint64_t *a, size_t n)
{
    uint64_t any = 0;

    while (n-- > 0)
        any |= a[n];
    return ec2_mask_zero(any);
}

/* r = mask ? a : b */
EC2_INLINE void ec2_words_select(uint64_t *r, uint64_t mask, const uint64_t *a,
    const uint64_t *b, size_t n)
{
    size_t i;

    for (i = 0; i < n; i++)
        r[i] = b[i] ^ (mask & (a[i] ^ b[i]));
}

/* Bits |at| to |at| + |count| - 1 of k, for a count of at most 64. */
EC2_INLINE uint64_t ec2_words_bits(const uint64_t *k, size_t at, size_t count)
{
    uint64_t bits = k[at / 64] >> (at % 64);

    if (at % 64 + count > 64)
        bits |= k[at / 64 + 1] << (64 - at % 64);
    return bits & (~(uint64_t)0 >> (64 - count));
}

/* Makes a mask public, as 1 or 0.  The caller says why that is safe. */
EC2_INLINE int ec2_reveal(uint64_t mask)
{
    EC2_DECLASSIFY(&mask, sizeof(mask));
    return mask != 0;
}

/* A memset that the optimiser keeps; several times OPENSSL_cleanse's speed. */
EC2_INLINE void ec2_wipe(void *p, size_t len)
{
    __asm__(""
            : "+r"(len)); /* a known length would give a slow "rep stos" */
    memset(p, 0, len);
    __asm__ __volatile__(""
                         :
                         : "r"(p)
                         : "memory");
}

#endif
