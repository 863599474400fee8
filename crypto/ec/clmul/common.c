/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The operations that need no instruction beyond those behind mul and sqr. */

#include "clmul_local.h"

typedef struct {
    uint64_t w[EC2_CLMUL_MAX_LANES * EC2_WORDS];
} EC2_ALIGNED BLOCK;

/* Where word i of lane 0 lies in a block.  Lane j's is 2j words later. */
EC2_INLINE size_t word_at(size_t lanes, size_t i)
{
    return (i & ~(size_t)1) * lanes + (i & 1);
}

static size_t block_words(const EC2_VEC *v)
{
    return v->ops->block_size / sizeof(uint64_t);
}

void ossl_ec2_clmul_load(const EC2_VEC *v, void *r, const uint64_t *in,
    size_t stride)
{
    size_t lanes = v->ops->lanes, words = v->field->words, block, lane, i;
    uint64_t *out = r;

    for (block = 0; block < v->blocks; block++, out += block_words(v)) {
        for (lane = 0; lane < lanes; lane++, in += stride) {
            for (i = 0; i < words; i += 2) {
                out[i * lanes + 2 * lane] = in[i];
                out[i * lanes + 2 * lane + 1] = i + 1 < words ? in[i + 1] : 0;
            }
        }
    }
}

/*
 * r = a lane of a block, fully reduced.  Only the last word has terms from z^m
 * up, and each pass lowers them by the gap between f's two highest terms.
 */
static void finish(const EC2_VEC *v, uint64_t *r, const uint64_t *block, size_t lane)
{
    const unsigned int *exponents = (const unsigned int *)v->field->exponents, *e;
    const int last = v->field->words - 1, used = v->field->m - 64 * last;
    int i, excess;

    for (i = 0; i <= last; i++)
        r[i] = block[word_at(v->ops->lanes, i) + 2 * lane];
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

void ossl_ec2_clmul_store(const EC2_VEC *v, uint64_t *out, size_t stride,
    const void *a)
{
    const uint64_t *in = a;
    size_t block, lane;

    for (block = 0; block < v->blocks; block++, in += block_words(v))
        for (lane = 0; lane < v->ops->lanes; lane++, out += stride)
            finish(v, out, in, lane);
}

void ossl_ec2_clmul_is_zero(const EC2_VEC *v, uint8_t *mask, const void *a)
{
    const uint64_t *in = a;
    uint64_t t[EC2_WORDS];
    size_t block, lane;

    for (block = 0; block < v->blocks; block++, in += block_words(v)) {
        for (lane = 0; lane < v->ops->lanes; lane++) {
            finish(v, t, in, lane);
            *mask++ = (uint8_t)ec2_words_zero(t, v->field->words);
        }
    }
}

/*
 * Itoh and Tsujii: with b(k) = a^(2^k - 1), b(j + k) = b(j)^(2^k) * b(k), and
 * the inverse is b(m - 1)^2.  The chain follows the bits of m - 1, because a
 * caller's field is known only at run time.
 */
void ossl_ec2_clmul_inv(const EC2_VEC *v, void *r, const void *a)
{
    const EC2_OPS *ops = v->ops;
    const uint64_t *in = a;
    uint64_t *out = r;
    int e = v->field->m - 1, bit;
    size_t block;
    BLOCK b, t;
    EC2_VEC one = *v;

    one.blocks = 1;
    for (block = 0; block < v->blocks; block++) {
        memcpy(&b, in, ops->block_size);
        for (bit = 30 - __builtin_clz(e); bit >= 0; bit--) {
            ops->sqr(&one, &t, &b, e >> (bit + 1));
            ops->mul(&one, &b, &b, &t);
            if ((e >> bit & 1) != 0) {
                ops->sqr(&one, &b, &b, 1);
                ops->mul(&one, &b, &b, in);
            }
        }
        ops->sqr(&one, out, &b, 1);
        in += block_words(v);
        out += block_words(v);
    }
}
