/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Signatures on built-in curves, to and from DER. */

#ifndef OSSL_CRYPTO_EC_EC2_SCHEME_DER_H
#define OSSL_CRYPTO_EC_EC2_SCHEME_DER_H

#include "../scalar/integer.h"

#define EC2_MAX_SIGNATURE (3 + 2 * (2 + 8 * EC2_WORDS))

/* For r and s of at most n.  Returns the length. */
size_t ossl_ec2_der_encode_var(unsigned char *out, const EC2_MODULUS *n, const EC2_SCALAR *r,
    const EC2_SCALAR *s);
/* Returns 0 unless |in| is the encoding of an r and an s in [1, n - 1]. */
int ossl_ec2_der_decode_var(const EC2_MODULUS *n, EC2_SCALAR *r, EC2_SCALAR *s,
    const unsigned char *in, size_t len);

#endif
