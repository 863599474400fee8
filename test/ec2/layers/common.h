/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * What the tests of the layers up to ec2/scheme share.  These programs need
 * nothing of OpenSSL's, so tools/check.py can build them in seconds, for any
 * target and any list of curves.
 */

#ifndef OSSL_TEST_EC2_LAYERS_COMMON_H
#define OSSL_TEST_EC2_LAYERS_COMMON_H

#include <stdio.h>
#include <stdlib.h>
#include "ec2/curve/batch.h"
#include "ec2/curve/batch_methods.h"
#include "ec2/curve/batch_point.h"
#include "ec2/curve/batch_table.h"
#include "ec2/curve/mul.h"
#include "ec2/curve/batch_plan.h"
#include "ec2/curve/point.h"
#include "ec2/curve/table.h"
#include "ec2/scalar/inverse.h"

/* A batch's window that most toy curves have room for. */
#define SMALL_WINDOW 5

/* Prints the message and exits with 1. */
void fail(const char *format, ...)
    __attribute__((noreturn, format(printf, 1, 2)));

/* Zeroed, on an EC2_ALIGN boundary, and to be passed to free(). */
void *allocate(size_t len);

/* The ISA of a name such as "clmul/pclmul".  Fails if it was not built. */
const EC2_ISA *isa_named(const char *name);
/* Whether single operations can run on it. */
int has_single_path(const EC2_ISA *isa);

/* Single operations on an ISA that has them, with a workspace. */
void open_single(EC2_SINGLE *e, const EC2_CURVE *curve, const EC2_ISA *isa);
/* Batches on any ISA, whose scratch is to be passed to free(). */
void open_batch(EC2_BATCH *b, const EC2_SINGLE *e, const EC2_ISA *isa, int window, size_t size);

/* Tables of the generator, whose data is to be passed to free(). */
void build_table(const EC2_SINGLE *e, EC2_TABLE *table, size_t size); /* which is described */
void build_batch_table(const EC2_SINGLE *e, EC2_BATCH_TABLE *table, int window);

void random_seed(uint64_t seed);
uint64_t random_word(void);
/* Fills all EC2_WORDS words with a number below 2^bits. */
void random_bits(uint64_t *r, size_t bits);

#endif
