/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Arithmetic for single operations, under the contracts of single_ops.h. */

#ifndef OSSL_CRYPTO_EC_EC2_FIELD_BLOCK_H
#define OSSL_CRYPTO_EC_EC2_FIELD_BLOCK_H

#include "../kernel/single_ops.h"

EC2_INLINE void ec2_load(const EC2_GF *f, EC2_BLOCK *r, const EC2_ELEMENT *a)
{
    f->ops->load(f, r, a);
}

EC2_INLINE void ec2_load_one(const EC2_GF *f, EC2_BLOCK *r)
{
    static const EC2_ELEMENT one = { { 1 } };

    ec2_load(f, r, &one);
}

/* Lane 0 */
EC2_INLINE void ec2_store(const EC2_GF *f, EC2_ELEMENT *r, const EC2_BLOCK *a)
{
    f->ops->store(f, r, a, 0);
}

EC2_INLINE void ec2_copy(const EC2_GF *f, EC2_BLOCK *r, const EC2_BLOCK *a)
{
    memcpy(r, a, f->ops->block_size);
}

EC2_INLINE void ec2_add(const EC2_GF *f, EC2_BLOCK *r, const EC2_BLOCK *a, const EC2_BLOCK *b)
{
    f->ops->add(r, a, b);
}

EC2_INLINE void ec2_mul(const EC2_GF *f, EC2_BLOCK *r, const EC2_BLOCK *a, const EC2_BLOCK *b)
{
    f->ops->mul(f, r, a, b);
}

EC2_INLINE void ec2_sqr(const EC2_GF *f, EC2_BLOCK *r, const EC2_BLOCK *a)
{
    f->ops->sqr(f, r, a, 1);
}

EC2_INLINE void ec2_select(const EC2_GF *f, EC2_BLOCK *r, const uint8_t *mask,
    const EC2_BLOCK *a, const EC2_BLOCK *b)
{
    f->ops->select(r, mask, a, b);
}

EC2_INLINE void ec2_is_zero(const EC2_GF *f, uint8_t *mask, const EC2_BLOCK *a)
{
    f->ops->is_zero(f, mask, a);
}

/* All ones if lane 0 is zero, else zero. */
EC2_INLINE uint64_t ec2_first_is_zero(const EC2_GF *f, const EC2_BLOCK *a)
{
    uint8_t mask[EC2_SINGLE_LANES];

    ec2_is_zero(f, mask, a);
    return ec2_mask_bit(mask[0]);
}

/* r = 1 / r, in lane 0.  If that is zero it stays so, and sets |zero|. */
EC2_INLINE void ec2_invert_any(const EC2_GF *f, EC2_BLOCK *r, uint8_t *zero)
{
    ec2_is_zero(f, zero, r);
    f->ops->inv(f, r, r);
}

/* Puts a random element in every lane, or 1 if that is zero or missing. */
EC2_INLINE void ec2_load_blind(const EC2_GF *f, EC2_BLOCK *r, const EC2_ELEMENT *blind)
{
    uint8_t zero[EC2_SINGLE_LANES];
    EC2_BLOCK t;

    ec2_load_one(f, r);
    if (blind == NULL)
        return;
    ec2_load(f, &t, blind);
    ec2_is_zero(f, zero, &t);
    ec2_select(f, r, zero, r, &t);
}

#endif
