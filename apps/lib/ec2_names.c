/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The lists of file names that "openssl ec2" reads. */

#include "ec2_app.h"
#include <errno.h>
#include <string.h>
#include <openssl/err.h>

#define MAX_NAME 4096
#define UTF8_BOM "\xef\xbb\xbf"

static void list_error(EC2_NAMES *names, const char *problem)
{
    ec2_say("%s, %s %lu: %s", names->list_name, names->null_separated ? "name" : "line",
        names->line, problem);
    names->failed = 1;
}

/*
 * Reads up to a separator, keeping at most MAX_NAME bytes.  Returns 0 at the end
 * of the list.  A line may end in LF, CR LF or CR.
 */
static int read_entry(EC2_NAMES *names, char *name, size_t *len)
{
    char c;

    names->line++;
    for (*len = 0; BIO_read(names->list, &c, 1) == 1;) {
        const int ends_cr_lf = names->after_cr && c == '\n';

        names->after_cr = !names->null_separated && c == '\r';
        if (ends_cr_lf)
            continue;
        if (names->null_separated ? c == '\0' : c == '\n' || c == '\r')
            return 1;
        if (*len < MAX_NAME)
            name[(*len)++] = c;
    }
    if (BIO_eof(names->list) != 1) {
        ec2_say("Cannot read \"%s\": %s", names->list_name, strerror(errno));
        ERR_clear_error();
        names->failed = 1;
        return 0;
    }
    return *len > 0;
}

static int is_blank(const char *text, size_t len)
{
    while (len > 0 && (text[len - 1] == ' ' || text[len - 1] == '\t'))
        len--;
    return len == 0;
}

static char *next_in_list(EC2_NAMES *names)
{
    const size_t bom = strlen(UTF8_BOM);
    char name[MAX_NAME];
    size_t len, skip;

    while (names->list != NULL && read_entry(names, name, &len)) {
        if (memchr(name, '\0', len) != NULL) {
            list_error(names,
                "a NUL byte; save a UTF-16 list as UTF-8, and use -null with find -print0");
            break;
        }
        skip = names->line == 1 && len >= bom && memcmp(name, UTF8_BOM, bom) == 0 ? bom : 0;
        if (len == MAX_NAME)
            list_error(names, "the name is too long");
        else if (names->null_separated ? len > skip : !is_blank(name + skip, len - skip))
            return ec2_copy_of(name + skip, len - skip);
    }
    BIO_free(names->list);
    names->list = NULL;
    return NULL;
}

char *ec2_next_name(EC2_NAMES *names)
{
    const char *arg;
    char *name;

    if (*names->args != NULL) {
        arg = *names->args++;
        return ec2_copy_of(arg, strlen(arg));
    }
    while ((name = next_in_list(names)) == NULL && *names->lists != NULL) {
        names->list = ec2_open_listing(*names->lists++, &names->list_name);
        names->failed |= names->list == NULL;
        names->line = 0;
        names->after_cr = 0;
    }
    return name;
}

int ec2_names_conclude(const EC2_NAMES *names, uint64_t files, uint64_t failed)
{
    /* A search that found nothing must not pass for a verification. */
    if (files == 0 && !names->failed)
        ec2_say("No files were named");
    if (failed > 0)
        ec2_say("%ju of %ju files failed", (uintmax_t)failed, (uintmax_t)files);
    return files > 0 && failed == 0 && !names->failed;
}
