/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* What the probes call.  This file must get none itself. */

#include <stdint.h>
#include <string.h>
#include "trace.h"

#define MAX_TRACE ((size_t)1 << 27)

/* A probe's site is one of these letters, and then a text for the reader. */
#define VALUE 'V'
#define CALL 'C' /* the next probe must be at a function's ENTRY */
#define ENTRY 'E'
#define OPAQUE 'O' /* no probe can show what this instruction depends on */

static enum {
    IDLE,
    RECORDING,
    COMPARING
} state;
static uint32_t hashes[MAX_TRACE]; /* only the pages in use take memory */
static size_t count, recorded;
static const char *previous, *verdict;

/* Called only by trace_probe, which saves no vector register. */
__attribute__((target("general-regs-only"), used)) static void trace_value(uint64_t value,
    const char *site)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15), mixed = value * odd ^ (uintptr_t)site;
    const uint32_t hash = (uint32_t)((mixed ^ mixed >> 32) * odd >> 32);

    if (state == IDLE || verdict != NULL)
        return;
    if (*previous == CALL && *site != ENTRY)
        verdict = previous + 1;
    else if (*site == OPAQUE)
        verdict = site + 1;
    else if (count == MAX_TRACE)
        verdict = "the trace is too long";
    else if (state == RECORDING)
        hashes[count++] = hash;
    else if (count == recorded || hashes[count++] != hash)
        verdict = site + 1;
    previous = site;
}

/* clang-format off */
#if defined(__x86_64__)
/* The site is in rax, which the probe has saved. */
__asm__(".pushsection .text\n"
        ".comm trace_rax, 8, 8\n"
        ".comm trace_operand, 8, 8\n"
        ".globl trace_probe\n"
        "trace_probe:\n"
        "    pushfq\n"
        "    .irp r, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"
        "    pushq %\\r\n"
        "    .endr\n"
        "    movq trace_operand(%rip), %rdi\n"
        "    movq %rax, %rsi\n"
        "    call trace_value\n"
        "    .irp r, r11, r10, r9, r8, rdi, rsi, rdx, rcx\n"
        "    popq %\\r\n"
        "    .endr\n"
        "    popfq\n"
        "    ret\n"
        ".popsection");
#elif defined(__aarch64__)
/* The value is in x0 and the site in x1, which the probe has saved. */
__asm__(".pushsection .text\n"
        ".globl trace_probe\n"
        "trace_probe:\n"
        "    sub sp, sp, 256\n"
        "    .irp n, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 30\n"
        "    str x\\n, [sp, 8 * \\n]\n"
        "    .endr\n"
        "    mrs x2, nzcv\n"
        "    str x2, [sp]\n"
        "    bl trace_value\n"
        "    ldr x2, [sp]\n"
        "    msr nzcv, x2\n"
        "    .irp n, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 30\n"
        "    ldr x\\n, [sp, 8 * \\n]\n"
        "    .endr\n"
        "    add sp, sp, 256\n"
        "    ret\n"
        ".popsection");
#endif
/* clang-format on */

const char *trace_difference(void (*run)(void), void *secrets, const void *one,
    const void *other, size_t len)
{
    static const char start[] = { VALUE, '\0' };
    int pass;

    verdict = NULL;
    for (pass = 0; pass < 2; pass++) {
        memcpy(secrets, pass == 0 ? one : other, len);
        recorded = count;
        count = 0;
        previous = start;
        state = pass == 0 ? RECORDING : COMPARING;
        run();
        state = IDLE;
        if (verdict == NULL && *previous == CALL)
            verdict = previous + 1;
    }
    if (verdict == NULL && (count == 0 || count != recorded))
        return "a trace is empty or cut short";
    return verdict;
}
