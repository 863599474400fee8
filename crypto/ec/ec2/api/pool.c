/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The switches of the pools. */

#include <openssl/ec2.h>
#include <openssl/ecerr.h>
#include <openssl/err.h>
#include "crypto/ec2.h"
#include "../system/settings.h"

int OSSL_EC2_set_pool_mode(int mode)
{
    if (mode < OSSL_EC2_POOL_OFF || mode > OSSL_EC2_POOL_ON) {
        ERR_raise(ERR_LIB_EC, EC_R_INVALID_ARGUMENT);
        return 0;
    }
    ossl_ec2_set_pool_mode((EC2_POOL_MODE)mode);
    return 1;
}

int OSSL_EC2_get_pool_mode(void)
{
    return (int)ossl_ec2_pool_mode();
}

void OSSL_EC2_flush_pools(void)
{
    ossl_ec2_new_epoch();
}
