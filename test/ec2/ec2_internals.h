/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The inside of the library, for tests and the benchmark. */

#ifndef OSSL_TEST_EC2_INTERNALS_H
#define OSSL_TEST_EC2_INTERNALS_H

#include "ec2/method/convert.h"
#include <openssl/objects.h>
#include "internal/nelem.h"
#include "ec2/curve/mul.h" /* series: curve */
#include "ec2/curve/batch_plan.h" /* series: batch */
#include "ec2/curve/plan.h"
#include "ec2/field/field.h"
#include "ec2/kernel/layout.h"
#include "ec2/method/group.h" /* series: curve */
#include "ec2/runtime/libctx.h" /* series: batch */
#include "ec2/runtime/os.h" /* series: pool */
#include "ec2/runtime/random.h" /* series: method */
#include "ec2/runtime/settings.h"
#include "ec2/scalar/safegcd.h" /* series: scalar */
#include "ec2/scheme/der.h" /* series: method */
#include "ec2/scheme/ecdsa.h" /* series: method */
#include "ec2/scheme/keys.h" /* series: method */
#include "ec2_batch.h" /* series: pool */

#endif
