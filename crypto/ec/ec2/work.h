/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Rows of field elements, and the arena that an algorithm takes them from. */

#ifndef OSSL_CRYPTO_EC_EC2_WORK_H
#define OSSL_CRYPTO_EC_EC2_WORK_H

#include <assert.h>
#include "curve.h"

typedef unsigned char EC2_ROW;

typedef struct {
    EC2_VEC v;
    const EC2_CURVE *curve;
    size_t lanes; /* in a row */
    size_t size; /* of a row */
    /* Rows are a stack: to release some, put |next| back. */
    EC2_ROW *next, *used, *end;
    EC2_ROW *one, *a; /* 1 and the curve's a, in every lane */
    /*
     * Set by verification alone.  Tables are then indexed, and no addition is
     * complete: an exceptional case leaves Z = 0, for the caller to find.
     */
    int is_public;
} EC2_WORK;

/* The rows that ossl_ec2_work_init() takes. */
#define EC2_WORK_ROWS 2

/* Lays out rows of at least |lanes| lanes in |len| aligned bytes. */
void ossl_ec2_work_init(EC2_WORK *w, const EC2_CURVE *curve, const EC2_OPS *ops,
    size_t lanes, void *memory, size_t len);
/* The same with no descriptor of the curve, which is enough for lambda.h. */
void ossl_ec2_work_init_field(EC2_WORK *w, const EC2_FIELD *field,
    const uint64_t *a, const EC2_OPS *ops, size_t lanes, void *memory, size_t len);

/* Room for any single operation: 47 rows of two 571-bit lanes. */
typedef struct {
    uint64_t memory[47 * 2 * 10] EC2_ALIGNED;
    EC2_WORK work;
} EC2_ARENA;

/* Gives rows of one block. */
EC2_WORK *ossl_ec2_arena_open(EC2_ARENA *arena, const EC2_SINGLE *e);
/* The stack that a few field operations use, and that a multiplication does. */
#define EC2_SHALLOW (2 * 1024)
#define EC2_DEEP (7 * 1024)
/* Wipes the rows that were used, and that much of the stack below. */
void ossl_ec2_arena_close(EC2_ARENA *arena, size_t depth);

/* Takes |count| consecutive rows. */
EC2_INLINE EC2_ROW *ec2_rows(EC2_WORK *w, size_t count)
{
    EC2_ROW *rows = w->next;

    assert(count * w->size <= (size_t)(w->end - rows));
    w->next += count * w->size;
    if (w->used < w->next)
        w->used = w->next;
    return rows;
}

/* Takes a row with one element in every lane. */
EC2_INLINE EC2_ROW *ec2_row_of(EC2_WORK *w, const uint64_t *element)
{
    EC2_ROW *r = ec2_rows(w, 1);

    w->v.ops->load(&w->v, r, element, 0);
    return r;
}

EC2_INLINE void ec2_copy(const EC2_WORK *w, EC2_ROW *r, const EC2_ROW *a,
    size_t rows)
{
    memcpy(r, a, rows * w->size);
}

EC2_INLINE void ec2_add(const EC2_WORK *w, EC2_ROW *r, const EC2_ROW *a,
    const EC2_ROW *b)
{
    w->v.ops->add(&w->v, r, a, b);
}

EC2_INLINE void ec2_mul(const EC2_WORK *w, EC2_ROW *r, const EC2_ROW *a,
    const EC2_ROW *b)
{
    w->v.ops->mul(&w->v, r, a, b);
}

EC2_INLINE void ec2_sqr(const EC2_WORK *w, EC2_ROW *r, const EC2_ROW *a)
{
    w->v.ops->sqr(&w->v, r, a, 1);
}

/* Squares each of |rows| consecutive rows |times| >= 1 times. */
EC2_INLINE void ec2_frobenius(const EC2_WORK *w, EC2_ROW *r, const EC2_ROW *a,
    size_t rows, int times)
{
    EC2_VEC v = w->v;

    v.blocks *= rows;
    v.ops->sqr(&v, r, a, times);
}

EC2_INLINE void ec2_select(const EC2_WORK *w, EC2_ROW *r, const uint8_t *mask,
    const EC2_ROW *a, const EC2_ROW *b)
{
    w->v.ops->select(&w->v, r, mask, a, b);
}

EC2_INLINE void ec2_is_zero(const EC2_WORK *w, uint8_t *mask, const EC2_ROW *a)
{
    w->v.ops->is_zero(&w->v, mask, a);
}

/* r = mask ? r + a : r.  Takes a row. */
EC2_INLINE void ec2_add_if(EC2_WORK *w, EC2_ROW *r, const uint8_t *mask,
    const EC2_ROW *a)
{
    EC2_ROW *sum = ec2_rows(w, 1);

    ec2_add(w, sum, r, a);
    ec2_select(w, r, mask, sum, r);
    w->next = sum;
}

/* Whether a public element is the small polynomial c. */
EC2_INLINE int ec2_equals_var(const EC2_FIELD *field, const uint64_t *a,
    uint64_t c)
{
    return a[0] == c && ec2_words_zero(a + 1, field->words - 1) != 0;
}

/* For a single operation: lane i of r = lane i of entry index[i], of |width| rows. */
void ossl_ec2_gather(const EC2_WORK *w, EC2_ROW *r, const EC2_ROW *table,
    size_t entries, size_t width, const uint8_t *index);

/* For a single operation: lane 0 of a row, and whether it is zero. */
void ossl_ec2_store_first(const EC2_WORK *w, uint64_t *r, const EC2_ROW *a);
uint64_t ossl_ec2_first_is_zero(const EC2_WORK *w, const EC2_ROW *a);

/* Puts 1 in the lanes of r that are zero, and sets |zero| there. */
void ossl_ec2_avoid_zero(EC2_WORK *w, EC2_ROW *r, uint8_t *zero);
/*
 * r = 1 / r, with one inversion of a block.  No lane may be zero, since that
 * would spoil its place in every block.  Takes EC2_INVERT_ROWS rows.
 */
#define EC2_INVERT_ROWS 3
void ossl_ec2_invert(EC2_WORK *w, EC2_ROW *r);
/* The same, with zeros allowed: they give 1, and set |zero|. */
void ossl_ec2_invert_any(EC2_WORK *w, EC2_ROW *r, uint8_t *zero);

#endif
