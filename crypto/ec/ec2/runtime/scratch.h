/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The scratch memory of refills.  It is too large for each thread to keep, and too
 * dear to map for each refill, so a context's threads borrow it, and never wait.
 */

#ifndef OSSL_CRYPTO_EC_EC2_RUNTIME_SCRATCH_H
#define OSSL_CRYPTO_EC_EC2_RUNTIME_SCRATCH_H

#include <stddef.h>
#include "atomic.h"

typedef struct {
    void *pages; /* from ossl_ec2_os_pages_new(), and all zero between loans */
    TSAN_QUALIFIER size_t size;
    TSAN_QUALIFIER int lent;
} EC2_AREA;

/* Starts out zero. */
typedef struct {
    EC2_AREA *TSAN_QUALIFIER areas;
    TSAN_QUALIFIER unsigned int users;
} EC2_SCRATCH;

/* The areas stay mapped while any thread is between these two calls. */
void ossl_ec2_scratch_join(EC2_SCRATCH *scratch);
void ossl_ec2_scratch_leave(EC2_SCRATCH *scratch);
void ossl_ec2_scratch_free(EC2_SCRATCH *scratch);

/*
 * Returns NULL if all areas are lent, or memory is short.  The thread's |last| area,
 * which may be NULL, is tried first.  A new one may have no pages yet.
 */
EC2_AREA *ossl_ec2_scratch_borrow(EC2_SCRATCH *scratch, EC2_AREA *last);
/* Gives a borrowed area at least this size. */
int ossl_ec2_scratch_grow(EC2_AREA *area, size_t size);
/* The borrower wipes what it has used. */
void ossl_ec2_scratch_return(EC2_AREA *area);

/* The bytes that are mapped, for tests and benchmarks. */
size_t ossl_ec2_scratch_bytes(const EC2_SCRATCH *scratch);

#endif
