/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Each back end's operations, in every lane, and the integers, against BIGNUM. */

#include "ec2_testutil.h"
#include "ec2/field.h"

/* Three blocks, so that no operation gets by on one or on a power of two. */
#define BLOCKS 3
#define ENTRIES 32

typedef struct {
    EC2_VEC v;
    size_t lanes;
    BIGNUM *f;
    BIGNUM **a, **b, **expected;
    void *row_a, *row_b, *result;
} CASE;

static void to_words(uint64_t *r, const BIGNUM *a)
{
    EC2T_MUST(ossl_ec2_bn_to_words(r, EC2_WORDS, a, 64 * EC2_WORDS));
}

static BIGNUM *element(int m)
{
    switch (ec2t_random() >> 28) {
    case 0:
        return ec2t_word(0);
    case 1:
        return ec2t_word(1);
    case 2:
        return ec2t_sum(ec2t_power(m), -1);
    case 3:
        return ec2t_power(m - 1);
    default:
        return ec2t_random_bits(m);
    }
}

static BIGNUM **load(CASE *c, void **row)
{
    BIGNUM **values = ec2t_memory(c->lanes * sizeof(*values));
    uint64_t *words = ec2t_memory(c->lanes * sizeof(EC2_SCALAR));
    size_t i;

    for (i = 0; i < c->lanes; i++)
        to_words(words + i * EC2_WORDS, values[i] = element(c->v.field->m));
    *row = ec2t_memory(c->v.blocks * c->v.ops->block_size);
    c->v.ops->load(&c->v, *row, words, EC2_WORDS);
    return values;
}

static int holds(CASE *c, const char *what, const void *row, BIGNUM **expected)
{
    uint64_t *words = ec2t_memory(c->lanes * sizeof(EC2_SCALAR));
    size_t i;

    c->v.ops->store(&c->v, words, EC2_WORDS, row);
    for (i = 0; i < c->lanes; i++) {
        if (!TEST_BN_eq(ec2t_from_words(words + i * EC2_WORDS, EC2_WORDS), expected[i])) {
            TEST_note("%s, lane %zu", what, i);
            return 0;
        }
    }
    return 1;
}

#define EXPECT(call)               \
    for (i = 0; i < c->lanes; i++) \
    EC2T_MUST(call)

/* Results overwrite operands, and feed later operations without a store. */
static int check_arithmetic(CASE *c, int is_field)
{
    const EC2_OPS *ops = c->v.ops;
    BIGNUM **r = c->expected;
    uint8_t *mask = ec2t_memory(c->lanes);
    size_t i;

    EXPECT(BN_GF2m_add(r[i], c->a[i], c->b[i]));
    ops->add(&c->v, c->result, c->row_a, c->row_b);
    if (!holds(c, "load", c->row_a, c->a) || !holds(c, "add", c->result, r))
        return 0;
    EXPECT(BN_GF2m_mod_mul(r[i], r[i], c->a[i], c->f, ec2t_ctx));
    ops->mul(&c->v, c->result, c->result, c->row_a);
    if (!holds(c, "mul", c->result, r))
        return 0;
    EXPECT(BN_GF2m_mod_exp(r[i], r[i], ec2t_word(8), c->f, ec2t_ctx)
        && BN_GF2m_mod_mul(r[i], r[i], r[i], c->f, ec2t_ctx));
    ops->sqr(&c->v, c->result, c->result, 3);
    ops->mul(&c->v, c->result, c->result, c->result);
    if (!holds(c, "sqr", c->result, r))
        return 0;
    ops->is_zero(&c->v, mask, c->result);
    for (i = 0; i < c->lanes; i++)
        if (!TEST_int_eq(mask[i], BN_is_zero(r[i]) ? 0xff : 0))
            return 0;
    if (!is_field)
        return 1;
    EXPECT(BN_is_zero(r[i]) || BN_GF2m_mod_inv(r[i], r[i], c->f, ec2t_ctx));
    ops->inv(&c->v, c->result, c->result);
    return holds(c, "inv", c->result, r);
}

static int check_choices(CASE *c)
{
    const size_t stride = (c->v.field->words + 1) / 2 * 2;
    uint64_t *table = ec2t_memory((2 * ENTRIES * stride + EC2_WORDS) * sizeof(*table));
    BIGNUM **r = c->expected, *entries[2 * ENTRIES];
    uint8_t *bytes = ec2t_memory(c->lanes);
    size_t i;

    for (i = 0; i < c->lanes; i++)
        bytes[i] = ec2t_random() >> 31 != 0 ? 0xff : 0;
    EXPECT(BN_copy(r[i], bytes[i] != 0 ? c->a[i] : c->b[i]));
    c->v.ops->select(&c->v, c->result, bytes, c->row_a, c->row_b);
    if (!holds(c, "select", c->result, r))
        return 0;

    for (i = 0; i < 2 * ENTRIES; i++)
        to_words(table + i * stride, entries[i] = element(c->v.field->m));
    for (i = 0; i < c->lanes; i++)
        bytes[i] = (uint8_t)((ec2t_random() >> 16) % ENTRIES);
    c->v.ops->lookup(&c->v, c->row_a, c->row_b, table, ENTRIES, bytes);
    EXPECT(BN_copy(c->a[i], entries[2 * bytes[i]])
        && BN_copy(c->b[i], entries[2 * bytes[i] + 1]));
    return holds(c, "lookup x", c->row_a, c->a) && holds(c, "lookup y", c->row_b, c->b);
}

static int check_linear_map(CASE *c, const uint64_t *factor)
{
    EC2_UNARY_FN *map = c->v.ops->linear_map(factor);
    const BIGNUM *bn = ec2t_from_words(factor, c->v.field->words);
    size_t i;

    if (map == NULL)
        return 1;
    EXPECT(BN_GF2m_mod_mul(c->a[i], c->a[i], bn, c->f, ec2t_ctx));
    map(&c->v, c->row_a, c->row_a);
    return holds(c, "linear map", c->row_a, c->a);
}

static int check_field(const EC2_FIELD *field, int is_field)
{
    const EC2_ISA *isa;
    const EC2_CURVE *curve;
    CASE c;

    for (isa = ossl_ec2_isas; isa < ossl_ec2_isas + ossl_ec2_isa_count; isa++) {
        int ok;

        if (!ec2_isa_runs(isa, ossl_ec2_cpu())
            || ((c.v.ops = isa->ops(field)) == NULL && field->id < 0))
            continue;
        c.v.field = field;
        c.v.blocks = c.v.ops->lanes > 4 ? 1 + field->id % 2 : BLOCKS;
        c.v.scratch = ec2t_memory(c.v.ops->scratch_size);
        c.lanes = c.v.blocks * c.v.ops->lanes;
        c.f = ec2t_polynomial(field->exponents);
        c.a = load(&c, &c.row_a);
        c.b = load(&c, &c.row_b);
        c.expected = load(&c, &c.result);
        ok = check_arithmetic(&c, is_field) && check_choices(&c);
        for (curve = ossl_ec2_curves; curve < ossl_ec2_curves + ossl_ec2_curve_count; curve++)
            if (ok && curve->field == field && c.v.ops->linear_map != NULL)
                ok = check_linear_map(&c, curve->b) && check_linear_map(&c, curve->g.x);
        if (!ok) {
            TEST_note("m = %d, back end %d, %s", field->m, isa->backend, isa->name);
            return 0;
        }
    }
    return 1;
}

/* The generator's constants, against the run-time code and the definitions. */
static int check_constants(const EC2_FIELD *field)
{
    const BIGNUM *f = ec2t_polynomial(field->exponents);
    BIGNUM *a = ec2t_random_bits(field->m), *t = ec2t_bn(), *trace = ec2t_bn(), *s;
    uint64_t words[EC2_WORDS];
    EC2_CURVE curve = { 0 };
    EC2_FIELD built;
    EC2_SINGLE e;
    EC2_ARENA arena;
    int i;

    ossl_ec2_field_init_var(&built, field->exponents);
    for (i = 0; i < field->m; i++)
        EC2T_MUST(BN_GF2m_add(trace, trace, a) && BN_GF2m_mod_sqr(a, a, f, ec2t_ctx));
    to_words(words, a);
    if (!TEST_mem_eq(built.tail, sizeof(built.tail), field->tail, sizeof(built.tail))
        || !TEST_mem_eq(built.barrett, sizeof(built.tail), field->barrett, sizeof(built.tail))
        || !TEST_BN_eq_word(trace, (BN_ULONG)ossl_ec2_trace(field, words))
        || !TEST_true(BN_GF2m_mod_sqr(t, ec2t_from_words(field->sqrt_z, EC2_WORDS), f, ec2t_ctx))
        || !TEST_BN_eq_word(t, 2))
        return 0;
    EC2T_MUST(BN_GF2m_mod_sqr(t, a, f, ec2t_ctx) && BN_GF2m_add(t, t, a));
    to_words(words, t);
    curve.field = field;
    ossl_ec2_single(&e, &curve);
    ossl_ec2_solve_quadratic(ossl_ec2_arena_open(&arena, &e), words, words);
    s = ec2t_from_words(words, field->words);
    return TEST_true(BN_GF2m_add(s, s, a)) && TEST_int_le(BN_num_bits(s), 1);
}

static int test_builtin_field(int i)
{
    int ok = 1, round;

    ec2t_start(i);
    for (round = 0; ok && round < ec2t_rounds(); round++)
        ok = check_field(&ossl_ec2_fields[i], 1) && check_constants(&ossl_ec2_fields[i]);
    return ec2t_finish(ok);
}

/* Ben-Or's test, where the library uses Rabin's. */
static int is_irreducible(const BIGNUM *f, int m)
{
    BIGNUM *power = ec2t_word(2), *a = ec2t_bn(), *b = ec2t_bn(), *t = ec2t_bn();
    int i;

    for (i = 1; i <= m / 2; i++) {
        EC2T_MUST(BN_GF2m_mod_sqr(power, power, f, ec2t_ctx)
            && BN_GF2m_add(b, power, ec2t_word(2)) && BN_copy(a, f));
        while (!BN_is_zero(b)) {
            if (BN_num_bits(a) < BN_num_bits(b))
                BN_swap(a, b);
            else
                EC2T_MUST(BN_lshift(t, b, BN_num_bits(a) - BN_num_bits(b))
                    && BN_GF2m_add(a, a, t));
        }
        if (!BN_is_one(a))
            return 0;
    }
    return 1;
}

static int check_polynomial(const int *exponents)
{
    const int expected = is_irreducible(ec2t_polynomial(exponents), exponents[0]);
    EC2_CURVE curve = { 0 };
    EC2_FIELD field;
    EC2_SINGLE e;

    ossl_ec2_field_init_var(&field, exponents);
    curve.field = &field;
    ossl_ec2_single(&e, &curve);
    if (TEST_int_eq(ossl_ec2_field_is_irreducible_var(&e), expected)
        && check_field(&field, expected))
        return 1;
    TEST_note("polynomial %d, %d, %d", exponents[0], exponents[1], exponents[2]);
    return 0;
}

/* Low and high middle terms, at both ends of each width. */
static int test_width(int i)
{
    const int last = 64 * (i + 1) < EC2_MAX_DEGREE ? 64 * (i + 1) : EC2_MAX_DEGREE;
    const int degrees[] = { i == 0 ? 9 : 64 * i + 1, last - 1, last };
    int ok = 1;
    size_t j;

    ec2t_start(i);
    for (j = 0; ok && j < OSSL_NELEM(degrees); j++) {
        const int m = degrees[j], k = 3 + (int)(ec2t_random() >> 8) % (m - 3);
        const int shapes[][5] = {
            { m, 1 }, { m, k }, { m, m - 1 }, { m, 7, 2, 1 }, { m, k, 2, 1 }
        };
        size_t shape;

        for (shape = 0; ok && shape < OSSL_NELEM(shapes); shape++)
            ok = check_polynomial(shapes[shape]);
    }
    return ec2t_finish(ok);
}

/* Among these are products of factors whose degrees all divide m. */
static int test_small_polynomials(int i)
{
    int e[5] = { 0 }, ok = 1;

    ec2t_start(i);
    e[0] = i + 2;
    for (e[1] = 1; ok && e[1] < e[0]; e[1]++) {
        e[2] = e[3] = 0;
        ok = check_polynomial(e);
        for (e[2] = 2; ok && e[2] < e[1]; e[2]++)
            for (e[3] = 1; ok && e[3] < e[2]; e[3]++)
                ok = check_polynomial(e);
    }
    return ec2t_finish(ok);
}

static int scalar_is(const EC2_MODULUS *n, const EC2_SCALAR *a, const BIGNUM *expected)
{
    return TEST_BN_eq(ec2t_from_words(a->w, n->words), expected);
}

static int check_integer(const EC2_MODULUS *n, const BIGNUM *order, const BIGNUM *a)
{
    const BIGNUM *wide = ec2t_random_bits(1 + (ec2t_random() >> 8) % (64 * EC2_WORDS));
    BIGNUM *inverse = ec2t_bn(), *t = ec2t_bn();
    EC2_SCALAR x, r;

    to_words(x.w, wide);
    ossl_ec2_scalar_reduce(n, &r, x.w, ossl_ec2_bn_words(wide));
    if (!TEST_true(BN_mod(t, wide, order, ec2t_ctx)) || !scalar_is(n, &r, t))
        return 0;
    to_words(x.w, a);
    EC2T_MUST(BN_is_zero(a) || BN_mod_inverse(inverse, a, order, ec2t_ctx) != NULL);
    ossl_ec2_scalar_inv(n, &r, &x);
    if (!scalar_is(n, &r, inverse))
        return 0;
    ossl_ec2_scalar_inv_var(n, &r, &x);
    return scalar_is(n, &r, inverse)
        && TEST_int_eq(ossl_ec2_scalar_in_range(n, &x) != 0, !BN_is_zero(a));
}

static int test_integers(int i)
{
    const EC2_MODULUS *n = &ossl_ec2_curves[i].n;
    const BIGNUM *order;
    EC2_MODULUS built;
    int ok, j;

    ec2t_start(i);
    order = ec2t_from_words(n->n.w, n->words);
    ossl_ec2_modulus_init_var(&built, n->n.w, n->words);
    ok = TEST_mem_eq(&built, sizeof(built), n, sizeof(*n))
        && TEST_true(ossl_ec2_scalar_in_range(n, &n->n) == 0);
    for (j = 0; ok && j < 4; j++)
        ok = check_integer(n, order, ec2t_word(j))
            && check_integer(n, order, ec2t_sum(order, -1 - j));
    for (j = 2; ok && j < n->bits; j += 7)
        ok = check_integer(n, order, ec2t_power(j))
            && check_integer(n, order, ec2t_sum(ec2t_power(j), -1));
    for (j = 0; ok && j < 100 * ec2t_rounds(); j++)
        ok = check_integer(n, order, ec2t_random_scalar(order));
    return ec2t_finish(ok);
}

int setup_tests(void)
{
    ADD_ALL_TESTS(test_builtin_field, (int)ossl_ec2_field_count);
    ADD_ALL_TESTS(test_width, (EC2_MAX_DEGREE + 63) / 64);
    ADD_ALL_TESTS(test_small_polynomials, 14);
    ADD_ALL_TESTS(test_integers, (int)ossl_ec2_curve_count);
    return 1;
}
