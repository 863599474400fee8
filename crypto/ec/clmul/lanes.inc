/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Builds the batch operations for one ISA.  The including file defines what
 * kernels.inc lists.  Elements are fully reduced, except in GLS254's tower.
 */

#include "../ec2/kernel/batch_ops.h"
#include "lanes.h"

#define IN(row) ((const W *)(row))
#define OUT(row) ((W *)(row))

static size_t words_of(const EC2_LANES *v)
{
    return v->ops->block_size / sizeof(W);
}

static void row_load(const EC2_LANES *v, EC2_ROW *r, const EC2_ELEMENT *in, size_t stride,
    size_t count)
{
    const size_t words = words_of(v), lanes = v->blocks * W_LANES;
    size_t lane, i;

    for (lane = 0; lane < lanes; lane++) {
        const uint64_t *a = ec2_element_for(in, stride, count, lane)->w;
        uint64_t *out = (uint64_t *)(OUT(r) + lane / W_LANES * words) + lane % W_LANES;

        for (i = 0; i < words; i++)
            out[i * W_LANES] = a[i];
    }
}

static void row_store(const EC2_LANES *v, EC2_ELEMENT *out, size_t stride, size_t count,
    const EC2_ROW *a)
{
    const size_t words = words_of(v);
    size_t lane, i;

    for (lane = 0; lane < count; lane++) {
        const uint64_t *in = (const uint64_t *)(IN(a) + lane / W_LANES * words) + lane % W_LANES;
        uint64_t *r = ec2_element_at(out, stride, lane)->w;

        for (i = 0; i < words; i++)
            r[i] = in[i * W_LANES];
    }
}

static V_TARGET void row_add(const EC2_LANES *v, EC2_ROW *r, const EC2_ROW *a, const EC2_ROW *b)
{
    const size_t end = v->blocks * words_of(v);
    W *out = OUT(r);
    size_t i;

    for (i = 0; i < end; i++)
        out[i] = IN(a)[i] ^ IN(b)[i];
}

static V_TARGET void row_select(const EC2_LANES *v, EC2_ROW *r, const uint8_t *mask,
    const EC2_ROW *a, const EC2_ROW *b)
{
    const size_t words = words_of(v), end = v->blocks * words;
    W *out = OUT(r);
    size_t at, i;

    for (at = 0; at < end; at += words, mask += W_LANES) {
        const W m = w_bytes(mask);

        for (i = at; i < at + words; i++)
            out[i] = IN(b)[i] ^ (m & (IN(a)[i] ^ IN(b)[i]));
    }
}

/* Writes one block's part of a mask: whether each lane of |any| is zero. */
EC2_INLINE V_TARGET void put_zeros(uint8_t *mask, const W *any)
{
    size_t lane;

    for (lane = 0; lane < W_LANES; lane++)
        mask[lane] = (uint8_t)ec2_mask_zero((*any)[lane]);
}

static V_TARGET void row_is_zero(const EC2_LANES *v, uint8_t *mask, const EC2_ROW *a)
{
    const size_t words = words_of(v), end = v->blocks * words;
    size_t at, i;

    for (at = 0; at < end; at += words, mask += W_LANES) {
        W any = w_zero();

        for (i = at; i < at + words; i++)
            any |= IN(a)[i];
        put_zeros(mask, &any);
    }
}

/*
 * The lanes share one inversion, as a single operation: that has a shorter
 * latency, and matrices to square with.  The scratch holds what is kept meanwhile.
 */
typedef struct {
    EC2_BLOCK before[W_LANES];
    EC2_ELEMENT value[W_LANES];
} INVERSION;

static void row_inv(const EC2_LANES *v, EC2_ROW *r, const EC2_ROW *a)
{
    const EC2_GF *f = &v->gf;
    INVERSION *s = v->scratch;
    EC2_BLOCK *product = &s->before[0], t;
    size_t i;

    row_store(v, s->value, sizeof(*s->value), W_LANES, a);
    f->ops->load(f, product, &s->value[0]);
    for (i = 1; i < W_LANES; i++) {
        memcpy(&s->before[i], product, f->ops->block_size);
        f->ops->load(f, &t, &s->value[i]);
        f->ops->mul(f, product, product, &t);
    }
    f->ops->inv(f, product, product);
    while (--i > 0) {
        f->ops->load(f, &t, &s->value[i]);
        f->ops->mul(f, &s->before[i], &s->before[i], product);
        f->ops->mul(f, product, product, &t);
    }
    for (i = 0; i < W_LANES; i++)
        f->ops->store(f, &s->value[i], &s->before[i], 0);
    row_load(v, r, s->value, sizeof(*s->value), W_LANES);
}

/* A whole product is as fast as any shortcut. */
static EC2_UNARY_FN *linear_map(const EC2_ELEMENT *c)
{
    return NULL;
}

#include "lanes_lookup.inc"

/* The spare blocks of a step, and a product before its reduction, follow an INVERSION. */
#define SCRATCH_SIZE(words) (sizeof(INVERSION) + (8 * (words) + 2) * sizeof(W))
#define SPARE(v, i) ((W *)((INVERSION *)(v)->scratch + 1) + (i)*WORDS)

#define BATCH_OPS(words, prefix, zero_test)                                                     \
    {                                                                                           \
        .split = "karatsuba", .lanes = W_LANES, .block_size = (words) * sizeof(W),              \
        .scratch_size = SCRATCH_SIZE(words), .load = row_load, .store = row_store,              \
        .add = row_add, .mul = prefix(row_mul), .sqr = prefix(row_sqr), .inv = row_inv,         \
        .linear_map = linear_map, .select = row_select, .is_zero = zero_test, .lookup = lookup, \
        .gather = prefix(gather), .add_points = prefix(add_points),                             \
        .ladder_step = prefix(ladder_step)                                                      \
    }

/* Minor fields, and those that are known only at run time, share all but their reduction. */
typedef struct {
    EC2_BATCH_OPS ops;
    void (*product)(W *r, const W *a, const W *b);
    void (*reduce)(const EC2_FIELD *f, W *r, W *a);
} SHARED;

#define SHARED_NAME(name) shared_##name
#define SHARED_KERNEL(words, reduce)                                       \
    {                                                                      \
        BATCH_OPS(words, SHARED_NAME, row_is_zero), product##words, reduce \
    }

/* a += b z^n for a public n of either sign, over the lowest |words| words of a. */
EC2_INLINE V_TARGET void add_shifted(W *a, int words, const W *b, int b_words, int n)
{
    const int bits = n & 63, whole = (n - bits) / 64;
    W carry = w_zero();
    int i;

    for (i = 0; i < b_words && i + whole < words; i++) {
        if (i + whole >= 0)
            a[i + whole] ^= b[i] << bits ^ carry;
        carry = b[i] >> 1 >> (63 - bits);
    }
    if (i + whole >= 0 && i + whole < words)
        a[i + whole] ^= carry;
}

/*
 * Each pass takes off the terms from z^m up, and adds them back times the rest of
 * f.  a has 2 * words words, and as many spare ones after them.
 */
W_CALL void reduce_any(const EC2_FIELD *f, W *r, W *a)
{
    const int m = f->m, words = f->words;
    W *high = a + 2 * words;
    const int *e;
    int excess, i;

    for (excess = m - 1; excess > 0; excess -= m - f->exponents[1]) {
        const int count = (excess + 63) / 64, end = (m + excess + 63) / 64;

        for (i = 0; i < count; i++)
            high[i] = w_zero();
        add_shifted(high, count, a + m / 64, end - m / 64, -(m % 64));
        a[words - 1] &= ~(uint64_t)0 >> (64 * words - m);
        for (i = words; i < end; i++)
            a[i] = w_zero();
        for (e = f->exponents; *e++ != 0;)
            add_shifted(a, end, high, count, *e);
    }
    for (i = 0; i < words; i++)
        r[i] = a[i];
}

W_CALL void shared_square(W *r, const W *a, size_t words)
{
    size_t i;

    for (i = 0; i < words; i++) {
        const W word = a[i];

        r[2 * i] = w_square_low(word);
        r[2 * i + 1] = w_square_high(word);
    }
}

#define KERNEL SHARED_NAME
#define WORDS words
#define DECLARE(v)                                       \
    const SHARED *kernel = (const SHARED *)v->ops;       \
    const size_t words = words_of(v);                    \
    W *const wide __attribute__((unused)) = SPARE(v, 4); \
    const EC2_FIELD *field __attribute__((unused)) = ((void)kernel, v->gf.field)
#define MUL(r, a, b) (kernel->product(wide, a, b), kernel->reduce(field, r, wide))
#define SQR(r, a) (shared_square(wide, a, words), kernel->reduce(field, r, wide))
#include "lanes_steps.inc"
#undef DECLARE
#undef MUL
#undef SQR
#undef KERNEL
#undef WORDS

/* The other fields have a product and a square of their own. */
#define DECLARE(v) (void)0
#define MUL KERNEL(mul)
#define SQR KERNEL(sqr)

/* Generated: the products by width, and each field's kernels. */
#include "lanes_fields.inc"

EC2_BATCH_OPS_FN V_ISA(batch);

const EC2_BATCH_OPS *V_ISA(batch)(const EC2_FIELD *field)
{
    return field->id >= 0 ? built_in[field->id] : &any_field[field->words - 1].ops;
}
