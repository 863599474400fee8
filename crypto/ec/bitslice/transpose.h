/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Transposition between one value per lane and one slice per bit.
 *
 * Lane j * VEC_BYTES + k of a slice is bit j of its byte k, in memory order.
 * An array with a byte for each lane is then eight VECs, and turns into slices
 * without any bit leaving its byte.
 */

#ifndef OSSL_CRYPTO_EC_BITSLICE_TRANSPOSE_H
#define OSSL_CRYPTO_EC_BITSLICE_TRANSPOSE_H

#include "../ec2/kernel/batch_ops.h"
#include "vector.h"

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* Where byte k of a word lies in memory, counting from the least significant */
static size_t byte_place(size_t k)
{
    static const union {
        uint64_t word;
        uint8_t bytes[8];
    } order = { 1 };

    return order.bytes[0] == 1 ? k : k ^ 7;
}

/* Swaps the bits of y under |mask| with those |shift| places higher in x. */
#define SWAP_BITS(x, y, shift, mask)                        \
    do {                                                    \
        VEC difference = (((x) >> (shift)) ^ (y)) & (mask); \
                                                            \
        (y) ^= difference;                                  \
        (x) ^= difference << (shift);                       \
    } while (0)

/*
 * Transposes the 8 x 8 matrices whose rows lie |step| apart in x and whose
 * entries are |width| bits wide.  Mask m<n> picks every other run of n entries.
 */
#define TRANSPOSE_8X8(x, step, width, m1, m2, m4)                             \
    do {                                                                      \
        VEC x0 = (x)[0], x1 = (x)[step], x2 = (x)[2 * (step)];                \
        VEC x3 = (x)[3 * (step)], x4 = (x)[4 * (step)], x5 = (x)[5 * (step)]; \
        VEC x6 = (x)[6 * (step)], x7 = (x)[7 * (step)];                       \
                                                                              \
        SWAP_BITS(x0, x1, width, m1);                                         \
        SWAP_BITS(x2, x3, width, m1);                                         \
        SWAP_BITS(x4, x5, width, m1);                                         \
        SWAP_BITS(x6, x7, width, m1);                                         \
        SWAP_BITS(x0, x2, 2 * (width), m2);                                   \
        SWAP_BITS(x1, x3, 2 * (width), m2);                                   \
        SWAP_BITS(x4, x6, 2 * (width), m2);                                   \
        SWAP_BITS(x5, x7, 2 * (width), m2);                                   \
        SWAP_BITS(x0, x4, 4 * (width), m4);                                   \
        SWAP_BITS(x1, x5, 4 * (width), m4);                                   \
        SWAP_BITS(x2, x6, 4 * (width), m4);                                   \
        SWAP_BITS(x3, x7, 4 * (width), m4);                                   \
        (x)[0] = x0, (x)[step] = x1, (x)[2 * (step)] = x2;                    \
        (x)[3 * (step)] = x3, (x)[4 * (step)] = x4, (x)[5 * (step)] = x5;     \
        (x)[6 * (step)] = x6, (x)[7 * (step)] = x7;                           \
    } while (0)

/* In each byte, and in each group of 8 VECs, swaps bit i of x[j] for bit j of x[i]. */
KERNEL void transpose_bytes(VEC *x, size_t groups)
{
    for (; groups > 0; groups--, x += 8)
        TRANSPOSE_8X8(x, 1, 1, EACH_BYTE(0x55), EACH_BYTE(0x33), EACH_BYTE(0x0f));
}

/* The same in each word, for 64 VECs. */
KERNEL void transpose_words(VEC *x)
{
    size_t i;

    transpose_bytes(x, 8);
    LOOP(i, 8)
    {
        TRANSPOSE_8X8(x + i, 8, 8, UINT64_C(0x00ff00ff00ff00ff),
            UINT64_C(0x0000ffff0000ffff), UINT64_C(0x00000000ffffffff));
    }
}

/* The lane that is bit i of word w of a slice */
static size_t lane_at(size_t w, size_t i)
{
    return i % 8 * VEC_BYTES + 8 * w + byte_place(i / 8);
}

/* x[i] = bit i of one word of the elements for the lanes from |first| on, for 64 slices */
KERNEL void slice_words(VEC *x, const EC2_ELEMENT *in, size_t stride, size_t count,
    size_t first, size_t word)
{
    uint64_t *words = (uint64_t *)x;
    size_t i, w;

    LOOP(i, 64)
    {
        for (w = 0; w < VEC_WORDS; w++)
            words[i * VEC_WORDS + w] = ec2_element_for(in, stride, count, first + lane_at(w, i))->w[word];
    }
    transpose_words(x);
}

/* The reverse, which overwrites x. */
KERNEL void unslice_words(EC2_ELEMENT *out, size_t stride, size_t count, size_t first,
    size_t word, VEC *x)
{
    const uint64_t *words = (const uint64_t *)x;
    size_t i, w;

    transpose_words(x);
    LOOP(i, 64)
    {
        for (w = 0; w < VEC_WORDS; w++)
            if (first + lane_at(w, i) < count)
                ec2_element_at(out, stride, first + lane_at(w, i))->w[word] = words[i * VEC_WORDS + w];
    }
}

/* x[i] = bit i of in[lane], for 8 slices */
static void slice_bytes(VEC *x, const uint8_t *in)
{
    memcpy(x, in, VEC_LANES);
    transpose_bytes(x, 1);
}

#endif
