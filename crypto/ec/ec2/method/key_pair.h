/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The method's slots for key generation and ECDH. */

#ifndef OSSL_CRYPTO_EC_EC2_METHOD_KEY_PAIR_H
#define OSSL_CRYPTO_EC_EC2_METHOD_KEY_PAIR_H

#include "convert.h"

int ossl_ec2_generate_key(EC_KEY *key);
int ossl_ec2_compute_key(unsigned char **out, size_t *out_len, const EC_POINT *peer,
    const EC_KEY *key);

/* Gives a key on a built-in curve the pair (d, q), reusing its objects. */
int ossl_ec2_key_set(EC_KEY *key, const EC2_CURVE *curve, const EC2_SCALAR *d,
    const EC2_POINT *q);
/* The key's multiplier for ECDH.  Returns 0 if only the stock code takes it. */
int ossl_ec2_load_multiplier(const EC2_FIELD *field, EC2_SCALAR *k, const EC_KEY *key);

#endif
