/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../kernel/wipe.h"
#include "lambda.h"
#include "table.h"

/* Each lane works on a run of as many windows as the others. */
size_t ossl_ec2_table_init(const EC2_SINGLE *e, EC2_TABLE *table, int window)
{
    const size_t lanes = e->gf.ops->lanes;
    const size_t run = (e->curve->n.bits + window * lanes - 1) / (window * lanes);

    table->window = window;
    table->windows = run * lanes;
    table->lanes = lanes;
    table->data = NULL;
    return 2 * ec2_table_entries(table) * run * e->gf.ops->block_size;
}

static void double_times(const EC2_SINGLE *e, EC2_LAMBDA *r, const EC2_LAMBDA *p, size_t times)
{
    for (; times > 0; times--, p = r)
        ossl_ec2_lambda_double(&e->gf, &e->curve->a, r, p);
}

/* A table keeps (x, lambda) in blocks, which hold the i-th window of each run. */
static void put_blocks(const EC2_SINGLE *e, const EC2_TABLE *table, uint64_t *data, size_t i,
    const EC2_LAMBDA *p)
{
    const size_t size = e->gf.ops->block_size, entries = ec2_table_entries(table);
    unsigned char *out = (unsigned char *)data + 2 * i * entries * size;
    size_t j;

    for (j = 0; j < entries; j++, out += 2 * size) {
        memcpy(out, &p[j].x, size);
        memcpy(out + size, &p[j].l, size);
    }
}

/* Since 2^window < n, no odd multiple of a base is +-2 times that base. */
static EC2_NOINLINE void build(const EC2_SINGLE *e, const EC2_TABLE *table, uint64_t *data,
    const EC2_POINT *p, EC2_LAMBDA *multiple)
{
    uint8_t placed[EC2_SINGLE_LANES] = { 0 };
    const EC2_GF *f = &e->gf;
    const size_t run = table->windows / table->lanes, entries = ec2_table_entries(table);
    EC2_LAMBDA twice;
    size_t i, j;

    ossl_ec2_lambda_load(f, &multiple[0], p, NULL);
    for (i = 1; i < f->ops->lanes; i++) {
        placed[i - 1] = 0xff;
        double_times(e, &twice, &multiple[0], run * table->window);
        ossl_ec2_lambda_select(f, &multiple[0], placed, &multiple[0], &twice);
    }
    for (i = 0; i < run; i++) {
        double_times(e, &twice, &multiple[0], 1);
        for (j = 1; j < entries; j++)
            ec2_lambda_add(f, &multiple[j], &multiple[j - 1], &twice);
        ossl_ec2_lambda_normalise(f, multiple, entries);
        put_blocks(e, table, data, i, multiple);
        double_times(e, &multiple[0], &twice, table->window - 1);
    }
}

void ossl_ec2_table_build(const EC2_SINGLE *e, EC2_TABLE *table, uint64_t *data,
    const EC2_POINT *p, EC2_LAMBDA *scratch)
{
    build(e, table, data, p, scratch);
    table->data = data;
    ossl_ec2_wipe_stack(EC2_DEEP);
}
