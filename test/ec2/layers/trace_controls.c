/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * usage: trace_controls [ISA...]
 *
 * Leaks a secret in each way that the probes should notice, and fails unless
 * they do.  The ISAs, which the CPU must have, add the ways that only they allow.
 */

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include "trace.h"
#ifdef __x86_64__
#include <immintrin.h>
#endif

static volatile uint64_t secret, sink, table[256];
static unsigned char bytes[512];

static void nothing(void)
{
    uint64_t i;

    for (i = 0; i < 256; i++)
        sink ^= table[i] & secret;
}

static void branch(void)
{
    if (secret & 1)
        sink = 1;
}

/* Both runs take the same way. */
static void rare_branch(void)
{
    if (secret == 0)
        sink = 1;
}

static void address(void)
{
    sink = table[secret & 0xff];
}

static void division(void)
{
    sink = (sink | 1 << 20) / secret;
}

static void length(void)
{
    memmove(bytes, bytes + 1, secret & 0xff);
}

static void frame(void)
{
    volatile char room[16 * (secret & 0xff)];

    room[0] = 0;
    sink = room[0];
}

static void library_call(void)
{
    const uint64_t copy = secret;

    sink = memcmp(bytes, &copy, sink % 2 + 7);
}

#ifdef __x86_64__
static __attribute__((target("avx2"))) void gather(void)
{
    const __m128i index = _mm_set1_epi32(secret & 63);

    sink = _mm_cvtsi128_si32(_mm_i32gather_epi32((const int *)bytes, index, 4));
}

static __attribute__((target("avx2"))) void masked_store(void)
{
    const __m128i mask = _mm_set1_epi32((int)(secret << 31));

    _mm_maskstore_epi32((int *)bytes, mask, mask);
}

static __attribute__((target("avx512f"))) void masked_store_512(void)
{
    _mm512_mask_storeu_epi64(bytes, (__mmask8)secret, _mm512_setzero_si512());
}
#endif

static const struct {
    const char *name;
    void (*run)(void);
    const char *isa;
} controls[] = {
    { "nothing", nothing },
    { "branch", branch },
    { "rare_branch", rare_branch },
    { "address", address },
    { "division", division },
    { "length", length },
    { "frame", frame },
    { "library_call", library_call },
#ifdef __x86_64__
    { "gather", gather, "bitslice/avx2" },
    { "masked_store", masked_store, "bitslice/avx2" },
    { "masked_store_512", masked_store_512, "bitslice/avx512" },
#endif
};

int main(int argc, char **argv)
{
    static const uint64_t one = 0x12, other = 0x23;
    size_t i;
    int failures = 0, arg;

    for (i = 0; i < sizeof(controls) / sizeof(controls[0]); i++) {
        const char *name = controls[i].name, *found;
        int runs = controls[i].isa == NULL;

        for (arg = 1; !runs && arg < argc; arg++)
            runs = strcmp(argv[arg], controls[i].isa) == 0;
        if (!runs)
            continue;
        found = trace_difference(controls[i].run, (void *)&secret, &one, &other, sizeof(one));
        printf("%s: %s\n", name, found != NULL ? found : "equal traces");
        if (controls[i].run == nothing)
            failures += found != NULL;
        else
            failures += found == NULL || strstr(found, name) == NULL;
    }
    for (arg = 1; arg < argc; arg++)
        printf("    %s ran\n", argv[arg]);
    return failures > 0;
}
