/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The operations of one field, from KERNEL(mul) and KERNEL(sqr) on blocks of WORDS words. */

#include "lanes_steps.inc"

static const EC2_BATCH_OPS KERNEL(ops) = BATCH_OPS(WORDS, KERNEL, row_is_zero);

#undef KERNEL
#undef WORDS
