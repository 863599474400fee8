/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Key generation and ECDH (SEC 1, sections 3.2.1 and 3.3). */

#ifndef OSSL_CRYPTO_EC_EC2_SCHEME_KEYS_H
#define OSSL_CRYPTO_EC_EC2_SCHEME_KEYS_H

#include "job.h"

/* From private keys k in [1, n - 1]: the public keys p. */
void ossl_ec2_keygen(const EC2_JOB *job, size_t count);

/* Turns a private key of field->words words into the multiplier for ossl_ec2_ecdh(). */
void ossl_ec2_ecdh_multiplier(const EC2_FIELD *field, EC2_SCALAR *k, uint64_t cofactor);
/*
 * From multipliers k and the peers' finite points p: the shared points p.  Unless
 * those are |validated| to have order n, this reveals whether k >= 2^(m + 1).
 */
void ossl_ec2_ecdh(const EC2_JOB *job, size_t count, int validated);

EC2_INLINE size_t ec2_secret_size(const EC2_FIELD *field)
{
    return (field->m + 7) / 8;
}

/* Writes the secret.  Returns 0, and so reveals, that the point is infinity. */
int ossl_ec2_ecdh_secret(const EC2_FIELD *field, unsigned char *out, const EC2_POINT *p);

#endif
