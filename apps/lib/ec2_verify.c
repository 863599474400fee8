/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* openssl ec2 -verify: batches of checks, and their verdicts. */

#include "ec2_app.h"
#include <stdarg.h>
#include <string.h>
#include <openssl/err.h>

#define MAX_CAUSE 4400 /* for a few words around a file's name */
#define MAX_HELD_TEXT (4 * 1024 * 1024)

struct ec2_verifier_st {
    const EC2_SIGNING *how;
    EVP_PKEY *curve;
    const char *unit;
    EC2_OUTPUT out;
    EC2_TALLY tally;
    size_t count, held_text;
    EC2_CHECK checks[EC2_APP_BATCH];
    /* The arguments of one call, and the check that each item is */
    EVP_PKEY *keys[EC2_APP_BATCH];
    const unsigned char *points[EC2_APP_BATCH], *sigs[EC2_APP_BATCH], *digests[EC2_APP_BATCH];
    size_t point_lens[EC2_APP_BATCH], sig_lens[EC2_APP_BATCH], digest_lens[EC2_APP_BATCH];
    int status[EC2_APP_BATCH];
    EC2_CHECK *items[EC2_APP_BATCH];
};

int ec2_check_fail(EC2_CHECK *check, const char *format, ...)
{
    char cause[MAX_CAUSE];
    va_list args;

    va_start(args, format);
    BIO_vsnprintf(cause, sizeof(cause), format, args);
    va_end(args);
    check->cause = ec2_copy_of(cause, strlen(cause));
    return 0;
}

/* The user may name a pipe, but a table from elsewhere must not make us wait on one. */
int ec2_check_hash_file(EC2_CHECK *check, const EVP_MD *md, const char *name)
{
    const char *cause = ec2_hash_file(check->digest, md, name, check->manifest != NULL);

    return cause == NULL || ec2_check_fail(check, "Cannot read \"%.4096s\": %s", name, cause);
}

int ec2_check_read_signature(EC2_CHECK *check, const char *name)
{
    char *sig_name = ec2_signature_name(name);
    const char *cause = ec2_read_signature(&check->sig, sig_name);

    if (cause != NULL)
        ec2_check_fail(check, "Cannot read \"%.4096s\": %s", sig_name, cause);
    OPENSSL_free(sig_name);
    return cause == NULL;
}

EC2_VERIFIER *ec2_verifier_new(const EC2_SIGNING *how, EVP_PKEY *curve, const char *unit)
{
    EC2_VERIFIER *v = app_malloc(sizeof(*v), "batch");

    memset(v, 0, sizeof(*v));
    v->how = how;
    v->curve = curve;
    v->unit = unit;
    if (ec2_output_open(&v->out, NULL, 0))
        return v;
    OPENSSL_free(v);
    return NULL;
}

static size_t raw_size_of(const EC2_VERIFIER *v, const EC2_CHECK *check)
{
    return ec2_raw_size(check->key != NULL ? check->key : v->curve);
}

static void convert_raw(const EC2_VERIFIER *v, EC2_CHECK *check)
{
    check->is_malformed = check->sig.len != raw_size_of(v, check);
    if (check->is_malformed)
        ec2_check_fail(check, "The signature is malformed: RAW has %zu bytes on this curve%s",
            raw_size_of(v, check), ec2_is_der(&check->sig) ? "; try -sigform DER" : "");
    else if (!ec2_raw_to_der(&check->sig))
        ec2_check_fail(check, "Cannot convert the signature");
}

/* Verifies the checks that have a point, or those that have a key. */
static void verify(EC2_VERIFIER *v, int by_point)
{
    const size_t digest_len = EVP_MD_get_size(v->how->md);
    size_t i, n = 0;

    for (i = 0; i < v->count; i++) {
        EC2_CHECK *check = &v->checks[i];

        if (check->cause != NULL || (check->key == NULL) != by_point)
            continue;
        v->keys[n] = check->key;
        v->points[n] = check->point;
        v->point_lens[n] = check->point_len;
        v->sigs[n] = check->sig.bytes;
        v->sig_lens[n] = check->sig.len;
        v->digests[n] = check->digest;
        v->digest_lens[n] = digest_len;
        v->items[n++] = check;
    }
    if (by_point)
        OSSL_EC2_batch_verify_encoded(app_get0_libctx(), app_get0_propq(), n, v->curve,
            v->points, v->point_lens, v->sigs, v->sig_lens, v->digests, v->digest_lens,
            v->status);
    else
        OSSL_EC2_batch_verify(app_get0_libctx(), app_get0_propq(), n, v->keys, v->sigs,
            v->sig_lens, v->digests, v->digest_lens, v->status);
    for (i = 0; i < n; i++)
        v->items[i]->status = v->status[i];
}

/* Counts the verdict, and gives a failure its cause. */
static void judge(EC2_VERIFIER *v, EC2_CHECK *check)
{
    EC2_TALLY *tally = &v->tally;

    tally->total++;
    if (check->status == 1) {
        tally->good++;
    } else if (check->is_malformed) {
        tally->malformed++;
    } else if (check->cause != NULL) {
        tally->unchecked++;
    } else if (check->status == OSSL_EC2_INVALID_POINT) {
        tally->unchecked++;
        ec2_check_fail(check, EC2_APP_INVALID_KEY);
    } else if (!ec2_is_der(&check->sig)) {
        tally->malformed++;
        ec2_check_fail(check, "The signature is malformed: it is not DER%s",
            check->sig.len == raw_size_of(v, check) ? "; try -sigform RAW" : "");
    } else {
        tally->wrong++;
        if (check->manifest != NULL)
            ec2_check_fail(check, "The signature does not match");
    }
}

static void print_verdict(EC2_VERIFIER *v, const EC2_CHECK *check)
{
    if (check->cause != NULL && check->manifest != NULL)
        ec2_say("%s, line %ju: %s", check->manifest, (uintmax_t)check->line, check->cause);
    else if (check->cause != NULL)
        ec2_say("%s: %s", check->name, check->cause);
    ec2_write_escaped(v->out.bio, check->name, strlen(check->name));
    BIO_puts(v->out.bio, check->status == 1 ? ": OK\n" : ": FAILED\n");
}

void ec2_verifier_flush(EC2_VERIFIER *v)
{
    size_t i;

    for (i = 0; v->how->raw && i < v->count; i++)
        if (v->checks[i].cause == NULL)
            convert_raw(v, &v->checks[i]);
    verify(v, 0);
    verify(v, 1);
    if (v->out.is_terminal)
        ec2_progress_clear();
    for (i = 0; i < v->count; i++) {
        EC2_CHECK *check = &v->checks[i];

        judge(v, check);
        print_verdict(v, check);
        OPENSSL_free(check->name);
        OPENSSL_free(check->cause);
        EVP_PKEY_free(check->key);
    }
    ERR_clear_error();
    v->count = v->held_text = 0;
}

EC2_CHECK *ec2_verifier_next(EC2_VERIFIER *v)
{
    if (v->count > 0)
        v->held_text += strlen(v->checks[v->count - 1].name);
    if (v->count == EC2_APP_BATCH || v->held_text > MAX_HELD_TEXT)
        ec2_verifier_flush(v);
    ec2_progress(v->tally.total + v->count, 0, v->unit);
    return memset(&v->checks[v->count++], 0, sizeof(EC2_CHECK));
}

int ec2_verifier_finish(EC2_VERIFIER *v, EC2_TALLY *tally)
{
    int ok;

    ec2_verifier_flush(v);
    *tally = v->tally;
    ok = ec2_output_close(&v->out, 1);
    OPENSSL_free(v);
    return ok;
}

int ec2_check_set_key(EC2_CHECK *check, EVP_PKEY *key)
{
    if (!EVP_PKEY_up_ref(key))
        return ec2_check_fail(check, "Cannot hold the key");
    check->key = key;
    return 1;
}

int ec2_verify_files(EVP_PKEY *key, const EC2_SIGNING *how, EC2_NAMES *names)
{
    EC2_VERIFIER *v = ec2_verifier_new(how, NULL, "files");
    EC2_CHECK *check;
    EC2_TALLY tally;
    char *name;

    if (v == NULL)
        return 0;
    while ((name = ec2_next_name(names)) != NULL) {
        check = ec2_verifier_next(v);
        check->name = name;
        if (ec2_check_set_key(check, key) && ec2_check_hash_file(check, how->md, name))
            ec2_check_read_signature(check, name);
    }
    return ec2_verifier_finish(v, &tally)
        && ec2_names_conclude(names, tally.total, tally.total - tally.good);
}
