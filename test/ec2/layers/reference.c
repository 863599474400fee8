/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "reference.h"

#define SIZE (EC2_WORDS * sizeof(uint64_t))

const EC2_POINT ref_infinity = { { { 0 } }, { { 0 } }, ~(uint64_t)0 };

static const EC2_CURVE *curve;
static uint64_t f[EC2_WORDS];
static size_t m, words; /* enough for f, and for twice n */

void ref_select(const EC2_CURVE *selected)
{
    const int *e = selected->field->exponents;

    curve = selected;
    m = e[0];
    words = (m + 1) / 64 + 1;
    memset(f, 0, SIZE);
    do
        f[*e / 64] |= (uint64_t)1 << (*e % 64);
    while (*e++ != 0);
}

int ref_bit(const uint64_t *a, size_t i)
{
    return a[i / 64] >> (i % 64) & 1;
}

static size_t length(const uint64_t *a)
{
    size_t i = words;

    while (i > 0 && a[i - 1] == 0)
        i--;
    return i == 0 ? 0 : 64 * i - __builtin_clzll(a[i - 1]);
}

int ref_is_zero(const uint64_t *a)
{
    return length(a) == 0;
}

int ref_less(const uint64_t *a, const uint64_t *b)
{
    size_t i = words - 1;

    while (i > 0 && a[i] == b[i])
        i--;
    return a[i] < b[i];
}

static void add_words(uint64_t *r, const uint64_t *a, const uint64_t *b,
    int subtract)
{
    uint64_t sum[EC2_WORDS] = { 0 }, carry = subtract;
    size_t i;

    for (i = 0; i < words; i++) {
        sum[i] = a[i] + (subtract ? ~b[i] : b[i]) + carry;
        carry = carry ? sum[i] <= a[i] : sum[i] < a[i];
    }
    memcpy(r, sum, SIZE);
}

void ref_plus(uint64_t *r, const uint64_t *a, const uint64_t *b)
{
    add_words(r, a, b, 0);
}

void ref_minus(uint64_t *r, const uint64_t *a, const uint64_t *b)
{
    add_words(r, a, b, 1);
}

static void mod_add(uint64_t *r, const uint64_t *a)
{
    ref_plus(r, r, a);
    if (!ref_less(r, curve->n.n.w))
        ref_minus(r, r, curve->n.n.w);
}

void ref_mod_mul(uint64_t *r, const uint64_t *a, const uint64_t *b)
{
    uint64_t sum[EC2_WORDS] = { 0 };
    size_t i;

    for (i = length(b); i-- > 0;) {
        mod_add(sum, sum);
        if (ref_bit(b, i))
            mod_add(sum, a);
    }
    memcpy(r, sum, SIZE);
}

void ref_mod(uint64_t *r, const uint64_t *a)
{
    static const uint64_t one[EC2_WORDS] = { 1 };

    ref_mod_mul(r, one, a);
}

static void shift_right(uint64_t *a)
{
    size_t i;

    for (i = 0; i < words; i++)
        a[i] = a[i] >> 1 | (i + 1 < words ? a[i + 1] << 63 : 0);
}

static void field_add(uint64_t *r, const uint64_t *a)
{
    size_t i;

    for (i = 0; i < words; i++)
        r[i] ^= a[i];
}

static void mod_subtract(uint64_t *r, const uint64_t *a)
{
    if (ref_less(r, a))
        ref_plus(r, r, curve->n.n.w);
    ref_minus(r, r, a);
}

/* The binary form of Euclid's algorithm, on polynomials or on integers. */
static void divide(uint64_t *r, const uint64_t *a, const uint64_t *b, int in_field)
{
    uint64_t rest[2][EC2_WORDS], factor[2][EC2_WORDS] = { { 0 } };
    const uint64_t *modulus = in_field ? f : curve->n.n.w;
    int i = 0;

    memcpy(rest[0], b, SIZE);
    memcpy(rest[1], modulus, SIZE);
    memcpy(factor[0], a, SIZE);
    while (!ref_is_zero(rest[i])) {
        for (; rest[i][0] % 2 == 0; shift_right(rest[i]), shift_right(factor[i])) {
            if (factor[i][0] % 2 == 1 && in_field)
                field_add(factor[i], modulus);
            else if (factor[i][0] % 2 == 1)
                ref_plus(factor[i], factor[i], modulus);
        }
        i = ref_less(rest[0], rest[1]);
        if (in_field) {
            field_add(rest[i], rest[!i]);
            field_add(factor[i], factor[!i]);
        } else {
            ref_minus(rest[i], rest[i], rest[!i]);
            mod_subtract(factor[i], factor[!i]);
        }
    }
    memcpy(r, factor[!i], SIZE);
}

void ref_mod_inv(uint64_t *r, const uint64_t *a)
{
    static const uint64_t one[EC2_WORDS] = { 1 };

    divide(r, one, a, 0);
}

void ref_field_div(uint64_t *r, const uint64_t *a, const uint64_t *b)
{
    divide(r, a, b, 1);
}

void ref_field_mul(uint64_t *r, const uint64_t *a, const uint64_t *b)
{
    uint64_t sum[EC2_WORDS] = { 0 };
    size_t i, j;

    for (i = length(b); i-- > 0;) {
        for (j = words; j-- > 0;)
            sum[j] = sum[j] << 1 | (j > 0 ? sum[j - 1] >> 63 : 0);
        if (ref_bit(sum, m))
            field_add(sum, f);
        if (ref_bit(b, i))
            field_add(sum, a);
    }
    memcpy(r, sum, SIZE);
}

/* r = x^3 + a x^2 + b */
static void right_side(uint64_t *r, const uint64_t *x)
{
    memcpy(r, x, SIZE);
    field_add(r, curve->a.w);
    ref_field_mul(r, r, x);
    ref_field_mul(r, r, x);
    field_add(r, curve->b.w);
}

int ref_on_curve(const EC2_POINT *p)
{
    uint64_t left[EC2_WORDS], right[EC2_WORDS];

    memcpy(left, p->x.w, SIZE);
    field_add(left, p->y.w);
    ref_field_mul(left, left, p->y.w);
    right_side(right, p->x.w);
    return memcmp(left, right, SIZE) == 0;
}

/* s^2 + s = c has a root if the trace of c is 0. */
int ref_has_point(const uint64_t *x)
{
    uint64_t c[EC2_WORDS], trace[EC2_WORDS] = { 0 };
    size_t i;

    right_side(c, x);
    ref_field_div(c, c, x);
    ref_field_div(c, c, x);
    for (i = 0; i < m; i++) {
        field_add(trace, c);
        ref_field_mul(c, c, c);
    }
    return ref_is_zero(trace);
}

void ref_order_2_point(EC2_POINT *r)
{
    size_t i;

    memset(r, 0, sizeof(*r));
    memcpy(r->y.w, curve->b.w, SIZE);
    for (i = 1; i < m; i++)
        ref_field_mul(r->y.w, r->y.w, r->y.w);
}

void ref_negate(EC2_POINT *r, const EC2_POINT *p)
{
    *r = *p;
    field_add(r->y.w, r->x.w);
}

void ref_add(EC2_POINT *r, const EC2_POINT *p, const EC2_POINT *q)
{
    uint64_t slope[EC2_WORDS], dx[EC2_WORDS];
    EC2_POINT sum;

    if (p->infinity != 0 || q->infinity != 0) {
        *r = p->infinity != 0 ? *q : *p;
        return;
    }
    ref_negate(&sum, q);
    if (memcmp(&sum, p, sizeof(sum)) == 0) {
        *r = ref_infinity;
        return;
    }
    memcpy(dx, p->x.w, SIZE);
    field_add(dx, q->x.w);
    if (ref_is_zero(dx)) {
        ref_field_div(slope, p->y.w, p->x.w);
        field_add(slope, p->x.w);
    } else {
        memcpy(slope, p->y.w, SIZE);
        field_add(slope, q->y.w);
        ref_field_div(slope, slope, dx);
    }
    ref_field_mul(sum.x.w, slope, slope);
    field_add(sum.x.w, slope);
    field_add(sum.x.w, dx);
    field_add(sum.x.w, curve->a.w);
    memcpy(sum.y.w, p->x.w, SIZE);
    field_add(sum.y.w, sum.x.w);
    ref_field_mul(sum.y.w, sum.y.w, slope);
    field_add(sum.y.w, sum.x.w);
    field_add(sum.y.w, p->y.w);
    *r = sum;
}

void ref_mul(EC2_POINT *r, const uint64_t *k, const EC2_POINT *p)
{
    EC2_POINT sum = ref_infinity;
    size_t i;

    for (i = length(k); i-- > 0;) {
        ref_add(&sum, &sum, &sum);
        if (ref_bit(k, i))
            ref_add(&sum, &sum, p);
    }
    *r = sum;
}
