/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../curve/batch.h"
#include "../curve/mul.h"
#include "keys.h"

void ossl_ec2_keygen(const EC2_JOB *job, size_t count)
{
    ossl_ec2_batch_mul_base(&job->batch, job->p, job->k, job->blinds, count, 0);
    EC2_DECLASSIFY(job->p, count * sizeof(*job->p)); /* public keys */
}

void ossl_ec2_ecdh_multiplier(const EC2_FIELD *field, EC2_SCALAR *k, uint64_t cofactor)
{
    uint64_t carry = 0;
    int i;

    for (i = 0; i < field->words; i++)
        k->w[i] = ec2_mul_add(k->w[i], cofactor, 0, &carry);
    k->w[i] = carry;
}

void ossl_ec2_ecdh(const EC2_JOB *job, size_t count, int validated)
{
    const EC2_SINGLE *e = &job->batch.single;
    const size_t words = e->gf.field->words + 1;
    size_t i;

    for (i = 0; i < count; i++) {
        EC2_SCALAR *k = &job->k[i];

        if (validated)
            ossl_ec2_scalar_reduce(&e->curve->n, k, k->w, words);
        else
            ossl_ec2_mul(e, &job->p[i], k->w, ossl_ec2_scalar_bits(e->gf.field, k->w, words),
                &job->p[i], &job->blinds[i], EC2_X_ONLY);
    }
    if (validated)
        ossl_ec2_batch_mul_in_subgroup(&job->batch, job->p, job->k, job->blinds, count, EC2_X_ONLY);
}

/* The secret goes from words to bytes: a BIGNUM's length would show its top. */
int ossl_ec2_ecdh_secret(const EC2_FIELD *field, unsigned char *out, const EC2_POINT *p)
{
    /* The caller learns this from the error. */
    if (ec2_reveal(p->infinity))
        return 0;
    ossl_ec2_words_to_bytes(out, ec2_secret_size(field), p->x.w);
    return 1;
}
