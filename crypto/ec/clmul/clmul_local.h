/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The carry-less back end.  A block is ceil(words / 2) registers; register j
 * has words 2j and 2j + 1 of every lane.  An element is reduced only to whole
 * words, modulo the multiple of f that EC2_FIELD describes, and a spare last
 * word is zero.
 */

#ifndef OSSL_CRYPTO_EC_CLMUL_CLMUL_LOCAL_H
#define OSSL_CRYPTO_EC_CLMUL_CLMUL_LOCAL_H

#include "../ec2/kernel/tower_ops.h"

/* The operations that are the same on every ISA. */

void ossl_ec2_clmul_store(const EC2_GF *f, EC2_ELEMENT *r, const EC2_BLOCK *a, size_t lane);
void ossl_ec2_clmul_is_zero(const EC2_GF *f, uint8_t *mask, const EC2_BLOCK *a);

#endif
