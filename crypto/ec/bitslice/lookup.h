/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Look-up in a public table by a secret index in each lane.
 *
 * Take the entries in groups of eight.  Within a group, one bit of the entry is
 * a Boolean function of the index's three low bits, and the eight entries spell
 * out its truth table.  There are only 256 such functions, so we compute them
 * all, once.  A slice of the result is then the sum over the groups of
 *
 *     (the index is in this group) & function[truth table],
 *
 * in which only the table's contents steer an address.
 */

#ifndef OSSL_CRYPTO_EC_BITSLICE_LOOKUP_H
#define OSSL_CRYPTO_EC_BITSLICE_LOOKUP_H

#include "../ec2/kernel/sizes.h"
#include "transpose.h"

#define LOOKUP_GROUPS ((1 << (EC2_MAX_WINDOW - 1)) / 8)

typedef struct {
    VEC function[256];
    VEC in_group[LOOKUP_GROUPS];
    /* Byte k of truth[g][j] is for bit j of byte k of a piece of group g. */
    VEC truth[LOOKUP_GROUPS][8];
    VEC index[8];
    VEC is_entry[8];
} LOOKUP;

/* hot[i] = (the number with these bits is i), for i < count, a power of two */
KERNEL void decode(VEC *hot, size_t count, const VEC *bits)
{
    size_t known, i;

    hot[0] = ~VEC_ZERO();
    for (known = 1; known < count; known *= 2, bits++) {
        LOOP(i, known)
        {
            hot[known + i] = hot[i] & *bits;
            hot[i] ^= hot[known + i];
        }
    }
}

KERNEL void lookup_prepare(LOOKUP *s, size_t groups, const uint8_t *index)
{
    size_t entry, known, i;

    slice_bytes(s->index, index);
    decode(s->is_entry, 8, s->index);
    decode(s->in_group, groups, s->index + 3);
    s->function[0] = VEC_ZERO();
    for (entry = 0, known = 1; entry < 8; entry++, known *= 2) {
        VEC is_entry = s->is_entry[entry];

        for (i = 0; i < known; i++)
            s->function[known + i] = s->function[i] ^ is_entry;
    }
}

/* Sets s->truth from a piece of each entry, of at most VEC_WORDS words. */
KERNEL void lookup_piece(LOOKUP *s, const uint64_t *piece, size_t words,
    size_t stride, size_t entries)
{
    VEC *truth = (VEC *)s->truth;
    size_t groups = (entries + 7) / 8, i;

    if (words < VEC_WORDS || entries < 8)
        memset(truth, 0, groups * sizeof(s->truth[0]));
    for (i = 0; i < entries; i++, piece += stride) {
        if (words == VEC_WORDS)
            memcpy(truth + i, piece, VEC_BYTES);
        else /* an entry is a multiple of four words, so this is half of eight */
            memcpy(truth + i, piece, VEC_BYTES / 2);
    }
    transpose_bytes(truth, groups);
}

/* r[0..7] = the slices of byte k of the piece, in memory order */
static VEC_TARGET void lookup_byte(VEC *r, const LOOKUP *s, size_t groups,
    size_t k)
{
    const uint8_t *truth = (const uint8_t *)s->truth + k;
    VEC r0, r1, r2, r3, r4, r5, r6, r7;
    size_t g;

    r0 = r1 = r2 = r3 = r4 = r5 = r6 = r7 = VEC_ZERO();
    LOOP(g, groups)
    {
        VEC in_group = s->in_group[g];

        r0 = VEC_XORAND(r0, in_group, s->function[truth[0 * VEC_BYTES]]);
        r1 = VEC_XORAND(r1, in_group, s->function[truth[1 * VEC_BYTES]]);
        r2 = VEC_XORAND(r2, in_group, s->function[truth[2 * VEC_BYTES]]);
        r3 = VEC_XORAND(r3, in_group, s->function[truth[3 * VEC_BYTES]]);
        r4 = VEC_XORAND(r4, in_group, s->function[truth[4 * VEC_BYTES]]);
        r5 = VEC_XORAND(r5, in_group, s->function[truth[5 * VEC_BYTES]]);
        r6 = VEC_XORAND(r6, in_group, s->function[truth[6 * VEC_BYTES]]);
        r7 = VEC_XORAND(r7, in_group, s->function[truth[7 * VEC_BYTES]]);
        truth += sizeof(s->truth[0]);
    }
    r[0] = r0, r[1] = r1, r[2] = r2, r[3] = r3;
    r[4] = r4, r[5] = r5, r[6] = r6, r[7] = r7;
}

/* EC2_BATCH_OPS.lookup for one block; writes m slices, rounded up to eight, of each. */
KERNEL void lookup_block(VEC *x, VEC *y, size_t m, const uint64_t *table,
    size_t entries, const uint8_t *index, LOOKUP *s)
{
    size_t half = (m + 127) / 128 * 2, groups = (entries + 7) / 8;
    size_t start, words, k;

    lookup_prepare(s, groups, index);
    for (start = 0; start < 2 * half; start += words) {
        words = 2 * half - start < VEC_WORDS ? 2 * half - start : VEC_WORDS;
        lookup_piece(s, table + start, words, 2 * half, entries);
        for (k = 0; k < 8 * words; k++) {
            size_t bit = 64 * start + 8 * k;
            VEC *r = bit < 64 * half ? x : y;

            if (bit >= 64 * half)
                bit -= 64 * half;
            if (bit < m)
                lookup_byte(r + bit, s, groups, byte_place(k));
        }
    }
}

#endif
