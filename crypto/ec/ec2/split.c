/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Babai's rounding.  The pairs with k0 + k1 e = 0 (mod n) form a lattice.  In
 * its basis, (k, 0) has the coordinates k * reciprocal[i] / 2^(64 * words),
 * which the signs of the basis make positive; subtracting a nearby point of the
 * lattice leaves a short pair.  Modulo 2, basis[0] is (1, 0) wherever half[1]
 * must be odd, and basis[1] is (0, 1), so each coordinate sets one parity.
 */

#include "split.h"

/* r -= a * b, in two's complement */
static void subtract_product(uint64_t *r, const uint64_t *a, const uint64_t *b)
{
    uint64_t product[EC2_HALF_WORDS] = { 0 };
    size_t i, j;

    for (i = 0; i < EC2_HALF_WORDS; i++) {
        uint64_t carry = 0;

        for (j = 0; i + j < EC2_HALF_WORDS; j++)
            product[i + j] = ec2_mul_add(a[i], b[j], product[i + j], &carry);
    }
    ec2_words_sub(r, r, product, EC2_HALF_WORDS);
}

void ossl_ec2_split(const EC2_CURVE *curve, uint64_t half[2][EC2_HALF_WORDS],
    const EC2_SCALAR *k, int both_odd)
{
    const EC2_LATTICE *lattice = curve->lattice;
    const size_t words = curve->n.words;
    uint64_t product[2 * EC2_WORDS] = { 0 }, q[EC2_HALF_WORDS], up;
    size_t i, j;

    for (j = 0; j < EC2_HALF_WORDS; j++) {
        half[0][j] = j < words ? k->w[j] : 0;
        half[1][j] = 0;
    }
    for (i = 0; i < 2; i++) {
        ossl_ec2_words_mul(product, k->w, words, lattice->reciprocal[i].w, words);
        if (i == 0 || both_odd)
            up = (half[i][0] ^ product[words] ^ 1) & 1;
        else
            up = product[words - 1] >> 63;
        for (j = 0; j < EC2_HALF_WORDS; j++)
            q[j] = ec2_mul_add(0, 0, product[words + j], &up);
        subtract_product(half[0], q, lattice->basis[i][0]);
        subtract_product(half[1], q, lattice->basis[i][1]);
    }
}
