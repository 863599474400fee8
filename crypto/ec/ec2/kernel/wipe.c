/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "wipe.h"

#ifdef __has_attribute
#if __has_attribute(zero_call_used_regs) && (defined(__x86_64__) || defined(__aarch64__))
#define CLEAR_REGISTERS __attribute__((zero_call_used_regs("all")))
#endif
#endif
#ifndef CLEAR_REGISTERS
#define CLEAR_REGISTERS
#endif

#ifdef __OPTIMIZE__
#define PRODUCTS_DEPTH 1536
#else
#define PRODUCTS_DEPTH EC2_DEEP
#endif

/* A fixed array would take the greatest depth from a small stack, whatever was asked. */
EC2_NOINLINE void ossl_ec2_wipe_stack(size_t depth)
{
    ec2_wipe(__builtin_alloca(depth), depth);
}

EC2_NOINLINE CLEAR_REGISTERS void ossl_ec2_wipe_stack_and_registers(void)
{
    ossl_ec2_wipe_stack(EC2_DEEP);
    __asm__ __volatile__(""); /* a tail call would skip the clearing */
}

EC2_NOINLINE CLEAR_REGISTERS void ossl_ec2_wipe_frames_and_registers(void)
{
    ossl_ec2_wipe_stack(PRODUCTS_DEPTH);
    __asm__ __volatile__("");
}
