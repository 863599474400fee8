/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Fuzzes the table reader of "openssl ec2 -manifest" in two ways.  Any bytes must
 * read to an end, in order and within the limit.  And any cells, saved as the
 * first byte says, must read back as they were.  The limit is small, so that
 * short inputs cross it, and the ends of the reader's buffer.
 */

#include <string.h>
#include <openssl/crypto.h>
#include "ec2_table.h"
#include "fuzzer.h"

#define LIMIT 200
#define WIDTH 4
#define MAX_CELL 15 /* four of them, each quote doubled, stay within the limit */

static const int columns[WIDTH] = {
    EC2_COLUMN_SIGNATURE, EC2_COLUMN_ID, EC2_COLUMN_DATA, EC2_COLUMN_KEY
};

typedef struct {
    char delimiter;
    const char *line_break;
    int always_quotes, has_title;
} DIALECT;

typedef struct {
    const uint8_t *at, *end;
    char cells[WIDTH][MAX_CELL + 1];
} SOURCE;

int FuzzerInitialize(int *argc, char ***argv)
{
    return 1;
}

static void read_anything(const uint8_t *buf, size_t len)
{
    BIO *in = BIO_new_mem_buf(len > 0 ? (const void *)buf : "", (int)len);
    EC2_TABLE *table = ec2_table_new(in, LIMIT);
    EC2_ROW header, row;
    uint64_t line;
    size_t text;
    int i;

    OPENSSL_assert(in != NULL && table != NULL);
    if (ec2_table_read_header(table, &header)) {
        for (line = header.line; ec2_table_read_row(table, &row); line = row.line) {
            OPENSSL_assert(row.line > line && row.line <= len);
            for (text = i = 0; i < EC2_COLUMNS; i++) {
                OPENSSL_assert((row.cells[i] == NULL) == (header.cells[i] == NULL));
                text += row.cells[i] != NULL ? strlen(row.cells[i]) : 0;
            }
            OPENSSL_assert(text <= LIMIT);
        }
    } else {
        OPENSSL_assert(header.problem != NULL);
    }
    ec2_table_free(table);
    BIO_free(in);
}

/* Each cell is a length and its bytes.  The id is marked, so the row is not empty or a header. */
static int next_cells(SOURCE *source)
{
    size_t len, i;

    if (source->at == source->end)
        return 0;
    memset(source->cells, 0, sizeof(source->cells));
    for (i = 0; i < WIDTH && source->at < source->end; i++) {
        len = *source->at++ % (MAX_CELL + 1);
        if (len > (size_t)(source->end - source->at))
            len = source->end - source->at;
        memcpy(source->cells[i], source->at, len);
        source->at += len;
    }
    source->cells[1][0] = '#';
    return 1;
}

static void write_cell(BIO *out, const DIALECT *dialect, const char *cell, int is_last)
{
    const int quotes = dialect->always_quotes || strpbrk(cell, ",;\t\r\n\" \xa0\xef") != NULL;

    BIO_puts(out, quotes ? "\"" : "");
    for (; *cell != '\0'; cell++)
        BIO_printf(out, *cell == '"' ? "%c\"" : "%c", *cell);
    BIO_puts(out, quotes ? "\"" : "");
    if (is_last)
        BIO_puts(out, dialect->line_break);
    else
        BIO_write(out, &dialect->delimiter, 1);
}

static void read_back(const DIALECT *dialect, const uint8_t *buf, size_t len)
{
    BIO *file = BIO_new(BIO_s_mem());
    EC2_TABLE *table = ec2_table_new(file, LIMIT);
    SOURCE source;
    EC2_ROW row;
    int i;

    OPENSSL_assert(file != NULL && table != NULL);
    if (dialect->has_title)
        BIO_printf(file, "\xef\xbb\xbf\"Data\"%s%s", dialect->line_break, dialect->line_break);
    for (i = 0; i < WIDTH; i++)
        write_cell(file, dialect, ec2_column_name(columns[i]), i == WIDTH - 1);
    for (source.at = buf, source.end = buf + len; next_cells(&source);)
        for (i = 0; i < WIDTH; i++)
            write_cell(file, dialect, source.cells[i], i == WIDTH - 1);

    OPENSSL_assert(ec2_table_read_header(table, &row));
    for (source.at = buf; next_cells(&source);) {
        OPENSSL_assert(ec2_table_read_row(table, &row) && row.problem == NULL);
        for (i = 0; i < WIDTH; i++)
            OPENSSL_assert(strcmp(row.cells[columns[i]], source.cells[i]) == 0);
    }
    OPENSSL_assert(!ec2_table_read_row(table, &row) && row.problem == NULL);
    ec2_table_free(table);
    BIO_free(file);
}

int FuzzerTestOneInput(const uint8_t *buf, size_t len)
{
    static const char *const line_breaks[] = { "\n", "\r\n", "\r" };
    DIALECT dialect;

    read_anything(buf, len);
    if (len == 0)
        return 0;
    dialect.delimiter = ",;\t"[buf[0] % 3];
    dialect.line_break = line_breaks[buf[0] / 3 % 3];
    dialect.always_quotes = buf[0] / 9 % 2;
    dialect.has_title = buf[0] / 18 % 2;
    read_back(&dialect, buf + 1, len - 1);
    return 0;
}

void FuzzerCleanup(void)
{
}
