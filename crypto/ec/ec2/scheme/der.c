/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * By way of BIGNUMs this would cost half as much as a multiplication in a batch.
 * Only the encoder knows what is canonical: the
 * decoder declines whatever that would not have written.
 */

#include "der.h"

#define DER_INTEGER 0x02
#define DER_SEQUENCE 0x30
#define DER_LONG_FORM 0x81 /* the length is in the next byte */

static size_t integer_length_var(const EC2_MODULUS *n, const EC2_SCALAR *a)
{
    int top = n->words - 1;

    while (top > 0 && a->w[top] == 0)
        top--;
    return 8 * top + (64 - __builtin_clzll(a->w[top] | 1)) / 8 + 1;
}

static unsigned char *put_integer_var(unsigned char *out, const EC2_SCALAR *a, size_t len)
{
    *out++ = DER_INTEGER;
    *out++ = (unsigned char)len;
    ossl_ec2_words_to_bytes(out, len, a->w);
    return out + len;
}

/* The top word of n is never full, so there is room for a leading zero. */
size_t ossl_ec2_der_encode_var(unsigned char *out, const EC2_MODULUS *n, const EC2_SCALAR *r,
    const EC2_SCALAR *s)
{
    const size_t r_len = integer_length_var(n, r), s_len = integer_length_var(n, s);
    const size_t content = 4 + r_len + s_len;
    unsigned char *p = out;

    *p++ = DER_SEQUENCE;
    if (content > 127)
        *p++ = DER_LONG_FORM;
    *p++ = (unsigned char)content;
    return put_integer_var(put_integer_var(p, r, r_len), s, s_len) - out;
}

/* Reads what stands at in[*at], if it can be a scalar in [1, n - 1]. */
static int get_integer_var(const EC2_MODULUS *n, EC2_SCALAR *a, const unsigned char *in,
    size_t len, size_t *at)
{
    const size_t start = *at + 2;

    if (start > len || in[start - 1] > len - start || in[start - 1] > 8 * n->words)
        return 0;
    ossl_ec2_words_from_bytes(a->w, n->words, in + start, in[start - 1]);
    *at = start + in[start - 1];
    return ossl_ec2_scalar_in_range(n, a) != 0;
}

int ossl_ec2_der_decode_var(const EC2_MODULUS *n, EC2_SCALAR *r, EC2_SCALAR *s,
    const unsigned char *in, size_t len)
{
    unsigned char again[EC2_MAX_SIGNATURE];
    size_t at;

    if (in == NULL || len < 2)
        return 0;
    at = in[1] == DER_LONG_FORM ? 3 : 2;
    return get_integer_var(n, r, in, len, &at) && get_integer_var(n, s, in, len, &at)
        && ossl_ec2_der_encode_var(again, n, r, s) == len && memcmp(again, in, len) == 0;
}
