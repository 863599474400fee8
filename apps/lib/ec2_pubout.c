/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * openssl ec2 -pubout
 *
 * A key's place in the output is all that ties it to its device.  So a key that
 * cannot be read ends the run, where OpenSSL's readers would pass over it.  The
 * functions here that return a string return a cause.
 */

#include "ec2_app.h"
#include <errno.h>
#include <string.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/store.h>

#define MAX_OBJECT (1024 * 1024)
#define NO_POINT "The key has no valid public point"

typedef struct {
    EC2_KEY_ACCESS *access;
    const char *conv_form;
    int hex;
    EC2_OUTPUT out;
    uint64_t count;
    /* The last key that was decoded, in which the points of its like are converted */
    EVP_PKEY *key;
    EC2_FORM in_form, out_form;
} JOB;

static EVP_PKEY *public_part(const EVP_PKEY *key)
{
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_name(app_get0_libctx(),
        EVP_PKEY_is_a(key, "SM2") ? "SM2" : "EC", app_get0_propq());
    OSSL_PARAM *params = NULL;
    EVP_PKEY *part = NULL;

    if (ctx != NULL && EVP_PKEY_todata(key, EVP_PKEY_PUBLIC_KEY, &params) > 0
        && EVP_PKEY_fromdata_init(ctx) > 0)
        (void)EVP_PKEY_fromdata(ctx, &part, EVP_PKEY_PUBLIC_KEY, params);
    OSSL_PARAM_free(params);
    EVP_PKEY_CTX_free(ctx);
    return part;
}

static int write_hex(BIO *out, const unsigned char *point, size_t len)
{
    char hex[2 * EC2_APP_MAX_POINT + 1];

    return OPENSSL_buf2hexstr_ex(hex, sizeof(hex), NULL, point, len, '\0')
        && BIO_write(out, hex, (int)(2 * len)) > 0 && BIO_write(out, "\n", 1) > 0;
}

static int set_conv_form(const JOB *job)
{
    return job->conv_form == NULL
        || EVP_PKEY_set_utf8_string_param(job->key, OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT,
            job->conv_form);
}

static const char *write_public(JOB *job)
{
    const EC2_FORM *form = &job->out_form;
    BIO *out = job->out.bio;

    if (!job->out.is_terminal)
        ec2_progress(job->count, 0, "keys");
    job->count++;
    if (job->hex ? write_hex(out, form->point, form->point_len)
                 : PEM_write_bio(out, PEM_STRING_PUBLIC, "", form->der, (long)form->len) > 0)
        return NULL;
    return "The public key cannot be written";
}

/* Keeps the key's public part, and its encoding as the form for the keys that follow. */
static const char *write_decoded(JOB *job, const EVP_PKEY *key)
{
    unsigned char *der = NULL;
    int len, ok;

    if (!EVP_PKEY_is_a(key, "EC") && !EVP_PKEY_is_a(key, "SM2"))
        return "It is not an EC key; use openssl pkey";
    EVP_PKEY_free(job->key);
    ok = (job->key = public_part(key)) != NULL && set_conv_form(job)
        && (len = i2d_PUBKEY(job->key, &der)) > 0
        && ec2_form_init(&job->out_form, job->key, der, len);
    OPENSSL_free(der);
    return ok ? write_public(job) : NO_POINT;
}

/* Setting a point checks that it is on the curve, and brings its format with it. */
static const char *write_point(JOB *job, const unsigned char *point, size_t len)
{
    if (EVP_PKEY_set1_encoded_public_key(job->key, point, len) > 0 && set_conv_form(job)
        && ec2_form_fill(&job->out_form, job->key))
        return write_public(job);
    return NO_POINT;
}

/* Writes each key in |bio|, or else at |uri|.  |der| is that of the only one, or NULL. */
static const char *decode(JOB *job, const char *uri, BIO *bio, const unsigned char *der,
    size_t len)
{
    const uint64_t before = job->count;
    const char *cause = NULL;
    EC2_KEY_READER reader;
    EVP_PKEY *key;
    int type;

    ec2_form_free(&job->in_form);
    if (!ec2_key_reader_open(&reader, job->access, uri, bio,
            bio != NULL ? 0 : OSSL_STORE_INFO_PKEY))
        return "Cannot open it";
    reader.may_prompt = 1;
    while (cause == NULL && (key = ec2_next_key(&reader, &type)) != NULL) {
        if (type != OSSL_STORE_INFO_CERT && (cause = write_decoded(job, key)) == NULL
            && der != NULL)
            ec2_form_init(&job->in_form, key, der, len);
        EVP_PKEY_free(key);
    }
    ec2_key_reader_close(&reader);
    if (cause == NULL && reader.unreadable > 0)
        cause = "Cannot decrypt the key";
    if (cause == NULL && job->count == before)
        cause = "Cannot decode a key";
    if (cause == NULL)
        ERR_clear_error();
    return cause;
}

/* Takes one PEM object from |text|, and passes over any that is not a key. */
static const char *convert_pem(JOB *job, const char *text, size_t text_len)
{
    BIO *bio = BIO_new_mem_buf(text, (int)text_len);
    char *label = NULL, *header = NULL;
    unsigned char *der = NULL;
    const unsigned char *point;
    const char *cause = NULL;
    long len = 0;

    if (bio == NULL
        || !PEM_read_bio_ex(bio, &label, &header, &der, &len,
            PEM_FLAG_SECURE | PEM_FLAG_EAY_COMPATIBLE))
        cause = "The PEM text is damaged";
    else if ((point = ec2_form_find_point(&job->in_form, der, len)) != NULL)
        cause = write_point(job, point, job->in_form.point_len);
    else if (strstr(label, "KEY") != NULL)
        cause = BIO_reset(bio) > 0 ? decode(job, NULL, bio, der, len) : "Cannot decode a key";
    OPENSSL_secure_free(label);
    OPENSSL_secure_free(header);
    OPENSSL_secure_clear_free(der, len);
    BIO_free(bio);
    return cause;
}

/*
 * Cuts a file into PEM objects.  |text| gathers each, or all of a file that has
 * none, such as DER or PKCS#12.  Sets |*line| to that of the object at fault.
 */
static const char *convert_file(JOB *job, FILE *file, char *text, uint64_t *line)
{
    const char *cause = NULL;
    uint64_t lines = 0;
    size_t len = 0, start = 0;
    int c = 0, inside = 0;
    BIO *bio;

    while (cause == NULL && c != EOF) {
        for (start = len; len < MAX_OBJECT && (c = getc_unlocked(file)) != EOF;)
            if ((text[len++] = (char)c) == '\n')
                break;
        if (len == MAX_OBJECT)
            return "There is no whole key within 1 MiB";
        text[len] = '\0';
        lines++;
        if (strstr(text + start, "-----BEGIN ") != NULL) {
            if (inside)
                return "The PEM text is damaged";
            inside = 1;
            *line = lines;
        }
        if (strstr(text + start, "-----END ") != NULL) {
            if (!inside)
                *line = lines;
            cause = convert_pem(job, text, len);
            len = inside = 0;
        }
    }
    if (ferror(file))
        return strerror(errno);
    if (cause != NULL || *line > 0)
        return inside ? "The PEM text is cut short" : cause;
    if ((bio = BIO_new_mem_buf(text, (int)len)) == NULL)
        return strerror(ENOMEM);
    cause = decode(job, NULL, bio, NULL, 0);
    BIO_free(bio);
    return cause;
}

static int convert(JOB *job, const char *name)
{
    const uint64_t before = job->count;
    const char *cause;
    uint64_t line = 0;
    FILE *file;
    char *text;

    if (!ec2_is_key_file(job->access, name)) {
        cause = decode(job, name, NULL, NULL, 0);
    } else if ((file = fopen(ec2_path_of(name), "rb")) == NULL) {
        cause = strerror(errno);
    } else {
        /* The stream gets a buffer of ours, so that it is wiped too. */
        text = app_malloc(MAX_OBJECT + BUFSIZ, "key");
        setvbuf(file, text + MAX_OBJECT, _IOFBF, BUFSIZ);
        cause = convert_file(job, file, text, &line);
        fclose(file);
        OPENSSL_clear_free(text, MAX_OBJECT + BUFSIZ);
    }
    if (cause != NULL && line > 0)
        ec2_say("%s, line %ju: %s", name, (uintmax_t)line, cause);
    else if (cause != NULL || job->count == before)
        ec2_say("%s: %s", name, cause != NULL ? cause : "It holds no key");
    return cause == NULL && job->count > before;
}

int ec2_pubout(const char **files, EC2_KEY_ACCESS *access, const char *outfile,
    const char *conv_form, int hex)
{
    JOB job = { 0 };
    int ok = 1;

    job.access = access;
    job.conv_form = conv_form;
    job.hex = hex;
    if (!ec2_output_open(&job.out, outfile, 0))
        return 0;
    while (ok && *files != NULL)
        ok = convert(&job, *files++);
    ec2_form_free(&job.in_form);
    ec2_form_free(&job.out_form);
    EVP_PKEY_free(job.key);
    return ec2_output_close(&job.out, ok);
}
