/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* What the CPU and the user allow, for the whole process. */

#ifndef OSSL_CRYPTO_EC_EC2_SYSTEM_SETTINGS_H
#define OSSL_CRYPTO_EC_EC2_SYSTEM_SETTINGS_H

#include "../curve/curve.h"

/* A set of back ends for batches, or one of these. */
#define EC2_BACKEND_LEGACY 0
#define EC2_BACKEND_AUTO (EC2_BITSLICE | EC2_CLMUL)

/* The setters override the environment.  A CPU can only be narrowed. */
int ossl_ec2_backend(void);
void ossl_ec2_set_backend(int backend);
unsigned int ossl_ec2_cpu(void);
void ossl_ec2_set_cpu(unsigned int mask);

/* The values are public, as those of the OSSL_EC2_POOL_ constants. */
typedef enum {
    EC2_POOL_OFF,
    EC2_POOL_AUTO, /* keys, under load */
    EC2_POOL_ALWAYS, /* keys and nonces, from the first call */
    EC2_POOL_ON /* keys and nonces, under load */
} EC2_POOL_MODE;

EC2_POOL_MODE ossl_ec2_pool_mode(void);
void ossl_ec2_set_pool_mode(EC2_POOL_MODE mode);
/* Between a call with 1 and its call with 0, the calling thread uses no pool. */
void ossl_ec2_pool_bypass(int on);
int ossl_ec2_pool_is_bypassed(void);

/* Moves with each setter, and with ossl_ec2_new_epoch(). */
unsigned int ossl_ec2_epoch(void);

/* The fastest ISA for single operations on a curve, and no table or workspace yet. */
void ossl_ec2_single(EC2_SINGLE *e, const EC2_CURVE *curve);
/* The plan for a full batch of k * G.  Returns 0 if single operations are to serve. */
int ossl_ec2_full_batch(EC2_BATCH *b, const EC2_CURVE *curve);

#endif
