/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Linear maps of the field, on one element. */

#ifndef OSSL_CRYPTO_EC_EC2_FIELD_H
#define OSSL_CRYPTO_EC_EC2_FIELD_H

#include "work.h"

/* Tr(a), 0 or 1, in a built-in field. */
uint64_t ossl_ec2_trace(const EC2_FIELD *field, const uint64_t *a);

/*
 * r^2 + r = c, if Tr(c) = 0.  The field is built in, or has odd degree and so a
 * half-trace.
 */
void ossl_ec2_solve_quadratic(EC2_WORK *w, uint64_t *r, const uint64_t *c);

/* Takes a row and returns sqrt(a) in every lane of it. */
EC2_ROW *ossl_ec2_row_of_sqrt(EC2_WORK *w, const uint64_t *a);

#endif
