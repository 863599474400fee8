/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* Which code serves a key. */

#include "resolve.h"
#include <openssl/ec2.h>
#include "internal/cryptlib.h"
#include "../../ec2_batch.h" /* series: pool-api */
#include "../method/group.h"
#include "../runtime/generation.h" /* series: pool-api */
#include "../runtime/settings.h"

typedef struct {
    const char *backend, *isa, *split, *reason, *single_isa;
    const char *pool, *pool_reason, *signal; /* series: pool-api */
} PATH;

/* series: begin pool-api */
static const struct {
    const char *name, *meaning;
} modes[] = {
    [EC2_POOL_OFF] = { "off", "it is switched off" },
    [EC2_POOL_AUTO] = { "auto", "it serves only a thread under load" },
    [EC2_POOL_ALWAYS] = { "always", "the load rule is switched off" },
    [EC2_POOL_ON] = { "on", "it serves a thread under load, even with no snapshot signal" },
};

static void describe_pool(PATH *path, const EC_KEY *key, const EC2_CURVE *curve)
{
    const EC2_POOL_USER user = { key->libctx, curve, key->flags };
    const EC2_POOL_MODE mode = ossl_ec2_pool_mode();

    if ((path->pool_reason = ossl_ec2_pool_obstacle(&user)) != NULL)
        return;
    path->pool = modes[mode].name;
    path->pool_reason = modes[mode].meaning;
    path->signal = ossl_ec2_signal()->name;
}
/* series: end */

static void describe(PATH *path, const EC_KEY *key)
{
    EC2_VIEW view;
    EC2_JOB job;

    path->backend = path->isa = path->split = path->single_isa = "none";
    /* series: begin pool-api */
    path->signal = "none";
    path->pool = "off";
    path->pool_reason = "there are no batches";
    /* series: end */
    if (key == NULL || key->group == NULL) {
        path->reason = "the default provider's EC code does not serve this key";
    } else if (EC_GROUP_get_field_type(key->group) != NID_X9_62_characteristic_two_field) {
        path->reason = "the curve is not binary";
    } else if (!ossl_ec2_view_ring(&view, key->group) || !ossl_ec2_view_prove(&view)) {
        path->backend = "legacy";
        path->reason = ossl_ec2_backend() == EC2_BACKEND_LEGACY
            ? "OPENSSL_EC2_BACKEND names it"
            : "only the legacy code takes these parameters";
    } else {
        path->single_isa = view.e.isa->name;
        if (view.e.curve->id < 0) {
            path->reason = "the curve is not built in, so only large batch calls run in lanes";
        } else if (!ossl_ec2_pool_plan(&job, view.e.curve)) {
            path->reason = "single operations are faster on this CPU";
        } else {
            path->backend = ec2_backend_name(job.batch.isa);
            path->isa = job.batch.isa->name;
            path->split = job.batch.ops->split;
            path->reason = ossl_ec2_backend() == EC2_BACKEND_AUTO
                ? "it is the fastest that this CPU runs"
                : "OPENSSL_EC2_BACKEND names it";
            describe_pool(path, key, view.e.curve); /* series: pool-api */
        }
    }
}

const char *OSSL_EC2_info(OSSL_LIB_CTX *libctx, const char *propq, EVP_PKEY *key,
    int type)
{
    EC2_RESOLVER resolver = { 0 };
    PATH path;

    if (key == NULL) {
        ERR_raise(ERR_LIB_EC, ERR_R_PASSED_NULL_PARAMETER);
        return NULL;
    }
    resolver.libctx = ossl_lib_ctx_get_concrete(libctx);
    resolver.propq = propq;
    resolver.init = EVP_PKEY_sign_init;
    ERR_set_mark();
    describe(&path, ossl_ec2_resolve(&resolver, key));
    ERR_pop_to_mark();
    EVP_KEYMGMT_free(resolver.keymgmt);

    switch (type) {
    case OSSL_EC2_INFO_BACKEND:
        return path.backend;
    case OSSL_EC2_INFO_ISA:
        return path.isa;
    case OSSL_EC2_INFO_SPLIT:
        return path.split;
    case OSSL_EC2_INFO_REASON:
        return path.reason;
    case OSSL_EC2_INFO_SINGLE_ISA:
        return path.single_isa;
    /* series: begin pool-api */
    case OSSL_EC2_INFO_POOL:
        return path.pool;
    case OSSL_EC2_INFO_POOL_REASON:
        return path.pool_reason;
    case OSSL_EC2_INFO_SNAPSHOT_SIGNAL:
        return path.signal;
        /* series: end */
    }
    ERR_raise(ERR_LIB_EC, EC_R_INVALID_ARGUMENT);
    return NULL;
}
