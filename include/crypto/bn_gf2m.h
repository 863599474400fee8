/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * With enable-ec2-batch, crypto/ec/ec2/method/gf2m.c defines some BN_GF2m functions,
 * and the stock ones go by the names below.  A file that defines OSSL_BN_GF2M_LEGACY
 * before it includes this means the stock ones by the public names too.  The legacy
 * method does, so that it stays a check on the new code.
 */

#ifndef OSSL_CRYPTO_BN_GF2M_H
#define OSSL_CRYPTO_BN_GF2M_H

#include <openssl/bn.h>
#include "crypto/ec2.h"

#ifdef OSSL_EC2_HOOKS
__typeof__(BN_GF2m_mod_mul) ossl_bn_legacy_GF2m_mod_mul;
__typeof__(BN_GF2m_mod_mul_arr) ossl_bn_legacy_GF2m_mod_mul_arr;
__typeof__(BN_GF2m_mod_sqr) ossl_bn_legacy_GF2m_mod_sqr;
__typeof__(BN_GF2m_mod_sqr_arr) ossl_bn_legacy_GF2m_mod_sqr_arr;
__typeof__(BN_GF2m_mod_inv) ossl_bn_legacy_GF2m_mod_inv;
__typeof__(BN_GF2m_mod_inv_arr) ossl_bn_legacy_GF2m_mod_inv_arr;
__typeof__(BN_GF2m_mod_div) ossl_bn_legacy_GF2m_mod_div;
__typeof__(BN_GF2m_mod_div_arr) ossl_bn_legacy_GF2m_mod_div_arr;
__typeof__(BN_GF2m_mod_sqrt) ossl_bn_legacy_GF2m_mod_sqrt;
__typeof__(BN_GF2m_mod_sqrt_arr) ossl_bn_legacy_GF2m_mod_sqrt_arr;
__typeof__(BN_GF2m_mod_solve_quad) ossl_bn_legacy_GF2m_mod_solve_quad;
__typeof__(BN_GF2m_mod_solve_quad_arr) ossl_bn_legacy_GF2m_mod_solve_quad_arr;

#ifdef OSSL_BN_GF2M_LEGACY
#define BN_GF2m_mod_mul ossl_bn_legacy_GF2m_mod_mul
#define BN_GF2m_mod_mul_arr ossl_bn_legacy_GF2m_mod_mul_arr
#define BN_GF2m_mod_sqr ossl_bn_legacy_GF2m_mod_sqr
#define BN_GF2m_mod_sqr_arr ossl_bn_legacy_GF2m_mod_sqr_arr
#define BN_GF2m_mod_inv ossl_bn_legacy_GF2m_mod_inv
#define BN_GF2m_mod_inv_arr ossl_bn_legacy_GF2m_mod_inv_arr
#define BN_GF2m_mod_div ossl_bn_legacy_GF2m_mod_div
#define BN_GF2m_mod_div_arr ossl_bn_legacy_GF2m_mod_div_arr
#define BN_GF2m_mod_sqrt ossl_bn_legacy_GF2m_mod_sqrt
#define BN_GF2m_mod_sqrt_arr ossl_bn_legacy_GF2m_mod_sqrt_arr
#define BN_GF2m_mod_solve_quad ossl_bn_legacy_GF2m_mod_solve_quad
#define BN_GF2m_mod_solve_quad_arr ossl_bn_legacy_GF2m_mod_solve_quad_arr
#endif
#endif

#endif
