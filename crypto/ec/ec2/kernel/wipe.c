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

/* Stacks grow downwards, so the end of the array is nearest to the caller. */
EC2_NOINLINE void ossl_ec2_wipe_stack(size_t depth)
{
    unsigned char stack[EC2_DEEP];

    ec2_wipe(stack + sizeof(stack) - depth, depth);
}

EC2_NOINLINE CLEAR_REGISTERS void ossl_ec2_wipe_stack_and_registers(void)
{
    ossl_ec2_wipe_stack(EC2_DEEP);
    __asm__ __volatile__(""); /* a tail call would skip the clearing */
}
