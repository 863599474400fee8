/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * k p = k0 p + k1 psi(p), with odd halves below 1.1 * 2^127.  Each half has 64
 * digits from {-3, -1, 1, 3}, as in comb.h, and a step adds both halves' digits
 * at once, from a two-dimensional table.  Since psi^2 = -1, psi and negation
 * turn the four points
 *
 *   table[i + 2j] = (2i + 1) p + (2j + 1) psi(p)
 *
 * into all sixteen.
 *
 * The sum and the difference of a step's terms have odd halves, so they vanish
 * only on a non-zero vector of the lattice, and every such vector has a half
 * above 2^125.9.  The halves stay below that until the last step, which is
 * therefore the only one that can meet equal or opposite points.
 */

#include "../ec2_tower.h"
#include "gls254.h"
#include "lambda.h"
#include "split.h"

#define DIGITS 64
#define ENTRIES 4
#define TOWER_ROWS 40

/*
 * Works on 32 pairs of bits at once.  The upper bit of a pair is set for a
 * positive digit, and the two agree for +-3.  Where the halves' signs differ,
 * (d0, d1) = psi(d1, -d0).
 */
static void recode(const EC2_CURVE *curve, uint8_t *digits, const EC2_SCALAR *k)
{
    const uint64_t lower = UINT64_C(0x5555555555555555);
    uint64_t half[2][EC2_HALF_WORDS];
    size_t i, j;

    ossl_ec2_split(curve, half, k, 1);
    half[0][2] ^= 1;
    half[1][2] ^= 1;
    for (i = 0; i < DIGITS; i += 32) {
        const uint64_t u0 = ec2_words_bits(half[0], 2 * i + 1, 64);
        const uint64_t u1 = ec2_words_bits(half[1], 2 * i + 1, 64);
        const uint64_t three0 = ~(u0 ^ u0 >> 1) & lower, three1 = ~(u1 ^ u1 >> 1) & lower;
        const uint64_t psi = (u0 ^ u1) >> 1 & lower, exchange = psi & (three0 ^ three1);
        uint64_t entry = (three0 ^ exchange) | (three1 ^ exchange) << 1;
        uint64_t psi_and_negate = psi | (~u1 & ~lower);

        for (j = 0; j < 32; j++, entry >>= 2, psi_and_negate >>= 2)
            digits[i + j] = (uint8_t)((entry & 3) | (psi_and_negate & 3) << EC2_TOWER_PSI_BIT);
    }
}

/* psi(X, L, Z) = (conj X, conj L + u conj Z, conj Z), and a = u. */
static void psi(EC2_WORK *w, const EC2_TOWER *tower, EC2_ROW *r, const EC2_ROW *p)
{
    EC2_ROW *t = ec2_rows(w, 1);
    EC2_VEC three = w->v;

    three.blocks = 3;
    tower->conjugate(&three, r, p);
    ec2_mul(w, t, EC2_Z(w, r), w->a);
    ec2_add(w, EC2_L(w, r), EC2_L(w, r), t);
    w->next = t;
}

/* Takes rows for the table, and makes it affine with one inversion. */
static EC2_ROW *precompute(EC2_WORK *w, const EC2_TOWER *tower, const EC2_POINT *p)
{
    const size_t point = 3 * w->size;
    EC2_ROW *table = ec2_rows(w, 3 * ENTRIES), *entries = ec2_rows(w, 3 * ENTRIES);
    EC2_ROW *twice = table, *x = table + point, *y = x + w->size;
    EC2_WORK wide;
    size_t i;

    w->v.ops->load(&w->v, x, p->x, 0);
    w->v.ops->load(&w->v, y, p->y, 0);
    ossl_ec2_lambda_from_affine(w, twice, x, y, w->one);
    psi(w, tower, entries, twice);
    ossl_ec2_lambda_add(w, entries, entries, twice);
    ossl_ec2_lambda_double(w, twice, twice);
    ossl_ec2_lambda_add(w, entries + point, entries, twice);
    psi(w, tower, twice, twice);
    ossl_ec2_lambda_add(w, entries + 2 * point, entries, twice);
    ossl_ec2_lambda_add(w, entries + 3 * point, entries + point, twice);
    for (i = 0; i < 3 * ENTRIES; i++)
        ec2_copy(w, table + (i % 3 * ENTRIES + i / 3) * w->size, entries + i * w->size, 1);
    w->next = entries;

    wide = *w;
    wide.v.blocks = wide.lanes = ENTRIES;
    wide.size *= ENTRIES;
    ossl_ec2_invert(&wide, EC2_Z(&wide, table));
    ec2_mul(&wide, EC2_X(&wide, table), EC2_X(&wide, table), EC2_Z(&wide, table));
    ec2_mul(&wide, EC2_L(&wide, table), EC2_L(&wide, table), EC2_Z(&wide, table));
    return table;
}

void ossl_ec2_gls254(EC2_WORK *outer, EC2_POINT *r, const EC2_SCALAR *k,
    const EC2_POINT *p, const uint64_t *blind, int flags)
{
    static const uint64_t u[4] = { 0, 0, 1 };
    const EC2_GLS254_BASIS *basis = &ossl_ec2_gls254_basis;
    const EC2_TOWER *tower = outer->v.ops->tower;
    EC2_ROW *memory = ec2_rows(outer, TOWER_ROWS), *table, *sum, *term;
    EC2_WORK work, *w = &work;
    uint8_t digits[DIGITS], zero;

    ossl_ec2_work_init_field(w, basis->subfield, u, &tower->ops, 1, memory,
        TOWER_ROWS * outer->size);
    *r = *p;
    tower->convert(r->x, r->y, basis->to_tower);
    table = precompute(w, tower, r);
    recode(outer->curve, digits, k);

    /* A random element is as random in one basis as in the other. */
    sum = ec2_rows(w, 2);
    ossl_ec2_avoid_zero(w, ec2_row_of(w, blind), &zero);
    tower->pick(sum, table, digits[DIGITS - 1]);
    ec2_mul(w, EC2_X(w, sum), EC2_X(w, sum), EC2_Z(w, sum));
    ec2_mul(w, EC2_L(w, sum), EC2_L(w, sum), EC2_Z(w, sum));
    tower->steps(sum, table, digits, DIGITS - 1);

    /* If the last terms were equal, X and Z are 0.  If opposite, only Z is. */
    term = ec2_rows(w, 3);
    tower->pick(term, table, digits[0]);
    ec2_copy(w, EC2_Z(w, term), w->one, 1);
    ossl_ec2_lambda_double(w, term, term);
    ec2_is_zero(w, &zero, EC2_X(w, sum));
    ossl_ec2_lambda_select(w, sum, &zero, term, sum);
    ossl_ec2_lambda_store(w, r, sum, flags);
    tower->convert(r->x, (flags & EC2_X_ONLY) == 0 ? r->y : NULL, basis->from_tower);
    outer->next = memory;
}
