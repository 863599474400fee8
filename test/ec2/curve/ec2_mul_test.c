/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Single multiplications on each ISA, below any EC_METHOD, against the legacy method. */

#include "ec2_testutil.h"
#include "ec2/curve/table.h"

static int is_point(const EC2_SINGLE *e, const EC_GROUP *group, const EC2_POINT *p,
    const EC_POINT *expected)
{
    EC_POINT *actual = ec2t_point(group);

    return TEST_true(ossl_ec2_point_from_words(e->gf.field, actual, p))
        && ec2t_same_point(actual, expected);
}

static const EC2_TABLE *table_of_generator(const EC2_SINGLE *e)
{
    EC2_TABLE *table = ec2t_memory(sizeof(*table));
    uint64_t *data = ec2t_memory(ossl_ec2_table_init(e, table, EC2_SINGLE_WINDOW));

    ossl_ec2_table_build(e, table, data, &e->curve->g,
        ec2t_memory(ec2_table_entries(table) * sizeof(EC2_LAMBDA)));
    return table;
}

/* The ladder, the endomorphism if the curve has one, and the comb */
static int test_each_algorithm(int i)
{
    const EC2_CURVE *curve = &ossl_ec2_curves[i];
    const EC_GROUP *group;
    const EC_POINT *expected;
    const BIGNUM *scalar;
    EC2_SCALAR k = { { 0 } };
    EC2_POINT by_ladder, in_subgroup, by_comb;
    EC2_SINGLE e;
    size_t isa;
    int ok = 1;

    ec2t_start(i);
    group = ec2t_builtin_group(curve);
    scalar = ec2t_random_scalar(group->order);
    expected = ec2t_legacy_mul(group, scalar, NULL);
    EC2T_MUST(ossl_ec2_load_scalar(&curve->n, &k, scalar));
    EC2T_EACH_SINGLE_ISA (isa) {
        ossl_ec2_single(&e, curve);
        ossl_ec2_mul(&e, &by_ladder, k.w, curve->n.bits, &curve->g, NULL, 0);
        e.workspace = ec2t_memory(sizeof(*e.workspace));
        ossl_ec2_mul_in_subgroup(&e, &in_subgroup, &k, &curve->g, NULL, 0);
        e.table = table_of_generator(&e);
        ossl_ec2_mul_base(&e, &by_comb, &k, NULL, 0);
        ok = ok && is_point(&e, group, &by_ladder, expected)
            && is_point(&e, group, &in_subgroup, expected) && is_point(&e, group, &by_comb, expected);
    }
    return ec2t_finish(ok);
}

int setup_tests(void)
{
    ADD_ALL_TESTS(test_each_algorithm, (int)ossl_ec2_curve_count);
    return 1;
}
