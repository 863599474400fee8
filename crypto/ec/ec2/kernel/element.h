/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Binary fields and their elements, as every layer sees them. */

#ifndef OSSL_CRYPTO_EC_EC2_KERNEL_ELEMENT_H
#define OSSL_CRYPTO_EC_EC2_KERNEL_ELEMENT_H

#include "ct.h"

/*
 * Bit i is the coefficient of z^i, and none is set at or above m.  Words past
 * the field's are not read, and are left undefined.
 */
typedef struct {
    uint64_t w[EC2_WORDS];
} EC2_ELEMENT;

/* GF(2)[z] / f(z), where f is a trinomial or a pentanomial of degree m. */
typedef struct {
    int m;
    int words; /* ceil(m / 64) */
    int id; /* position among the built-in fields, or -1 */
    int exponents[5]; /* of f, falling; zeros fill the rest */
    /* f * z^(64 * words - m) = z^(64 * words) + tail */
    uint64_t tail[EC2_WORDS];
    /* floor(z^(128 * words) / that multiple of f), less its leading term */
    uint64_t barrett[EC2_WORDS];
    /* The rest is set for built-in fields only. */
    EC2_ELEMENT trace; /* bit i is Tr(z^i) */
    EC2_ELEMENT sqrt_z;
    /* The images of 1, z, z^3, z^5, ... under a linear solver of s^2 + s = c */
    const uint64_t *solver;
    /*
     * Tables that square many times at once, longest first.  With g = z^(2^times),
     * each has g^i for i < 64, in whole 128-bit limbs.  Then come the first limbs
     * of g^(64 j) for j < EC2_WORDS, their second limbs, and so on.
     */
    struct {
        int times;
        const uint64_t *table;
    } multi_squarings[EC2_MULTI_SQUARINGS];
} EC2_FIELD;

#endif
