/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* A program that links with this has its allocator watched.  Linux only. */

#ifndef OSSL_TEST_EC2_HEAPUTIL_H
#define OSSL_TEST_EC2_HEAPUTIL_H

#include <stddef.h>

/* If set, this comes first.  Returning 0 fails the call. */
extern int (*ec2p_on_malloc)(void);
size_t ec2p_heap_bytes(void);

#endif
