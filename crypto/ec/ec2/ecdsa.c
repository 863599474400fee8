/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The equations of ECDSA. */

#include <assert.h>
#include "curve.h"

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
