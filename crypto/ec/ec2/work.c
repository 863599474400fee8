/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "work.h"

void ossl_ec2_work_init_field(EC2_WORK *w, const EC2_FIELD *field,
    const uint64_t *a, const EC2_OPS *ops, size_t lanes, void *memory, size_t len)
{
    static const uint64_t one[EC2_WORDS] = { 1 };

    w->v.ops = ops;
    w->v.field = field;
    w->v.blocks = (lanes + ops->lanes - 1) / ops->lanes;
    w->v.scratch = memory;
    w->curve = NULL;
    w->is_public = 0;
    w->lanes = w->v.blocks * ops->lanes;
    w->size = w->v.blocks * ops->block_size;
    w->next = w->used = (EC2_ROW *)memory
        + (ops->scratch_size + EC2_ALIGN - 1) / EC2_ALIGN * EC2_ALIGN;
    w->end = (EC2_ROW *)memory + len;
    w->one = ec2_row_of(w, one);
    w->a = ec2_row_of(w, a);
}

void ossl_ec2_work_init(EC2_WORK *w, const EC2_CURVE *curve, const EC2_OPS *ops,
    size_t lanes, void *memory, size_t len)
{
    ossl_ec2_work_init_field(w, curve->field, curve->a, ops, lanes, memory, len);
    w->curve = curve;
}

EC2_WORK *ossl_ec2_arena_open(EC2_ARENA *arena, const EC2_SINGLE *e)
{
    assert(e->ops->lanes <= 2);
    ossl_ec2_work_init(&arena->work, e->curve, e->ops, 1, arena->memory,
        sizeof(arena->memory));
    return &arena->work;
}

/*
 * Stacks grow downwards, so the end of the array is nearest to the caller.  These
 * two share no helper: the frame above it could be padded with a stale secret.
 */
EC2_NOINLINE void ossl_ec2_arena_close(EC2_ARENA *arena, size_t depth)
{
    unsigned char stack[EC2_DEEP];

    ec2_wipe(arena->memory, arena->work.used - (EC2_ROW *)arena->memory);
    ec2_wipe(stack + sizeof(stack) - depth, depth);
}

EC2_NOINLINE void ossl_ec2_burn_stack(void)
{
    unsigned char stack[EC2_DEEP];

    ec2_wipe(stack, sizeof(stack));
}

static void gather_var(const EC2_WORK *w, EC2_ROW *r, const EC2_ROW *table,
    size_t width, const uint8_t *index)
{
    static const uint8_t lane_0[3][2] = { { 0xff, 0 }, { 0xff, 0 }, { 0xff, 0 } };
    const size_t size = width * w->size;
    EC2_VEC v = w->v;

    v.blocks = width;
    v.ops->select(&v, r, (const uint8_t *)lane_0, table + index[0] * size,
        table + index[w->lanes - 1] * size);
}

void ossl_ec2_gather(const EC2_WORK *w, EC2_ROW *r, const EC2_ROW *table,
    size_t entries, size_t width, const uint8_t *index)
{
    if (w->is_public)
        gather_var(w, r, table, width, index);
    else
        w->v.ops->gather(r, table, entries, width, index);
}

void ossl_ec2_store_first(const EC2_WORK *w, uint64_t *r, const EC2_ROW *a)
{
    uint64_t lanes[2][EC2_WORDS];

    w->v.ops->store(&w->v, lanes[0], EC2_WORDS, a);
    memcpy(r, lanes[0], w->v.field->words * sizeof(*r));
}

uint64_t ossl_ec2_first_is_zero(const EC2_WORK *w, const EC2_ROW *a)
{
    uint8_t mask[2];

    ec2_is_zero(w, mask, a);
    return ec2_mask_bit(mask[0]);
}

/*
 * Montgomery's trick as a tree: the two halves of the blocks are multiplied,
 * and 1 / a = b / (a b).  An odd block in the middle goes down alone.
 */
static void invert_blocks(const EC2_WORK *w, EC2_ROW *r, size_t blocks,
    EC2_ROW *spare)
{
    const EC2_OPS *ops = w->v.ops;
    const size_t low = blocks / 2 * ops->block_size;
    const size_t odd = blocks % 2 * ops->block_size;
    EC2_ROW *high = r + low + odd, *saved = spare + low + odd;
    EC2_VEC v = w->v;

    if (blocks == 1) {
        v.blocks = 1;
        ops->inv(&v, r, r);
        return;
    }
    v.blocks = blocks / 2;
    ops->mul(&v, spare, r, high);
    memcpy(spare + low, r + low, odd);
    invert_blocks(w, spare, (blocks + 1) / 2, saved);
    memcpy(r + low, spare + low, odd);
    memcpy(saved, r, low);
    ops->mul(&v, r, spare, high);
    ops->mul(&v, high, spare, saved);
}

void ossl_ec2_invert(EC2_WORK *w, EC2_ROW *r)
{
    EC2_ROW *spare = ec2_rows(w, w->v.blocks > 1 ? EC2_INVERT_ROWS : 0);

    invert_blocks(w, r, w->v.blocks, spare);
    w->next = spare;
}

void ossl_ec2_avoid_zero(EC2_WORK *w, EC2_ROW *r, uint8_t *zero)
{
    ec2_is_zero(w, zero, r);
    ec2_select(w, r, zero, w->one, r);
}

void ossl_ec2_invert_any(EC2_WORK *w, EC2_ROW *r, uint8_t *zero)
{
    ossl_ec2_avoid_zero(w, r, zero);
    ossl_ec2_invert(w, r);
}
