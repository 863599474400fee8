/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* openssl ec2 -sign and -verify */

#include "ec2_app.h"
#include <string.h>
#include <openssl/err.h>

#define SUFFIX ".sig"
#define READ_SIZE 65536
#define FILES_PER_REPORT 64

typedef struct {
    int sign;
    const EVP_MD *md;
    EVP_MD_CTX *md_ctx;
    size_t sig_size; /* one more than the longest, to catch trailing bytes */
    unsigned char *sig_space;
    unsigned char buffer[READ_SIZE];
    /* The files in hand, of which those that could be read are items */
    size_t files, items;
    char *names[EC2_APP_BATCH];
    unsigned char is_item[EC2_APP_BATCH];
    unsigned char digest_space[EC2_APP_BATCH][EVP_MAX_MD_SIZE];
    EVP_PKEY *keys[EC2_APP_BATCH];
    unsigned char *sigs[EC2_APP_BATCH];
    const unsigned char *digests[EC2_APP_BATCH];
    size_t sig_lens[EC2_APP_BATCH], digest_lens[EC2_APP_BATCH];
    int status[EC2_APP_BATCH];
} JOB;

/* The batch calls never see the digest's name, so ask as "openssl dgst" would. */
static int is_allowed(int sign, EVP_PKEY *key, const EVP_MD *md)
{
    EVP_MD_CTX *ctx = EVP_MD_CTX_new();
    const int ok = ctx != NULL
        && (sign ? EVP_DigestSignInit_ex : EVP_DigestVerifyInit_ex)(ctx, NULL,
               EVP_MD_get0_name(md), app_get0_libctx(), app_get0_propq(), key, NULL)
            > 0;

    if (!ok)
        BIO_printf(bio_err, "%s: Cannot use this key with %s\n", opt_getprog(),
            EVP_MD_get0_name(md));
    EVP_MD_CTX_free(ctx);
    return ok;
}

static JOB *job_new(int sign, EVP_PKEY *key, const EVP_MD *md)
{
    JOB *job = app_malloc(sizeof(*job), "batch");
    size_t i;

    job->sign = sign;
    job->md = md;
    job->md_ctx = EVP_MD_CTX_new();
    job->sig_size = EVP_PKEY_get_size(key) + 1;
    job->sig_space = app_malloc(EC2_APP_BATCH * job->sig_size, "signatures");
    job->files = job->items = 0;
    for (i = 0; i < EC2_APP_BATCH; i++) {
        job->keys[i] = key;
        job->sigs[i] = job->sig_space + i * job->sig_size;
        job->digests[i] = job->digest_space[i];
        job->digest_lens[i] = EVP_MD_get_size(md);
    }
    return job;
}

static char *sig_name_of(const char *name)
{
    const size_t size = strlen(name) + sizeof(SUFFIX);
    char *sig_name = app_malloc(size, "file name");

    BIO_snprintf(sig_name, size, "%s" SUFFIX, name);
    return sig_name;
}

static int finish_reading(FILE *file, const char *name)
{
    const int ok = file != NULL && !ferror(file);

    if (!ok)
        ec2_file_error("read", name);
    if (file != NULL)
        fclose(file);
    return ok;
}

static int read_digest(JOB *job, const char *name)
{
    int hashed = job->md_ctx != NULL && EVP_DigestInit_ex(job->md_ctx, job->md, NULL);
    FILE *file = fopen(name, "rb");
    size_t len = READ_SIZE;

    while (file != NULL && hashed && len == READ_SIZE) {
        len = fread(job->buffer, 1, READ_SIZE, file);
        hashed = EVP_DigestUpdate(job->md_ctx, job->buffer, len);
    }
    if (!finish_reading(file, name))
        return 0;
    if (hashed && EVP_DigestFinal_ex(job->md_ctx, job->digest_space[job->items], NULL))
        return 1;
    ec2_progress_clear();
    BIO_printf(bio_err, "%s: Cannot hash \"%s\"\n", opt_getprog(), name);
    ERR_print_errors(bio_err);
    return 0;
}

static int read_signature(JOB *job, const char *name)
{
    char *sig_name = sig_name_of(name);
    FILE *file = fopen(sig_name, "rb");
    int ok;

    if (file != NULL)
        job->sig_lens[job->items] = fread(job->sigs[job->items], 1, job->sig_size, file);
    ok = finish_reading(file, sig_name);
    OPENSSL_free(sig_name);
    return ok;
}

static int write_signature(const JOB *job, size_t item, const char *name)
{
    const int len = (int)job->sig_lens[item];
    char *sig_name = sig_name_of(name);
    EC2_OUTPUT out;
    const int ok = ec2_output_open(&out, sig_name, 0)
        && ec2_output_close(&out, BIO_write(out.bio, job->sigs[item], len) == len);

    OPENSSL_free(sig_name);
    return ok;
}

static void add_file(JOB *job, char *name)
{
    job->sig_lens[job->items] = job->sig_size;
    job->names[job->files] = name;
    job->is_item[job->files] = read_digest(job, name)
        && (job->sign || read_signature(job, name));
    job->items += job->is_item[job->files++];
}

/* A line break in a name must not start what looks like another file's line. */
static void print_verdict(BIO *out, const char *name, int ok)
{
    size_t len;

    for (; name[len = strcspn(name, "\r\n")] != '\0'; name += len + 1)
        BIO_printf(out, "%.*s\\%c", (int)len, name, name[len] == '\n' ? 'n' : 'r');
    BIO_printf(out, "%s: %s\n", name, ok ? "OK" : "FAILED");
}

/* Returns the number of files that failed. */
static size_t flush_files(JOB *job, BIO *verdicts)
{
    size_t i, item = 0, failed = 0;
    int ok;

    if (job->sign)
        OSSL_EC2_batch_sign(app_get0_libctx(), app_get0_propq(), job->items, job->keys,
            job->sigs, job->sig_lens, job->digests, job->digest_lens, job->status);
    else
        OSSL_EC2_batch_verify(app_get0_libctx(), app_get0_propq(), job->items, job->keys,
            (const unsigned char *const *)job->sigs, job->sig_lens, job->digests,
            job->digest_lens, job->status);
    ec2_progress_clear();
    if (job->sign)
        ERR_print_errors(bio_err);
    ERR_clear_error();

    for (i = 0; i < job->files; item += job->is_item[i++]) {
        ok = job->is_item[i] && job->status[item] == 1;
        if (!job->sign)
            print_verdict(verdicts, job->names[i], ok);
        else if (ok)
            ok = write_signature(job, item, job->names[i]);
        else if (job->is_item[i])
            BIO_printf(bio_err, "%s: Cannot sign \"%s\"\n", opt_getprog(), job->names[i]);
        failed += !ok;
        OPENSSL_free(job->names[i]);
    }
    job->files = job->items = 0;
    return failed;
}

int ec2_sign_or_verify(int sign, EVP_PKEY *key, const EVP_MD *md, EC2_NAMES *names)
{
    uint64_t files = 0, failed = 0;
    EC2_OUTPUT verdicts;
    char *name;
    JOB *job;

    if (!is_allowed(sign, key, md) || !ec2_output_open(&verdicts, NULL, 0))
        return 0;
    job = job_new(sign, key, md);
    while ((name = ec2_next_name(names)) != NULL) {
        add_file(job, name);
        if (job->files == EC2_APP_BATCH)
            failed += flush_files(job, verdicts.bio);
        if (++files % FILES_PER_REPORT == 0)
            ec2_progress(files, 0, "files");
    }
    failed += flush_files(job, verdicts.bio);
    EVP_MD_CTX_free(job->md_ctx);
    OPENSSL_free(job->sig_space);
    OPENSSL_free(job);

    if (!ec2_output_close(&verdicts, 1))
        return 0;
    /* A search that found nothing must not pass for a verification. */
    if (files == 0 && !names->failed)
        BIO_printf(bio_err, "%s: No files were named\n", opt_getprog());
    if (failed > 0)
        BIO_printf(bio_err, "%s: %ju of %ju files failed\n", opt_getprog(),
            (uintmax_t)failed, (uintmax_t)files);
    return files > 0 && failed == 0 && !names->failed;
}
