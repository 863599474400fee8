/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "comb.h"
#include "lambda.h"

/* Gives the number whose windows are the u[i].  Flipping signs inverts it. */
static void recode(const EC2_MODULUS *n, EC2_SCALAR *u, const EC2_SCALAR *k,
    const EC2_TABLE *table)
{
    const size_t top = table->window * table->windows - 1, words = n->words;
    const uint64_t even = ~ec2_mask_bit(k->w[0]);
    size_t i;

    ec2_words_sub(u->w, n->n.w, k->w, words);
    ec2_words_select(u->w, even, u->w, k->w, words);
    u->w[words] = 0;
    for (i = 0; i < words; i++)
        u->w[i] = (u->w[i] >> 1 | u->w[i + 1] << 63) ^ even;
    u->w[words] = even;
    u->w[top / 64] ^= (uint64_t)1 << (top % 64);
}

EC2_INLINE void digit(const EC2_TABLE *table, const EC2_SCALAR *u, size_t window,
    uint8_t *index, uint8_t *negative)
{
    const uint64_t bits = ec2_words_bits(u->w, window * table->window, table->window);
    const uint64_t minus = ~ec2_mask_bit(bits >> (table->window - 1));

    *index = (uint8_t)((bits ^ minus) & (ec2_table_entries(table) - 1));
    *negative = (uint8_t)minus;
}

/* Each lane sums its own run of windows, and the lanes meet at the end. */
EC2_ROW *ossl_ec2_comb_single(EC2_WORK *w, const EC2_TABLE *table,
    const EC2_SCALAR *k)
{
    const size_t run = table->windows / w->lanes, entries = ec2_table_entries(table);
    const EC2_ROW *data = table->data;
    EC2_ROW *sum = ec2_rows(w, 3), *term = ec2_rows(w, 3);
    uint8_t index[2], negative[2];
    EC2_SCALAR u;
    size_t i, lane;

    assert(table->lanes == w->lanes);
    recode(&w->curve->n, &u, k, table);
    ec2_copy(w, EC2_Z(w, term), w->one, 1);
    for (i = 0; i < run; i++, data += 2 * entries * w->size) {
        for (lane = 0; lane < w->lanes; lane++)
            digit(table, &u, lane * run + i, &index[lane], &negative[lane]);
        ossl_ec2_gather(w, term, data, entries, 2, index);
        ec2_add_if(w, EC2_L(w, term), negative, w->one);
        if (i == 0)
            ec2_copy(w, sum, term, 3);
        else if ((i + 1) * table->window < (size_t)w->curve->n.bits)
            ossl_ec2_lambda_add_mixed(w, sum, sum, term);
        else
            ossl_ec2_lambda_add_complete(w, sum, term);
    }
    w->next = term;
    ossl_ec2_lambda_sum_lanes(w, sum);
    return sum;
}

/*
 * Adds each point at an odd multiple of |gap| to the one |gap| before it, with
 * one inversion for all.  The forward pass leaves dx in the second point's x,
 * and dy times all earlier dx in its y; the backward pass peels the inverse of
 * the whole product, so that each addition costs 5 products and a square.
 */
static void add_pairs(EC2_WORK *w, EC2_ROW *points, size_t count, size_t gap)
{
    const size_t row = w->size, apart = 2 * gap * row;
    const size_t pairs = (count + gap - 1) / (2 * gap);
    EC2_ROW *product = ec2_rows(w, 1), *p, *q;
    size_t i;

    for (i = 0; i < pairs; i++) {
        p = points + 2 * i * apart;
        q = p + apart;
        ec2_add(w, q, q, p);
        ec2_add(w, q + row, q + row, p + row);
        if (i == 0) {
            ec2_copy(w, product, q, 1);
        } else {
            ec2_mul(w, q + row, q + row, product);
            ec2_mul(w, product, product, q);
        }
    }
    ossl_ec2_invert(w, product);
    while (i-- > 0) {
        p = points + 2 * i * apart;
        q = p + apart;
        ec2_mul(w, q + row, q + row, product);
        if (i > 0)
            ec2_mul(w, product, product, q);
        ossl_ec2_affine_chord(w, p, p + row, q + row, q);
    }
    w->next = product;
}

/* The windows are summed as a tree, so that a batch needs few inversions. */
void ossl_ec2_comb_rows(EC2_WORK *w, EC2_AFFINE *r, const EC2_TABLE *table,
    const EC2_SCALAR *k, size_t count, EC2_SCALAR *digits)
{
    const size_t entries = ec2_table_entries(table);
    const uint64_t *data = table->data;
    EC2_ROW *points = ec2_rows(w, 2 * table->windows), *x = points;
    uint8_t index[EC2_MAX_LANES], negative[EC2_MAX_LANES];
    EC2_AFFINE other;
    size_t i, lane, gap;

    assert(table->lanes == 0);
    for (i = 0; i < count; i++)
        recode(&w->curve->n, &digits[i], &k[i], table);
    for (i = 0; i < table->windows; i++, x += 2 * w->size) {
        /* Spare lanes need true digits too, or they might divide by zero. */
        for (lane = 0; lane < w->lanes; lane++)
            digit(table, &digits[lane < count ? lane : 0], i, &index[lane],
                &negative[lane]);
        w->v.ops->lookup(&w->v, x, x + w->size, data, entries, index);
        ec2_add_if(w, x + w->size, negative, x);
        data += 2 * entries * ec2_table_stride(w->v.field);
    }
    for (gap = 1; 2 * gap < table->windows; gap *= 2)
        add_pairs(w, points, table->windows, gap);

    r->x = points;
    r->y = r->x + w->size;
    other.x = points + 2 * gap * w->size;
    other.y = other.x + w->size;
    memset(r->infinity, 0, w->lanes);
    memset(other.infinity, 0, w->lanes);
    ossl_ec2_affine_add(w, r, &other);
}
