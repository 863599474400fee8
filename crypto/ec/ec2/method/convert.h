/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* BIGNUMs and EC_POINTs to and from words: constant time, but for what each reveals. */

#ifndef OSSL_CRYPTO_EC_EC2_METHOD_CONVERT_H
#define OSSL_CRYPTO_EC_EC2_METHOD_CONVERT_H

#include "internal/deprecated.h"

#include <openssl/err.h>
#include "crypto/ec2.h"
#include "../../ec_local.h"
#include "../curve/curve.h"

/* r = |a|.  Returns 0, and so reveals, that it has more than |bits| bits. */
int ossl_ec2_bn_to_words(uint64_t *r, size_t words, const BIGNUM *a, size_t bits);
/* The words that can hold any BIGNUM with as many limbs as a. */
size_t ossl_ec2_bn_words(const BIGNUM *a);
/* Reveals the number of limbs, as every BIGNUM does. */
int ossl_ec2_bn_from_words(BIGNUM *r, const uint64_t *a, size_t words);
/* Keeps leading zero limbs, like the bn_*_fixed_top functions. */
int ossl_ec2_bn_from_words_fixed_top(BIGNUM *r, const uint64_t *a, size_t words);
/* Returns NULL if memory, or the size of BIGNUM's limbs, does not allow. */
BN_MONT_CTX *ossl_ec2_mont_ctx_new(const EC2_MODULUS *n);

/* Returns 0 unless |a| is reduced. */
int ossl_ec2_load_element(const EC2_FIELD *field, EC2_ELEMENT *r, const BIGNUM *a);
/* Returns 0 if a is missing, negative, or longer than n->words words. */
int ossl_ec2_load_scalar(const EC2_MODULUS *n, EC2_SCALAR *r, const BIGNUM *a);
/* Returns 0 unless the point is infinity, or affine with reduced coordinates. */
int ossl_ec2_point_to_words(const EC2_FIELD *field, EC2_POINT *r, const EC_POINT *p);
/* The same, and unless it is on the curve. */
int ossl_ec2_load_point(const EC2_SINGLE *e, EC2_POINT *r, const EC_POINT *p);
/* Returns 0 unless the key has a public point that is such, and finite. */
int ossl_ec2_load_public_var(const EC2_SINGLE *e, EC2_POINT *q, const EC_KEY *key);
/* Reveals whether the point is infinity, and its numbers of limbs. */
int ossl_ec2_point_from_words(const EC2_FIELD *field, EC_POINT *r, const EC2_POINT *p);

#endif
