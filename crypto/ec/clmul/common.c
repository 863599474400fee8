/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "clmul_local.h"

/* Where word i of a lane lies among blocks of so many lanes and bytes. */
EC2_INLINE size_t word_at(size_t lanes, size_t size, size_t lane, size_t i)
{
    return lane / lanes * (size / sizeof(uint64_t)) + 2 * (lane % lanes)
        + (i & ~(size_t)1) * lanes + (i & 1);
}

/*
 * r = the lane that starts at |in|, fully reduced.  Only the last word has terms
 * from z^m up, and each pass lowers them by the gap between f's two highest terms.
 */
static void finish(const EC2_FIELD *field, uint64_t *r, const uint64_t *in, size_t lanes)
{
    const unsigned int *exponents = (const unsigned int *)field->exponents, *e;
    const int last = field->words - 1, used = field->m - 64 * last;
    int i, excess;

    for (i = 0; i <= last; i++)
        r[i] = in[word_at(lanes, 0, 0, i)];
    for (excess = 64 - used; excess > 0; excess -= (int)(exponents[0] - exponents[1])) {
        const uint64_t high = r[last] >> used;

        r[last] ^= high << used;
        for (e = exponents; *e++ != 0;) {
            r[*e / 64] ^= high << (*e % 64);
            if ((int)*e / 64 < last)
                r[*e / 64 + 1] ^= high >> 1 >> (63 - *e % 64);
        }
    }
}

void ossl_ec2_clmul_store(const EC2_GF *f, EC2_ELEMENT *r, const EC2_BLOCK *a, size_t lane)
{
    finish(f->field, r->w, a->w + 2 * lane, f->ops->lanes);
}

void ossl_ec2_clmul_is_zero(const EC2_GF *f, uint8_t *mask, const EC2_BLOCK *a)
{
    EC2_ELEMENT t;
    size_t lane;

    for (lane = 0; lane < f->ops->lanes; lane++) {
        ossl_ec2_clmul_store(f, &t, a, lane);
        mask[lane] = (uint8_t)ec2_words_zero(t.w, f->field->words);
    }
}
