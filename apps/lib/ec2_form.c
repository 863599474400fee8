/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* One key's DER as a form for others; see ec2_app.h. */

#include "ec2_app.h"
#include <string.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include "internal/endian.h"

/*
 * Gets the encoded point and returns its length, or 0.  Also gets d, big-endian,
 * and sets |*scalar_len| to 0 if the key has none.
 */
static size_t get_fields(const EVP_PKEY *key, unsigned char *scalar, size_t *scalar_len,
    unsigned char *point, size_t room)
{
    DECLARE_IS_ENDIAN;
    const size_t len = *scalar_len;
    unsigned char native[EC2_APP_MAX_NUMBER];
    OSSL_PARAM params[3] = { OSSL_PARAM_END, OSSL_PARAM_END, OSSL_PARAM_END };
    size_t i;
    int ok;

    params[0] = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY, point, room);
    if (len > 0)
        params[1] = OSSL_PARAM_construct_BN(OSSL_PKEY_PARAM_PRIV_KEY, native, len);
    ok = len <= sizeof(native) && EVP_PKEY_get_params(key, params)
        && OSSL_PARAM_modified(&params[0]);
    if (params[1].return_size != len)
        *scalar_len = 0;
    for (i = 0; ok && i < *scalar_len; i++)
        scalar[i] = native[IS_LITTLE_ENDIAN ? len - 1 - i : i];
    OPENSSL_cleanse(native, sizeof(native));
    return ok ? params[0].return_size : 0;
}

/* A public key ends in its point, and a private one in: OCTET STRING d, [1] { point }. */
int ec2_form_init(EC2_FORM *form, const EVP_PKEY *key, const unsigned char *der, size_t len)
{
    unsigned char scalar[EC2_APP_MAX_NUMBER], point[EC2_APP_MAX_POINT];
    size_t tail;

    ec2_form_free(form);
    form->scalar_len = (EVP_PKEY_get_bits(key) + 7) / 8;
    ERR_set_mark();
    form->point_len = get_fields(key, scalar, &form->scalar_len, point, sizeof(point));
    ERR_pop_to_mark();
    tail = ASN1_object_size(1, ASN1_object_size(0, (int)form->point_len + 1, V_ASN1_BIT_STRING), 1)
        + form->scalar_len;
    if (form->point_len > 0 && tail <= len
        && memcmp(der + len - form->point_len, point, form->point_len) == 0
        && CRYPTO_memcmp(der + len - tail, scalar, form->scalar_len) == 0
        && (form->der = OPENSSL_memdup(der, len)) != NULL) {
        form->len = len;
        form->scalar = form->der + len - tail;
        form->point = form->der + len - form->point_len;
    }
    OPENSSL_cleanse(scalar, sizeof(scalar));
    return form->der != NULL;
}

int ec2_form_fill(EC2_FORM *form, const EVP_PKEY *key)
{
    size_t scalar_len = form->scalar_len;

    return get_fields(key, form->scalar, &scalar_len, form->point, form->point_len)
        == form->point_len
        && scalar_len == form->scalar_len;
}

const unsigned char *ec2_form_find_point(const EC2_FORM *form, const unsigned char *der,
    size_t len)
{
    size_t scalar, between, point;

    if (form->der == NULL || len != form->len)
        return NULL;
    scalar = form->scalar - form->der;
    between = scalar + form->scalar_len;
    point = form->point - form->der;
    /* In a key of another layout, these bytes may be secret. */
    if (CRYPTO_memcmp(der, form->der, scalar) != 0
        || CRYPTO_memcmp(der + between, form->der + between, point - between) != 0)
        return NULL;
    return der + point;
}

void ec2_form_free(EC2_FORM *form)
{
    OPENSSL_clear_free(form->der, form->len);
    form->der = NULL;
}
