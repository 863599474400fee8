/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The result is the sum of d[i] p / 2^(t - i) over the digits of the fraction in
 * width-4 NAF.  The halves come out affine, and each goes into the bucket of its
 * digit.
 */

#include "field.h"
#include "halve.h"
#include "lambda.h"

#define WIDTH 4
#define BUCKETS (1 << (WIDTH - 2))

/* Gives bits + 1 digits. */
static void recode_naf_var(int8_t *digits, const uint64_t *k, int bits)
{
    int at = 0, carry = 0;

    memset(digits, 0, bits + 1);
    while (at < bits) {
        const int width = bits - at < WIDTH ? bits - at : WIDTH;
        const int window = (int)ec2_words_bits(k, at, width) + carry;

        if (window % 2 == 0) {
            at++;
            continue;
        }
        carry = window >> (WIDTH - 1);
        digits[at] = (int8_t)(window - (carry << WIDTH));
        at += width;
    }
    digits[bits] = (int8_t)carry;
}

/* r = 2^t k mod n */
static void scale(const EC2_MODULUS *n, EC2_SCALAR *r, const EC2_SCALAR *k, int t)
{
    EC2_SCALAR power = { { 0 } };

    power.w[t / 64] = (uint64_t)1 << (t % 64);
    ossl_ec2_scalar_mul(n, r, &n->r2, power.w);
    ossl_ec2_scalar_mul(n, r, r, k->w);
}

void ossl_ec2_halve_rest(const EC2_MODULUS *n, EC2_SCALAR *whole,
    const EC2_SCALAR *k, int t)
{
    EC2_SCALAR scaled = { { 0 } };
    int i;

    scale(n, &scaled, k, t);
    for (i = 0; i < n->words; i++)
        whole->w[i] = 64 * i + t < n->bits ? ec2_words_bits(scaled.w, 64 * i + t, 64) : 0;
}

/*
 * Replaces a point by its half.  Its x is in words, and the two rows at |half|
 * hold (x, lambda), or at first (x, y).  The half has
 * lambda^2 + lambda = x + a and x'^2 = y + x (lambda + 1), and of the two roots
 * the subgroup's is the one that gives Tr(x') = Tr(a) = 1.
 */
static void halve_var(EC2_WORK *w, uint64_t *x, EC2_ROW *half, int y_is_given)
{
    const EC2_FIELD *field = w->v.field;
    EC2_ROW *second = half + w->size, *root;
    uint64_t lambda[EC2_WORDS], t[EC2_WORDS], trace;
    int i;

    for (i = 0; i < field->words; i++)
        t[i] = x[i] ^ w->curve->a[i];
    ossl_ec2_solve_quadratic(w, lambda, t);
    root = ec2_row_of(w, lambda);
    if (y_is_given) {
        ec2_mul(w, root, root, half);
        ec2_add(w, root, root, second);
    } else {
        ec2_add(w, second, second, half);
        ec2_add(w, root, root, second);
        ec2_mul(w, root, root, half);
    }
    ossl_ec2_store_first(w, t, root);
    trace = ossl_ec2_trace(field, t);
    lambda[0] ^= trace;
    for (i = 0; i < field->words; i++)
        t[i] ^= x[i] & (trace - 1);
    ec2_copy(w, half, ossl_ec2_row_of_sqrt(w, t), 1);
    w->v.ops->load(&w->v, second, lambda, 0);
    ossl_ec2_store_first(w, x, half);
    w->next = root;
}

/* A point in lambda form that may still be an empty sum. */
typedef struct {
    EC2_ROW *point;
    int used;
} SUM;

static void add_var(EC2_WORK *w, SUM *sum, const EC2_ROW *term, int is_affine)
{
    if (!sum->used)
        ec2_copy(w, sum->point, term, 3);
    else if (is_affine)
        ossl_ec2_lambda_add_mixed(w, sum->point, sum->point, term);
    else if (memcmp(sum->point, term, 3 * w->size) == 0)
        ossl_ec2_lambda_double(w, sum->point, term); /* past an empty bucket */
    else
        ossl_ec2_lambda_add(w, sum->point, sum->point, term);
    sum->used = 1;
}

/* The sum of (2j + 1) bucket[j] is that of all buckets, and twice the tails'. */
static void combine_var(EC2_WORK *w, SUM *total, SUM *bucket)
{
    int j;

    for (j = BUCKETS - 1; j > 0; j--) {
        if (bucket[j].used) {
            add_var(w, &bucket[j - 1], bucket[j].point, 0);
            add_var(w, total, bucket[j].point, 0);
        }
    }
    if (total->used)
        ossl_ec2_lambda_double(w, total->point, total->point);
    if (bucket[0].used)
        add_var(w, total, bucket[0].point, 0);
    else
        memset(total->point, 0, 3 * w->size);
}

EC2_ROW *ossl_ec2_halve_var(EC2_WORK *w, const EC2_SCALAR *k, const EC2_POINT *p,
    int t)
{
    int8_t digits[64 * EC2_WORDS];
    SUM total = { 0 }, bucket[BUCKETS] = { { 0 } };
    EC2_ROW *half, *term;
    EC2_SCALAR x;
    int i;

    scale(&w->curve->n, &x, k, t);
    recode_naf_var(digits, x.w, t);
    total.point = ec2_rows(w, 3);
    for (i = 0; i < BUCKETS; i++)
        bucket[i].point = ec2_rows(w, 3);
    term = ec2_rows(w, 3);
    half = ec2_row_of(w, p->x);
    ossl_ec2_lambda_from_affine(w, bucket[0].point, half, ec2_row_of(w, p->y), w->one);
    bucket[0].used = digits[t];
    ec2_copy(w, EC2_Z(w, term), w->one, 1);
    memcpy(x.w, p->x, sizeof(x.w));
    for (i = t - 1; i >= 0; i--) {
        halve_var(w, x.w, half, i == t - 1);
        if (digits[i] == 0)
            continue;
        ec2_copy(w, term, half, 2);
        if (digits[i] < 0)
            ec2_add(w, EC2_L(w, term), EC2_L(w, term), w->one);
        add_var(w, &bucket[(digits[i] < 0 ? -digits[i] : digits[i]) / 2], term, 1);
    }
    combine_var(w, &total, bucket);
    w->next = bucket[0].point;
    return total.point;
}
