/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Builds the tables that comb.h describes. */

#include "comb.h"
#include "lambda.h"

/* A row has a lane for each window. */
#define BUILD_ROWS (EC2_WORK_ROWS + 9 + 5)

static size_t padded_windows(const EC2_SINGLE *e, const EC2_TABLE *table)
{
    return (table->windows + e->ops->lanes - 1) / e->ops->lanes * e->ops->lanes;
}

/* The size of one coordinate of one entry of all windows, in either layout. */
static size_t row_size(const EC2_SINGLE *e, const EC2_TABLE *table)
{
    return padded_windows(e, table) * ec2_table_stride(e->curve->field)
        * sizeof(uint64_t);
}

size_t ossl_ec2_table_init(const EC2_SINGLE *e, EC2_TABLE *table, int window,
    int for_batches)
{
    assert(window >= 2 && window <= EC2_MAX_WINDOW && window < e->curve->n.bits);
    table->window = window;
    table->windows = (e->curve->n.bits + window - 1) / window;
    table->lanes = for_batches ? 0 : e->ops->lanes;
    table->data = NULL;
    if (!for_batches)
        table->windows = padded_windows(e, table);
    return 2 * ec2_table_entries(table) * row_size(e, table);
}

size_t ossl_ec2_table_scratch(const EC2_SINGLE *e, const EC2_TABLE *table)
{
    return BUILD_ROWS * row_size(e, table);
}

/*
 * Puts 2^(w i) p in the lane of window i.  For single operations, block j has
 * the j-th window of each lane's run.
 */
static void double_up(const EC2_SINGLE *e, const EC2_TABLE *table,
    const EC2_WORK *wide, EC2_ROW *bases, const EC2_POINT *p)
{
    const size_t lanes = e->ops->lanes, blocks = wide->v.blocks;
    EC2_ARENA arena;
    EC2_WORK *w = ossl_ec2_arena_open(&arena, e);
    const EC2_ROW *x = ec2_row_of(w, p->x), *y = ec2_row_of(w, p->y);
    EC2_ROW *base = ec2_rows(w, 3);
    size_t i, c;
    int j;

    memset(bases, 0, 3 * wide->size);
    ossl_ec2_lambda_from_affine(w, base, x, y, w->one);
    for (i = 0; i < wide->lanes; i++) {
        const size_t block = table->lanes != 0 ? i % blocks : i / lanes;
        uint8_t lane[2] = { 0 };

        lane[table->lanes != 0 ? i / blocks : i % lanes] = 0xff;
        for (c = 0; c < 3; c++) {
            EC2_ROW *to = bases + c * wide->size + block * w->size;

            ec2_select(w, to, lane, base + c * w->size, to);
        }
        for (j = 0; j < table->window; j++)
            ossl_ec2_lambda_double(w, base, base);
    }
    ossl_ec2_arena_close(&arena, EC2_DEEP);
}

/* Single operations keep (x, lambda) in blocks, and batches (x, y) in words. */
static void put_entry(EC2_WORK *w, const EC2_TABLE *table, void *data, size_t j,
    EC2_ROW *point)
{
    const size_t entries = ec2_table_entries(table);
    const size_t stride = ec2_table_stride(w->v.field), size = w->v.ops->block_size;
    EC2_ROW *x = EC2_X(w, point), *l = EC2_L(w, point), *z = EC2_Z(w, point);
    size_t i;

    ossl_ec2_invert(w, z);
    ec2_mul(w, x, x, z);
    ec2_mul(w, l, l, z);
    if (table->lanes != 0) {
        for (i = 0; i < w->v.blocks; i++) {
            EC2_ROW *entry = (EC2_ROW *)data + 2 * (i * entries + j) * size;

            memcpy(entry, x + i * size, size);
            memcpy(entry + size, l + i * size, size);
        }
    } else {
        uint64_t *entry = (uint64_t *)data + 2 * j * stride;

        ec2_add(w, l, l, x);
        ec2_mul(w, l, l, x);
        w->v.ops->store(&w->v, entry, 2 * entries * stride, x);
        w->v.ops->store(&w->v, entry + stride, 2 * entries * stride, l);
    }
}

/* Since 2^window < n, no odd multiple of a base is +-2 times that base. */
void ossl_ec2_table_build(const EC2_SINGLE *e, EC2_TABLE *table, void *data,
    const EC2_POINT *p, void *scratch)
{
    EC2_WORK work, *w = &work;
    EC2_ROW *multiple, *twice, *copy;
    size_t j;

    ossl_ec2_work_init(w, e->curve, e->ops, table->windows, scratch,
        ossl_ec2_table_scratch(e, table));
    multiple = ec2_rows(w, 3);
    twice = ec2_rows(w, 3);
    copy = ec2_rows(w, 3);
    memset(data, 0, 2 * ec2_table_entries(table) * w->size);
    double_up(e, table, w, multiple, p);
    ossl_ec2_lambda_double(w, twice, multiple);
    for (j = 0; j < ec2_table_entries(table); j++) {
        if (j > 0)
            ossl_ec2_lambda_add(w, multiple, multiple, twice);
        ec2_copy(w, copy, multiple, 3);
        put_entry(w, table, data, j, copy);
    }
    table->data = data;
    ossl_ec2_burn_stack();
}
