/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../scalar/recode.h"
#include "comb.h"
#include "lambda.h"
#include "table.h"

#define CACHE_LINE_WORDS 8

/* A wide table lies in slow caches, but its entries are known long before they are needed. */
static void prefetch_var(const EC2_ENTRIES *entries, const EC2_SCALAR *u, int window, size_t i,
    size_t run, size_t lanes)
{
    const size_t size = 2 * entries->stride;
    uint8_t index, negative;
    size_t lane, at;

    for (lane = 0; lane < lanes; lane++) {
        ec2_odd_digit(u, lane * run + i, window, &index, &negative);
        for (at = 0; at < size; at += CACHE_LINE_WORDS)
            __builtin_prefetch(entries->words + (entries->count + index) * size + at);
    }
}

/* Each lane sums its own run of windows, and the lanes meet at the end. */
EC2_INLINE void comb(const EC2_SINGLE *e, EC2_LAMBDA *sum, const EC2_TABLE *table,
    const EC2_SCALAR *k, int public)
{
    const EC2_GF *f = &e->gf;
    const size_t lanes = f->ops->lanes, run = table->windows / lanes;
    uint8_t index[EC2_SINGLE_LANES], negative[EC2_SINGLE_LANES];
    EC2_ENTRIES entries;
    EC2_LAMBDA term;
    EC2_SCALAR u;
    size_t i, lane;

    entries.words = table->data;
    entries.stride = f->ops->block_size / sizeof(uint64_t);
    entries.coordinates = 2;
    entries.count = ec2_table_entries(table);
    ossl_ec2_recode_odd(&e->curve->n, &u, k, table->window * table->windows);
    ec2_load_one(f, &term.z);
    for (i = 0; i < run; i++, entries.words += 2 * entries.count * entries.stride) {
        for (lane = 0; lane < lanes; lane++)
            ec2_odd_digit(&u, lane * run + i, table->window, &index[lane], &negative[lane]);
        (public ? e->ops->lookup_var : e->ops->lookup)(&term, &entries, index, negative);
        if (public && i + 1 < run)
            prefetch_var(&entries, &u, table->window, i + 1, run, lanes);
        if (i == 0)
            ec2_lambda_copy(f, sum, &term);
        else if (public || (i + 1) * table->window < (size_t)e->curve->n.bits)
            ec2_lambda_add_mixed(f, sum, sum, &term);
        else
            ossl_ec2_lambda_add_complete(e, sum, &term);
    }
    (public ? ossl_ec2_lambda_sum_lanes_var : ossl_ec2_lambda_sum_lanes)(e, sum, &term);
}

void ossl_ec2_comb(const EC2_SINGLE *e, EC2_LAMBDA *r, const EC2_TABLE *table,
    const EC2_SCALAR *k)
{
    comb(e, r, table, k, 0);
}

void ossl_ec2_comb_var(const EC2_SINGLE *e, EC2_LAMBDA *r, const EC2_TABLE *table,
    const EC2_SCALAR *k)
{
    comb(e, r, table, k, 1);
}
