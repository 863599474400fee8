/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The parts of "openssl ec2".  Each reports its own failures on bio_err. */

#ifndef OSSL_APPS_EC2_APP_H
#define OSSL_APPS_EC2_APP_H

#include "apps.h"
#include <openssl/ec2.h>

/* Items in a call: enough to occupy some threads, in a few megabytes. */
#define EC2_APP_BATCH 4096

/* ec2_io.c */

/* File names: first the arguments, and then those in a list. */
typedef struct {
    char **args;
    BIO *list; /* or NULL */
    const char *list_name;
    int null_separated;
    unsigned long line;
    int after_cr;
    int failed; /* some of the list could not be read */
} EC2_NAMES;

/* The caller frees the name.  Returns NULL at the end. */
char *ec2_next_name(EC2_NAMES *names);

/* A file that gets its name only once it is whole. */
typedef struct {
    BIO *bio;
    const char *name;
    char *target, *temporary; /* NULL for stdout, a device or a pipe */
    int private, is_terminal;
} EC2_OUTPUT;

/* No name, or "-", means stdout.  One file may be open at a time. */
int ec2_output_open(EC2_OUTPUT *out, const char *name, int private);
/* Keeps the file and returns 1, if it is |whole| and all of it could be written. */
int ec2_output_close(EC2_OUTPUT *out, int whole);
/* Says "Cannot <verb> <name>", and why errno has it so. */
void ec2_file_error(const char *verb, const char *name);

/* Shows a count on a terminal, until the next call.  |total| may be 0. */
void ec2_progress(uint64_t done, uint64_t total, const char *unit);
void ec2_progress_clear(void);

/* ec2_genkey.c */

int ec2_genkey(EVP_PKEY *params, uint64_t count, const char *outfile,
    const EVP_CIPHER *cipher, const char *pass);

/* ec2_sign.c */

int ec2_sign_or_verify(int sign, EVP_PKEY *key, const EVP_MD *md, EC2_NAMES *names);

#endif
