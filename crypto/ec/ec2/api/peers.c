/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "peers.h"
#include "../curve/batch.h"
#include "../method/group.h"

/* In place of a y_bit: the point has its y. */
#define HAS_Y (-1)

/* Returns 0 unless the element is reduced. */
static int load_coordinate(const EC2_FIELD *field, EC2_ELEMENT *r, const unsigned char *in,
    size_t len)
{
    memset(r, 0, sizeof(*r));
    ossl_ec2_words_from_bytes(r->w, field->words, in, len);
    return in[0] >> (field->m - 8 * (len - 1)) == 0;
}

/* SEC 1, section 2.3.4, as far as it needs no arithmetic. */
static int load_encoded_var(EC2_POINT *p, int8_t *y_bit, const EC2_REQUEST *request)
{
    const EC2_FIELD *field = request->curve->field;
    const unsigned char *in = request->point;
    const size_t len = (field->m + 7) / 8;

    p->infinity = 0;
    if (request->point_len == 1 + len && (in[0] & ~1) == POINT_CONVERSION_COMPRESSED) {
        *y_bit = in[0] & 1;
        return load_coordinate(field, &p->x, in + 1, len);
    }
    *y_bit = HAS_Y;
    return request->point_len == 1 + 2 * len && in[0] == POINT_CONVERSION_UNCOMPRESSED
        && load_coordinate(field, &p->x, in + 1, len)
        && load_coordinate(field, &p->y, in + 1 + len, len);
}

/* Two names for one curve do not match, for EC_GROUP_cmp() or for us. */
static int same_group(const EC2_REQUEST *request)
{
    const EC_GROUP *own = request->key->group, *other = request->peer->group;

    return other->meth == own->meth && ossl_ec2_group_is(other, request->curve)
        && BN_cmp(own->cofactor, other->cofactor) == 0
        && (own->curve_name == 0 || other->curve_name == 0
            || own->curve_name == other->curve_name)
        && ec_point_is_compat(own->generator, own)
        && ec_point_is_compat(other->generator, own);
}

/* With validation, this passes only what EVP_PKEY_derive_set_peer() does. */
static int load_from_key_var(EC2_POINT *p, int8_t *y_bit, const EC2_REQUEST *request)
{
    const EC_POINT *point = request->peer->pub_key;

    *y_bit = HAS_Y;
    return same_group(request) && point != NULL && ec_point_is_compat(point, request->peer->group)
        && ec_point_is_compat(point, request->key->group)
        && ossl_ec2_point_to_words(request->curve->field, p, point) && p->infinity == 0;
}

size_t ossl_ec2_load_peers_var(EC2_WORKER *w, const EC2_REQUEST *requests, size_t count)
{
    EC2_POINT *p = w->job.p;
    size_t i, loaded = 0, kept = 0;

    for (i = 0; i < count; i++)
        if (requests[i].peer != NULL
                ? load_from_key_var(&p[loaded], &w->y_bits[loaded], &requests[i])
                : load_encoded_var(&p[loaded], &w->y_bits[loaded], &requests[i]))
            w->origins[loaded++] = &requests[i];
    if (loaded > 0)
        ossl_ec2_batch_validate_var(&w->job.batch, w->valid, p, w->y_bits, loaded);
    for (i = 0; i < loaded; i++)
        if (w->valid[i])
            ec2_keep_item(w, kept++, i);
    return kept;
}

/*
 * EVP_PKEY_public_check() does not test the order if the cofactor is declared as 1,
 * as it often is for DSTU 4145.  But every binary curve has a point of order 2.
 */
static int is_in_subgroup(const EVP_PKEY *peer)
{
    const EC_KEY *key;
    EC_POINT *product;
    int ok;

    if (!EVP_PKEY_is_a(peer, "EC") || EVP_PKEY_get_field_type(peer) == NID_X9_62_prime_field)
        return 1;
    if ((key = EVP_PKEY_get0_EC_KEY(peer)) == NULL)
        return 0;
    if (!BN_is_one(key->group->cofactor))
        return 1;
    ok = (product = EC_POINT_new(key->group)) != NULL
        && EC_POINT_mul(key->group, product, NULL, key->pub_key, key->group->order, NULL)
        && EC_POINT_is_at_infinity(key->group, product);
    EC_POINT_free(product);
    return ok;
}

int ossl_ec2_decode_peer(EVP_PKEY **peer, const EC2_CALL *call, const EVP_PKEY *params,
    size_t i)
{
    EVP_PKEY_CTX *ctx;
    int valid;

    *peer = NULL;
    if (!ossl_ec2_is_readable(call->points[i], call->point_lens[i])
        || (*peer = EVP_PKEY_new()) == NULL || EVP_PKEY_copy_parameters(*peer, params) <= 0)
        return -1;
    if (call->point_lens[i] == 0
        || EVP_PKEY_set1_encoded_public_key(*peer, call->points[i], call->point_lens[i]) <= 0)
        return OSSL_EC2_INVALID_POINT;
    ctx = EVP_PKEY_CTX_new_from_pkey(call->resolver.libctx, *peer, call->resolver.propq);
    if (ctx == NULL)
        return -1;
    valid = EVP_PKEY_public_check(ctx) > 0 && is_in_subgroup(*peer);
    EVP_PKEY_CTX_free(ctx);
    return valid ? 1 : OSSL_EC2_INVALID_POINT;
}
