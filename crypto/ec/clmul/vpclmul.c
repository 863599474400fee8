/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#define V_ISA ossl_ec2_clmul_vpclmul
#define V_LANES 2
#define V_TARGET __attribute__((target("pclmul,vpclmulqdq,avx2")))

#include "x86.h"
#include "kernels.inc"
