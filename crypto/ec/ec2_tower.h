/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * What a carry-less back end offers for GLS254 alone: its field as the tower
 * GF(2^127)[u] / (u^2 + u + 1), and the inner loop of ec2/gls254.c.  An element
 * c0 + c1 u is four words, which need not be reduced, and so is a block.
 */

#ifndef OSSL_CRYPTO_EC_EC2_TOWER_H
#define OSSL_CRYPTO_EC_EC2_TOWER_H

#include "ec2_backend.h"

/* A digit: the entry in bits 0 and 1, and whether to apply psi, and to negate. */
#define EC2_TOWER_PSI_BIT 2
#define EC2_TOWER_NEGATE_BIT 3

struct ec2_tower_st {
    /* The field in its EC2_VEC is the subfield.  There is no table look-up. */
    EC2_OPS ops;
    EC2_UNARY_FN *conjugate;
    /* Replaces x, and y unless it is NULL, by the sum of its 256 bits' images. */
    void (*convert)(uint64_t *x, uint64_t *y, const uint64_t *matrix);
    /* r = a digit's (x, lambda), from a table of four x and then four lambda */
    void (*pick)(void *r, const void *table, uint8_t digit);
    /*
     * For each digit, the last first: p = 4 p + the digit's point, in lambda
     * coordinates (X, L, Z).  Equal terms give X = Z = 0, and opposite ones Z = 0.
     */
    void (*steps)(void *p, const void *table, const uint8_t *digits, size_t count);
};

#endif
