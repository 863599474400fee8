/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Batches: one item in each lane of a row, on any back end. */

#include "comb.h"
#include "ladder.h"

/* The most rows that a call takes, besides the comb's two for each window. */
#define BATCH_ROWS (EC2_WORK_ROWS + 14)

static size_t digits_size(const EC2_BATCH *e)
{
    return (e->size * sizeof(EC2_SCALAR) + EC2_ALIGN - 1) / EC2_ALIGN * EC2_ALIGN;
}

size_t ossl_ec2_batch_scratch(const EC2_BATCH *e, size_t windows)
{
    const EC2_OPS *ops = e->ops;

    /* The second term holds a last, partial block in words; see affine.c. */
    return digits_size(e) + ops->lanes * sizeof(EC2_SCALAR) + ops->scratch_size
        + EC2_ALIGN
        + (BATCH_ROWS + 2 * windows) * (e->size / ops->lanes) * ops->block_size;
}

static EC2_WORK *begin(const EC2_BATCH *e, EC2_WORK *w, size_t count,
    size_t windows)
{
    assert(count >= 1 && count <= e->size && e->size <= EC2_MAX_LANES);
    ossl_ec2_work_init(w, e->curve, e->ops, count,
        (EC2_ROW *)e->scratch + digits_size(e),
        ossl_ec2_batch_scratch(e, windows) - digits_size(e));
    return w;
}

void ossl_ec2_batch_comb(const EC2_BATCH *e, EC2_POINT *r, const EC2_SCALAR *k,
    const EC2_TABLE *table, size_t count, int flags)
{
    EC2_WORK work, *w = begin(e, &work, count, table->windows);
    EC2_AFFINE result;

    ossl_ec2_comb_rows(w, &result, table, k, count, e->scratch);
    ossl_ec2_affine_store(w, r, &result, count, flags);
    ossl_ec2_burn_stack();
}

void ossl_ec2_batch_ladder(const EC2_BATCH *e, EC2_POINT *r, const EC2_SCALAR *k,
    size_t bits, const EC2_POINT *p, size_t step, const EC2_SCALAR *blind,
    size_t count, int flags)
{
    EC2_WORK work, *w = begin(e, &work, count, 0);
    EC2_ROW *scale = w->one;
    uint8_t zero[EC2_MAX_LANES];
    EC2_LADDER ladder;

    if (blind != NULL) {
        scale = ec2_rows(w, 1);
        ossl_ec2_load_some(w, scale, (const uint64_t *)blind, EC2_WORDS, count);
        ossl_ec2_avoid_zero(w, scale, zero);
    }
    ossl_ec2_ladder(w, &ladder, p, step, (const uint64_t *)k, bits, count, scale);
    ossl_ec2_ladder_store(w, r, &ladder, count, flags);
    ossl_ec2_burn_stack();
}

void ossl_ec2_batch_add(const EC2_BATCH *e, EC2_POINT *r, const EC2_POINT *p,
    const EC2_POINT *q, size_t count)
{
    EC2_WORK work, *w = begin(e, &work, count, 0);
    EC2_AFFINE sum, term;

    ossl_ec2_affine_load(w, &sum, p, 1, count);
    ossl_ec2_affine_load(w, &term, q, 1, count);
    ossl_ec2_affine_add(w, &sum, &term);
    ossl_ec2_affine_store(w, r, &sum, count, 0);
    ossl_ec2_burn_stack();
}
