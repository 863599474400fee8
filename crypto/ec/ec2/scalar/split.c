/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Gallant, Lambert and Vanstone, Faster Point Multiplication on Elliptic Curves
 * with Efficient Endomorphisms, section 4, which is Babai's rounding.
 *
 * The pairs with k0 + k1 e = 0 (mod n) form a lattice.  In
 * its basis, (k, 0) has the coordinates k * reciprocal[i] / 2^(64 * words),
 * which the signs of the basis make positive; subtracting a nearby point of the
 * lattice leaves a short pair.  Modulo 2, basis[0] is (1, 0) wherever half[1]
 * must be odd, and basis[1] is (0, 1), so each coordinate sets one parity.
 */

#include "split.h"

/* r -= a * b, in two's complement */
static void subtract_product(EC2_HALF *r, const EC2_HALF *a, const EC2_HALF *b)
{
    uint64_t product[EC2_HALF_WORDS] = { 0 };
    size_t i, j;

    for (i = 0; i < EC2_HALF_WORDS; i++) {
        uint64_t carry = 0;

        for (j = 0; i + j < EC2_HALF_WORDS; j++)
            product[i + j] = ec2_mul_add(a->w[i], b->w[j], product[i + j], &carry);
    }
    ec2_words_sub(r->w, r->w, product, EC2_HALF_WORDS);
}

void ossl_ec2_split(const EC2_MODULUS *n, const EC2_LATTICE *lattice, EC2_HALF half[2],
    const EC2_SCALAR *k, int both_odd)
{
    const size_t words = n->words;
    uint64_t product[2 * EC2_WORDS] = { 0 }, up;
    EC2_HALF q;
    size_t i, j;

    for (j = 0; j < EC2_HALF_WORDS; j++) {
        half[0].w[j] = j < words ? k->w[j] : 0;
        half[1].w[j] = 0;
    }
    for (i = 0; i < 2; i++) {
        ossl_ec2_words_mul(product, k->w, words, lattice->reciprocal[i].w, words);
        if (i == 0 || both_odd)
            up = (half[i].w[0] ^ product[words] ^ 1) & 1;
        else
            up = product[words - 1] >> 63;
        for (j = 0; j < EC2_HALF_WORDS; j++)
            q.w[j] = ec2_mul_add(0, 0, product[words + j], &up);
        subtract_product(&half[0], &q, &lattice->basis[i][0]);
        subtract_product(&half[1], &q, &lattice->basis[i][1]);
    }
}
