/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* openssl ec2 -genkey */

#include "ec2_app.h"
#include <string.h>
#include <openssl/err.h>
#include <openssl/pem.h>

/* Where this makes no form, each key goes through the encoder. */
static void make_form(EC2_FORM *form, const EVP_PKEY *key)
{
    PKCS8_PRIV_KEY_INFO *info;
    unsigned char *der = NULL;
    int len;

    ERR_set_mark();
    if ((info = EVP_PKEY2PKCS8(key)) != NULL && (len = i2d_PKCS8_PRIV_KEY_INFO(info, &der)) > 0) {
        /* A form with no place for the scalar would give every key the first one's. */
        if (ec2_form_init(form, key, der, len) && form->scalar_len == 0)
            ec2_form_free(form);
        OPENSSL_clear_free(der, len);
    }
    ERR_pop_to_mark();
    PKCS8_PRIV_KEY_INFO_free(info);
}

static int write_key(BIO *out, const EVP_PKEY *key, EC2_FORM *form, const EVP_CIPHER *cipher,
    const char *pass)
{
    if (form->der != NULL)
        return ec2_form_fill(form, key)
            && PEM_write_bio(out, PEM_STRING_PKCS8INF, "", form->der, (long)form->len) > 0;
    return PEM_write_bio_PrivateKey_ex(out, key, cipher, (const unsigned char *)pass,
        pass != NULL ? (int)strlen(pass) : 0, NULL, NULL, app_get0_libctx(), app_get0_propq());
}

int ec2_genkey(EVP_PKEY *params, uint64_t count, const char *outfile,
    const EVP_CIPHER *cipher, const char *pass)
{
    EVP_PKEY **all_params, **keys;
    EC2_OUTPUT out;
    EC2_FORM form = { 0 };
    struct stat old;
    uint64_t done;
    size_t size, i;
    int *status, ok = 1;

    if (!ec2_output_open(&out, outfile, EC2_OUTPUT_PRIVATE))
        return 0;
    if (count == 0 && out.target != NULL && stat(out.target, &old) == 0 && old.st_size > 0) {
        ec2_say("-count 0 would only erase \"%s\", which is kept", outfile);
        return ec2_output_close(&out, 0);
    }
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
            make_form(&form, keys[0]);
        /* Keys that go to the terminal show the progress themselves. */
        for (i = 0; ok && i < size; i++) {
            if (!out.is_terminal)
                ec2_progress(done + i, count, "keys");
            ok = write_key(out.bio, keys[i], &form, cipher, pass);
        }
        for (i = 0; i < size; i++)
            EVP_PKEY_free(keys[i]);
    }
    ok = ec2_output_close(&out, ok);
    if (!ok)
        ec2_say("Could not generate and write all keys");
    ec2_form_free(&form);
    OPENSSL_free(all_params);
    OPENSSL_free(keys);
    OPENSSL_free(status);
    return ok;
}
