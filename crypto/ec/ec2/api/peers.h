/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Other parties' public points, which come encoded or in keys, and are validated. */

#ifndef OSSL_CRYPTO_EC_EC2_API_PEERS_H
#define OSSL_CRYPTO_EC_EC2_API_PEERS_H

#include "call.h"

/*
 * Puts the points of order n in w->job.p, and their requests in w->origins, and
 * returns how many there are.  It leaves the others, and the hybrid form, to the
 * single calls.
 */
size_t ossl_ec2_load_peers_var(EC2_WORKER *w, const EC2_REQUEST *requests, size_t count);

/*
 * For the single call: makes a key of item i's encoded point, on the curve of
 * |params|, and validates it.  Returns a status.  The caller frees |*peer|.
 */
int ossl_ec2_decode_peer(EVP_PKEY **peer, const EC2_CALL *call, const EVP_PKEY *params,
    size_t i);

#endif
