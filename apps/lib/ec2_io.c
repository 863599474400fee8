/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Lists of file names, output files and the progress line of "openssl ec2". */

#include "ec2_app.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <openssl/err.h>

#define MAX_NAME 4096
#define MAX_TEMPORARY_NAMES 100
#define UTF8_BOM "\xef\xbb\xbf"

static int progress_width;

void ec2_progress_clear(void)
{
    if (progress_width > 0)
        BIO_printf(bio_err, "\r%*s\r", progress_width, "");
    progress_width = 0;
}

void ec2_progress(uint64_t done, uint64_t total, const char *unit)
{
    if (!isatty(STDERR_FILENO))
        return;
    ec2_progress_clear();
    progress_width = total > 0
        ? BIO_printf(bio_err, "%ju of %ju %s", (uintmax_t)done, (uintmax_t)total, unit)
        : BIO_printf(bio_err, "%ju %s", (uintmax_t)done, unit);
    (void)BIO_flush(bio_err);
}

void ec2_file_error(const char *verb, const char *name)
{
    const char *reason = strerror(errno);

    ec2_progress_clear();
    BIO_printf(bio_err, "%s: Cannot %s \"%s\": %s\n", opt_getprog(), verb, name, reason);
    ERR_clear_error();
}

static void list_error(EC2_NAMES *names, const char *problem)
{
    ec2_progress_clear();
    BIO_printf(bio_err, "%s: %s, %s %lu: %s\n", opt_getprog(), names->list_name,
        names->null_separated ? "name" : "line", names->line, problem);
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
        ec2_file_error("read", names->list_name);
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

static char *copy_of(const char *text, size_t len)
{
    char *copy = app_malloc(len + 1, "file name");

    memcpy(copy, text, len);
    copy[len] = '\0';
    return copy;
}

char *ec2_next_name(EC2_NAMES *names)
{
    const size_t bom = strlen(UTF8_BOM);
    char name[MAX_NAME];
    const char *arg;
    size_t len, skip;

    if (*names->args != NULL) {
        arg = *names->args++;
        return copy_of(arg, strlen(arg));
    }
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
            return copy_of(name + skip, len - skip);
    }
    BIO_free(names->list);
    names->list = NULL;
    return NULL;
}

static const char *volatile unfinished;

static void on_signal(int number)
{
    if (unfinished != NULL)
        unlink(unfinished);
    signal(number, SIG_DFL);
    raise(number);
}

/* An interrupted run should leave no private keys under a hidden name. */
static void catch_signals(void)
{
    static const int numbers[] = { SIGHUP, SIGINT, SIGTERM, SIGXFSZ };
    static int done;
    size_t i;

    for (i = 0; !done && i < OSSL_NELEM(numbers); i++)
        if (signal(numbers[i], on_signal) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
    done = 1;
}

/* Beside the target, so that rename() works, and short whatever that is called. */
static int open_temporary(EC2_OUTPUT *out)
{
    const char *slash = strrchr(out->target, '/');
    const size_t folder = slash != NULL ? slash + 1 - out->target : 0, room = 64;
    int fd = -1, i;

    catch_signals();
    out->temporary = app_malloc(folder + room, "file name");
    memcpy(out->temporary, out->target, folder);
    for (i = 0; i < MAX_TEMPORARY_NAMES; i++) {
        BIO_snprintf(out->temporary + folder, room, ".ec2-%ld-%d.tmp", (long)getpid(), i);
        fd = open(out->temporary, O_WRONLY | O_CREAT | O_EXCL, out->private ? 0600 : 0666);
        if (fd >= 0 || errno != EEXIST)
            break;
    }
    if (fd >= 0)
        unfinished = out->temporary;
    return fd;
}

static int open_named(EC2_OUTPUT *out)
{
    struct stat status;
    const char *target = out->name;
    char *resolved = NULL;

    if (stat(out->name, &status) == 0) {
        if (!S_ISREG(status.st_mode))
            return open(out->name, O_WRONLY);
        /* Like a plain write, this respects protection and follows links. */
        if (access(out->name, W_OK) != 0
            || (target = resolved = realpath(out->name, NULL)) == NULL)
            return -1;
    }
    out->target = copy_of(target, strlen(target));
    free(resolved);
    return open_temporary(out);
}

static void output_free(EC2_OUTPUT *out)
{
    if (unfinished != NULL)
        unlink(unfinished);
    unfinished = NULL;
    OPENSSL_free(out->temporary);
    OPENSSL_free(out->target);
}

static int is_stdout(const char *name)
{
    return name == NULL || strcmp(name, "-") == 0;
}

int ec2_output_open(EC2_OUTPUT *out, const char *name, int private)
{
    FILE *file = stdout;
    int fd = -1;

    memset(out, 0, sizeof(*out));
    out->name = is_stdout(name) ? "standard output" : name;
    out->private = private;
    if (!is_stdout(name))
        file = (fd = open_named(out)) >= 0 ? fdopen(fd, "wb") : NULL;
    if (file != NULL && (out->bio = BIO_new_fp(file, BIO_NOCLOSE)) != NULL) {
        out->is_terminal = isatty(fileno(file));
        return 1;
    }
    ec2_file_error("write", out->name);
    if (file == NULL && fd >= 0)
        close(fd);
    else if (file != NULL && file != stdout)
        fclose(file);
    output_free(out);
    return 0;
}

/* Keys, unlike signatures, cannot be made again: they wait for the disk. */
int ec2_output_close(EC2_OUTPUT *out, int whole)
{
    FILE *file = NULL;
    int written;

    BIO_get_fp(out->bio, &file);
    written = !ferror(file) && fflush(file) == 0
        && (!whole || !out->private || out->temporary == NULL || fsync(fileno(file)) == 0);
    if (!written)
        ec2_file_error("write", out->name);
    BIO_free(out->bio);
    whole = whole && written;
    if (((file != stdout && fclose(file) != 0)
            || (whole && out->temporary != NULL && rename(out->temporary, out->target) != 0))
        && whole) {
        ec2_file_error("write", out->name);
        whole = 0;
    }
    if (whole)
        unfinished = NULL;
    output_free(out);
    return whole;
}
