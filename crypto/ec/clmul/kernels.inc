/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Builds the whole back end for one ISA.  The including file defines:
 *
 * V_ISA(name)        the full name of an export
 * V_BITS             in a register
 * V_ALL_FIELDS       0 if it serves only the major fields
 * V_TARGET           the attribute that enables the instructions
 * V_COMPACT          optional: multiplication is so slow that only size matters
 * V                  a register: one limb, of two words, for each lane
 *
 * v_zero(), v_splat(c)      0, and the word c in every word
 * v_dup(p)                  the limb (p[0], p[1]) in every lane
 * v_xor(a, b), v_and(a, b)
 * v_xor3(a, b, c)           optional: a + b + c in one instruction
 * v_select(mask, a, b)      optional: mask ? a : b in one instruction, for a mask of whole bytes
 * v_shl(a, n), v_shr(a, n)  each word shifted by a constant from 1 to 63
 * v_pair_{ll,hh,hl}(a, b)   the limb made of a word of a and a word of b
 * v_mul_{ll,hh,lh}(a, b)    the carry-less product of those words
 * v_sqr_{l,h}(a)            the carry-less square of one word
 * v_fold_{ll,lh,hl,hh}(a, b)  as v_mul, where b is public and mostly sparse
 * v_bytes(p)                p[i] in every byte of lane i
 * v_dec(a), v_is_zero(a)    on such a register: each byte less 1; a mask
 * v_sign(a)                 all ones in each word whose top bit is set
 * v_lanes(p, at)            lane i of the register at p[i] + at, in each lane i
 * v_next(a)                 each lane gets the next one's limb
 *
 * Unless V_COMPACT, within each lane:
 *
 * v_selector(index, n)      for v_shuffle(): each byte less 16 n, if that is below 16
 * v_shuffle(a, selector)    those bytes of a, and 0 for the others
 * v_zip_{low,high}(bits, a, b)  a half of a and of b, interleaved in cells of 8, 16 or 32 bits
 *
 * With two lanes or more:
 *
 * v_permute(a, i, j, ...)   (ai, aj, ...), for a constant index for each lane
 * v_mix(lanes, a, b)        b in the lanes whose bit is set in a constant, and a elsewhere
 * v_swap(a), v_blend(a, b)  (a1, a0) and (a0, b1), in each pair of lanes
 * v_down(a)                 (a1, 0), with just two lanes
 *
 * It also has the macros of the generated formulas.
 */

#define V_LANES (V_BITS / 128)
#define V_INLINE EC2_INLINE V_TARGET
#define V_CALL static EC2_NOINLINE V_TARGET
#define V_OPTIONAL static __attribute__((unused)) V_TARGET
/* Only short products are worth copying into a loop, and only if they are fast. */
#if defined(V_COMPACT) || defined(EC2_SIMDE)
#define V_IS_FAST 0
#define V_SHORT V_CALL
#else
#define V_IS_FAST 1
#define V_SHORT V_INLINE
#endif
/* Four lanes have the registers for longer ones, and few fields. */
#if V_LANES == 4
#define V_MEDIUM V_SHORT
#else
#define V_MEDIUM V_CALL
#endif
#define V_PASTE(name, limbs) name##limbs
#define V_BY_WIDTH(name, limbs) V_PASTE(name, limbs)

/*
 * Evaluates its argument for i = 0, ..., LIMBS - 1.  A loop would keep arrays
 * out of registers at -O2, and gcc 12 misapplies "#pragma GCC unroll" to the
 * loop around it.
 */
#define ONE_LIMB(n, ...)                    \
    if (n < LIMBS) {                        \
        const int i __attribute__((unused)) \
        = n % LIMBS;                        \
                                            \
        __VA_ARGS__;                        \
    }
#define EACH_LIMB(...)           \
    do {                         \
        ONE_LIMB(0, __VA_ARGS__) \
        ONE_LIMB(1, __VA_ARGS__) \
        ONE_LIMB(2, __VA_ARGS__) \
        ONE_LIMB(3, __VA_ARGS__) \
        ONE_LIMB(4, __VA_ARGS__) \
        ONE_LIMB(5, __VA_ARGS__) \
    } while (0)

#define IN(a) ((const V *)(a))
#define OUT(r) ((V *)(r))
#define LOAD_LIMBS V_BY_WIDTH(load_limbs, LIMBS)
#define COPY(r, a) EACH_LIMB(OUT(r)[i] = IN(a)[i])

#ifndef v_xor3
#define v_xor3(a, b, c) v_xor(v_xor(a, b), c)
#endif

#ifndef v_select
V_INLINE V v_select(V mask, V a, V b)
{
    return v_xor(b, v_and(mask, v_xor(a, b)));
}
#endif

#if V_LANES == 1
#define v_lanes(p, at) IN((p)[0] + (at))[0]
#define v_next(a) (a)
#endif

#if V_ALL_FIELDS
#define V_IF_ALL_FIELDS(ops) ops
#else
#define V_IF_ALL_FIELDS(ops) NULL
#endif

/* What the code of a width needs to know of a kernel. */
typedef struct {
    EC2_SINGLE_OPS single;
    void (*mul1)(const EC2_FIELD *f, V *r, const V *a, const V *b);
    void (*sqr1)(const EC2_FIELD *f, V *r, const V *a);
} KERNEL_OPS;

#define KERNEL_OF(gf) ((const KERNEL_OPS *)(gf)->ops)

/* Sets limb i of a term, which is negated in the lanes of the mask. */
V_INLINE void put_xs(EC2_XS_TERM *r, size_t i, V x, V s, V z, V t, V minus)
{
    *(OUT(&r->p.x) + i) = x;
    *(OUT(&r->p.s) + i) = v_xor(s, v_and(minus, t));
    *(OUT(&r->p.z) + i) = z;
    *(OUT(&r->t) + i) = t;
}

#include "comb_gather.inc"

#define LIMBS 1
#include "width.inc"
#define LIMBS 2
#include "width.inc"
#define LIMBS 3
#include "width.inc"
#define LIMBS 4
#include "width.inc"
#define LIMBS 5
#include "width.inc"
#define LIMBS 6
#include "width.inc"

/* Generated: each kernel's mul1() and sqr1(), followed by field.inc. */
#include "clmul_fields.inc"

#if V_LANES <= 2
#include "gls254.inc"
#endif

EC2_SINGLE_OPS_FN V_ISA(single);

const EC2_SINGLE_OPS *V_ISA(single)(const EC2_FIELD *field)
{
    if (field->id >= 0)
        return fixed_kernels[field->id];
#if V_ALL_FIELDS
    if (field->words >= MIN_SHORT_WORDS && field->words <= MAX_SHORT_WORDS
        && ec2_words_zero(field->tail + 2, EC2_WORDS - 2) != 0)
        return short_kernels[field->words - MIN_SHORT_WORDS];
    return barrett_kernels[field->words - 1];
#else
    return NULL;
#endif
}
