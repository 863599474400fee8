/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Word-sliced lanes, for batches.  A W has one 64-bit word of each of W_LANES
 * elements, and a block is a W for each word.  So a shift across words needs no
 * shuffle, and an odd number of words wastes nothing.
 *
 * The multiplier takes one word from each 128 bits, so a product of two W takes
 * two instructions.  w_low() and w_high() sort their halves back into lanes.
 */

#ifndef OSSL_CRYPTO_EC_CLMUL_LANES_H
#define OSSL_CRYPTO_EC_CLMUL_LANES_H

#define W_BYTES (V_BITS / 8)
#define W_LANES (V_BITS / 64)
#define W_CALL static EC2_NOINLINE V_TARGET

typedef uint64_t W __attribute__((vector_size(W_BYTES), may_alias));

static const W w_zeros = { 0 };

#define w_zero() w_zeros
#define w_same(a) (a)
#define w_xor(a, b) ((a) ^ (b))
#define w_and(a, mask) ((a) & (uint64_t)(mask))
#define w_shl(a, n) ((a) << (n))
#define w_shr(a, n) ((a) >> (n))

#if V_BITS == 512 && !defined(EC2_SIMDE)
#define w_funnel(high, low, n) ((W)_mm512_shldi_epi64((V)(high), (V)(low), n))
#else
#define w_funnel(high, low, n) ((high) << (n) ^ (low) >> (64 - (n)))
#endif

#ifdef V_COMPACT

#define W_OF(v) __extension__({ const V limb = (v); (W) { limb.l, limb.h }; })
#define w_mul_even(a, b) W_OF(mul_words((a)[0], (b)[0]))
#define w_mul_odd(a, b) W_OF(mul_words((a)[1], (b)[1]))
#define w_low(even, odd) ((W) { (even)[0], (odd)[0] })
#define w_high(even, odd) ((W) { (even)[1], (odd)[1] })
#define w_square_low(a) ((W) { spread((a)[0] & 0xffffffff), spread((a)[1] & 0xffffffff) })
#define w_square_high(a) ((W) { spread((a)[0] >> 32), spread((a)[1] >> 32) })
#define w_bytes(p) ((W) { ec2_barrier((p)[0] * EACH_BYTE), ec2_barrier((p)[1] * EACH_BYTE) })
#define w_equals(a, n) ((W) { ec2_mask_zero((a)[0] ^ (n)*EACH_BYTE), ec2_mask_zero((a)[1] ^ (n)*EACH_BYTE) })

#else

typedef uint8_t BYTES __attribute__((vector_size(W_BYTES), may_alias));

#define w_mul_even(a, b) ((W)v_mul_ll((V)(a), (V)(b)))
#define w_mul_odd(a, b) ((W)v_mul_hh((V)(a), (V)(b)))
#define w_low(even, odd) ((W)v_pair_ll((V)(even), (V)(odd)))
#define w_high(even, odd) ((W)v_pair_hh((V)(even), (V)(odd)))

#define w_shuffle(table, selector) ((W)v_shuffle((V)(table), (V)(selector)))
#define w_selector(index, n) ((W)v_selector((V)(index), n))
#define w_zip_low(bits, a, b) ((W)v_zip_low(bits, (V)(a), (V)(b)))
#define w_zip_high(bits, a, b) ((W)v_zip_high(bits, (V)(a), (V)(b)))

#if V_BITS == 512 && !defined(EC2_SIMDE)
/* Each byte takes the four bits from one offset, and a shuffle of a register spreads them. */
#define W_SPREAD(a, offsets) \
    ((W)_mm512_permutexvar_epi8(_mm512_multishift_epi64_epi8(v_splat(offsets), (V)(a)), v_dup(spread_nibble)))
#define w_square_low(a) W_SPREAD(a, 0x1c1814100c080400)
#define w_square_high(a) W_SPREAD(a, 0x3c3834302c282420)
#elif defined(__aarch64__) || V_BITS == 512
#define w_square_low(a) w_low(w_mul_even(a, a), w_mul_odd(a, a))
#define w_square_high(a) w_high(w_mul_even(a, a), w_mul_odd(a, a))
#else
/* Where the multiplier is the scarce unit, shuffles spread each nibble instead. */
#define W_HALVES(a) MM(shuffle_epi32)((V)(a), 0xd8)
#define w_square_low(a) ((W)v_sqr_l(W_HALVES(a)))
#define w_square_high(a) ((W)v_sqr_h(W_HALVES(a)))
#endif

static const uint64_t w_lane_numbers[8] EC2_ALIGNED = {
    0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303,
    0x0404040404040404, 0x0505050505050505, 0x0606060606060606, 0x0707070707070707
};

EC2_INLINE uint64_t w_lane_bytes(const uint8_t *p)
{
    uint64_t bytes = 0;

    memcpy(&bytes, p, W_LANES);
    return bytes;
}

/* p[i] in every byte of lane i; and, of such a value, a mask of the lanes that have n. */
#define w_bytes(p) w_shuffle(w_zeros + w_lane_bytes(p), *(const W *)w_lane_numbers)
#define w_equals(a, n) ((W)((BYTES)(a) == (uint8_t)(n)))

#endif

#define EACH_BYTE UINT64_C(0x0101010101010101)

#endif
