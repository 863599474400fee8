/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Curves y^2 + xy = x^3 + ax^2 + b over GF(2^m), with b != 0, and their points.
 *
 * The functions of this folder allocate nothing.  They are constant time in all
 * scalars and points, unless a name ends in _var or a contract says what is
 * revealed.  Points are on the curve, and a result may be one of the operands.
 * Those that take and give an EC2_POINT wipe the stack and the workspace that
 * they used; the caller wipes arguments, results and any scratch that it lent.
 */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_CURVE_H
#define OSSL_CRYPTO_EC_EC2_CURVE_CURVE_H

#include "../field/isa.h"
#include "../scalar/split.h"

typedef struct {
    EC2_ELEMENT x, y;
    uint64_t infinity; /* all ones, with x = y = 0, or else zero */
} EC2_POINT;

/* A flag for multiplications: the result's y is not needed, and is left undefined. */
#define EC2_X_ONLY 1

typedef enum {
    EC2_PLAIN,
    EC2_KOBLITZ, /* a is 0 or 1, and b is 1 */
    EC2_GLS254
} EC2_FAMILY;

typedef struct {
    const char *name;
    int id; /* position among the built-in curves, or -1 */
    const EC2_FIELD *field;
    EC2_ELEMENT a, b, sqrt_b;
    /* Set only where n is proved to be the prime order of g. */
    EC2_POINT g;
    EC2_MODULUS n;
    /* Set for built-in curves only. */
    uint32_t h;
    EC2_FAMILY family;
    const EC2_LATTICE *lattice; /* unless the family is plain */
} EC2_CURVE;

/* Generated from ../curves.txt. */
extern const EC2_CURVE ossl_ec2_curves[];
extern const size_t ossl_ec2_curve_count;
/* For each field's id, a list of its curves that ends with NULL. */
extern const EC2_CURVE *const *const ossl_ec2_curves_over[];

typedef enum {
    EC2_FOR_SECRETS, /* small, since all of it is read */
    EC2_FOR_PUBLIC
} EC2_TABLE_USE;

/* Multiples of a point of order n; see comb.h. */
typedef struct {
    EC2_TABLE_USE use;
    size_t lanes, combs, teeth, columns;
    const unsigned char *data;
} EC2_TABLE;

/* The signs that a scalar is written with. */
EC2_INLINE size_t ec2_table_bits(const EC2_TABLE *table)
{
    return table->lanes * table->combs * table->teeth * table->columns;
}

/* Odd multiples, for batches: for each window, the planes of ../kernel/batch_ops.h. */
typedef struct {
    int window;
    size_t windows;
    const uint8_t *data;
} EC2_BATCH_TABLE;

EC2_INLINE const uint8_t *ec2_batch_table_window(const EC2_BATCH_TABLE *table,
    const EC2_FIELD *field, size_t i)
{
    return table->data + (i * ec2_planes(field) << table->window);
}

/* Room for the multiples of a point, which would crowd a small stack. */
typedef union {
    EC2_LAMBDA points[8];
    EC2_XS_TERM terms[EC2_XS_ENTRIES];
} EC2_WORKSPACE;

/* Where single operations run. */
typedef struct {
    EC2_GF gf;
    const EC2_CURVE *curve;
    const EC2_ISA *isa;
    const EC2_SINGLE_OPS *ops;
    const EC2_TABLE *table; /* of the generator, for secrets; or NULL */
    /* For public scalars: of the generator, and of the q in sum.h.  Each may be NULL. */
    const EC2_TABLE *public_table, *key_table;
    EC2_WORKSPACE *workspace; /* or NULL, which leaves only the ladder and the comb */
} EC2_SINGLE;

/* Where batches run. */
typedef struct {
    EC2_SINGLE single;
    const EC2_ISA *isa; /* NULL if each item is a single operation */
    const EC2_BATCH_OPS *ops;
    int forced; /* the user named the back end, so it runs even where it is slower */
    int window;
    size_t size; /* the most items that the scratch is for */
    const EC2_BATCH_TABLE *table; /* of the generator, with that window */
    void *scratch;
    size_t scratch_size;
} EC2_BATCH;

/* With no table and no workspace yet.  The ISA must have single operations. */
EC2_INLINE void ec2_single_init(EC2_SINGLE *e, const EC2_CURVE *curve, const EC2_ISA *isa)
{
    e->curve = curve;
    while ((e->ops = isa->single(curve->field)) == NULL)
        isa--;
    e->isa = isa;
    e->gf.field = curve->field;
    e->gf.ops = &e->ops->block;
    e->table = e->public_table = e->key_table = NULL;
    e->workspace = NULL;
}

/* Marks p as infinity where the mask says so. */
EC2_INLINE void ec2_set_infinity(EC2_POINT *p, uint8_t mask, size_t words)
{
    const uint64_t infinity = ec2_mask_bit(mask);
    size_t i;

    for (i = 0; i < words; i++) {
        p->x.w[i] &= ~infinity;
        p->y.w[i] &= ~infinity;
    }
    p->infinity = infinity;
}

/* Whether a is 0 or 1, which saves a product in each doubling. */
EC2_INLINE int ec2_a_is_bit(const EC2_CURVE *curve)
{
    return curve->a.w[0] <= 1 && ec2_words_zero(curve->a.w + 1, curve->field->words - 1) != 0;
}

/* Whether the cofactor is known, and such that traces tell the subgroup. */
EC2_INLINE int ec2_has_trace_test(const EC2_CURVE *curve)
{
    return curve->h == 2 || (curve->h == 4 && curve->field->m % 2 == 1);
}

/* Whether each point of the subgroup has one half in it, which halve.h can find. */
EC2_INLINE int ec2_can_halve(const EC2_CURVE *curve)
{
    return curve->h == 2 && curve->field->m % 2 == 1;
}

#endif
