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

#ifndef OSSL_CRYPTO_EC_CLMUL_LOCAL_H
#define OSSL_CRYPTO_EC_CLMUL_LOCAL_H

#include "../ec2_ct.h"
#include "../ec2_tower.h"

#define EC2_CLMUL_MAX_LANES 4
#define EC2_CLMUL_MAX_LIMBS (EC2_WORDS / 2)

/* The members of EC2_OPS that are the same on every ISA. */
void ossl_ec2_clmul_load(const EC2_VEC *v, void *r, const uint64_t *in,
    size_t stride);
void ossl_ec2_clmul_store(const EC2_VEC *v, uint64_t *out, size_t stride,
    const void *a);
void ossl_ec2_clmul_is_zero(const EC2_VEC *v, uint8_t *mask, const void *a);
EC2_UNARY_FN ossl_ec2_clmul_inv;

#endif
