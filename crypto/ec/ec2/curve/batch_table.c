/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "batch_table.h"
#include "lambda.h"
#include "row_affine.h"

/* A row has a lane for each window. */
typedef struct {
    EC2_ROWS w;
    EC2_POINT_ROWS entries, steps; /* a row for each entry, and for half as many */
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
    c->entries.x = ec2_reserve_rows(w, layout, entries_of(table));
    c->entries.y = ec2_reserve_rows(w, layout, entries_of(table));
    c->steps.x = ec2_reserve_rows(w, layout, entries_of(table) / 2);
    c->steps.y = ec2_reserve_rows(w, layout, entries_of(table) / 2);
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

/* Writes one coordinate of every entry, whose planes start at |data| in the first window. */
static void put_planes(const BUILDER *c, const EC2_BATCH_TABLE *table, uint8_t *data, EC2_ROW *rows)
{
    const size_t entries = entries_of(table), bytes = ec2_planes(c->w.v.gf.field);
    const size_t group = entries < 8 ? entries : 8;
    size_t first, window, i, j;

    for (first = 0; first < entries; first += group) {
        for (j = 0; j < group; j++)
            ec2_row_store(&c->w, &c->elements[j], 8 * sizeof(*c->elements),
                ec2_row_at(&c->w, rows, first + j));
        for (window = 0; window < table->windows; window++) {
            const EC2_ELEMENT *e = &c->elements[8 * window];
            uint8_t *plane = data + 2 * window * bytes * entries + first;

            for (i = 0; i < bytes; i++, plane += entries)
                for (j = 0; j < group; j++)
                    plane[j] = (uint8_t)(e[j].w[i / 8] >> 8 * (i % 8));
        }
    }
}

/*
 * The odd multiples below 2^j, plus 2^j times the base, are those below 2^(j + 1).
 * Since 2^window < n, no two such terms are equal or opposite.
 */
void ossl_ec2_batch_table_build(const EC2_SINGLE *e, EC2_BATCH_TABLE *table, uint8_t *data,
    const EC2_POINT *p, void *scratch)
{
    EC2_LAYOUT layout = ec2_layout(scratch, ossl_ec2_batch_table_scratch(e, table));
    const size_t planes = ec2_planes(e->gf.field) * entries_of(table);
    BUILDER c;
    const EC2_ROWS *w = &c.w;
    size_t known, j;

    lay_out(&c, &layout, e, table);
    ossl_ec2_rows_begin(&c.w, &layout);
    ec2_row_load(w, c.a, &e->curve->a, 0);
    load_bases(&c, e, table, p);
    ec2_row_copy(w, c.entries.x, c.step.x);
    ec2_row_copy(w, c.entries.y, c.step.y);
    for (known = 1; known < entries_of(table); known *= 2) {
        const EC2_POINT_ROWS upper = ec2_point_rows_at(w, &c.entries, known);

        ec2_row_copy(w, c.copy.x, c.step.x);
        ec2_row_copy(w, c.copy.y, c.step.y);
        affine_add(w, c.a, &c.step, &c.copy, &c.room);
        for (j = 0; j < known; j++) {
            ec2_row_copy(w, ec2_row_at(w, c.steps.x, j), c.step.x);
            ec2_row_copy(w, ec2_row_at(w, c.steps.y, j), c.step.y);
        }
        memcpy(upper.x, c.entries.x, known * w->size);
        memcpy(upper.y, c.entries.y, known * w->size);
        ec2_row_add_points(w, &upper, &c.steps, known, c.a);
    }
    put_planes(&c, table, data, c.entries.x);
    put_planes(&c, table, data + planes, c.entries.y);
    memset(data + 2 * table->windows * planes, 0, EC2_PLANE_PADDING);
    table->data = data;
}
