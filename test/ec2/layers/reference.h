/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Textbook arithmetic, a bit at a time.  It shares no code with the library,
 * and of a curve's descriptor it reads only f, a, b and n.  Numbers fill all
 * EC2_WORDS words, and a result may be an operand.
 */

#ifndef OSSL_TEST_EC2_LAYERS_REFERENCE_H
#define OSSL_TEST_EC2_LAYERS_REFERENCE_H

#include "ec2/curve/curve.h"

/* The curve of all further calls. */
void ref_select(const EC2_CURVE *curve);

int ref_bit(const uint64_t *a, size_t i);
int ref_is_zero(const uint64_t *a);
int ref_less(const uint64_t *a, const uint64_t *b);
/* These two wrap around. */
void ref_plus(uint64_t *r, const uint64_t *a, const uint64_t *b);
void ref_minus(uint64_t *r, const uint64_t *a, const uint64_t *b);

/* Modulo n.  Only ref_mod() takes an operand that is not below n. */
void ref_mod(uint64_t *r, const uint64_t *a);
void ref_mod_mul(uint64_t *r, const uint64_t *a, const uint64_t *b);
void ref_mod_inv(uint64_t *r, const uint64_t *a);

void ref_field_mul(uint64_t *r, const uint64_t *a, const uint64_t *b);
/* 0 where b is 0 */
void ref_field_div(uint64_t *r, const uint64_t *a, const uint64_t *b);

extern const EC2_POINT ref_infinity;

int ref_on_curve(const EC2_POINT *p);
/* Whether some point has this x. */
int ref_has_point(const uint64_t *x);
void ref_order_2_point(EC2_POINT *r);
void ref_negate(EC2_POINT *r, const EC2_POINT *p);
void ref_add(EC2_POINT *r, const EC2_POINT *p, const EC2_POINT *q);
void ref_mul(EC2_POINT *r, const uint64_t *k, const EC2_POINT *p);

#endif
