/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The primitives of kernels.inc in plain C.  They are constant time wherever
 * the CPU's integer multiplication is.
 */

#include "clmul_local.h"

#define V_COMPACT

typedef struct {
    uint64_t l, h;
} __attribute__((may_alias)) V;

EC2_INLINE V v_pair(uint64_t l, uint64_t h)
{
    return (V) { l, h };
}

EC2_INLINE V v_xor(V a, V b)
{
    return v_pair(a.l ^ b.l, a.h ^ b.h);
}

EC2_INLINE V v_and(V a, V b)
{
    return v_pair(a.l & b.l, a.h & b.h);
}

EC2_INLINE V v_splat(uint64_t c)
{
    return v_pair(c, c);
}

/*
 * Integer multiplication is carry-less for as long as the carries have room to
 * die.  Each factor is dealt into four parts that keep every fourth bit; at
 * most 15 terms then meet in a column, and their sum fits in the 4 bits.
 */
#define PART(i) (UINT64_C(0x1111111111111111) << ((i)&3))
#define COLUMN(type, a, b, i)                     \
    ((type)((a)&PART(0)) * ((b)&PART(i))          \
        ^ (type)((a)&PART(1)) * ((b)&PART(i + 3)) \
        ^ (type)((a)&PART(2)) * ((b)&PART(i + 2)) \
        ^ (type)((a)&PART(3)) * ((b)&PART(i + 1)))

#ifdef __SIZEOF_INT128__
__extension__ typedef unsigned __int128 WIDE;

static EC2_NOINLINE V mul_words(uint64_t a, uint64_t b)
{
    /* 16 terms could meet, so the lowest 4 bits of a are taken apart. */
    const uint64_t high = a & ~(uint64_t)15, low = a & 15;
    V r = v_splat(0);
    int i;

    _Pragma("GCC unroll 4") for (i = 0; i < 4; i++)
    {
        const WIDE column = COLUMN(WIDE, high, b, i), rest = (WIDE)low * (b & PART(i));

        r.l ^= ((uint64_t)column & PART(i)) ^ (uint64_t)rest;
        r.h ^= ((uint64_t)(column >> 64) & PART(i)) ^ (uint64_t)(rest >> 64);
    }
    return r;
}
#else
static EC2_NOINLINE uint64_t mul_halves(uint32_t a, uint32_t b)
{
    uint64_t r = 0;
    int i;

    for (i = 0; i < 4; i++)
        r |= COLUMN(uint64_t, a, b, i) & PART(i);
    return r;
}

static EC2_NOINLINE V mul_words(uint64_t a, uint64_t b)
{
    const uint64_t l = mul_halves((uint32_t)a, (uint32_t)b);
    const uint64_t h = mul_halves((uint32_t)(a >> 32), (uint32_t)(b >> 32));
    const uint64_t middle = l ^ h
        ^ mul_halves((uint32_t)(a ^ a >> 32), (uint32_t)(b ^ b >> 32));

    return v_pair(l ^ middle << 32, h ^ middle >> 32);
}
#endif

/* Moves bit i of a 32-bit value to bit 2i. */
EC2_INLINE uint64_t spread(uint64_t a)
{
    a = (a | a << 16) & UINT64_C(0x0000ffff0000ffff);
    a = (a | a << 8) & UINT64_C(0x00ff00ff00ff00ff);
    a = (a | a << 4) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    a = (a | a << 2) & UINT64_C(0x3333333333333333);
    return (a | a << 1) & UINT64_C(0x5555555555555555);
}

static EC2_NOINLINE __attribute__((unused)) V sqr_word(uint64_t a)
{
    return v_pair(spread(a & 0xffffffff), spread(a >> 32));
}

/* The time depends on the number of terms in the public factor. */
static EC2_NOINLINE __attribute__((unused)) V fold_word(uint64_t a, uint64_t factor)
{
    V r = v_splat(0);

    for (; factor != 0; factor &= factor - 1) {
        const int n = __builtin_ctzll(factor);

        r.l ^= a << n;
        r.h ^= a >> 1 >> (63 - n);
    }
    return r;
}

#define v_zero() v_splat(0)
#define v_dup(p) v_pair((p)[0], (p)[1])
#define v_shl(a, n) v_pair((a).l << (n), (a).h << (n))
#define v_shr(a, n) v_pair((a).l >> (n), (a).h >> (n))
#define v_pair_ll(a, b) v_pair((a).l, (b).l)
#define v_pair_hh(a, b) v_pair((a).h, (b).h)
#define v_pair_hl(a, b) v_pair((a).h, (b).l)
#define v_mul_ll(a, b) mul_words((a).l, (b).l)
#define v_mul_lh(a, b) mul_words((a).l, (b).h)
#define v_mul_hh(a, b) mul_words((a).h, (b).h)
#define v_sqr_l(a) sqr_word((a).l)
#define v_sqr_h(a) sqr_word((a).h)
#define v_fold_ll(a, b) fold_word((a).l, (b).l)
#define v_fold_lh(a, b) fold_word((a).l, (b).h)
#define v_fold_hl(a, b) fold_word((a).h, (b).l)
#define v_fold_hh(a, b) fold_word((a).h, (b).h)
#define v_bytes(p) v_splat(ec2_barrier(*(p)*UINT64_C(0x0101010101010101)))
#define v_sign(a) v_pair(ec2_mask_bit((a).l >> 63), ec2_mask_bit((a).h >> 63))
#define v_dec(a) v_splat(ec2_barrier((a).l - 1)) /* or it may end the loop */
#define v_is_zero(a) v_splat(ec2_mask_zero((a).l & 0xff))
