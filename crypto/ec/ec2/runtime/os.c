/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Clocks, entropy and fork detection.  Only Linux has all three, and a pool. */

#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for madvise(), sched_getcpu() and syscall() */
#endif

#include <string.h>
#include "os.h"

#ifdef __linux__
#include <errno.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#endif

#if defined(__linux__) && defined(MADV_WIPEONFORK) && defined(SYS_getrandom)

static int read_clock(clockid_t id, uint64_t *nanoseconds)
{
    struct timespec t;

    if (clock_gettime(id, &t) != 0)
        return 0;
    *nanoseconds = (uint64_t)t.tv_sec * 1000000000 + (uint64_t)t.tv_nsec;
    return 1;
}

static int system_time(EC2_TIME *now)
{
    return read_clock(CLOCK_BOOTTIME, &now->boot)
        && read_clock(CLOCK_REALTIME, &now->wall);
}

int ossl_ec2_os_entropy(unsigned char *out, size_t len)
{
    const int saved = errno, nonblock = 1;
    int ok;

    memset(out, 0, len); /* MemorySanitizer does not see into syscall() */
    ok = syscall(SYS_getrandom, out, len, nonblock) == (long)len;
    errno = saved;
    return ok;
}

void *ossl_ec2_os_pages_new(size_t len)
{
    const int saved = errno, no_such_advice = -1;
    void *pages = mmap(NULL, len, PROT_READ | PROT_WRITE,
        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    /* Emulators accept any advice and then ignore it. */
    if (pages == MAP_FAILED) {
        pages = NULL;
    } else if (madvise(pages, len, no_such_advice) == 0
        || madvise(pages, len, MADV_WIPEONFORK) != 0
        || madvise(pages, len, MADV_DONTDUMP) != 0) {
        munmap(pages, len);
        pages = NULL;
    }
    errno = saved;
    return pages;
}

void ossl_ec2_os_pages_free(void *pages, size_t len)
{
    if (pages != NULL)
        munmap(pages, len);
}

int ossl_ec2_os_core(void)
{
    return sched_getcpu();
}

#else

int ossl_ec2_os_core(void)
{
    return -1;
}

static int system_time(EC2_TIME *now)
{
    return 0;
}

int ossl_ec2_os_entropy(unsigned char *out, size_t len)
{
    return 0;
}

void *ossl_ec2_os_pages_new(size_t len)
{
    return NULL;
}

void ossl_ec2_os_pages_free(void *pages, size_t len)
{
}

#endif

static EC2_CLOCK_FN *test_clock;

int ossl_ec2_os_time(EC2_TIME *now)
{
    return test_clock != NULL ? test_clock(now) : system_time(now);
}

void ossl_ec2_os_set_clock(EC2_CLOCK_FN *clock_fn)
{
    test_clock = clock_fn;
}
