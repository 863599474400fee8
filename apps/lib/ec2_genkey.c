/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* openssl ec2 -genkey */

#include "ec2_app.h"
#include <string.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include "internal/endian.h"

#define MAX_FIELD_BYTES ((OPENSSL_ECC_MAX_FIELD_BITS + 7) / 8)
#define SLOW_KEYS 64 /* between progress reports, when each needs the encoder */

/*
 * Setting up an encoder takes far longer than making a key.  But the PKCS#8
 * forms of two keys on one curve differ only in two fields of fixed width, so
 * the first key's encoding serves as a form for the rest.
 */
typedef struct {
    unsigned char *der; /* NULL if each key needs the encoder */
    size_t len;
    size_t scalar_len, point_len;
    unsigned char *scalar, *point; /* within der */
} FORM;

/* Gets d, big-endian, and the encoded point.  Returns the point's length, or 0. */
static size_t get_fields(const EVP_PKEY *key, unsigned char *scalar, size_t scalar_len,
    unsigned char *point, size_t room)
{
    DECLARE_IS_ENDIAN;
    unsigned char native[MAX_FIELD_BYTES + sizeof(BN_ULONG)];
    OSSL_PARAM params[3];
    size_t i;
    int ok;

    params[0] = OSSL_PARAM_construct_BN(OSSL_PKEY_PARAM_PRIV_KEY, native, scalar_len);
    params[1] = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY, point, room);
    params[2] = OSSL_PARAM_construct_end();
    ok = scalar_len <= sizeof(native) && EVP_PKEY_get_params(key, params)
        && params[0].return_size == scalar_len && OSSL_PARAM_modified(&params[1]);
    for (i = 0; ok && i < scalar_len; i++)
        scalar[i] = native[IS_LITTLE_ENDIAN ? scalar_len - 1 - i : i];
    OPENSSL_cleanse(native, sizeof(native));
    return ok ? params[1].return_size : 0;
}

static void form_free(FORM *form)
{
    OPENSSL_clear_free(form->der, form->len);
    form->der = NULL;
}

/* Whether the form ends in: OCTET STRING d, [1] { BIT STRING point }. */
static int form_locate(FORM *form, const unsigned char *scalar, const unsigned char *point)
{
    const int bits = ASN1_object_size(0, (int)form->point_len + 1, V_ASN1_BIT_STRING);
    const size_t tagged = ASN1_object_size(1, bits, 1);

    if (form->point_len == 0 || tagged + form->scalar_len > form->len)
        return 0;
    form->point = form->der + form->len - form->point_len;
    form->scalar = form->der + form->len - tagged - form->scalar_len;
    return memcmp(form->point, point, form->point_len) == 0
        && CRYPTO_memcmp(form->scalar, scalar, form->scalar_len) == 0;
}

static void form_init(FORM *form, const EVP_PKEY *key)
{
    unsigned char scalar[MAX_FIELD_BYTES + sizeof(BN_ULONG)], point[1 + 2 * MAX_FIELD_BYTES];
    PKCS8_PRIV_KEY_INFO *info;
    int len;

    ERR_set_mark();
    if ((info = EVP_PKEY2PKCS8(key)) != NULL
        && (len = i2d_PKCS8_PRIV_KEY_INFO(info, &form->der)) > 0) {
        form->len = len;
        form->scalar_len = (EVP_PKEY_get_bits(key) + 7) / 8;
        form->point_len = get_fields(key, scalar, form->scalar_len, point, sizeof(point));
        if (!form_locate(form, scalar, point))
            form_free(form);
    }
    ERR_pop_to_mark();
    PKCS8_PRIV_KEY_INFO_free(info);
    OPENSSL_cleanse(scalar, sizeof(scalar));
}

static int form_write(BIO *out, const FORM *form, const EVP_PKEY *key)
{
    return get_fields(key, form->scalar, form->scalar_len, form->point, form->point_len)
        == form->point_len
        && PEM_write_bio(out, PEM_STRING_PKCS8INF, "", form->der, (long)form->len) > 0;
}

int ec2_genkey(EVP_PKEY *params, uint64_t count, const char *outfile,
    const EVP_CIPHER *cipher, const char *pass)
{
    EVP_PKEY **all_params, **keys;
    EC2_OUTPUT out;
    FORM form = { 0 };
    uint64_t done;
    size_t size, i;
    int *status, ok = 1;

    if (!ec2_output_open(&out, outfile, 1))
        return 0;
    all_params = app_malloc(EC2_APP_BATCH * sizeof(*all_params), "batch");
    keys = app_malloc(EC2_APP_BATCH * sizeof(*keys), "batch");
    status = app_malloc(EC2_APP_BATCH * sizeof(*status), "batch");
    for (i = 0; i < EC2_APP_BATCH; i++)
        all_params[i] = params;

    for (done = 0; ok && done < count; done += size) {
        size = count - done < EC2_APP_BATCH ? (size_t)(count - done) : EC2_APP_BATCH;
        ok = OSSL_EC2_batch_keygen(app_get0_libctx(), app_get0_propq(), size, all_params,
            keys, status);
        if (ok && done == 0 && cipher == NULL)
            form_init(&form, keys[0]);
        /* Keys that go to the terminal show the progress themselves. */
        for (i = 0; ok && i < size; i++) {
            if (i % (form.der != NULL ? EC2_APP_BATCH : SLOW_KEYS) == 0 && !out.is_terminal)
                ec2_progress(done + i, count, "keys");
            ok = form.der != NULL
                ? form_write(out.bio, &form, keys[i])
                : PEM_write_bio_PrivateKey_ex(out.bio, keys[i], cipher,
                    (const unsigned char *)pass, pass != NULL ? (int)strlen(pass) : 0,
                    NULL, NULL, app_get0_libctx(), app_get0_propq());
        }
        for (i = 0; i < size; i++)
            EVP_PKEY_free(keys[i]);
    }
    ok = ec2_output_close(&out, ok);
    ec2_progress_clear();
    if (!ok)
        BIO_printf(bio_err, "%s: Could not generate and write all keys\n", opt_getprog());
    form_free(&form);
    OPENSSL_free(all_params);
    OPENSSL_free(keys);
    OPENSSL_free(status);
    return ok;
}
