/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The batch ladder, comb and addition, in every lane of every ISA. */

#include "ec2_testutil.h"
#include "crypto/bn.h"
#include "ec2/curve/batch.h"
#include "ec2/curve/batch_methods.h"
#include "ec2/curve/batch_point.h"

/* A prime, so that lanes a power of two apart get different samples. */
#define SAMPLES 17

typedef struct {
    const EC_GROUP *group;
    const EC2_CURVE *curve;
    EC2_BATCH batch;
    EC2_SCALAR *k;
    EC2_POINT *p, *q, *r;
} CASE;

static void open_curve(CASE *c, int i)
{
    ec2t_start(i);
    c->curve = &ossl_ec2_curves[i];
    c->group = ec2t_builtin_group(c->curve);
    c->k = ec2t_memory(EC2_MAX_BATCH * sizeof(*c->k));
    c->p = ec2t_memory(EC2_MAX_BATCH * sizeof(*c->p));
    c->q = ec2t_memory(EC2_MAX_BATCH * sizeof(*c->q));
    c->r = ec2t_memory(EC2_MAX_BATCH * sizeof(*c->r));
}

static int open_isa(CASE *c, size_t i, int window)
{
    EC2_SINGLE e;

    if (!ec2_isa_runs(&ossl_ec2_isas[i], ossl_ec2_cpu()))
        return 0;
    ossl_ec2_single(&e, c->curve);
    ossl_ec2_plan_tuned(&c->batch, &e, &ossl_ec2_isas[i]);
    c->batch.window = window;
    c->batch.size = c->batch.ops->lanes > 20 ? c->batch.ops->lanes : 20;
    c->batch.scratch_size = ossl_ec2_batch_scratch(&c->batch, 1);
    c->batch.scratch = ec2t_memory(c->batch.scratch_size);
    return 1;
}

static void set_scalar(EC2_SCALAR *r, const BIGNUM *k)
{
    EC2T_MUST(ossl_ec2_bn_to_words(r->w, EC2_WORDS, k, 64 * EC2_WORDS));
}

static void set_point(const CASE *c, EC2_POINT *r, const EC_POINT *p)
{
    EC2T_MUST(ossl_ec2_point_to_words(c->curve->field, r, p));
}

/* Lane i must hold expected[(first + i) % samples]. */
static int results_are(const CASE *c, size_t count, EC_POINT **expected,
    size_t first, size_t samples, int flags)
{
    const size_t len = c->curve->field->words * sizeof(uint64_t);
    EC2_POINT e;
    size_t i;

    for (i = 0; i < count; i++) {
        set_point(c, &e, expected[(first + i) % samples]);
        if (!TEST_uint64_t_eq(c->r[i].infinity, e.infinity)
            || !TEST_mem_eq(c->r[i].x.w, len, e.x.w, len)
            || (flags != EC2_X_ONLY && !TEST_mem_eq(c->r[i].y.w, len, e.y.w, len))) {
            TEST_note("%s, lane %zu of %zu", c->curve->name, i, count);
            return 0;
        }
    }
    return 1;
}

static int test_ladder(int i)
{
    BIGNUM *k[SAMPLES];
    EC_POINT *p[SAMPLES], *expected[SAMPLES], *of_g[SAMPLES];
    const BIGNUM *n;
    size_t j, isa, bits;
    int ok = 1;
    CASE c;

    open_curve(&c, i);
    n = c.group->order;
    bits = c.curve->field->m + 1;
    for (j = 0; j < SAMPLES; j++) {
        k[j] = j < 3 ? ec2t_word(j) : j < 6 ? ec2t_sum(n, (long)j - 4)
                                            : ec2t_random_bits((int)bits);
        p[j] = j < 6 ? c.group->generator : ec2t_random_point(c.group);
        if (j == 6 || j == 7) {
            p[j] = ec2t_order_2_point(c.group);
            k[j] = ec2t_sum(n, (long)j);
        }
        expected[j] = ec2t_legacy_mul(c.group, k[j], p[j]);
        of_g[j] = j < 6 ? expected[j] : ec2t_legacy_mul(c.group, k[j], NULL);
    }
    for (isa = 0; ok && isa < ossl_ec2_isa_count; isa++) {
        EC2_ELEMENT *blind = ec2t_memory(EC2_MAX_BATCH * sizeof(*blind));
        const int flags = (i + isa) % 4 == 0 ? EC2_X_ONLY : 0;

        if (!open_isa(&c, isa, EC2_MAX_WINDOW))
            continue;
        for (j = 0; j < c.batch.size; j++) {
            set_scalar(&c.k[j], k[j % SAMPLES]);
            set_point(&c, &c.p[j], p[j % SAMPLES]);
            blind[j].w[0] = j % 5 == 0 ? 0 : ec2t_random();
        }
        ossl_ec2_batch_ladder(&c.batch, c.r, c.k, bits, c.p, 1, blind, c.batch.size, flags);
        ok = results_are(&c, c.batch.size, expected, 0, SAMPLES, flags);
        /* One point for all lanes; it takes a linear map where there is one. */
        if (ok && c.curve->field->m <= 254) {
            ossl_ec2_batch_ladder(&c.batch, c.r, c.k, bits, &c.curve->g, 0, NULL, SAMPLES, 0);
            ok = results_are(&c, SAMPLES, of_g, 0, SAMPLES, 0);
        }
    }
    return ec2t_finish(ok);
}

static int test_addition(int i)
{
    EC_POINT *points[5], *expected[25];
    size_t j, isa;
    int ok = 1;
    CASE c;

    open_curve(&c, i);
    points[0] = ec2t_point(c.group);
    points[1] = ec2t_order_2_point(c.group);
    points[2] = c.group->generator;
    points[3] = ec2t_legacy_mul(c.group, ec2t_sum(c.group->order, -1), NULL);
    points[4] = ec2t_random_point(c.group);
    for (j = 0; j < 25; j++)
        expected[j] = ec2t_legacy_add(c.group, points[j % 5], points[j / 5]);
    for (isa = 0; ok && isa < ossl_ec2_isa_count; isa++) {
        size_t first;

        for (first = 0; ok && first < 25 && open_isa(&c, isa, EC2_MAX_WINDOW); first += c.batch.size - 1) {
            for (j = 0; j < c.batch.size; j++) {
                set_point(&c, &c.p[j], points[(first + j) % 5]);
                set_point(&c, &c.q[j], points[(first + j) / 5 % 5]);
            }
            ossl_ec2_batch_add(&c.batch, c.r, c.p, c.q, c.batch.size - 1);
            ok = results_are(&c, c.batch.size - 1, expected, first, 25, 0);
        }
    }
    return ec2t_finish(ok);
}

static BIGNUM *from_planes(const uint8_t *planes, size_t count, size_t entries)
{
    BIGNUM *r = ec2t_bn();

    while (count-- > 0)
        EC2T_MUST(BN_lshift(r, r, 8) && BN_add_word(r, planes[count * entries]));
    return r;
}

static int table_is_right(const CASE *c, const EC2_BATCH_TABLE *table)
{
    const size_t planes = ec2_planes(c->curve->field), entries = (size_t)1 << (table->window - 1);
    int corner;

    for (corner = 0; corner < 4; corner++) {
        const size_t i = corner & 1 ? table->windows - 1 : ec2t_random() % table->windows;
        const size_t j = corner & 2 ? entries - 1 : ec2t_random() % entries;
        const uint8_t *entry = ec2_batch_table_window(table, c->curve->field, i) + j;
        const EC_POINT *expected = ec2t_legacy_mul(c->group,
            ec2t_product(ec2t_word(2 * j + 1), ec2t_power((int)i * table->window)), NULL);

        if (!TEST_BN_eq(from_planes(entry, planes, entries), expected->X)
            || !TEST_BN_eq(from_planes(entry + planes * entries, planes, entries), expected->Y))
            return 0;
    }
    return 1;
}

/*
 * The legacy method is the oracle for the first samples.  For the hundreds of
 * colliding scalars it is the ladder, which test_ladder ties to that method.
 */
static size_t comb_samples(const CASE *c, BIGNUM **k, EC_POINT **expected, int window)
{
    const BIGNUM *n = c->group->order;
    size_t j, count;

    for (j = 0; j < 7; j++) {
        k[j] = j < 3 ? ec2t_word(j) : j < 5 ? ec2t_sum(n, (long)j - 5)
                                            : ec2t_random_scalar(n);
        expected[j] = ec2t_legacy_mul(c->group, k[j], NULL);
    }
    for (count = j + ec2t_colliding_scalars(k + j, n, window); j < count; j++) {
        EC2_CURVE plain = *c->curve;
        EC2_SINGLE e;

        plain.family = EC2_PLAIN;
        ossl_ec2_single(&e, &plain);
        set_scalar(c->k, k[j]);
        ossl_ec2_mul(&e, c->r, c->k->w, plain.n.bits, &plain.g, NULL, 0);
        EC2T_MUST(ossl_ec2_point_from_words(plain.field, expected[j] = ec2t_point(c->group), c->r));
    }
    return count;
}

static int check_batch_comb(CASE *c, const EC2_BATCH_TABLE *table, BIGNUM **k,
    EC_POINT **expected, size_t samples)
{
    size_t first, count, j;

    /* Full batches first, and whatever is left in a partial one. */
    for (first = 0; first < samples; first += count) {
        count = first == 0 || samples - first > c->batch.size ? c->batch.size : samples - first;
        for (j = 0; j < count; j++)
            set_scalar(&c->k[j], k[(first + j) % samples]);
        ossl_ec2_batch_comb(&c->batch, c->r, c->k, table, count, 0);
        if (!results_are(c, count, expected, first, samples, 0))
            return 0;
    }
    return 1;
}

/* Each ISA with its tuned window, and each window on some curve. */
static int test_comb(int i)
{
    BIGNUM *k[2 * EC2_MAX_DEGREE];
    EC_POINT *expected[2 * EC2_MAX_DEGREE];
    int ok = 1, window;
    CASE c;

    open_curve(&c, i);
    for (window = 2; ok && window <= EC2_MAX_WINDOW; window++) {
        size_t isa, samples = 0;

        for (isa = 0; ok && isa < ossl_ec2_isa_count; isa++) {
            const EC2_BATCH_TABLE *table;
            EC2_BATCH b = { 0 };

            if (window != ossl_ec2_isas[isa].tuning[c.curve->field->id].window && window != i + 2)
                continue;
            ossl_ec2_single(&b.single, c.curve);
            b.window = window;
            EC2T_MUST(ossl_ec2_tables_find_batch(NULL, &b));
            table = b.table;
            if (samples == 0)
                samples = comb_samples(&c, k, expected, window);
            ok = table_is_right(&c, table)
                && (!open_isa(&c, isa, window)
                    || check_batch_comb(&c, table, k, expected, samples));
        }
    }
    return ec2t_finish(ok);
}

/* With one byte too few, nothing is touched. */
static int test_short_scratch(int isa)
{
    static const unsigned char zeros[256] = { 0 };
    EC2_BATCH *b;
    CASE c;

    open_curve(&c, 0);
    if (!open_isa(&c, isa, 5))
        return ec2t_finish(TEST_skip("this CPU cannot run %s", ossl_ec2_isas[isa].name));
    b = &c.batch;
    b->scratch_size = ossl_ec2_batch_comb_scratch(b) - 1;
    if (!TEST_true(ossl_ec2_tables_find_batch(NULL, b))
        || !TEST_false(ossl_ec2_batch_comb(b, c.r, c.k, b->table, b->size, 0)))
        return ec2t_finish(0);
    b->scratch_size = ossl_ec2_batch_ladder_scratch(b) - 1;
    return ec2t_finish(TEST_false(ossl_ec2_batch_ladder(b, c.r, c.k, 8, c.p, 1, NULL, b->size, 0))
        && TEST_mem_eq(b->scratch, sizeof(zeros), zeros, sizeof(zeros)));
}

int setup_tests(void)
{
    ADD_ALL_TESTS(test_short_scratch, (int)ossl_ec2_isa_count);
    ADD_ALL_TESTS(test_ladder, (int)ossl_ec2_curve_count);
    ADD_ALL_TESTS(test_addition, (int)ossl_ec2_curve_count);
    ADD_ALL_TESTS(test_comb, (int)ossl_ec2_curve_count);
    return 1;
}
