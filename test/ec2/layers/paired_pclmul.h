/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Valgrind cannot run VPCLMULQDQ.  Included ahead of clmul/vpclmul.c, this
 * replaces that one instruction with two PCLMULQDQ and leaves the rest as it is.
 */

#include <immintrin.h>

#define HALF_PRODUCT(a, b, words, half)                     \
    _mm_clmulepi64_si128(_mm256_extracti128_si256(a, half), \
        _mm256_extracti128_si256(b, half), words)

#undef _mm256_clmulepi64_epi128
#define _mm256_clmulepi64_epi128(a, b, words) \
    _mm256_set_m128i(HALF_PRODUCT(a, b, words, 1), HALF_PRODUCT(a, b, words, 0))
