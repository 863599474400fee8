/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* EC_POINT_mul() and ECDH, on built-in and caller-built groups. */

#include "ec2_local.h"
#include "crypto/bn.h"

/* The magnitude of a scalar of any length, never reduced. */
typedef struct {
    uint64_t *w;
    size_t words, bits;
    uint64_t room[2 * EC2_WORDS];
} LONG_SCALAR;

static int long_scalar_alloc(LONG_SCALAR *k, size_t words)
{
    k->words = words;
    k->w = words <= OSSL_NELEM(k->room) ? k->room
                                        : OPENSSL_malloc(words * sizeof(*k->w));
    return k->w != NULL;
}

static void long_scalar_free(LONG_SCALAR *k)
{
    if (k->w != NULL)
        ec2_wipe(k->w, k->words * sizeof(*k->w));
    if (k->w != k->room)
        OPENSSL_free(k->w);
}

/*
 * A curve has fewer than 2^(m + 1) points, and all scalars below that take the
 * same time.  This reveals only whether a scalar is longer.
 */
static void long_scalar_measure(LONG_SCALAR *k, const EC2_FIELD *field)
{
    const size_t usual = field->m + 1, at = usual / 64;

    k->bits = usual;
    if (!ec2_reveal(ec2_mask_zero(k->w[at] >> (usual % 64))
            & ec2_words_zero(k->w + at + 1, k->words - at - 1)))
        k->bits = 64 * k->words;
}

static int long_scalar_load(LONG_SCALAR *k, const EC2_FIELD *field, const BIGNUM *a)
{
    const size_t usual = (field->m + 1) / 64 + 1;

    if (!long_scalar_alloc(k, ossl_ec2_bn_words(a) > usual ? ossl_ec2_bn_words(a) : usual))
        return 0;
    ossl_ec2_bn_to_words(k->w, k->words, a, 64 * k->words);
    long_scalar_measure(k, field);
    return 1;
}

/* k = a * b */
static int long_scalar_product(LONG_SCALAR *k, const EC2_FIELD *field,
    const BIGNUM *a, const BIGNUM *b)
{
    LONG_SCALAR x, y;
    int ok;

    y.w = NULL;
    ok = long_scalar_load(&x, field, a) && long_scalar_load(&y, field, b)
        && long_scalar_alloc(k, x.words + y.words);
    if (ok) {
        ossl_ec2_words_mul(k->w, x.w, x.words, y.w, y.words);
        long_scalar_measure(k, field);
    }
    long_scalar_free(&x);
    long_scalar_free(&y);
    return ok;
}

static int times_point(const EC2_SINGLE *e, OSSL_LIB_CTX *libctx, EC2_POINT *p,
    const LONG_SCALAR *k, int flags)
{
    uint64_t blind[EC2_WORDS];

    if (p->infinity != 0)
        return 1;
    if (!ossl_ec2_random_blind(libctx, e->curve->field, blind))
        return 0;
    ossl_ec2_mul(e, p, k->w, k->bits, p, blind, flags);
    ec2_wipe(blind, sizeof(blind));
    return 1;
}

int ossl_ec2_times_generator(const EC2_SINGLE *e, OSSL_LIB_CTX *libctx,
    EC2_POINT *r, const EC2_SCALAR *k, int flags)
{
    uint64_t blind[EC2_WORDS];
    EC2_SINGLE with_table = *e;

    if (e->table == NULL)
        ossl_ec2_find_table(libctx, &with_table);
    if (with_table.table == NULL
        && !ossl_ec2_random_blind(libctx, e->curve->field, blind))
        return 0;
    ossl_ec2_mul_base(&with_table, r, k, blind, flags);
    ec2_wipe(blind, sizeof(blind));
    return 1;
}

/* r = scalar * point, where no point means a generator of proven order. */
static int product(const EC2_SINGLE *e, OSSL_LIB_CTX *libctx, EC2_POINT *r,
    const BIGNUM *scalar, const EC_POINT *point)
{
    LONG_SCALAR k;
    EC2_SCALAR reduced;
    int ok;

    if (point != NULL && !ossl_ec2_load_point(e, r, point))
        return OSSL_EC2_DECLINED;
    if (!long_scalar_load(&k, e->curve->field, scalar))
        return 0;
    if (point != NULL) {
        ok = times_point(e, libctx, r, &k, 0);
    } else {
        ossl_ec2_scalar_reduce(&e->curve->n, &reduced, k.w, k.words);
        ok = ossl_ec2_times_generator(e, libctx, r, &reduced, 0);
        ec2_wipe(&reduced, sizeof(reduced));
    }
    if (ok)
        ossl_ec2_negate(e->curve, r, ec2_mask_bit(BN_is_negative(scalar)));
    long_scalar_free(&k);
    return ok;
}

/* The result is written last, so it may be one of the points. */
static EC2_NOINLINE int points_mul(const EC_GROUP *group, EC_POINT *r, const BIGNUM *scalar,
    size_t num, const EC_POINT *points[], const BIGNUM *scalars[],
    OSSL_LIB_CTX *libctx)
{
    EC2_VIEW view;
    const EC2_SINGLE *e = &view.e;
    EC2_POINT sum, term;
    int ret = 1;
    size_t i;

    /* An empty sum, on which the legacy code would crash. */
    if (scalar == NULL && num == 0)
        return EC_POINT_set_to_infinity(group, r);
    if (scalar != NULL && group->generator == NULL)
        return OSSL_EC2_DECLINED;
    if (!ossl_ec2_group_precomputed(&view.e, group)
        && (!ossl_ec2_view_ring(&view, group) || !ossl_ec2_view_prove(&view)))
        return OSSL_EC2_DECLINED;

    if (scalar != NULL)
        ret = product(e, libctx, &sum, scalar,
            e->curve->n.bits != 0 ? NULL : group->generator);
    for (i = 0; ret == 1 && i < num; i++) {
        const int first = i == 0 && scalar == NULL;

        ret = product(e, libctx, first ? &sum : &term, scalars[i], points[i]);
        if (ret == 1 && !first)
            ossl_ec2_add(e, &sum, &sum, &term);
    }
    if (ret == 1)
        ret = ossl_ec2_point_from_words(e->curve->field, r, &sum);
    ec2_wipe(&sum, sizeof(sum));
    ec2_wipe(&term, sizeof(term));
    return ret;
}

/* Like the legacy method, this draws on the BN_CTX's library context. */
int ossl_ec2_points_mul(const EC_GROUP *group, EC_POINT *r, const BIGNUM *scalar,
    size_t num, const EC_POINT *points[], const BIGNUM *scalars[], BN_CTX *ctx)
{
    const int ret = points_mul(group, r, scalar, num, points, scalars,
        ossl_bn_get_libctx(ctx));

    ossl_ec2_scrub();
    return ret != OSSL_EC2_DECLINED
        ? ret
        : ossl_ec_GF2m_legacy_method()->mul(group, r, scalar, num, points, scalars, ctx);
}

/* The secret goes from words to bytes: a BIGNUM's length would show its top. */
static int shared_secret(unsigned char **out, size_t *out_len,
    const EC2_FIELD *field, const EC2_POINT *p)
{
    const size_t len = (field->m + 7) / 8;

    /* The caller learns this from the error. */
    if (ec2_reveal(p->infinity)) {
        ERR_raise(ERR_LIB_EC, EC_R_POINT_AT_INFINITY);
        ERR_raise(ERR_LIB_EC, EC_R_POINT_ARITHMETIC_FAILURE);
        return 0;
    }
    if ((*out = OPENSSL_malloc(len)) == NULL)
        return 0;
    ossl_ec2_words_to_bytes(*out, len, p->x);
    *out_len = len;
    return 1;
}

/* A negative private key gives the same x as its magnitude. */
int ossl_ec2_compute_key(unsigned char **out, size_t *out_len,
    const EC_POINT *peer, const EC_KEY *key)
{
    const EC_GROUP *group = key->group;
    const int with_cofactor = (key->flags & EC_FLAG_COFACTOR_ECDH) != 0;
    const EC2_FIELD *field;
    EC2_VIEW view;
    EC2_POINT p;
    LONG_SCALAR k;
    int ok;

    if (key->priv_key == NULL || peer == NULL || !ec_point_is_compat(peer, group)
        || (with_cofactor && BN_is_zero(group->cofactor))
        || !ossl_ec2_view_ring(&view, group) || !ossl_ec2_view_prove(&view)
        || !ossl_ec2_load_point(&view.e, &p, peer))
        return ossl_ecdh_simple_compute_key(out, out_len, peer, key);

    field = view.e.curve->field;
    k.w = NULL;
    ok = (with_cofactor
                 ? long_scalar_product(&k, field, key->priv_key, group->cofactor)
                 : long_scalar_load(&k, field, key->priv_key))
        && times_point(&view.e, key->libctx, &p, &k, EC2_X_ONLY)
        && shared_secret(out, out_len, field, &p);
    long_scalar_free(&k);
    ec2_wipe(&p, sizeof(p));
    ossl_ec2_scrub();
    return ok;
}
