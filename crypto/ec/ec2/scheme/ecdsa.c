/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../curve/batch.h"
#include "../curve/sum.h"
#include "../scalar/safegcd.h"
#include "ecdsa.h"

void ossl_ec2_ecdsa_digest(const EC2_MODULUS *n, EC2_SCALAR *z, const unsigned char *digest,
    size_t len)
{
    const size_t most = (n->bits + 7) / 8;
    const int spare = len < most ? 0 : 8 * (int)most - n->bits;
    int i;

    ossl_ec2_words_from_bytes(z->w, n->words + 1, digest, len < most ? len : most);
    for (i = 0; i < n->words; i++)
        z->w[i] = ec2_words_bits(z->w + i, spare, 64);
    ossl_ec2_scalar_reduce_short(n, z, z->w, n->bits);
}

void ossl_ec2_ecdsa_prepare(const EC2_JOB *job, size_t count)
{
    const EC2_CURVE *curve = job->batch.single.curve;
    size_t i;

    ossl_ec2_batch_mul_base(&job->batch, job->p, job->k, job->blinds, count, EC2_X_ONLY);
    ossl_ec2_scalar_inv_batch(&curve->n, job->inverse, job->k, count);
    for (i = 0; i < count; i++)
        ossl_ec2_x_mod_n(curve, &job->r[i], &job->p[i]);
}

int ossl_ec2_ecdsa_sign(const EC2_MODULUS *n, EC2_SCALAR *s, const EC2_SCALAR *inverse,
    const EC2_SCALAR *r, const EC2_SCALAR *d, const EC2_SCALAR *z)
{
    ossl_ec2_scalar_mul_add(n, s, r, d, z);
    ossl_ec2_scalar_mul(n, s, s, inverse);
    /* They are the signature, or else tell only that a nonce was dropped. */
    EC2_DECLASSIFY(r, sizeof(*r));
    EC2_DECLASSIFY(s, sizeof(*s));
    return (ec2_words_zero(r->w, n->words) | ec2_words_zero(s->w, n->words)) == 0;
}

void ossl_ec2_ecdsa_weights_var(const EC2_JOB *job, size_t count)
{
    const EC2_MODULUS *n = &job->batch.single.curve->n;
    size_t i;

    ossl_ec2_scalar_inv_batch_var(n, job->inverse, job->s, count);
    for (i = 0; i < count; i++) {
        ossl_ec2_scalar_mul(n, &job->z[i], &job->inverse[i], &job->z[i]);
        ossl_ec2_scalar_mul(n, &job->s[i], &job->inverse[i], &job->r[i]);
    }
}

void ossl_ec2_ecdsa_verify_var(const EC2_JOB *job, const EC2_BATCH_TABLE *table, size_t count)
{
    const EC2_SUMS sums = {
        job->z, job->s, job->r, job->p, job->in_subgroup, table, { job->spare[0], job->spare[1] }
    };

    ossl_ec2_ecdsa_weights_var(job, count);
    ossl_ec2_batch_sums_var(&job->batch, job->verdicts, &sums, count);
}
