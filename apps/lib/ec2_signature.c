/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* What signing and verifying share: digests, .sig files, and the two forms of signature. */

#include "ec2_app.h"
#include <errno.h>
#include <string.h>
#include <openssl/err.h>

#define READ_SIZE 65536

char *ec2_signature_name(const char *name)
{
    const size_t size = strlen(name) + sizeof(EC2_APP_SUFFIX);
    char *sig_name = app_malloc(size, "file name");

    BIO_snprintf(sig_name, size, "%s" EC2_APP_SUFFIX, name);
    return sig_name;
}

/* The batch calls never see the digest's name, so ask as "openssl dgst" would. */
const char *ec2_check_use(EVP_PKEY *key, const EVP_MD *md, int sign)
{
    EVP_MD_CTX *ctx;
    int ok;

    if (!EVP_PKEY_is_a(key, "EC"))
        return "It is not an ECDSA key; use openssl dgst or pkeyutl";
    ok = (ctx = EVP_MD_CTX_new()) != NULL
        && (sign ? EVP_DigestSignInit_ex : EVP_DigestVerifyInit_ex)(ctx, NULL,
               EVP_MD_get0_name(md), app_get0_libctx(), app_get0_propq(), key, NULL)
            > 0;
    EVP_MD_CTX_free(ctx);
    return ok ? NULL : "Cannot use this key with that digest";
}

static const char *finish_reading(FILE *file)
{
    const char *cause = ferror(file) ? strerror(errno) : NULL;

    fclose(file);
    return cause;
}

const char *ec2_hash_file(unsigned char *digest, const EVP_MD *md, const char *name,
    int regular)
{
    unsigned char buffer[READ_SIZE];
    size_t len = sizeof(buffer);
    EVP_MD_CTX *ctx;
    FILE *file;
    const char *cause = ec2_open_input(&file, name, regular);
    int hashed;

    if (cause != NULL)
        return cause;
    hashed = (ctx = EVP_MD_CTX_new()) != NULL && EVP_DigestInit_ex(ctx, md, NULL);
    while (hashed && len == sizeof(buffer)) {
        len = fread(buffer, 1, sizeof(buffer), file);
        hashed = EVP_DigestUpdate(ctx, buffer, len);
    }
    if ((cause = finish_reading(file)) == NULL
        && !(hashed && EVP_DigestFinal_ex(ctx, digest, NULL)))
        cause = "The digest failed";
    EVP_MD_CTX_free(ctx);
    return cause;
}

const char *ec2_read_signature(EC2_SIGNATURE *sig, const char *name)
{
    FILE *file;
    const char *cause = ec2_open_input(&file, name, 1);

    if (cause != NULL)
        return cause;
    sig->len = fread(sig->bytes, 1, sizeof(sig->bytes), file);
    return finish_reading(file);
}

size_t ec2_raw_size(const EVP_PKEY *key)
{
    return 2 * (((size_t)EVP_PKEY_get_bits(key) + 7) / 8);
}

int ec2_raw_to_der(EC2_SIGNATURE *sig)
{
    const int half = (int)sig->len / 2;
    ECDSA_SIG *pair = ECDSA_SIG_new();
    BIGNUM *r = BN_bin2bn(sig->bytes, half, NULL), *s = BN_bin2bn(sig->bytes + half, half, NULL);
    unsigned char *out = sig->bytes;
    int len = 0;

    if (half <= EC2_APP_MAX_NUMBER && pair != NULL && ECDSA_SIG_set0(pair, r, s)) {
        len = i2d_ECDSA_SIG(pair, &out);
    } else {
        BN_free(r);
        BN_free(s);
    }
    ECDSA_SIG_free(pair);
    sig->len = len > 0 ? len : 0;
    return len > 0;
}

static ECDSA_SIG *decode(const EC2_SIGNATURE *sig)
{
    const unsigned char *in = sig->bytes;

    return d2i_ECDSA_SIG(NULL, &in, (long)sig->len);
}

int ec2_der_to_raw(EC2_SIGNATURE *sig, size_t raw_size)
{
    const int half = (int)raw_size / 2;
    ECDSA_SIG *pair = decode(sig);
    const int ok = pair != NULL && raw_size <= sizeof(sig->bytes)
        && BN_bn2binpad(ECDSA_SIG_get0_r(pair), sig->bytes, half) == half
        && BN_bn2binpad(ECDSA_SIG_get0_s(pair), sig->bytes + half, half) == half;

    ECDSA_SIG_free(pair);
    sig->len = raw_size;
    return ok;
}

/* Any other encoding of the pair is longer, and so is one with bytes after it. */
int ec2_is_der(const EC2_SIGNATURE *sig)
{
    ECDSA_SIG *pair = decode(sig);
    const int ok = pair != NULL && i2d_ECDSA_SIG(pair, NULL) == (int)sig->len;

    ECDSA_SIG_free(pair);
    return ok;
}
