/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#define V_ISA ossl_ec2_clmul_pclmul
#define V_LANES 1
#define V_TARGET __attribute__((target("pclmul,ssse3")))

#include "x86.h"
#include "kernels.inc"
