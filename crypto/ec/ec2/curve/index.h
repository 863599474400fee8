/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Leads from a field to its built-in curves. */

#ifndef OSSL_CRYPTO_EC_EC2_CURVE_INDEX_H
#define OSSL_CRYPTO_EC_EC2_CURVE_INDEX_H

#include "curve.h"

/* Generated.  For each field's id, a list that ends with NULL. */
extern const EC2_CURVE *const *const ossl_ec2_curves_over[];

#endif
