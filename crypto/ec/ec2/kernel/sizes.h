/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The sizes that the C code and the generator share.  The generator reads this file. */

#ifndef OSSL_CRYPTO_EC_EC2_KERNEL_SIZES_H
#define OSSL_CRYPTO_EC_EC2_KERNEL_SIZES_H

#define EC2_MAX_DEGREE 661 /* the largest that an EC_GROUP accepts */
#define EC2_WORDS 12 /* hold any element, in whole 128-bit limbs */
#define EC2_HALF_WORDS 5 /* hold a signed half of a scalar of up to 571 bits */
#define EC2_ALIGN 64
#define EC2_MAX_WINDOW 9 /* bits of a comb's digit; a byte then indexes its table */
#define EC2_MAX_BATCH 512 /* items */
#define EC2_FOUR_LANE_WORDS 10 /* of the largest field whose single operations take four lanes */
#define EC2_MULTI_SQUARINGS 3 /* tables for each field */
#define EC2_MIN_MULTI_SQUARING 20 /* fewer squarings are never worth a table */

#endif
