/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "integer.h"

#define UNROLLED _Pragma("GCC unroll 18")
#ifdef __clang__
/* It would warn of the one copy whose length is not a constant. */
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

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

/* Compilers turn the loops over eight bytes into one load or store. */
void ossl_ec2_words_from_bytes(uint64_t *r, size_t words, const unsigned char *in, size_t len)
{
    size_t i, j;

    for (i = 0; i < words; i++) {
        uint64_t word = 0;

        if (len >= 8) {
            const unsigned char *p = in + (len -= 8);

            UNROLLED for (j = 0; j < 8; j++) word |= (uint64_t)p[j] << (56 - 8 * j);
        } else {
            for (j = 0; j < len; j++)
                word = word << 8 | in[j];
            len = 0;
        }
        r[i] = word;
    }
}

void ossl_ec2_words_to_bytes(unsigned char *out, size_t len, const uint64_t *a)
{
    size_t j;

    for (; len >= 8; a++) {
        unsigned char *p = out + (len -= 8);
        const uint64_t word = *a;

        UNROLLED for (j = 0; j < 8; j++) p[j] = (unsigned char)(word >> (56 - 8 * j));
    }
    for (j = 0; j < len; j++)
        out[len - 1 - j] = (unsigned char)(*a >> 8 * j);
}

#ifdef EC2_X86_64_CARRIES
#define WITH_WORDS(n, statement) EC2_WITH_WORDS((n)->words, statement)
#define COLUMN_LOOP UNROLLED
#else
/* With carries written in C, such copies would spill more than the stack that we wipe. */
#define WITH_WORDS(n, statement)         \
    do {                                 \
        const size_t words = (n)->words; \
                                         \
        statement;                       \
    } while (0)
#define COLUMN_LOOP
#endif

/* A column of products, in three words. */
typedef struct {
    uint64_t low, middle, high;
} COLUMN;

EC2_INLINE void add_product(COLUMN *c, uint64_t a, uint64_t b)
{
#ifdef EC2_X86_64_CARRIES
    /* Were memory allowed for b, clang would copy each to a slot of its own, past what we wipe. */
    __asm__("mulq %4\n\taddq %%rax, %0\n\tadcq %%rdx, %1\n\tadcq $0, %2"
            : "+r"(c->low), "+r"(c->middle), "+r"(c->high), "+&a"(a)
            : "r"(b)
            : "rdx", "cc");
#else
    uint64_t carry = 0, top = 0;

    c->low = ec2_mul_add(a, b, c->low, &carry);
    c->middle = ec2_mul_add(carry, 1, c->middle, &top);
    c->high += top;
#endif
}

/* Returns the lowest word, and moves on to the next column. */
EC2_INLINE uint64_t next_column(COLUMN *c)
{
    const uint64_t low = c->low;

    c->low = c->middle;
    c->middle = c->high;
    c->high = 0;
    return low;
}

/* r = t mod n, where t < 2n.  Since 2n < R, t has no carry word. */
EC2_INLINE void subtract_once(const EC2_MODULUS *n, uint64_t *r, const uint64_t *t, size_t words)
{
    uint64_t less[EC2_WORDS];

    ec2_words_select(r, ec2_words_sub(less, t, n->n.w, words), t, less, words);
}

EC2_INLINE void add(const EC2_MODULUS *n, uint64_t *r, const uint64_t *a, const uint64_t *b,
    size_t words)
{
    uint64_t t[EC2_WORDS] = { 0 }, carry = 0;
    size_t i;

    for (i = 0; i < words; i++)
        t[i] = ec2_mul_add(a[i], 1, b[i], &carry);
    subtract_once(n, r, t, words);
}

void ossl_ec2_scalar_add(const EC2_MODULUS *n, EC2_SCALAR *r, const EC2_SCALAR *a,
    const EC2_SCALAR *b)
{
    add(n, r->w, a->w, b->w, n->words);
}

/*
 * Koc, Acar and Kaliski, Analyzing and Comparing Montgomery Multiplication
 * Algorithms: the FIPS method, which sums a b + c + q n a column at a time.  That
 * is below 2 n R.  Each q is needed last in the next column, to hide its latency.
 */
EC2_INLINE void montgomery(const EC2_MODULUS *n, uint64_t *r, const uint64_t *a,
    const uint64_t *b, const uint64_t *c, size_t words)
{
    uint64_t q[EC2_WORDS], t[EC2_WORDS];
    COLUMN sum = { 0 };
    size_t i, j;

    COLUMN_LOOP for (i = 0; i < 2 * words - 1; i++)
    {
        const size_t first = i < words ? 0 : i - words + 1;

        COLUMN_LOOP for (j = first; j <= i - first; j++) add_product(&sum, a[j], b[i - j]);
        if (i < words && c != NULL)
            add_product(&sum, 1, c[i]);
        COLUMN_LOOP for (j = first; j < (i < words ? i : words); j++) add_product(&sum, q[j], n->n.w[i - j]);
        if (i < words) {
            q[i] = sum.low * n->n0;
            add_product(&sum, q[i], n->n.w[0]);
            next_column(&sum);
        } else {
            t[i - words] = next_column(&sum);
        }
    }
    t[words - 1] = sum.low;
    subtract_once(n, r, t, words);
}

void ossl_ec2_scalar_mul_add(const EC2_MODULUS *n, EC2_SCALAR *r, const EC2_SCALAR *a,
    const EC2_SCALAR *b, const EC2_SCALAR *c)
{
    WITH_WORDS(n, montgomery(n, r->w, a->w, b->w, c != NULL ? c->w : NULL, words));
}

/* Subtracts 2^i n where that fits, for each i from the largest down. */
EC2_INLINE void reduce_short(const EC2_MODULUS *n, uint64_t *r, const uint64_t *a, int shift,
    size_t words)
{
    uint64_t multiple[EC2_WORDS] = { 0 }, less[EC2_WORDS];
    size_t i;

    for (; shift >= 0; shift--, a = r) {
        for (i = 0; i < words; i++)
            multiple[i] = n->n.w[i] << shift | (i > 0 ? n->n.w[i - 1] >> 1 >> (63 - shift) : 0);
        ec2_words_select(r, ec2_words_sub(less, a, multiple, words), a, less, words);
    }
}

void ossl_ec2_scalar_reduce_short(const EC2_MODULUS *n, EC2_SCALAR *r, const uint64_t *a, int bits)
{
    const int shift = bits > n->bits ? bits - n->bits : 0;

    if (shift > 2) {
        memmove(r->w, a, n->words * sizeof(*a));
        ossl_ec2_scalar_mul(n, r, &n->r1, r);
    } else {
        WITH_WORDS(n, reduce_short(n, r->w, a, shift, words));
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

/* With k = 2^(bits - 1) high + low, one product gives k / R wherever high fits a scalar. */
void ossl_ec2_scalar_from_random(const EC2_MODULUS *n, EC2_SCALAR *r, const uint64_t *k,
    size_t words)
{
    const size_t split = n->bits - 1, length = 64 * words;
    struct {
        EC2_SCALAR power, high, low;
    } t;
    size_t i;

    if (length <= split || length - split > 64 * (size_t)n->words) {
        ossl_ec2_scalar_reduce(n, r, k, words);
        return;
    }
    for (i = 0; i < (size_t)n->words; i++) {
        const size_t at = split + 64 * i;

        t.power.w[i] = (uint64_t)(i == split / 64) << (split % 64);
        t.low.w[i] = i < split / 64 ? k[i] : i == split / 64 ? k[i] & (t.power.w[i] - 1)
                                                             : 0;
        t.high.w[i] = at < length ? ec2_words_bits(k, at, length - at < 64 ? length - at : 64) : 0;
    }
    ossl_ec2_scalar_mul_add(n, r, &t.power, &t.high, &t.low);
    ec2_wipe(&t, sizeof(t));
}
