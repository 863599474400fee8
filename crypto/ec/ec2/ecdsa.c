/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The equations of ECDSA. */

#include "comb.h"
#include "lambda.h"
#include "mul.h"

/* The largest cofactor for which trying each x = r + j n beats an inversion. */
#define FEW_CANDIDATES 10

void ossl_ec2_ecdsa_digest(const EC2_MODULUS *n, EC2_SCALAR *z,
    const unsigned char *digest, size_t len)
{
    static const EC2_SCALAR zero;
    const size_t most = (n->bits + 7) / 8;
    const int spare = len < most ? 0 : 8 * (int)most - n->bits;
    int i;

    ossl_ec2_words_from_bytes(z->w, n->words + 1, digest, len < most ? len : most);
    for (i = 0; i < n->words; i++)
        z->w[i] = ec2_words_bits(z->w + i, spare, 64);
    ossl_ec2_scalar_add(n, z, z, &zero);
}

void ossl_ec2_ecdsa_r(const EC2_CURVE *curve, EC2_SCALAR *r, const EC2_POINT *p)
{
    /* No built-in field fills its last word, so x is as long as a scalar. */
    assert(curve->n.words == curve->field->words);
    ossl_ec2_scalar_mul(&curve->n, r, &curve->n.r1, p->x);
}

void ossl_ec2_ecdsa_s(const EC2_MODULUS *n, EC2_SCALAR *s,
    const EC2_SCALAR *k_inverse, const EC2_SCALAR *r, const EC2_SCALAR *d,
    const EC2_SCALAR *z)
{
    ossl_ec2_scalar_mul(n, s, r, n->r2.w);
    ossl_ec2_scalar_mul(n, s, s, d->w);
    ossl_ec2_scalar_add(n, s, s, z);
    ossl_ec2_scalar_mul(n, s, s, k_inverse->w);
}

int ossl_ec2_ecdsa_matches_var(const EC2_CURVE *curve, const EC2_POINT *p,
    const EC2_SCALAR *r)
{
    EC2_SCALAR x;

    if (p->infinity != 0)
        return -1;
    ossl_ec2_ecdsa_r(curve, &x, p);
    return memcmp(x.w, r->w, curve->n.words * sizeof(*x.w)) == 0;
}

static EC2_NOINLINE int lambda_matches_var(EC2_WORK *w, EC2_ROW *p,
    const EC2_SCALAR *r)
{
    const EC2_MODULUS *n = &w->curve->n;
    const int spare = w->v.field->m % 64;
    EC2_SCALAR x = *r;
    EC2_POINT affine;
    int i;

    if (w->curve->h > FEW_CANDIDATES) {
        ossl_ec2_lambda_store(w, &affine, p, EC2_X_ONLY);
        return ossl_ec2_ecdsa_matches_var(w->curve, &affine, r);
    }
    while (x.w[n->words - 1] >> spare == 0) {
        EC2_ROW *t = ec2_row_of(w, x.w);
        uint64_t carry = 0;

        ec2_mul(w, t, t, EC2_Z(w, p));
        ec2_add(w, t, t, EC2_X(w, p));
        if (ossl_ec2_first_is_zero(w, t) != 0)
            return 1;
        w->next = t;
        for (i = 0; i < n->words; i++)
            x.w[i] = ec2_mul_add(x.w[i], 1, n->n.w[i], &carry);
        if (carry != 0)
            break;
    }
    return 0;
}

/* Returns -1 if the short formulas cannot tell. */
static EC2_NOINLINE int verify_quickly_var(const EC2_SINGLE *e,
    const EC2_SCALAR *r, const EC2_SCALAR *u, const EC2_SCALAR *v,
    const EC2_POINT *q, int in_subgroup)
{
    EC2_ARENA arena;
    EC2_WORK *w = ossl_ec2_arena_open(&arena, e);
    EC2_ROW *sum = ossl_ec2_mul_lambda_var(w, v, q, in_subgroup);

    ossl_ec2_lambda_add(w, sum, sum,
        e->table != NULL ? ossl_ec2_comb_single(w, e->table, u)
                         : ossl_ec2_mul_lambda_var(w, u, &e->curve->g, 1));
    if (ossl_ec2_first_is_zero(w, EC2_Z(w, sum)) != 0)
        return -1;
    return lambda_matches_var(w, sum, r);
}

int ossl_ec2_ecdsa_verify_var(const EC2_SINGLE *e, const EC2_SCALAR *r,
    const EC2_SCALAR *s, const EC2_SCALAR *z, const EC2_POINT *q)
{
    static const uint64_t unblinded[EC2_WORDS] = { 1 };
    const EC2_CURVE *curve = e->curve;
    const int in_subgroup = ossl_ec2_has_shortcut_var(e, q);
    EC2_SCALAR u, v;
    EC2_POINT ug, vq;
    int verdict;

    ossl_ec2_scalar_inv_var(&curve->n, &v, s);
    ossl_ec2_scalar_mul(&curve->n, &v, &v, curve->n.r2.w);
    ossl_ec2_scalar_mul(&curve->n, &u, &v, z->w);
    ossl_ec2_scalar_mul(&curve->n, &v, &v, r->w);
    if ((verdict = verify_quickly_var(e, r, &u, &v, q, in_subgroup)) >= 0)
        return verdict;

    ossl_ec2_mul_base(e, &ug, &u, unblinded, 0);
    ossl_ec2_mul(e, &vq, v.w, curve->n.bits, q, unblinded, 0);
    ossl_ec2_add(e, &ug, &ug, &vq);
    return ossl_ec2_ecdsa_matches_var(curve, &ug, r);
}
