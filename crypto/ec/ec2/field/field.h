/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The built-in fields, fields that are known only at run time, and linear maps. */

#ifndef OSSL_CRYPTO_EC_EC2_FIELD_FIELD_H
#define OSSL_CRYPTO_EC_EC2_FIELD_FIELD_H

#include "block.h"

/* Generated from ../curves.txt. */
extern const EC2_FIELD ossl_ec2_fields[];
extern const size_t ossl_ec2_field_count;
/* Entry m counts the fields of a degree below m, which come first in that list. */
extern const uint16_t ossl_ec2_fields_below[EC2_MAX_DEGREE + 2];

/* Whether the field has these exponents, which are read as far as the first 0. */
EC2_INLINE int ec2_has_exponents(const EC2_FIELD *field, const int *exponents)
{
    int i;

    for (i = 0; exponents[i] == field->exponents[i]; i++)
        if (exponents[i] == 0)
            return 1;
    return 0;
}

/* Returns NULL if no built-in field has the exponents, which may be any numbers. */
EC2_INLINE const EC2_FIELD *ec2_builtin_field(const int *exponents)
{
    const unsigned int m = exponents[0];
    size_t i;

    if (m > EC2_MAX_DEGREE)
        return NULL;
    for (i = ossl_ec2_fields_below[m]; i < ossl_ec2_fields_below[m + 1]; i++)
        if (ec2_has_exponents(&ossl_ec2_fields[i], exponents))
            return &ossl_ec2_fields[i];
    return NULL;
}

/* Describes a caller's polynomial: falling exponents, which end with 0. */
void ossl_ec2_field_init_var(EC2_FIELD *field, const int *exponents);
/* Until this returns 1, only sums, products and squares mean anything. */
int ossl_ec2_field_is_irreducible_var(const EC2_GF *f);
/* The same for f's own field, which it then marks as proved by setting its sqrt_z. */
int ossl_ec2_field_prove_var(EC2_FIELD *field, const EC2_GF *f);

EC2_INLINE int ec2_is_proved(const EC2_FIELD *field)
{
    return field->id >= 0 || ec2_words_zero(field->sqrt_z.w, field->words) == 0;
}

/* Whether these are the falling exponents of a trinomial or pentanomial that has kernels. */
EC2_INLINE int ec2_is_polynomial(const int *e)
{
    return e[0] > 0 && e[0] <= EC2_MAX_DEGREE && e[1] > 0 && e[1] < e[0]
        && (e[2] == 0 || (e[2] > 0 && e[2] < e[1] && e[3] > 0 && e[3] < e[2] && e[4] == 0));
}

/* r = a / b, or 0 if b is 0.  This wipes the stack that it used; the rest do not. */
void ossl_ec2_field_div(const EC2_GF *f, EC2_ELEMENT *r, const EC2_ELEMENT *a,
    const EC2_ELEMENT *b);
/* Puts sqrt(a) in every lane. */
void ossl_ec2_load_sqrt(const EC2_GF *f, EC2_BLOCK *r, const EC2_ELEMENT *a);
/* Tr(a), 0 or 1, in a built-in field. */
uint64_t ossl_ec2_trace(const EC2_FIELD *field, const EC2_ELEMENT *a);
/* r^2 + r = c, if Tr(c) = 0.  Where m is odd and the field not built in, r is the half-trace. */
void ossl_ec2_solve_quadratic(const EC2_GF *f, EC2_ELEMENT *r, const EC2_ELEMENT *c);

/* r = a + (mask & b) */
EC2_INLINE void ec2_element_add_if(const EC2_FIELD *field, EC2_ELEMENT *r,
    const EC2_ELEMENT *a, uint64_t mask, const EC2_ELEMENT *b)
{
    int i;

    for (i = 0; i < field->words; i++)
        r->w[i] = a->w[i] ^ (mask & b->w[i]);
}

/* Whether a public element is the small polynomial c. */
EC2_INLINE int ec2_equals_var(const EC2_FIELD *field, const EC2_ELEMENT *a, uint64_t c)
{
    return a->w[0] == c && ec2_words_zero(a->w + 1, field->words - 1) != 0;
}

#endif
