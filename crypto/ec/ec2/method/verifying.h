/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The method's slot for verifying an ECDSA signature. */

#ifndef OSSL_CRYPTO_EC_EC2_METHOD_VERIFYING_H
#define OSSL_CRYPTO_EC_EC2_METHOD_VERIFYING_H

#include "convert.h"

int ossl_ec2_verify_sig(const unsigned char *digest, int len, const ECDSA_SIG *sig, EC_KEY *key);
/* Returns 0 unless r and s are both in [1, n - 1]. */
int ossl_ec2_load_sig_var(const EC2_MODULUS *n, EC2_SCALAR *r, EC2_SCALAR *s,
    const ECDSA_SIG *sig);

#endif
