/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The method's slots for signing with ECDSA. */

#ifndef OSSL_CRYPTO_EC_EC2_METHOD_SIGNING_H
#define OSSL_CRYPTO_EC_EC2_METHOD_SIGNING_H

#include "convert.h"

ECDSA_SIG *ossl_ec2_sign_sig(const unsigned char *digest, int len, const BIGNUM *k_inverse,
    const BIGNUM *r, EC_KEY *key);
int ossl_ec2_inverse_mod_ord(const EC_GROUP *group, BIGNUM *r, const BIGNUM *a, BN_CTX *ctx);

#endif
