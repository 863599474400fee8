/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* A library context's threads. */

#ifndef OSSL_CRYPTO_EC_EC2_RUNTIME_WORKERS_H
#define OSSL_CRYPTO_EC_EC2_RUNTIME_WORKERS_H

#include <stddef.h>
#include "atomic.h"

typedef struct {
    struct ec2_helper_st *TSAN_QUALIFIER helper; /* series: helper */
    TSAN_QUALIFIER size_t busy; /* see quota.h */
} EC2_WORKERS;

#endif
