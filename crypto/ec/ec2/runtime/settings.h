/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* What the CPU and the user allow, for the whole process. */

#ifndef OSSL_CRYPTO_EC_EC2_RUNTIME_SETTINGS_H
#define OSSL_CRYPTO_EC_EC2_RUNTIME_SETTINGS_H

#include "../curve/curve.h"
#include "../scheme/job.h" /* series: batch */

/* A set of back ends for batches, or one of these. */
#define EC2_BACKEND_LEGACY 0
#define EC2_BACKEND_AUTO (EC2_BITSLICE | EC2_CLMUL)

/* The setters override the environment.  A CPU can only be narrowed. */
int ossl_ec2_backend(void);
void ossl_ec2_set_backend(int backend);
unsigned int ossl_ec2_cpu(void);
void ossl_ec2_set_cpu(unsigned int mask);

/* series: begin pool */
typedef enum {
    EC2_POOL_OFF,
    EC2_POOL_AUTO,
    EC2_POOL_ALWAYS,
    EC2_POOL_ON
} EC2_POOL_MODE;

EC2_POOL_MODE ossl_ec2_pool_mode(void);
void ossl_ec2_set_pool_mode(EC2_POOL_MODE mode);
/* series: end */

/* Moves with each setter, and with ossl_ec2_new_epoch(). */
unsigned int ossl_ec2_epoch(void);

/* The fastest ISA for single operations on a curve, and no table or workspace yet. */
void ossl_ec2_single(EC2_SINGLE *e, const EC2_CURVE *curve);
/* series: begin batch */
/* Plans a full batch of k * G.  Returns 0 if single operations are to serve. */
int ossl_ec2_pool_plan(EC2_JOB *job, const EC2_CURVE *curve);
/* series: end */

#endif
