/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The interface between the curve layer (ec2/) and the field back ends
 * (bitslice/ and clmul/).  Neither side depends on the rest of OpenSSL.
 *
 * An ELEMENT of GF(2^m) is an array of 64-bit words, least significant first,
 * in the polynomial basis, with no bit set at or above m.
 *
 * A BLOCK holds ops->lanes elements in a form that only its back end knows,
 * in ops->block_size bytes; all-zero bytes mean zero in every lane.  A ROW is
 * v->blocks consecutive blocks, and every operation works on whole rows.  Rows
 * lie at multiples of ops->block_size from an EC2_ALIGN boundary.
 *
 * A MASK has one byte for each lane of a row: 0xff for true and 0 for false.
 *
 * Unless a contract says otherwise, a result may be the same row as an
 * operand, and no branch or address depends on a row, a mask or an index.
 */

#ifndef OSSL_CRYPTO_EC_EC2_BACKEND_H
#define OSSL_CRYPTO_EC_EC2_BACKEND_H

#include <stddef.h>
#include <stdint.h>

#define EC2_MAX_DEGREE 661 /* the largest that an EC_GROUP accepts */
#define EC2_WORDS 12 /* holds any element, in whole 128-bit limbs */
#define EC2_ALIGN 64
#define EC2_LEAPS 2
#define EC2_MAX_LOOKUP 256 /* entries in a table that a byte indexes */

/* GF(2)[z] / f(z), where f is a trinomial or a pentanomial of degree m. */
typedef struct ec2_field_st {
    int m;
    int words; /* ceil(m / 64) */
    int id; /* position among the built-in fields, or -1 */
    int exponents[5]; /* of f, falling; zeros fill the rest */
    /* f * z^(64 * words - m) = z^(64 * words) + tail */
    uint64_t tail[EC2_WORDS];
    /* floor(z^(128 * words) / that multiple of f), less its leading term */
    uint64_t barrett[EC2_WORDS];
    /* The rest is set for built-in fields only. */
    uint64_t trace[EC2_WORDS]; /* bit i is Tr(z^i) */
    uint64_t sqrt_z[EC2_WORDS];
    /* The images of 1, z, z^3, z^5, ... under a linear solver of s^2 + s = c */
    const uint64_t *solver;
    /*
     * Where it pays, shortcuts through long runs of squarings, longest first:
     * the images of z^i for i < 64 * words, each padded to an even length.
     */
    struct {
        int times;
        const uint64_t *matrix;
    } leaps[EC2_LEAPS];
} EC2_FIELD;

typedef struct ec2_ops_st EC2_OPS;
typedef struct ec2_tower_st EC2_TOWER; /* see ec2_tower.h */

/* What an operation needs to know besides its operands. */
typedef struct ec2_vec_st {
    const EC2_OPS *ops;
    const EC2_FIELD *field;
    size_t blocks; /* in a row; at least 1 */
    /* ops->scratch_size bytes on an EC2_ALIGN boundary; the caller wipes it */
    void *scratch;
} EC2_VEC;

typedef void EC2_UNARY_FN(const EC2_VEC *v, void *r, const void *a);
typedef void EC2_BINARY_FN(const EC2_VEC *v, void *r, const void *a,
    const void *b);

/*
 * One field on one ISA.  No operation has a stack frame above 8 KiB, and
 * the caller erases what they leave there.
 */
struct ec2_ops_st {
    const char *split; /* how products are split, for people to read */
    size_t lanes; /* a power of two */
    size_t block_size;
    size_t scratch_size;

    /*
     * Lane i of r = the element at in + i * stride, of which field->words
     * words are read.  A stride of 0 puts one element in every lane.
     */
    void (*load)(const EC2_VEC *v, void *r, const uint64_t *in, size_t stride);
    /* The reverse: writes field->words words at out + i * stride. */
    void (*store)(const EC2_VEC *v, uint64_t *out, size_t stride,
        const void *a);

    EC2_BINARY_FN *add;
    EC2_BINARY_FN *mul;
    /* r = a^(2^times), for a public times >= 1 */
    void (*sqr)(const EC2_VEC *v, void *r, const void *a, int times);
    /* r = a^(2^m - 2), which is 1 / a, or 0 in a lane where a is 0 */
    EC2_UNARY_FN *inv;

    /* r = mask ? a : b */
    void (*select)(const EC2_VEC *v, void *r, const uint8_t *mask,
        const void *a, const void *b);
    /* mask = (a == 0) */
    void (*is_zero)(const EC2_VEC *v, uint8_t *mask, const void *a);
    /*
     * Lane i of (x, y) = entry index[i] of a table that all lanes share.  The
     * table is PUBLIC: its contents may steer addresses, but the indices may
     * not.  Entry j is the elements at table + 2 * j * s and s words later,
     * where s is field->words rounded up to even and the padding is zero.
     * |entries| is a power of two from 2 to EC2_MAX_LOOKUP, and exceeds every
     * index.
     */
    void (*lookup)(const EC2_VEC *v, void *x, void *y, const uint64_t *table,
        size_t entries, const uint8_t *index);

    /*
     * Optional.  Returns a function that multiplies by the public element c
     * faster than |mul| does, or NULL if there is none for c.
     */
    EC2_UNARY_FN *(*linear_map)(const uint64_t *c);

    /*
     * A single operation runs on one block of one or two lanes.  Only back ends
     * with such blocks need the rest.
     */

    /*
     * Lane i of r = lane i of entry index[i], where r and each entry are
     * |width| blocks, two or three.  The table may be secret.
     */
    void (*gather)(void *r, const void *table, size_t entries, size_t width,
        const uint8_t *index);
    /* Two lanes only.  r = a with its lanes exchanged. */
    EC2_UNARY_FN *swap;
    /*
     * Optional.  The steps of ladder_steps() in ec2/ladder.c, kept in registers.
     * Each point, p or q, is a row of two lanes: X and Z.
     */
    void (*ladder)(const EC2_VEC *v, void *p, void *q, const void *x,
        const void *sqrt_b, const uint64_t *k, size_t bits);
    const EC2_TOWER *tower;
    int slow_products; /* each costs more than a linear map of the field */
};

/*
 * Each ISA of each back end exports one function of this type.  It returns the
 * operations for |field|, or NULL if it has none, and runs on any CPU.
 */
typedef const EC2_OPS *EC2_OPS_FN(const EC2_FIELD *field);

/* The bitsliced back end serves built-in fields only. */
EC2_OPS_FN ossl_ec2_bitslice_portable;
EC2_OPS_FN ossl_ec2_bitslice_sse2;
EC2_OPS_FN ossl_ec2_bitslice_avx2;
EC2_OPS_FN ossl_ec2_bitslice_avx512;
EC2_OPS_FN ossl_ec2_bitslice_neon;

EC2_OPS_FN ossl_ec2_clmul_portable;
EC2_OPS_FN ossl_ec2_clmul_pclmul;
EC2_OPS_FN ossl_ec2_clmul_vpclmul;
EC2_OPS_FN ossl_ec2_clmul_vpclmul512;
EC2_OPS_FN ossl_ec2_clmul_pmull;

#endif
