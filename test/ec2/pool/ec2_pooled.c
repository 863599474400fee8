/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Linked with one of OpenSSL's test programs, this prints at the end how many keys
 * and nonces came from pools.  build.info renames two functions for that purpose.
 */

#include "ec2_poolutil.h"
#include <openssl/provider.h>

/* ecdsatest would replace the random generator, and so keep the pools away. */
OSSL_PROVIDER *fake_rand_start(OSSL_LIB_CTX *libctx)
{
    return OSSL_PROVIDER_load(libctx, "default");
}

#undef cleanup_tests
void cleanup_tests(void);

void cleanup_tests(void)
{
    if (ec2p_can_pool())
        printf("# the pools served %lu\n", (unsigned long)ec2p_stats(NULL).taken);
    else
        printf("# no pool: this system does not wipe pages on a fork\n");
    ec2_cleanup_program();
}
