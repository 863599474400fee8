/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The table reader; see ec2_table.h.  Quoting is that of RFC 4180. */

#include "ec2_table.h"
#include <string.h>
#include <openssl/crypto.h>

#define UTF8_BOM "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define NO_DELIMITER '\n' /* for a table of one column */
#define NOWHERE ((size_t)-1)
#define MIN_SIGNATURE_DIGITS 32 /* which tell a row from a title */

static const char *const column_names[EC2_COLUMNS] = {
    "id", "key", "keyfile", "data", "digest", "file", "signature"
};

/* A way to read a line as the header */
typedef struct {
    char delimiter;
    size_t width, places[EC2_COLUMNS];
    int known; /* the number of places that are not NOWHERE */
    int repeated; /* a column that it has twice, or -1 */
} LAYOUT;

struct ec2_table_st {
    BIO *in;
    size_t limit, window; /* the window holds a longest row and its line break */
    char *buffer; /* two windows, and a NUL after what it holds */
    const char *at, *end; /* what is still unread there */
    int at_eof, failed;
    uint64_t line;
    char *text; /* the cells of the last record, each ending in NUL */
    LAYOUT layout;
    char message[128];
};

/* A row as it is split, before its cells have a meaning */
typedef struct {
    const char *at, *end; /* in the input; in the end, |at| is the next record */
    char *out;
    char delimiter;
    int lines, max_lines;
    size_t width;
    const char *problem;
    int is_too_long;
} RECORD;

const char *ec2_column_name(int column)
{
    return column_names[column];
}

EC2_TABLE *ec2_table_new(BIO *in, size_t limit)
{
    EC2_TABLE *table = OPENSSL_zalloc(sizeof(*table));

    if (table == NULL)
        return NULL;
    table->in = in;
    table->limit = limit;
    table->window = limit + 2;
    table->line = 1;
    table->at = table->end = table->buffer = OPENSSL_malloc(2 * table->window + 1);
    table->text = OPENSSL_malloc(table->window + 1);
    if (table->buffer != NULL && table->text != NULL)
        return table;
    ec2_table_free(table);
    return NULL;
}

void ec2_table_free(EC2_TABLE *table)
{
    if (table == NULL)
        return;
    OPENSSL_free(table->buffer);
    OPENSSL_free(table->text);
    OPENSSL_free(table);
}

/* Leaves a whole window unread in the buffer, or else the rest of the file. */
static void fill(EC2_TABLE *table)
{
    size_t len = table->end - table->at;
    int got = 1;

    if (table->at_eof || len >= table->window)
        return;
    memmove(table->buffer, table->at, len);
    while (len < 2 * table->window
        && (got = BIO_read(table->in, table->buffer + len, (int)(2 * table->window - len))) > 0)
        len += got;
    table->buffer[len] = '\0';
    table->at = table->buffer;
    table->end = table->buffer + len;
    table->at_eof = got <= 0;
    table->failed = got <= 0 && BIO_eof(table->in) != 1;
}

static int is_break(char c)
{
    return c == '\n' || c == '\r';
}

static int skip(RECORD *r, const char *text)
{
    const size_t len = strlen(text);

    if ((size_t)(r->end - r->at) < len || memcmp(r->at, text, len) != 0)
        return 0;
    r->at += len;
    return 1;
}

static void skip_spaces(RECORD *r)
{
    while (skip(r, " ") || skip(r, NO_BREAK_SPACE) || (r->delimiter != '\t' && skip(r, "\t")))
        continue;
}

static void copy_byte(RECORD *r)
{
    if (*r->at == '\0')
        r->problem = "The row has a NUL byte";
    else
        *r->out++ = *r->at;
    r->at++;
}

/* Stops at a NUL too.  Returns 0 at the end of the input. */
static int copy_until(RECORD *r, const char *stops)
{
    size_t len = strcspn(r->at, stops);

    if (len > (size_t)(r->end - r->at))
        len = r->end - r->at;
    memcpy(r->out, r->at, len);
    r->out += len;
    r->at += len;
    return r->at < r->end;
}

/* Copies up to the end of the cell, less any spaces there. */
static void copy_bare(RECORD *r)
{
    const char stops[] = { '\r', '\n', r->delimiter, '\0' };
    const char *start = r->out;

    while (copy_until(r, stops) && *r->at == '\0')
        copy_byte(r);
    while (r->out > start) {
        if (r->out[-1] == ' ' || r->out[-1] == '\t')
            r->out--;
        else if (r->out - start >= 2 && memcmp(r->out - 2, NO_BREAK_SPACE, 2) == 0)
            r->out -= 2;
        else
            break;
    }
}

/* Copies up to the closing quote.  Returns 0 if there is none. */
static int copy_quoted(RECORD *r)
{
    while (copy_until(r, "\"\r\n")) {
        if (*r->at == '"' && (++r->at == r->end || *r->at != '"'))
            return 1;
        /* The LF of a CR LF has been counted. */
        if (*r->at == '\r' || (*r->at == '\n' && r->at[-1] != '\r')) {
            if (r->lines == r->max_lines)
                break;
            r->lines++;
        }
        copy_byte(r);
    }
    return 0;
}

static void split_cell(RECORD *r)
{
    const char *rest;

    skip_spaces(r);
    if (!skip(r, "\"")) {
        copy_bare(r);
    } else if (!copy_quoted(r)) {
        r->problem = "A quote is not closed";
    } else {
        skip_spaces(r);
        rest = r->at;
        copy_bare(r);
        if (r->at != rest)
            r->problem = "Text follows a closing quote";
    }
    *r->out++ = '\0';
    r->width++;
}

static void split_within(const EC2_TABLE *table, RECORD *r, const char *at, char delimiter,
    int max_lines)
{
    memset(r, 0, sizeof(*r));
    r->at = at;
    r->end = (size_t)(table->end - at) > table->window ? at + table->window : table->end;
    r->out = table->text;
    r->delimiter = delimiter;
    r->lines = 1;
    r->max_lines = max_lines;
    /* Files that were joined have a mark at the start of each. */
    skip(r, UTF8_BOM);
    for (split_cell(r); r->at < r->end && !is_break(*r->at); split_cell(r))
        r->at++;
    r->is_too_long = (size_t)(r->at - at) > table->limit;
    skip(r, "\r");
    skip(r, "\n");
}

/*
 * Splits the record at |at| into table->text.  A stray quote must not take the
 * next rows with it, so a record with a problem ends with its first line.
 */
static void split(const EC2_TABLE *table, RECORD *r, const char *at, char delimiter)
{
    split_within(table, r, at, delimiter, EC2_TABLE_MAX_LINES);
    if (r->lines > 1 && r->problem != NULL)
        split_within(table, r, at, delimiter, 1);
}

static const char *next_cell(const char *cell)
{
    return cell + strlen(cell) + 1;
}

/* Ignores letter case and word breaks, so that "Key file" is keyfile. */
static int is_name(const char *cell, const char *name)
{
    for (;; cell++, name++) {
        cell += strspn(cell, " _-");
        if (*cell != *name && (*name == '\0' || *cell != *name - 'a' + 'A'))
            return 0;
        if (*name == '\0')
            return 1;
    }
}

static int has(const LAYOUT *layout, int column)
{
    return layout->places[column] != NOWHERE;
}

static void lay_out(const EC2_TABLE *table, LAYOUT *layout, const char *at, char delimiter)
{
    const char *cell = table->text;
    RECORD r;
    size_t place;
    int column;

    split(table, &r, at, delimiter);
    layout->delimiter = r.width > 1 ? delimiter : NO_DELIMITER;
    layout->width = r.width;
    layout->known = 0;
    layout->repeated = -1;
    for (column = 0; column < EC2_COLUMNS; column++)
        layout->places[column] = NOWHERE;
    if (r.problem != NULL || r.is_too_long)
        return;
    for (place = 0; place < r.width; place++, cell = next_cell(cell)) {
        for (column = 0; column < EC2_COLUMNS; column++) {
            if (!is_name(cell, column_names[column]))
                continue;
            if (has(layout, column))
                layout->repeated = column;
            else
                layout->known++;
            layout->places[column] = place;
        }
    }
}

/* Takes the delimiter that finds the most columns.  Returns 0 if two find as many. */
static int best_layout(const EC2_TABLE *table, LAYOUT *best, const char *at)
{
    const char *delimiter;
    LAYOUT layout;
    int is_clear = 1;

    lay_out(table, best, at, ',');
    for (delimiter = ";\t"; *delimiter != '\0'; delimiter++) {
        lay_out(table, &layout, at, *delimiter);
        if (layout.known > best->known || (layout.known == best->known && best->width == 1)) {
            *best = layout;
            is_clear = 1;
        } else if (layout.known == best->known && layout.width > 1) {
            is_clear = 0;
        }
    }
    return is_clear;
}

/* What keeps this from being a header, or NULL. */
static const char *lack_of(const LAYOUT *layout)
{
    if (has(layout, EC2_COLUMN_FILE))
        return NULL;
    if (!has(layout, EC2_COLUMN_DATA) && !has(layout, EC2_COLUMN_DIGEST))
        return "The header has no data, digest or file column";
    return has(layout, EC2_COLUMN_SIGNATURE) ? NULL : "The header has no signature column";
}

static const char *ambiguity_of(EC2_TABLE *table, const LAYOUT *layout)
{
    static const int rivals[][2] = {
        { EC2_COLUMN_KEY, EC2_COLUMN_KEYFILE }, { EC2_COLUMN_DATA, EC2_COLUMN_DIGEST },
        { EC2_COLUMN_DATA, EC2_COLUMN_FILE }, { EC2_COLUMN_DIGEST, EC2_COLUMN_FILE }
    };
    size_t i;

    if (layout->repeated >= 0) {
        BIO_snprintf(table->message, sizeof(table->message),
            "The header is ambiguous: it has two %s columns", column_names[layout->repeated]);
        return table->message;
    }
    for (i = 0; i < sizeof(rivals) / sizeof(rivals[0]); i++) {
        if (has(layout, rivals[i][0]) && has(layout, rivals[i][1])) {
            BIO_snprintf(table->message, sizeof(table->message),
                "The header is ambiguous: it has both %s and %s; rename one",
                column_names[rivals[i][0]], column_names[rivals[i][1]]);
            return table->message;
        }
    }
    return NULL;
}

static int stop(EC2_ROW *row, uint64_t line, const char *problem)
{
    row->line = line;
    row->problem = problem;
    return 0;
}

static int stop_at_limit(EC2_TABLE *table, EC2_ROW *row, uint64_t line)
{
    BIO_snprintf(table->message, sizeof(table->message),
        "The line is too long: the limit is %zu bytes", table->limit);
    return stop(row, line, table->message);
}

/* Gives the cells of the last record their meaning.  Returns how many are not empty. */
static size_t assign(const EC2_TABLE *table, const RECORD *r, EC2_ROW *row)
{
    const LAYOUT *layout = &table->layout;
    const char *cell = table->text;
    size_t place, filled = 0;
    int column;

    row->problem = r->problem;
    for (column = 0; column < EC2_COLUMNS; column++)
        row->cells[column] = has(layout, column) ? "" : NULL;
    for (place = 0; place < r->width; place++, cell = next_cell(cell)) {
        if (*cell == '\0')
            continue;
        filled++;
        if (place >= layout->width && row->problem == NULL)
            row->problem = "The row has more cells than the header";
        for (column = 0; column < EC2_COLUMNS; column++)
            if (layout->places[column] == place)
                row->cells[column] = cell;
    }
    return filled;
}

/*
 * Sets table->layout, and row->line to the header's.  That is the first line with
 * the columns that we need.  If a later one has more, the first may be a title, or
 * may have rows of its own, and we do not guess.
 */
static int find_header(EC2_TABLE *table, EC2_ROW *row)
{
    const char *at = table->at;
    LAYOUT layout;
    RECORD r;
    int line, is_clear, found = 0, most = 0;

    stop(row, 0, "There is no header, such as id,key,data,signature, in the first 100 lines");
    for (line = 1; line <= EC2_TABLE_MAX_LINES && at < table->end
         && (size_t)(at - table->at) <= table->window;
         line++, at = r.at) {
        split_within(table, &r, at, NO_DELIMITER, 1);
        if (r.is_too_long)
            return found || stop_at_limit(table, row, line);
        is_clear = best_layout(table, &layout, at);
        if (layout.known <= most && (found || lack_of(&layout) != NULL))
            continue;
        most = layout.known;
        if (lack_of(&layout) != NULL) {
            if (!found)
                stop(row, line, lack_of(&layout));
        } else if (found) {
            return stop(row, line, "The table is ambiguous: this is a second header");
        } else if (!is_clear) {
            return stop(row, line, "The header is ambiguous: it has two kinds of separator");
        } else {
            table->layout = layout;
            stop(row, line, NULL);
            found = 1;
        }
    }
    return found;
}

/* A table that was sorted along with its header has rows where a title would be. */
static int has_signature(const EC2_ROW *row)
{
    const char *cell = row->cells[EC2_COLUMN_SIGNATURE];

    return cell != NULL && strspn(cell, "0123456789abcdefABCDEF:\\xX'") >= MIN_SIGNATURE_DIGITS;
}

static int is_text(const EC2_TABLE *table)
{
    return memchr(table->at, '\0', table->end - table->at) == NULL;
}

int ec2_table_read_header(EC2_TABLE *table, EC2_ROW *row)
{
    const char *problem;
    uint64_t header;
    RECORD r;

    memset(row, 0, sizeof(*row));
    fill(table);
    if (table->failed)
        return stop(row, 0, "Cannot read it");
    if (!find_header(table, row))
        return is_text(table) ? 0 : stop(row, 0, "It is UTF-16 or not text; save it in UTF-8");
    header = row->line;
    if ((problem = ambiguity_of(table, &table->layout)) != NULL)
        return stop(row, header, problem);
    for (; table->line < header; table->line++, table->at = r.at) {
        split_within(table, &r, table->at, table->layout.delimiter, 1);
        assign(table, &r, row);
        if (has_signature(row))
            return stop(row, table->line, "The table is ambiguous: this row is above the header");
    }
    split(table, &r, table->at, table->layout.delimiter);
    assign(table, &r, row);
    table->at = r.at;
    table->line += r.lines;
    return 1;
}

/* As where exports were joined.  With one column, it could as well be a file's name. */
static int repeats_header(const EC2_TABLE *table, const EC2_ROW *row)
{
    int column;

    for (column = 0; column < EC2_COLUMNS; column++)
        if (row->cells[column] != NULL && !is_name(row->cells[column], column_names[column]))
            return 0;
    return table->layout.known > 1;
}

int ec2_table_read_row(EC2_TABLE *table, EC2_ROW *row)
{
    RECORD r;
    size_t filled;

    do {
        fill(table);
        if (table->failed)
            return stop(row, table->line, "Cannot read on");
        if (table->at == table->end)
            return stop(row, table->line, NULL);
        split(table, &r, table->at, table->layout.delimiter);
        if (r.is_too_long)
            return stop_at_limit(table, row, table->line);
        filled = assign(table, &r, row);
        row->line = table->line;
        table->at = r.at;
        table->line += r.lines;
    } while (row->problem == NULL && (filled == 0 || repeats_header(table, row)));
    return 1;
}
