/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Reads the table of "openssl ec2 -manifest" as spreadsheets and databases save
 * it.  It needs only libcrypto, so that the fuzz target can link with it.
 */

#ifndef OSSL_APPS_EC2_TABLE_H
#define OSSL_APPS_EC2_TABLE_H

#include <openssl/bio.h>

/* The lines among which the header must be, and the most that one row may span */
#define EC2_TABLE_MAX_LINES 100

enum {
    EC2_COLUMN_ID,
    EC2_COLUMN_KEY,
    EC2_COLUMN_KEYFILE,
    EC2_COLUMN_DATA,
    EC2_COLUMN_DIGEST,
    EC2_COLUMN_FILE,
    EC2_COLUMN_SIGNATURE,
    EC2_COLUMNS
};

/* It is valid until the next call. */
typedef struct {
    uint64_t line; /* on which it starts; 0 for a problem of the whole file */
    const char *cells[EC2_COLUMNS]; /* NULL where the table has no such column */
    const char *problem; /* or NULL */
} EC2_ROW;

typedef struct ec2_table_st EC2_TABLE;

/* A row may have |limit| bytes before its line break.  Memory use is three times that. */
EC2_TABLE *ec2_table_new(BIO *in, size_t limit);
void ec2_table_free(EC2_TABLE *table);
const char *ec2_column_name(int column);

/* Comes first.  Returns 1, or 0 with a problem. */
int ec2_table_read_header(EC2_TABLE *table, EC2_ROW *row);
/*
 * Returns 1 for a row, which may have a problem of its own.  Returns 0 at the end,
 * with a problem if the rest cannot be read.
 */
int ec2_table_read_row(EC2_TABLE *table, EC2_ROW *row);

#endif
