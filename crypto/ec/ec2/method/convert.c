/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * bn_copy_words() and bn_set_words() would show a secret's length and test its top
 * limb, so this file reads the structure.
 */

#include "convert.h"
#include "../../../bn/bn_local.h"
#include "../curve/point.h"

#define LIMBS_PER_WORD (64 / BN_BITS2)

size_t ossl_ec2_bn_words(const BIGNUM *a)
{
    return ((size_t)a->top + LIMBS_PER_WORD - 1) / LIMBS_PER_WORD;
}

/* Like BN_bn2binpad(), reads what is allocated and masks what is in use. */
EC2_INLINE uint64_t word_of(const BIGNUM *a, size_t at)
{
    uint64_t word = 0, i = at * LIMBS_PER_WORD;
    int shift;

    for (shift = 0; shift < 64 && i < (size_t)a->dmax; shift += BN_BITS2, i++)
        word |= (a->d[i] & ec2_mask_bit((i - a->top) >> 63)) << shift;
    return word;
}

int ossl_ec2_bn_to_words(uint64_t *r, size_t words, const BIGNUM *a, size_t bits)
{
    const size_t top = a->top;
    uint64_t excess = 0;
    size_t i;

    for (i = 0; i < words; i++)
        r[i] = word_of(a, i);
    for (i = words * LIMBS_PER_WORD; i < top; i++)
        excess |= a->d[i];
    for (i = bits / 64; i < words; i++)
        excess |= i == bits / 64 ? r[i] >> (bits % 64) : r[i];
    /* No valid secret is too long. */
    return ec2_reveal(ec2_mask_zero(excess));
}

int ossl_ec2_bn_from_words_fixed_top(BIGNUM *r, const uint64_t *a, size_t words)
{
    const int limbs = (int)words * LIMBS_PER_WORD;
    int i;

    if (bn_wexpand(r, limbs) == NULL)
        return 0;
    for (i = 0; i < limbs; i++)
        r->d[i] = (BN_ULONG)(a[i / LIMBS_PER_WORD] >> (i % LIMBS_PER_WORD * BN_BITS2));
    r->top = limbs;
    r->neg = 0;
    r->flags |= BN_FLG_FIXED_TOP;
    return 1;
}

int ossl_ec2_bn_from_words(BIGNUM *r, const uint64_t *a, size_t words)
{
    if (!ossl_ec2_bn_from_words_fixed_top(r, a, words))
        return 0;
    /* The caller's BIGNUM will show this, whoever fills it. */
    while (r->top > 0 && ec2_reveal(ec2_mask_zero(r->d[r->top - 1])))
        r->top--;
    r->flags &= ~BN_FLG_FIXED_TOP;
    return 1;
}

BN_MONT_CTX *ossl_ec2_mont_ctx_new(const EC2_MODULUS *n)
{
    const int limbs = (n->bits + BN_BITS2 - 1) / BN_BITS2;
    BN_MONT_CTX *mont;

    /* Only then do the two layers mean the same by R and n0. */
    if (BN_BITS2 != 64 || limbs != n->words || (mont = BN_MONT_CTX_new()) == NULL)
        return NULL;
    mont->ri = limbs * BN_BITS2;
    mont->n0[0] = (BN_ULONG)n->n0;
    if (!ossl_ec2_bn_from_words(&mont->N, n->n.w, n->words)
        || !ossl_ec2_bn_from_words_fixed_top(&mont->RR, n->r2.w, n->words)) {
        BN_MONT_CTX_free(mont);
        return NULL;
    }
    return mont;
}

int ossl_ec2_load_element(const EC2_FIELD *field, EC2_ELEMENT *r, const BIGNUM *a)
{
    return ossl_ec2_bn_to_words(r->w, field->words, a, field->m);
}

int ossl_ec2_load_scalar(const EC2_MODULUS *n, EC2_SCALAR *r, const BIGNUM *a)
{
    return a != NULL && !BN_is_negative(a)
        && ossl_ec2_bn_to_words(r->w, n->words, a, 64 * (size_t)n->words);
}

int ossl_ec2_point_to_words(const EC2_FIELD *field, EC2_POINT *r,
    const EC_POINT *p)
{
    if (BN_is_zero(p->Z)) {
        memset(r, 0, sizeof(*r));
        r->infinity = ~(uint64_t)0;
        return 1;
    }
    r->infinity = 0;
    return p->Z_is_one
        && ossl_ec2_load_element(field, &r->x, p->X)
        && ossl_ec2_load_element(field, &r->y, p->Y);
}

int ossl_ec2_load_point(const EC2_SINGLE *e, EC2_POINT *r, const EC_POINT *p)
{
    /* Every honest point is on the curve, so this says nothing of one. */
    return ossl_ec2_point_to_words(e->curve->field, r, p)
        && (r->infinity != 0 || ec2_reveal(ossl_ec2_on_curve(e, r)));
}

int ossl_ec2_load_public_var(const EC2_SINGLE *e, EC2_POINT *q, const EC_KEY *key)
{
    return key->pub_key != NULL && ec_point_is_compat(key->pub_key, key->group)
        && ossl_ec2_load_point(e, q, key->pub_key) && q->infinity == 0;
}

int ossl_ec2_point_from_words(const EC2_FIELD *field, EC_POINT *r,
    const EC2_POINT *p)
{
    const int limbs = field->words * LIMBS_PER_WORD;

    /* An EC_POINT shows whether it is infinity. */
    if (ec2_reveal(p->infinity))
        return ossl_ec_GF2m_simple_point_set_to_infinity(NULL, r);
    /* Allocate first, so that a failure leaves no mixture of two points. */
    if (bn_wexpand(r->X, limbs) == NULL || bn_wexpand(r->Y, limbs) == NULL
        || !BN_one(r->Z))
        return 0;
    r->Z_is_one = 1;
    return ossl_ec2_bn_from_words(r->X, p->x.w, field->words)
        && ossl_ec2_bn_from_words(r->Y, p->y.w, field->words);
}
