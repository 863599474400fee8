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

#include "../ec2/kernel/batch_ops.h"
#include "transpose.h"

#define LOOKUP_GROUPS ((1 << (EC2_MAX_WINDOW - 1)) / 8)

typedef struct {
    VEC function[256];
    VEC in_group[LOOKUP_GROUPS];
    /* For one plane: byte j of truth[g] is for bit j of the entries in group g. */
    uint64_t truth[LOOKUP_GROUPS];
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

/* Sets s->truth from a plane, by transposing each 8 x 8 bits. */
KERNEL void lookup_plane(LOOKUP *s, const uint8_t *plane, size_t groups)
{
    size_t g, i;

    for (g = 0; g < groups; g++, plane += 8) {
        uint64_t x = 0, t;

        for (i = 0; i < 8; i++)
            ((uint8_t *)&x)[byte_place(i)] = plane[i];
        t = (x ^ x >> 7) & UINT64_C(0x00aa00aa00aa00aa);
        x ^= t ^ t << 7;
        t = (x ^ x >> 14) & UINT64_C(0x0000cccc0000cccc);
        x ^= t ^ t << 14;
        t = (x ^ x >> 28) & UINT64_C(0x00000000f0f0f0f0);
        s->truth[g] = x ^ t ^ t << 28;
    }
}

/* r[0..7] = the slices of that plane's byte */
static VEC_TARGET void lookup_byte(VEC *r, const LOOKUP *s, size_t groups)
{
    const uint8_t *truth = (const uint8_t *)s->truth;
    VEC r0, r1, r2, r3, r4, r5, r6, r7;
    size_t g;

    r0 = r1 = r2 = r3 = r4 = r5 = r6 = r7 = VEC_ZERO();
    LOOP(g, groups)
    {
        VEC in_group = s->in_group[g];

        r0 = VEC_XORAND(r0, in_group, s->function[truth[byte_place(0)]]);
        r1 = VEC_XORAND(r1, in_group, s->function[truth[byte_place(1)]]);
        r2 = VEC_XORAND(r2, in_group, s->function[truth[byte_place(2)]]);
        r3 = VEC_XORAND(r3, in_group, s->function[truth[byte_place(3)]]);
        r4 = VEC_XORAND(r4, in_group, s->function[truth[byte_place(4)]]);
        r5 = VEC_XORAND(r5, in_group, s->function[truth[byte_place(5)]]);
        r6 = VEC_XORAND(r6, in_group, s->function[truth[byte_place(6)]]);
        r7 = VEC_XORAND(r7, in_group, s->function[truth[byte_place(7)]]);
        truth += sizeof(s->truth[0]);
    }
    r[0] = r0, r[1] = r1, r[2] = r2, r[3] = r3;
    r[4] = r4, r[5] = r5, r[6] = r6, r[7] = r7;
}

/* For one block.  Writes m slices of x and of y, rounded up to eight. */
KERNEL void lookup_block(VEC *x, VEC *y, const EC2_FIELD *field, const uint8_t *table,
    size_t entries, const uint8_t *index, LOOKUP *s)
{
    size_t groups = (entries + 7) / 8, i;

    lookup_prepare(s, groups, index);
    for (i = 0; 8 * i < (size_t)field->m; i++) {
        lookup_plane(s, table + i * entries, groups);
        lookup_byte(x + 8 * i, s, groups);
        lookup_plane(s, table + (ec2_planes(field) + i) * entries, groups);
        lookup_byte(y + 8 * i, s, groups);
    }
}

#endif
