/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "integer.h"

void ossl_ec2_words_mul(uint64_t *r, const uint64_t *a, size_t na,
    const uint64_t *b, size_t nb)
{
    size_t i, j;

    for (i = 0; i < na; i++) {
        uint64_t carry = 0;

        for (j = 0; j < nb; j++)
            r[i + j] = ec2_mul_add(a[i], b[j], i > 0 ? r[i + j] : 0, &carry);
        r[i + nb] = carry;
    }
}

void ossl_ec2_words_from_bytes(uint64_t *r, size_t words,
    const unsigned char *in, size_t len)
{
    size_t i, j;

    for (i = 0; i < words; i++) {
        const size_t take = len < 8 ? len : 8;
        uint64_t word = 0;

        len -= take;
        for (j = 0; j < take; j++)
            word = word << 8 | in[len + j];
        r[i] = word;
    }
}

void ossl_ec2_words_to_bytes(unsigned char *out, size_t len, const uint64_t *a)
{
    size_t i;

    for (i = 0; i < len; i++)
        out[len - 1 - i] = (unsigned char)(a[i / 8] >> (8 * (i % 8)));
}

/* r = t mod n, where t < 2n.  Since 2n < R, t has no carry word. */
EC2_INLINE void subtract_once(const EC2_MODULUS *n, uint64_t *r,
    const uint64_t *t, size_t words)
{
    ec2_words_select(r, ec2_words_sub(r, t, n->n.w, words), t, r, words);
}

void ossl_ec2_scalar_add(const EC2_MODULUS *n, EC2_SCALAR *r,
    const EC2_SCALAR *a, const EC2_SCALAR *b)
{
    uint64_t t[EC2_WORDS], carry = 0;
    int i;

    for (i = 0; i < n->words; i++)
        t[i] = ec2_mul_add(a->w[i], 1, b->w[i], &carry);
    subtract_once(n, r->w, t, n->words);
    ec2_wipe(t, sizeof(t));
}

/*
 * Koc, Acar and Kaliski, Analyzing and Comparing Montgomery Multiplication
 * Algorithms: the FIOS method.  After each word of b, t < a + n < 2n.
 */
EC2_INLINE void montgomery(const EC2_MODULUS *n, uint64_t *r, const uint64_t *a,
    const uint64_t *b, size_t words)
{
    uint64_t t[EC2_WORDS];
    size_t i, j;

    for (j = 0; j < words; j++)
        t[j] = 0;
    for (i = 0; i < words; i++) {
        uint64_t carry_a = 0, carry_n = 0;
        uint64_t low = ec2_mul_add(a[0], b[i], t[0], &carry_a);
        const uint64_t q = low * n->n0;

        ec2_mul_add(n->n.w[0], q, low, &carry_n);
        for (j = 1; j < words; j++) {
            low = ec2_mul_add(a[j], b[i], t[j], &carry_a);
            t[j - 1] = ec2_mul_add(n->n.w[j], q, low, &carry_n);
        }
        t[words - 1] = carry_a + carry_n;
    }
    subtract_once(n, r, t, words);
}

/* What stays of t on the stack is left to the callers' ossl_ec2_wipe_stack(). */
void ossl_ec2_scalar_mul(const EC2_MODULUS *n, EC2_SCALAR *r,
    const EC2_SCALAR *a, const EC2_SCALAR *b)
{
    /* Loops this short are worth unrolling. */
    switch (n->words) {
    case 3:
        montgomery(n, r->w, a->w, b->w, 3);
        break;
    case 4:
        montgomery(n, r->w, a->w, b->w, 4);
        break;
    case 5:
        montgomery(n, r->w, a->w, b->w, 5);
        break;
    default:
        montgomery(n, r->w, a->w, b->w, n->words);
    }
}

void ossl_ec2_modulus_init_var(EC2_MODULUS *n, const uint64_t *value, int words)
{
    int i;

    memset(n, 0, sizeof(*n));
    memcpy(n->n.w, value, words * sizeof(*value));
    n->words = words;
    for (n->bits = 64 * words; ec2_words_bits(value, n->bits - 1, 1) == 0;)
        n->bits--;
    /* Each of Newton's steps doubles the number of correct bits. */
    for (n->n0 = 1, i = 0; i < 6; i++)
        n->n0 *= 2 - n->n0 * value[0];
    n->n0 = 0 - n->n0;
    n->r2.w[0] = 1;
    for (i = 1; i <= 128 * words; i++) {
        ossl_ec2_scalar_add(n, &n->r2, &n->r2, &n->r2);
        if (i == 64 * words)
            n->r1 = n->r2;
    }
}

uint64_t ossl_ec2_scalar_in_range(const EC2_MODULUS *n, const EC2_SCALAR *a)
{
    uint64_t unused[EC2_WORDS];

    return ec2_words_sub(unused, a->w, n->n.w, n->words)
        & ~ec2_words_zero(a->w, n->words);
}

/* Horner's rule in base R. */
void ossl_ec2_scalar_reduce(const EC2_MODULUS *n, EC2_SCALAR *r,
    const uint64_t *k, size_t words)
{
    const size_t step = n->words;
    EC2_SCALAR sum = { { 0 } }, part = { { 0 } };
    size_t at = 0;

    while (at + step < words)
        at += step;
    memcpy(part.w, k + at, (words - at) * sizeof(*k));
    ossl_ec2_scalar_mul(n, &sum, &n->r1, &part);
    while (at > 0) {
        at -= step;
        ossl_ec2_scalar_mul(n, &sum, &sum, &n->r2);
        memcpy(part.w, k + at, step * sizeof(*k));
        ossl_ec2_scalar_mul(n, &part, &n->r1, &part);
        ossl_ec2_scalar_add(n, &sum, &sum, &part);
    }
    *r = sum;
    ec2_wipe(&sum, sizeof(sum));
    ec2_wipe(&part, sizeof(part));
}
