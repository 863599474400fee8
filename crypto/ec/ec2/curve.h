/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The curve layer: y^2 + xy = x^3 + ax^2 + b over GF(2^m), with b != 0.  It
 * depends on nothing in OpenSSL and allocates nothing.
 *
 * Every function is constant time in all scalars and points, unless it ends in
 * _var or its contract says what it reveals.  It wipes the stack that it used;
 * the caller wipes arguments, results and any scratch that it lent.  Points are
 * on the curve.  A result may be one of the operands.
 */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_H
#define OSSL_CRYPTO_EC_EC2_CURVE_H

#include "integer.h"

#define EC2_MAX_LANES 512 /* in a row, and so in a batch */

/* Words past the field's are not read, and are left undefined. */
typedef struct {
    uint64_t x[EC2_WORDS];
    uint64_t y[EC2_WORDS];
    uint64_t infinity; /* all ones, with x = y = 0, or else zero */
} EC2_POINT;

#define EC2_HALF_WORDS 5 /* a signed half of a scalar, up to 571 bits */

/* How to write k as k0 + k1 * e with short k0 and k1; see split.c. */
typedef struct {
    EC2_SCALAR reciprocal[2];
    uint64_t basis[2][2][EC2_HALF_WORDS];
} EC2_LATTICE;

typedef enum {
    EC2_PLAIN,
    EC2_KOBLITZ, /* a is 0 or 1, and b is 1 */
    EC2_GLS254
} EC2_FAMILY;

typedef struct {
    const char *name;
    int id; /* position among the built-in curves, or -1 */
    const EC2_FIELD *field;
    uint64_t a[EC2_WORDS];
    uint64_t b[EC2_WORDS];
    uint64_t sqrt_b[EC2_WORDS];
    /* Set only where n is proved to be the prime order of g. */
    EC2_POINT g;
    EC2_MODULUS n;
    /* Set for built-in curves only. */
    uint32_t h;
    EC2_FAMILY family;
    const EC2_LATTICE *lattice; /* unless the family is plain */
} EC2_CURVE;

/* Generated from curves.txt. */
extern const EC2_FIELD ossl_ec2_fields[];
extern const size_t ossl_ec2_field_count;
extern const EC2_CURVE ossl_ec2_curves[];
extern const size_t ossl_ec2_curve_count;

/* Odd multiples of a point of order n; see comb.h. */
typedef struct {
    int window;
    size_t windows;
    size_t lanes; /* of the blocks in a table for single operations, else 0 */
    const void *data;
} EC2_TABLE;

/* Where single operations run. */
typedef struct {
    const EC2_CURVE *curve;
    const EC2_OPS *ops; /* of one or two lanes */
    const EC2_TABLE *table; /* of the generator, or NULL */
} EC2_SINGLE;

/* Where batches run. */
typedef struct {
    const EC2_CURVE *curve;
    const EC2_OPS *ops;
    size_t size; /* the most items in a call: whole blocks, to EC2_MAX_LANES */
    void *scratch; /* on an EC2_ALIGN boundary */
} EC2_BATCH;

/* field.c */

/* Describes a caller's polynomial: falling exponents, which end with 0. */
void ossl_ec2_field_init_var(EC2_FIELD *field, const int *exponents);
/* Until this returns 1, only add, mul and sqr mean anything. */
int ossl_ec2_field_is_irreducible_var(const EC2_SINGLE *e);
/* r = a / b, or 0 if b is 0 */
void ossl_ec2_field_div(const EC2_SINGLE *e, uint64_t *r, const uint64_t *a,
    const uint64_t *b);
void ossl_ec2_field_sqrt(const EC2_SINGLE *e, uint64_t *r, const uint64_t *a);

/* point.c */

/* All ones if (x, y) satisfies the equation, else zero. */
uint64_t ossl_ec2_on_curve(const EC2_SINGLE *e, const EC2_POINT *p);
/* Whether the cofactor is known, and such that traces tell the subgroup. */
int ossl_ec2_has_trace_test(const EC2_CURVE *curve);
/* On such a curve: all ones if the finite point p has order n, else zero. */
uint64_t ossl_ec2_in_subgroup(const EC2_SINGLE *e, const EC2_POINT *p);
/*
 * Sets p->y from p->x and the lowest bit of y / x.  Returns all ones, or zero
 * if there is no such point.  The field is built in, or of odd degree.
 */
uint64_t ossl_ec2_decompress(const EC2_SINGLE *e, EC2_POINT *p, int y_bit);
/* p = mask ? -p : p */
void ossl_ec2_negate(const EC2_CURVE *curve, EC2_POINT *p, uint64_t mask);
void ossl_ec2_add(const EC2_SINGLE *e, EC2_POINT *r, const EC2_POINT *p,
    const EC2_POINT *q);

/* mul.c */

#define EC2_X_ONLY 1 /* leave r->y undefined */

/*
 * r = k * p for a finite p and any k < 2^bits.  |blind| is a random element
 * that scales the projective coordinates.  On a curve with an endomorphism this
 * reveals whether p lies in the subgroup.
 */
void ossl_ec2_mul(const EC2_SINGLE *e, EC2_POINT *r, const uint64_t *k,
    size_t bits, const EC2_POINT *p, const uint64_t *blind, int flags);
/* r = k * g for k < n.  |blind| is read only if there is no table. */
void ossl_ec2_mul_base(const EC2_SINGLE *e, EC2_POINT *r, const EC2_SCALAR *k,
    const uint64_t *blind, int flags);

/* table.c */

#define EC2_MAX_WINDOW 9
#define EC2_SINGLE_WINDOW 5
/* Verification does not scan its table, so only the size limits the window. */
#define EC2_PUBLIC_WINDOW(field) ((field)->words <= 5 ? 7 : 6)

/*
 * Describes a table with 2 <= window and 2^window < n, for single operations on
 * e->ops or for batches on any back end.  Returns the size of its data.
 */
size_t ossl_ec2_table_init(const EC2_SINGLE *e, EC2_TABLE *table, int window,
    int for_batches);
size_t ossl_ec2_table_scratch(const EC2_SINGLE *e, const EC2_TABLE *table);
/* p has order n.  |data| and |scratch| lie on EC2_ALIGN boundaries. */
void ossl_ec2_table_build(const EC2_SINGLE *e, EC2_TABLE *table, void *data,
    const EC2_POINT *p, void *scratch);

/* batch.c: each call takes from 1 to e->size items. */

/* Enough for any of these calls, with tables of at most |windows| windows. */
size_t ossl_ec2_batch_scratch(const EC2_BATCH *e, size_t windows);
/* r[i] = k[i] * the table's point, which is public; k[i] < n */
void ossl_ec2_batch_comb(const EC2_BATCH *e, EC2_POINT *r, const EC2_SCALAR *k,
    const EC2_TABLE *table, size_t count, int flags);
/*
 * r[i] = k[i] * p[i * step] for finite points and k[i] < 2^bits.  |step| is 1,
 * or 0 for one public point.  blind[i] holds a random element; NULL will do
 * where nothing is secret.
 */
void ossl_ec2_batch_ladder(const EC2_BATCH *e, EC2_POINT *r, const EC2_SCALAR *k,
    size_t bits, const EC2_POINT *p, size_t step, const EC2_SCALAR *blind,
    size_t count, int flags);
void ossl_ec2_batch_add(const EC2_BATCH *e, EC2_POINT *r, const EC2_POINT *p,
    const EC2_POINT *q, size_t count);

/* ecdsa.c: for built-in curves */

/* The leftmost n->bits bits of a digest, modulo n. */
void ossl_ec2_ecdsa_digest(const EC2_MODULUS *n, EC2_SCALAR *z,
    const unsigned char *digest, size_t len);
/* r = x mod n, which makes a signature only if it is not 0 */
void ossl_ec2_ecdsa_r(const EC2_CURVE *curve, EC2_SCALAR *r, const EC2_POINT *p);
/* s = (z + r d) / k, from 1 / k in Montgomery form and any d of n->words words */
void ossl_ec2_ecdsa_s(const EC2_MODULUS *n, EC2_SCALAR *s,
    const EC2_SCALAR *k_inverse, const EC2_SCALAR *r, const EC2_SCALAR *d,
    const EC2_SCALAR *z);
/* 1 if p's x is r modulo n, else 0; or -1 if p is infinity. */
int ossl_ec2_ecdsa_matches_var(const EC2_CURVE *curve, const EC2_POINT *p,
    const EC2_SCALAR *r);

/* der.c: for built-in curves */

#define EC2_MAX_SIGNATURE (3 + 2 * (2 + 8 * EC2_WORDS))

/* For r and s of at most n.  Returns the length. */
size_t ossl_ec2_der_encode_var(unsigned char *out, const EC2_MODULUS *n,
    const EC2_SCALAR *r, const EC2_SCALAR *s);
/* Returns 0 unless |in| is the encoding of an r and an s in [1, n - 1]. */
int ossl_ec2_der_decode_var(const EC2_MODULUS *n, EC2_SCALAR *r, EC2_SCALAR *s,
    const unsigned char *in, size_t len);

/* verify.c: for built-in curves */

/* As above, for r and s in [1, n - 1] and any finite q, of order n or not. */
int ossl_ec2_ecdsa_verify_var(const EC2_SINGLE *e, const EC2_SCALAR *r,
    const EC2_SCALAR *s, const EC2_SCALAR *z, const EC2_POINT *q);

/* The same in steps, of which parts 0 and 1 may run at the same time. */
typedef struct {
    EC2_SINGLE e;
    EC2_SCALAR r, u, v;
    EC2_POINT q;
    int in_subgroup;
    int share; /* the bits of v that part 1 takes over */
    uint64_t parts[2][3][EC2_WORDS];
} EC2_VERIFICATION;

void ossl_ec2_verify_begin_var(EC2_VERIFICATION *job, const EC2_SINGLE *e,
    const EC2_SCALAR *r, const EC2_SCALAR *s, const EC2_SCALAR *z,
    const EC2_POINT *q, int threads);
void ossl_ec2_verify_part_var(EC2_VERIFICATION *job, int part);
int ossl_ec2_verify_end_var(const EC2_VERIFICATION *job);

/* work.c */

/* Erases what the functions that the caller has called left on the stack. */
void ossl_ec2_burn_stack(void);

#endif
