/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The BN_GF2m functions, on the kernels for single operations.  These take a trinomial
 * or a pentanomial, with operands that are reduced and not negative; beyond products
 * and squares, they need it to be irreducible.  The stock code gets everything else.
 *
 * Time depends on the operands' numbers of limbs and on the result's, and on whether
 * there is a result.  It needs no blinding.
 */

#include "group.h"
#include "crypto/bn_gf2m.h"
#include "../../../bn/bn_words.h"
#include "../cache/field_cache.h"
#include "../kernel/wipe.h"
#include "../system/os.h"
#include "../system/settings.h"

typedef enum {
    MULTIPLY,
    SQUARE,
    DIVIDE,
    ROOT,
    SOLVE
} OPERATION;

typedef uint64_t PAIR __attribute__((vector_size(16)));

/*
 * A product takes less time than the conversions of convert.h, which hide an operand's
 * number of limbs.  This does not, any more than stock does.
 */
EC2_INLINE int load(const EC2_FIELD *field, EC2_ELEMENT *r, const BIGNUM *a)
{
    const int words = field->words;
    int i;

    if (bn_word_count(a) > (size_t)words)
        return 0;
    /* The kernels read pairs, and a CPU cannot forward one from two stores. */
    for (i = 0; i < words; i += 2) {
        const PAIR pair = { bn_word(a, i), bn_word(a, i + 1) };

        memcpy(r->w + i, &pair, sizeof(pair));
    }
    /* Every honest secret is reduced. */
    return ec2_reveal(ec2_mask_zero(bn_word(a, words - 1) >> 1 >> ((field->m - 1) % 64)));
}

EC2_INLINE int store(const EC2_FIELD *field, BIGNUM *r, const EC2_ELEMENT *a)
{
    return bn_from_words(r, a->w, field->words, 0);
}

static EC2_NOINLINE int square(const EC2_GF *f, BIGNUM *r, const BIGNUM *a)
{
    EC2_ELEMENT x;
    EC2_BLOCK s;

    if (!load(f->field, &x, a))
        return OSSL_EC2_DECLINED;
    ec2_load(f, &s, &x);
    ec2_sqr(f, &s, &s);
    ec2_store(f, &x, &s);
    return store(f->field, r, &x);
}

static EC2_NOINLINE int multiply(const EC2_GF *f, BIGNUM *r, const BIGNUM *a, const BIGNUM *b)
{
    EC2_ELEMENT x, y;
    EC2_BLOCK s, t;

    if (!load(f->field, &x, a) || !load(f->field, &y, b))
        return OSSL_EC2_DECLINED;
    ec2_load(f, &s, &x);
    ec2_load(f, &t, &y);
    ec2_mul(f, &s, &s, &t);
    ec2_store(f, &x, &s);
    return store(f->field, r, &x);
}

/*
 * The stack that those two use: their variables, some frames, and a kernel's spills, which
 * grow as the square of the words.  To wipe EC2_SHALLOW would double the time of a squaring.
 */
static size_t product_stack(const EC2_FIELD *field, size_t operands)
{
    return operands * (sizeof(EC2_ELEMENT) + sizeof(EC2_BLOCK)) + 256
        + 24 * field->words * field->words;
}

/* Replaces c by an r with r^2 + r = c, or returns 0 if there is none. */
static EC2_NOINLINE int solve(const EC2_GF *f, EC2_ELEMENT *c)
{
    EC2_BLOCK difference, r;

    ec2_load(f, &difference, c);
    ossl_ec2_solve_quadratic(f, c, c);
    /* Stock gives the half-trace, which is the root of trace 0.  For an even m it gives either. */
    if (f->field->id >= 0 && f->field->m % 2 == 1)
        c->w[0] ^= ossl_ec2_trace(f->field, c);
    ec2_load(f, &r, c);
    ec2_add(f, &difference, &difference, &r);
    ec2_sqr(f, &r, &r);
    ec2_add(f, &difference, &difference, &r);
    /* The caller learns this from the error. */
    return ec2_reveal(ec2_first_is_zero(f, &difference));
}

static EC2_NOINLINE int compute(OPERATION operation, const EC2_GF *f, BIGNUM *r, const BIGNUM *a,
    const BIGNUM *b)
{
    EC2_ELEMENT x, y;
    EC2_BLOCK s;

    if (!load(f->field, &x, a) || (b != NULL && !load(f->field, &y, b)))
        return OSSL_EC2_DECLINED;
    switch (operation) {
    case DIVIDE:
        /* The caller learns this from the failure. */
        if (ec2_reveal(ec2_words_zero(y.w, f->field->words)))
            return OSSL_EC2_DECLINED;
        ossl_ec2_field_div(f, &x, &x, &y);
        break;
    case ROOT:
        ossl_ec2_load_sqrt(f, &s, &x);
        ec2_store(f, &x, &s);
        break;
    default:
        if (!solve(f, &x)) {
            ERR_raise(ERR_LIB_BN, BN_R_NO_SOLUTION);
            return 0;
        }
    }
    return store(f->field, r, &x);
}

/* Stock leaves the sign of r as it was, or copies a's, so signs are left to it. */
EC2_INLINE int modulo(OPERATION operation, BIGNUM *r, const BIGNUM *a, const BIGNUM *b,
    const int *exponents)
{
    EC2_FIELD room;
    EC2_CURVE curve; /* only its field matters */
    EC2_SINGLE e;
    int ret = OSSL_EC2_DECLINED, dit;

    if (exponents == NULL || !ec2_is_polynomial(exponents) || bn_is_negative(r) || bn_is_negative(a)
        || (b != NULL && bn_is_negative(b)) || ossl_ec2_backend() == EC2_BACKEND_LEGACY)
        return OSSL_EC2_DECLINED;
    curve.field = ossl_ec2_field_find(&room, exponents);
    ossl_ec2_single(&e, &curve);
    dit = ossl_ec2_os_set_dit();
    if (operation == SQUARE) {
        ret = square(&e.gf, r, a);
        ossl_ec2_wipe_stack(product_stack(curve.field, 1));
    } else if (operation == MULTIPLY) {
        ret = multiply(&e.gf, r, a, b);
        ossl_ec2_wipe_stack(product_stack(curve.field, 2));
    } else {
        if (ossl_ec2_field_is_irreducible(&room, &e.gf))
            ret = compute(operation, &e.gf, r, a, b);
        ossl_ec2_wipe_stack(EC2_DEEP);
    }
    ossl_ec2_os_restore_dit(dit);
    return ret;
}

EC2_INLINE int modulo_bignum(OPERATION operation, BIGNUM *r, const BIGNUM *a, const BIGNUM *b,
    const BIGNUM *p)
{
    int exponents[5];

    return !bn_is_negative(p) && ossl_ec2_exponents(exponents, p) != 0
        ? modulo(operation, r, a, b, exponents)
        : OSSL_EC2_DECLINED;
}

/* To divide, stock reads on past the exponent 0, as far as a -1. */
static const int *terminated(const int *exponents)
{
    return ec2_is_polynomial(exponents) && exponents[exponents[2] == 0 ? 3 : 5] == -1 ? exponents
                                                                                      : NULL;
}

/*
 * Defines BN_|name| and BN_|name|_arr, whose operands are |a|, or |a| and |b|.  They compute
 * the operation on x and y, and fall back on the stock functions, which a hook has renamed.
 */
#define IMPLEMENT(name, OPERANDS, operation, x, y)                                                  \
    int BN_##name(BIGNUM *r, OPERANDS(const BIGNUM *), const BIGNUM *p, BN_CTX *ctx)                \
    {                                                                                               \
        const int ret = modulo_bignum(operation, r, x, y, p);                                       \
                                                                                                    \
        return ret != OSSL_EC2_DECLINED ? ret : ossl_bn_legacy_##name(r, OPERANDS(), p, ctx);       \
    }                                                                                               \
    int BN_##name##_arr(BIGNUM *r, OPERANDS(const BIGNUM *), const int p[], BN_CTX *ctx)            \
    {                                                                                               \
        const int ret = modulo(operation, r, x, y, operation == DIVIDE ? terminated(p) : p);        \
                                                                                                    \
        return ret != OSSL_EC2_DECLINED ? ret : ossl_bn_legacy_##name##_arr(r, OPERANDS(), p, ctx); \
    }
#define ONE(type) type a
#define TWO(type) type a, type b

IMPLEMENT(GF2m_mod_mul, TWO, MULTIPLY, a, b)
IMPLEMENT(GF2m_mod_sqr, ONE, SQUARE, a, NULL)
IMPLEMENT(GF2m_mod_inv, ONE, DIVIDE, BN_value_one(), a)
IMPLEMENT(GF2m_mod_div, TWO, DIVIDE, a, b)
IMPLEMENT(GF2m_mod_sqrt, ONE, ROOT, a, NULL)
IMPLEMENT(GF2m_mod_solve_quad, ONE, SOLVE, a, NULL)
