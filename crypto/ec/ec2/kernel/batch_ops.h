/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * What a back end offers to batches.
 *
 * A ROW holds one element for each item of a batch.  It is v->blocks blocks of
 * ops->lanes elements and ops->block_size bytes, in a form that only its back
 * end knows; all-zero bytes mean zero in every lane.  A row starts at a multiple
 * of the block size from an EC2_ALIGN boundary.  A MASK has one byte for each
 * lane of a row: 0xff for true and 0 for false.
 *
 * A result may be the same row as an operand.  No branch or address depends on
 * a row, a mask or an index.  The caller wipes the stack and the scratch.
 */

#ifndef OSSL_CRYPTO_EC_EC2_KERNEL_BATCH_OPS_H
#define OSSL_CRYPTO_EC_EC2_KERNEL_BATCH_OPS_H

#include "single_ops.h"

typedef struct ec2_row_st EC2_ROW;
typedef struct ec2_batch_ops_st EC2_BATCH_OPS;

/* What an operation needs to know besides its operands. */
typedef struct {
    const EC2_BATCH_OPS *ops;
    EC2_GF gf; /* the field, and how to compute on a few of its elements */
    size_t blocks; /* in a row; at least 1 */
    void *scratch; /* ops->scratch_size bytes on an EC2_ALIGN boundary */
} EC2_LANES;

typedef void EC2_UNARY_FN(const EC2_LANES *v, EC2_ROW *r, const EC2_ROW *a);
typedef void EC2_BINARY_FN(const EC2_LANES *v, EC2_ROW *r, const EC2_ROW *a,
    const EC2_ROW *b);

struct ec2_batch_ops_st {
    const char *split; /* how products are split, for people to read */
    size_t lanes; /* in a block; a power of two */
    size_t block_size;
    size_t scratch_size;

    /* Fills r from |count| elements |stride| bytes apart.  Spare lanes repeat the first. */
    void (*load)(const EC2_LANES *v, EC2_ROW *r, const EC2_ELEMENT *in, size_t stride,
        size_t count);
    void (*store)(const EC2_LANES *v, EC2_ELEMENT *out, size_t stride, size_t count,
        const EC2_ROW *a);

    EC2_BINARY_FN *add;
    EC2_BINARY_FN *mul;
    /* r = a^(2^times), for a public times >= 1 */
    void (*sqr)(const EC2_LANES *v, EC2_ROW *r, const EC2_ROW *a, int times);
    /* r = 1 / a, for a row of one block with no zero */
    EC2_UNARY_FN *inv;
    /* Returns a faster way than |mul| to multiply by the public c, or NULL if c has none. */
    EC2_UNARY_FN *(*linear_map)(const EC2_ELEMENT *c);

    /* r = mask ? a : b */
    void (*select)(const EC2_LANES *v, EC2_ROW *r, const uint8_t *mask,
        const EC2_ROW *a, const EC2_ROW *b);
    /* mask = (a == 0) */
    void (*is_zero)(const EC2_LANES *v, uint8_t *mask, const EC2_ROW *a);
    /*
     * Lane i of (x, y) = entry index[i] of a table that all lanes share.  The
     * table is PUBLIC: its contents may steer addresses, but the indices may
     * not.  Entry j is the elements at table + 2 * j * s and s words later,
     * where s is field->words rounded up to even and the padding is zero.
     * |entries| is a power of two from 2 to 256, and exceeds every index.
     */
    void (*lookup)(const EC2_LANES *v, EC2_ROW *x, EC2_ROW *y, const uint64_t *table,
        size_t entries, const uint8_t *index);
};

/* Returns the operations for a built-in field, else NULL.  It runs on any CPU. */
typedef const EC2_BATCH_OPS *EC2_BATCH_OPS_FN(const EC2_FIELD *field);

/* The element that a lane is loaded from. */
EC2_INLINE const EC2_ELEMENT *ec2_element_for(const EC2_ELEMENT *in, size_t stride,
    size_t count, size_t lane)
{
    return (const EC2_ELEMENT *)((const unsigned char *)in + (lane < count ? lane : 0) * stride);
}

/* The element that one of the first |count| lanes is stored to. */
EC2_INLINE EC2_ELEMENT *ec2_element_at(EC2_ELEMENT *out, size_t stride, size_t lane)
{
    return (EC2_ELEMENT *)((unsigned char *)out + lane * stride);
}

#endif
