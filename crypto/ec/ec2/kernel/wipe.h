/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Erases what the functions that the caller has called left on the stack. */

#ifndef OSSL_CRYPTO_EC_EC2_KERNEL_WIPE_H
#define OSSL_CRYPTO_EC_EC2_KERNEL_WIPE_H

#include "ct.h"

/*
 * The stack that a few field operations use, and that a multiplication does.  A
 * thread of 16 KiB has little more than the second left when it gets to one.
 */
#define EC2_SHALLOW (3 * 1024)
#define EC2_DEEP (7 * 1024)

void ossl_ec2_wipe_stack(size_t depth);
/*
 * Ends a call that handled secrets.  Where the compiler can, this also clears
 * the registers, which a signal or lazy binding would write to memory.
 */
void ossl_ec2_wipe_stack_and_registers(void);
/* The same for a call that made only a few products modulo n. */
void ossl_ec2_wipe_frames_and_registers(void);

#endif
