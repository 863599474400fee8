/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Digits have width 5.  Z[s] modulo s^5 is the integers modulo 32, with s = 6,
 * and the digit u = +-1, ..., +-15 stands for the shortest element in its class:
 *
 *   u       1     3      5     7     9      11     13     15
 *   alpha   1   s - 3  s - 1  s + 1  2s - 3  2s - 1  2s + 1  1 - 3s
 *
 * The absolute value, the root of the norm, is sqrt(2) for s and at most 4 for
 * a digit.
 */

#include "lambda.h"
#include "split.h"
#include "tau.h"

#define ENTRIES 8
/* Nibble (u - 1) / 2 of these is 3 more than each coefficient of alpha. */
#define ALPHA_ONES 0x44204204u
#define ALPHA_ESSES 0x05554443u

#define MAX_PLACES (64 * 2 * EC2_HALF_WORDS)
#define ROUND 28 /* powers of s that 32 bits settle, with a digit's 4 to spare */

/* one + ess * s */
typedef struct {
    int64_t one, ess;
} SMALL;

/* The sum of part[i] 2^(32 i).  Only the last part has signs. */
typedef struct {
    SMALL part[2 * EC2_HALF_WORDS];
    int parts;
} LONG_ELEMENT;

/* Splitting leaves an element that s does not divide, of norm below 2.1 n. */
static void shorten(const EC2_CURVE *curve, LONG_ELEMENT *r, const EC2_SCALAR *k)
{
    uint64_t half[2][EC2_HALF_WORDS];
    int i;

    ossl_ec2_split(curve, half, k, 0);
    r->parts = (curve->n.bits / 2 + 3) / 32 + 1;
    for (i = 0; i < r->parts; i++) {
        const uint64_t one = ec2_words_bits(half[0], 32 * i, 32);
        const uint64_t ess = ec2_words_bits(half[1], 32 * i, 32);

        r->part[i].one = i < r->parts - 1 ? (int64_t)one : (int32_t)one;
        r->part[i].ess = i < r->parts - 1 ? (int64_t)ess : (int32_t)ess;
    }
}

/*
 * After part 0 alone has been divided by s^28, divides the others too:
 * 2^32 / s^28 = 16 (3s - 1)^7.
 */
static void catch_up(LONG_ELEMENT *r)
{
    const int64_t one = 16 * -8641, ess = 16 * -7917;
    SMALL carry = r->part[0];
    int i;

    for (i = 1; i < r->parts; i++) {
        const SMALL a = r->part[i];

        carry.one += a.one * one - 2 * a.ess * ess;
        carry.ess += a.one * ess + a.ess * (one + ess);
        r->part[i - 1].one = carry.one & 0xffffffff;
        r->part[i - 1].ess = carry.ess & 0xffffffff;
        carry.one >>= 32;
        carry.ess >>= 32;
    }
    r->part[i - 1] = carry;
}

/* The class of a + offset modulo s^5, from -16 to 15. */
EC2_INLINE int32_t residue(const SMALL *a, int offset)
{
    return (int32_t)((a->one + 6 * a->ess + offset + 16) & 31) - 16;
}

EC2_INLINE uint32_t entry_of(int32_t u)
{
    return (uint32_t)(u ^ u >> 31) >> 1;
}

EC2_INLINE void subtract_digit(SMALL *a, int32_t u)
{
    const int32_t sign = (int32_t)ec2_barrier(u >> 31);
    const int32_t one = (int32_t)(ALPHA_ONES >> 4 * entry_of(u) & 15) - 3;
    const int32_t ess = (int32_t)(ALPHA_ESSES >> 4 * entry_of(u) & 15) - 3;

    a->one -= (one ^ sign) - sign;
    a->ess -= (ess ^ sign) - sign;
}

/*
 * A digit for every fourth power of s.  Each leaves s^4 times an element that s
 * does not divide, so none is zero.  After j digits the rest is below
 * sqrt(2.1 n) / 4^j + 4 / 3, which for 4j >= n->bits is below sqrt(8): then it
 * is the shortest in its class, and so the last digit.
 */
static void recode_regular(LONG_ELEMENT *r, int8_t *digits, size_t count)
{
    SMALL *low = &r->part[0];
    size_t i;

    for (i = 0; i < count - 1; i++) {
        int64_t one;

        digits[i] = (int8_t)residue(low, 16);
        subtract_digit(low, digits[i]);
        /* 1 / s^4 = (3s - 1) / 16 */
        one = low->one;
        low->one = (-one - 6 * low->ess) >> 4;
        low->ess = (3 * one + 2 * low->ess) >> 4;
        if ((i + 1) % (ROUND / 4) == 0)
            catch_up(r);
    }
    digits[i] = (int8_t)residue(low, 0);
}

/* A digit or zero for every power of s; four zeros follow each digit. */
static void recode_naf_var(LONG_ELEMENT *r, int8_t *digits, size_t count)
{
    SMALL *low = &r->part[0];
    size_t i;

    for (i = 0; i < count; i++) {
        int64_t half;

        digits[i] = (int8_t)((low->one & 1) != 0 ? residue(low, 0) : 0);
        if (digits[i] != 0)
            subtract_digit(low, digits[i]);
        /* 1 / s = (1 - s) / 2 */
        half = low->one >> 1;
        low->one = low->ess + half;
        low->ess = -half;
        if ((i + 1) % ROUND == 0)
            catch_up(r);
    }
}

static void negate(EC2_WORK *w, EC2_ROW *p)
{
    ec2_add(w, EC2_L(w, p), EC2_L(w, p), EC2_Z(w, p));
}

/* r = s^times p */
static void apply_s(EC2_WORK *w, EC2_ROW *r, const EC2_ROW *p, int times)
{
    ec2_frobenius(w, r, p, 3, times);
    if (times % 2 == 1 && w->curve->a[0] == 0)
        negate(w, r);
}

/*
 * Given p in table[0], sets table[i] = alpha(2i + 1) p.  No two terms are equal
 * or opposite, as their sums and differences have norms below n.
 */
static void precompute(EC2_WORK *w, EC2_ROW *table)
{
    const size_t size = 3 * w->size;
    EC2_ROW *sp = ec2_rows(w, 3);

#define ALPHA(u) (table + (u) / 2 * size)
    apply_s(w, sp, ALPHA(1), 1);
    apply_s(w, ALPHA(3), ALPHA(1), 2);
    ossl_ec2_lambda_add(w, ALPHA(7), ALPHA(1), sp);
    negate(w, ALPHA(1));
    ossl_ec2_lambda_add(w, ALPHA(3), ALPHA(3), ALPHA(1));
    ossl_ec2_lambda_add(w, ALPHA(5), sp, ALPHA(1));
    negate(w, ALPHA(1));
    ossl_ec2_lambda_add(w, ALPHA(13), ALPHA(7), sp);
    ossl_ec2_lambda_add(w, ALPHA(11), ALPHA(5), sp);
    ossl_ec2_lambda_add(w, ALPHA(9), ALPHA(3), sp);
    ossl_ec2_lambda_add(w, ALPHA(15), ALPHA(11), sp);
    negate(w, ALPHA(15));
#undef ALPHA
    w->next = sp;
}

/* Puts s^(4 (first + i run)) p in lane i of r. */
static void load_bases(EC2_WORK *w, EC2_ROW *r, const EC2_POINT *p, size_t first, size_t run,
    const EC2_ROW *blind)
{
    static const uint8_t lane_0[2] = { 0xff, 0 };
    EC2_ROW *x = ec2_row_of(w, p->x), *y = ec2_row_of(w, p->y);

    if (first > 0) {
        ec2_frobenius(w, x, x, 1, 4 * (int)first);
        ec2_frobenius(w, y, y, 1, 4 * (int)first);
    }
    if (w->lanes == 2) {
        ec2_select(w, r, lane_0, y, x);
        ec2_frobenius(w, r, r, 1, 4 * (int)run);
        ec2_select(w, x, lane_0, x, r);
        w->v.ops->swap(&w->v, r, r);
        ec2_select(w, y, lane_0, y, r);
    }
    ossl_ec2_lambda_from_affine(w, r, x, y, blind);
    w->next = x;
}

/* The digits for each lane, if the lanes take them all. */
static size_t whole_run(const EC2_WORK *w)
{
    return ((w->curve->n.bits + 3) / 4 + w->lanes) / w->lanes;
}

/*
 * Each lane runs Horner's rule on its own run of digits.  The sum and the
 * difference of the terms of addition j are not zero, as s does not divide
 * them, and have norms below 2^(4j + 5).  So up to n they are no multiple of
 * the subgroup's annihilator, whose norm is n, and the short formula holds.
 */
static EC2_ROW *horner(EC2_WORK *w, const EC2_SCALAR *k, const EC2_POINT *p,
    const EC2_ROW *blind, size_t first, size_t run)
{
    const size_t bits = w->curve->n.bits, lanes = w->lanes;
    EC2_ROW *sum = ec2_rows(w, 3), *table = ec2_rows(w, 3 * ENTRIES), *term;
    int8_t digits[MAX_PLACES / 4];
    uint8_t index[2], negative[2];
    LONG_ELEMENT element;
    size_t j, lane;

    load_bases(w, table, p, first, run, blind);
    shorten(w->curve, &element, k);
    recode_regular(&element, digits, whole_run(w) * lanes);
    precompute(w, table);
    term = ec2_rows(w, 3);
    for (j = 0; j < run; j++) {
        for (lane = 0; lane < lanes; lane++) {
            const int32_t u = digits[first + (lane + 1) * run - 1 - j];

            index[lane] = (uint8_t)entry_of(u);
            negative[lane] = (uint8_t)(u >> 31);
        }
        if (j > 0)
            apply_s(w, sum, sum, 4);
        ossl_ec2_gather(w, term, table, ENTRIES, 3, index);
        ec2_add_if(w, EC2_L(w, term), negative, EC2_Z(w, term));
        if (j == 0)
            ec2_copy(w, sum, term, 3);
        else if (4 * j + 5 < bits)
            ossl_ec2_lambda_add(w, sum, sum, term);
        else
            ossl_ec2_lambda_add_complete(w, sum, term);
    }
    w->next = table;
    ossl_ec2_lambda_sum_lanes(w, sum);
    return sum;
}

EC2_ROW *ossl_ec2_tau(EC2_WORK *w, const EC2_SCALAR *k, const EC2_POINT *p,
    const EC2_ROW *blind)
{
    return horner(w, k, p, blind, 0, whole_run(w));
}

EC2_ROW *ossl_ec2_tau_part(EC2_WORK *w, const EC2_SCALAR *k, const EC2_POINT *p,
    int share, int lowest)
{
    const size_t run = share / (4 * w->lanes) + 1;

    return lowest ? horner(w, k, p, w->one, 0, run)
                  : horner(w, k, p, w->one, run * w->lanes, whole_run(w) - run);
}

/*
 * The expansion ends within 5 places of the norm's length: a digit and its
 * zeros turn an absolute value v into at most (v + 4) / sqrt(32).
 */
EC2_ROW *ossl_ec2_tau_naf_var(EC2_WORK *w, const EC2_SCALAR *k,
    const EC2_POINT *p)
{
    EC2_ROW *sum = ec2_rows(w, 3), *table = ec2_rows(w, 3 * ENTRIES), *term;
    int8_t digits[MAX_PLACES];
    LONG_ELEMENT element;
    int place = w->curve->n.bits + 12, last = -1;

    assert(w->lanes == 1);
    load_bases(w, table, p, 0, 0, w->one);
    shorten(w->curve, &element, k);
    recode_naf_var(&element, digits, place);
    precompute(w, table);
    term = ec2_rows(w, 3);
    while (place-- > 0) {
        if (digits[place] == 0)
            continue;
        ec2_copy(w, term, table + entry_of(digits[place]) * 3 * w->size, 3);
        if (digits[place] < 0)
            negate(w, term);
        if (last < 0) {
            ec2_copy(w, sum, term, 3);
        } else {
            apply_s(w, sum, sum, last - place);
            ossl_ec2_lambda_add(w, sum, sum, term);
        }
        last = place;
    }
    w->next = table;
    return sum;
}
