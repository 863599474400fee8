/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Signals that change when a virtual machine is restored from a snapshot. */

#ifndef OSSL_CRYPTO_EC_EC2_RUNTIME_GENERATION_H
#define OSSL_CRYPTO_EC_EC2_RUNTIME_GENERATION_H

#include <stddef.h>
#include <stdint.h>

typedef ptrdiff_t EC2_GETRANDOM_FN(void *out, size_t len, unsigned int flags, void *state,
    size_t state_len);

typedef struct {
    const char *name; /* for people to read */
    /* At most one of these is set. */
    const volatile uint64_t *counter; /* which a device maps */
    EC2_GETRANDOM_FN *getrandom; /* the vDSO's */
    int is_missed; /* there is neither, and there may be a hypervisor */
} EC2_SIGNAL;

/* What a thread needs to read a signal.  It starts out zero, and holds no secret. */
typedef struct {
    uint64_t room[64];
} EC2_SIGNAL_READER;

/* The best signal of this system.  The first call looks for it. */
const EC2_SIGNAL *ossl_ec2_signal(void);
/* Returns 0 if the signal has failed.  With none, the generation is always the same. */
int ossl_ec2_generation(const EC2_SIGNAL *signal, EC2_SIGNAL_READER *reader, uint64_t *generation);

/* For tests: looks for a signal with |root| in place of "/". */
void ossl_ec2_signal_find(EC2_SIGNAL *signal, const char *root);
/* For tests, before they start threads.  NULL restores the system's signal. */
void ossl_ec2_signal_set(const EC2_SIGNAL *signal);

#endif
