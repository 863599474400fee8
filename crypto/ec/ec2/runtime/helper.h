/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* A library context's second thread for single verifications. */

#ifndef OSSL_CRYPTO_EC_EC2_RUNTIME_HELPER_H
#define OSSL_CRYPTO_EC_EC2_RUNTIME_HELPER_H

#include <openssl/types.h>
#include "../scheme/job.h"
#include "workers.h"

typedef struct ec2_helper_st EC2_HELPER;

/* Verifies a job of one item on two threads.  Returns 0 unless that is allowed and faster. */
int ossl_ec2_helper_verify_var(OSSL_LIB_CTX *libctx, EC2_WORKERS *workers, const EC2_JOB *job);
/* Ends the thread now, unless it is in use.  The next verification may start another. */
void ossl_ec2_helper_end(EC2_HELPER *helper);
void ossl_ec2_helper_free(EC2_HELPER *helper);
/* How many parts it has done, for tests and benchmarks. */
uint64_t ossl_ec2_helper_parts(const EC2_HELPER *helper);

#endif
