/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "batch_table.h"
#include "lambda.h"
#include "row_affine.h"

/* The entries that are worked on at a time.  More would only crowd the cache. */
#define AT_A_TIME 32

/* A row has a lane for each window. */
typedef struct {
    EC2_ROWS w;
    size_t rows;
    EC2_POINT_ROWS entries, steps; /* |rows| of each */
    AFFINE step, copy;
    EC2_ROW *a;
    TEMPORARIES room;
    EC2_LAMBDA *bases;
    EC2_ELEMENT *elements; /* of eight entries */
} BUILDER;

static size_t entries_of(const EC2_BATCH_TABLE *table)
{
    return (size_t)1 << (table->window - 1);
}

size_t ossl_ec2_batch_table_init(const EC2_CURVE *curve, EC2_BATCH_TABLE *table, int window)
{
    table->window = window;
    table->windows = (curve->n.bits + window - 1) / window;
    table->data = NULL;
    return table->windows * 2 * ec2_planes(curve->field) * entries_of(table) + EC2_PLANE_PADDING;
}

static void lay_out(BUILDER *c, EC2_LAYOUT *layout, const EC2_SINGLE *e,
    const EC2_BATCH_TABLE *table)
{
    const EC2_ROWS *w = &c->w;

    ossl_ec2_rows_lay_out(&c->w, layout, e->isa->batch(e->gf.field), &e->gf, table->windows);
    c->rows = entries_of(table) < AT_A_TIME ? entries_of(table) : AT_A_TIME;
    c->entries.x = ec2_reserve_rows(w, layout, c->rows);
    c->entries.y = ec2_reserve_rows(w, layout, c->rows);
    c->steps.x = ec2_reserve_rows(w, layout, c->rows);
    c->steps.y = ec2_reserve_rows(w, layout, c->rows);
    affine_lay_out(w, layout, &c->step);
    affine_lay_out(w, layout, &c->copy);
    c->a = ec2_reserve_rows(w, layout, 1);
    temporaries_lay_out(w, layout, &c->room);
    c->bases = ec2_reserve(layout, table->windows, sizeof(*c->bases));
    c->elements = ec2_reserve(layout, 8 * table->windows, sizeof(*c->elements));
}

size_t ossl_ec2_batch_table_scratch(const EC2_SINGLE *e, const EC2_BATCH_TABLE *table)
{
    EC2_LAYOUT layout = ec2_layout(NULL, 0);
    BUILDER c;

    lay_out(&c, &layout, e, table);
    return layout.used;
}

/* Puts 2^(w i) p in lane i of the step.  Each follows from the last, so these are single operations. */
static void load_bases(const BUILDER *c, const EC2_SINGLE *e, const EC2_BATCH_TABLE *table,
    const EC2_POINT *p)
{
    const EC2_GF *f = &e->gf;
    EC2_ELEMENT *x = c->elements, *lambda = x + table->windows;
    size_t i;
    int j;

    ossl_ec2_lambda_load(f, c->bases, p, NULL);
    for (i = 1; i < table->windows; i++)
        for (j = 0; j < table->window; j++)
            ossl_ec2_lambda_double(f, &e->curve->a, &c->bases[i], &c->bases[j == 0 ? i - 1 : i]);
    ossl_ec2_lambda_normalise(f, c->bases, table->windows);
    for (i = 0; i < table->windows; i++) {
        ec2_store(f, &x[i], &c->bases[i].x);
        ec2_store(f, &lambda[i], &c->bases[i].l);
    }
    ec2_row_load(&c->w, c->step.x, x, sizeof(*x));
    ec2_row_load(&c->w, c->step.y, lambda, sizeof(*lambda));
    ec2_row_add(&c->w, c->step.y, c->step.y, c->step.x);
    ec2_row_mul(&c->w, c->step.y, c->step.y, c->step.x);
    memset(c->step.infinity, 0, c->w.lanes);
    memset(c->copy.infinity, 0, c->w.lanes);
}

/* Swaps byte j of w[i] with byte i of w[j], by swapping ever smaller corners. */
static void transpose_bytes(uint64_t w[8])
{
    uint64_t mask = 0xffffffff, t;
    size_t gap, i;

    _Pragma("GCC unroll 3") for (gap = 4; gap > 0; gap /= 2, mask ^= mask << 8 * gap)
    {
        _Pragma("GCC unroll 8") for (i = 0; i < 8; i++)
        {
            if ((i & gap) == 0) {
                t = (w[i] >> 8 * gap ^ w[i + gap]) & mask;
                w[i] ^= t << 8 * gap;
                w[i + gap] ^= t;
            }
        }
    }
}

/* Writes one word of up to eight entries into its planes. */
EC2_INLINE void put_word(uint8_t *plane, size_t planes, size_t entries, const EC2_ELEMENT *e,
    size_t word, size_t count)
{
    uint64_t w[8] = { 0 };
    size_t i, j;

    for (j = 0; j < count; j++)
        w[j] = e[j].w[word];
    transpose_bytes(w);
    for (i = 0; i < planes && i < 8; i++, plane += entries)
        for (j = 0; j < count; j++)
            plane[j] = (uint8_t)(w[i] >> 8 * j);
}

/* Writes one coordinate of the entries in hand, whose bytes start at |data| in the first plane. */
static void put_planes(const BUILDER *c, const EC2_BATCH_TABLE *table, uint8_t *data, EC2_ROW *rows)
{
    const size_t entries = entries_of(table), planes = ec2_planes(c->w.v.gf.field);
    size_t first, window, i;

    for (first = 0; first < c->rows; first += 8) {
        for (i = 0; i < 8 && i < entries; i++)
            ec2_row_store(&c->w, &c->elements[i], 8 * sizeof(*c->elements),
                ec2_row_at(&c->w, rows, first + i));
        for (window = 0; window < table->windows; window++) {
            const EC2_ELEMENT *e = &c->elements[8 * window];

            for (i = 0; i < planes; i += 8) {
                uint8_t *plane = data + (2 * window * planes + i) * entries + first;

                if (entries >= 8)
                    put_word(plane, planes - i, entries, e, i / 8, 8);
                else
                    put_word(plane, planes - i, entries, e, i / 8, entries);
            }
        }
    }
}

/* Adds the step to so many rows. */
static void add_step(const BUILDER *c, const EC2_POINT_ROWS *p, size_t rows)
{
    const EC2_ROWS *w = &c->w;
    size_t j;

    for (j = 0; j < rows; j++) {
        ec2_row_copy(w, ec2_row_at(w, c->steps.x, j), c->step.x);
        ec2_row_copy(w, ec2_row_at(w, c->steps.y, j), c->step.y);
    }
    ec2_row_add_points(w, p, &c->steps, rows, c->a);
}

static void double_step(const BUILDER *c)
{
    ec2_row_copy(&c->w, c->copy.x, c->step.x);
    ec2_row_copy(&c->w, c->copy.y, c->step.y);
    affine_add(&c->w, c->a, &c->step, &c->copy, &c->room);
}

/*
 * The first j odd multiples of a base, plus 2j times that base, are the next j.
 * Since 2^window < n, no two such terms are equal or opposite.
 */
void ossl_ec2_batch_table_build(const EC2_SINGLE *e, EC2_BATCH_TABLE *table, uint8_t *data,
    const EC2_POINT *p, void *scratch)
{
    EC2_LAYOUT layout = ec2_layout(scratch, ossl_ec2_batch_table_scratch(e, table));
    const size_t planes = ec2_planes(e->gf.field) * entries_of(table);
    BUILDER c;
    const EC2_ROWS *w = &c.w;
    size_t known;

    lay_out(&c, &layout, e, table);
    ossl_ec2_rows_begin(&c.w, &layout);
    ec2_row_load(w, c.a, &e->curve->a, 0);
    load_bases(&c, e, table, p);
    ec2_row_copy(w, c.entries.x, c.step.x);
    ec2_row_copy(w, c.entries.y, c.step.y);
    for (known = 1; known < c.rows; known *= 2) {
        const EC2_POINT_ROWS upper = ec2_point_rows_at(w, &c.entries, known);

        double_step(&c);
        memcpy(upper.x, c.entries.x, known * w->size);
        memcpy(upper.y, c.entries.y, known * w->size);
        add_step(&c, &upper, known);
    }
    for (known = 0; known < entries_of(table); known += c.rows) {
        if (known == c.rows)
            double_step(&c);
        if (known > 0)
            add_step(&c, &c.entries, c.rows);
        put_planes(&c, table, data + known, c.entries.x);
        put_planes(&c, table, data + planes + known, c.entries.y);
    }
    memset(data + 2 * table->windows * planes, 0, EC2_PLANE_PADDING);
    table->data = data;
}
