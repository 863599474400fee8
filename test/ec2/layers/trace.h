/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Compares two runs of machine code in which tools/checks/probes.py has put
 * probes.  A run's trace is the sequence of values that they pick up.
 */

#ifndef OSSL_TEST_EC2_LAYERS_TRACE_H
#define OSSL_TEST_EC2_LAYERS_TRACE_H

#include <stddef.h>

/*
 * Calls |run| twice: with the |len| bytes of |one| in |secrets|, and then with
 * those of |other|.  Returns NULL if the traces are equal.  Otherwise it says at
 * which instruction they part, or why they cannot be compared.
 */
const char *trace_difference(void (*run)(void), void *secrets, const void *one,
    const void *other, size_t len);

#endif
