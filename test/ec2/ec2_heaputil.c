/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "ec2_heaputil.h"
#include "ec2_testutil.h"
#include <malloc.h>

int (*ec2p_on_malloc)(void);
static size_t heap_bytes;

static void watched_free(void *p, const char *file, int line)
{
    if (p != NULL)
        __atomic_fetch_sub(&heap_bytes, malloc_usable_size(p), __ATOMIC_RELAXED);
    free(p);
}

static void *watched_malloc(size_t len, const char *file, int line)
{
    void *p;

    if (len == 0 || (ec2p_on_malloc != NULL && !ec2p_on_malloc())
        || (p = malloc(len)) == NULL)
        return NULL;
    __atomic_fetch_add(&heap_bytes, malloc_usable_size(p), __ATOMIC_RELAXED);
    return p;
}

static void *watched_realloc(void *old, size_t len, const char *file, int line)
{
    void *p = watched_malloc(len, file, line);

    if (p != NULL && old != NULL)
        memcpy(p, old, len < malloc_usable_size(old) ? len : malloc_usable_size(old));
    if (p != NULL || len == 0)
        watched_free(old, file, line);
    return p;
}

/* The test framework allocates before it calls any function of a test's. */
__attribute__((constructor)) static void watch_heap(void)
{
    EC2T_MUST(CRYPTO_set_mem_functions(watched_malloc, watched_realloc, watched_free));
}

size_t ec2p_heap_bytes(void)
{
    return __atomic_load_n(&heap_bytes, __ATOMIC_RELAXED);
}
