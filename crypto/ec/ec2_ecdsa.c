/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Key generation and ECDSA on built-in curves.  Everything else goes to the
 * stock code, which comes back for its multiplications.
 */

#include "ec2_local.h"
#include "crypto/bn.h"

/* As many as the stock code makes; only a broken generator needs a second. */
#define MAX_SIGN_ATTEMPTS 10

int ossl_ec2_key_set(EC_KEY *key, const EC2_CURVE *curve, const EC2_SCALAR *d,
    const EC2_POINT *q)
{
    BIGNUM *priv = key->priv_key != NULL ? key->priv_key : BN_secure_new();
    EC_POINT *pub = key->pub_key != NULL ? key->pub_key : EC_POINT_new(key->group);

    if (priv != NULL && pub != NULL && ossl_ec2_bn_from_words(priv, d->w, curve->n.words)
        && ossl_ec2_point_from_words(curve->field, pub, q)) {
        key->priv_key = priv;
        key->pub_key = pub;
        key->dirty_cnt++;
        return 1;
    }
    /* As on stock, a failure leaves a pair that cannot be taken for valid. */
    if (key->priv_key != NULL)
        BN_clear(priv);
    else
        BN_clear_free(priv);
    if (key->pub_key != NULL)
        EC_POINT_set_to_infinity(key->group, pub);
    else
        EC_POINT_free(pub);
    return 0;
}

/*
 * When the stock code fails, it frees the objects that the key came with and
 * leaves the key pointing at them.  So it is never shown any.
 */
static int generate_singly(EC_KEY *key)
{
    BIGNUM *priv = key->priv_key;
    EC_POINT *pub = key->pub_key;
    int ok;

    key->priv_key = NULL;
    key->pub_key = NULL;
    ok = ossl_ec_key_simple_generate_key(key);
    if (priv != NULL) {
        ok = ok && BN_copy(priv, key->priv_key) != NULL;
        BN_clear_free(key->priv_key);
        key->priv_key = priv;
    }
    if (pub != NULL) {
        ok = ok && EC_POINT_copy(pub, key->pub_key);
        EC_POINT_free(key->pub_key);
        key->pub_key = pub;
    }
    if (!ok) {
        BN_clear(key->priv_key);
        if (key->pub_key != NULL)
            EC_POINT_set_to_infinity(key->group, key->pub_key);
    }
    return ok;
}

int ossl_ec2_generate_key(EC_KEY *key)
{
    const EC2_CURVE *curve = ossl_ec2_builtin(key->group);
    EC2_POOL *pool = NULL;
    EC2_SCALAR entry[3];
    EC2_POINT q;
    int ok;

    if (curve == NULL || (key->flags & EC_FLAG_SM2_RANGE) != 0
        || (key->pub_key != NULL && !ec_point_is_compat(key->pub_key, key->group))
        || !ossl_ec2_pool_take(key->libctx, curve, EC2_KEYS, entry, &pool)) {
        ok = generate_singly(key);
        ossl_ec2_pool_served(pool);
        return ok;
    }
    memcpy(q.x, entry[1].w, sizeof(q.x));
    memcpy(q.y, entry[2].w, sizeof(q.y));
    q.infinity = 0;
    EC2_DECLASSIFY(&q, sizeof(q)); /* a public key */
    ok = ossl_ec2_key_set(key, curve, &entry[0], &q);
    ec2_wipe(entry, sizeof(entry));
    ossl_ec2_scrub();
    return ok;
}

/* Stock's nonce, which hashes the key and the digest with the random bytes. */
static int hedged_nonce(const EC_KEY *key, const EC2_MODULUS *n, EC2_SCALAR *k,
    const unsigned char *digest, int len)
{
    BN_CTX *ctx = BN_CTX_new_ex(key->libctx);
    BIGNUM *nonce = BN_secure_new();
    const int ok = ctx != NULL && nonce != NULL
        && ossl_bn_gen_dsa_nonce_fixed_top(nonce, key->group->order, key->priv_key,
            digest, len, ctx)
        && ossl_ec2_bn_to_words(k->w, n->words, nonce, n->bits);

    BN_clear_free(nonce);
    BN_CTX_free(ctx);
    if (!ok)
        ERR_raise(ERR_LIB_EC, EC_R_RANDOM_NUMBER_GENERATION_FAILED);
    EC2_SECRET(k, sizeof(*k));
    return ok;
}

/* Computes what a pool would hold.  A nonce of 0 gives r = 0, and is retried. */
static int single_entry(const EC_KEY *key, const EC2_CURVE *curve,
    EC2_SCALAR entry[3], const unsigned char *digest, int len)
{
    EC2_SCALAR *k = &entry[2];
    EC2_SINGLE e;
    EC2_POINT p;

    ossl_ec2_single(&e, curve);
    if (!hedged_nonce(key, &curve->n, k, digest, len)
        || !ossl_ec2_times_generator(&e, key->libctx, &p, k, EC2_X_ONLY))
        return 0;
    ossl_ec2_scalar_inv_batch(&curve->n, &entry[0], k, 1);
    ossl_ec2_ecdsa_r(curve, &entry[1], &p);
    ec2_wipe(&p, sizeof(p));
    return 1;
}

static ECDSA_SIG *sig_new(const EC2_MODULUS *n, const EC2_SCALAR *r,
    const EC2_SCALAR *s)
{
    ECDSA_SIG *sig = ECDSA_SIG_new();

    if (sig == NULL || (sig->r = BN_new()) == NULL || (sig->s = BN_new()) == NULL
        || !ossl_ec2_bn_from_words(sig->r, r->w, n->words)
        || !ossl_ec2_bn_from_words(sig->s, s->w, n->words)) {
        ERR_raise(ERR_LIB_EC, ERR_R_ECDSA_LIB);
        ECDSA_SIG_free(sig);
        return NULL;
    }
    return sig;
}

int ossl_ec2_load_scalar(const EC2_MODULUS *n, EC2_SCALAR *r, const BIGNUM *a)
{
    return a != NULL && !BN_is_negative(a)
        && ossl_ec2_bn_to_words(r->w, n->words, a, 64 * (size_t)n->words);
}

static int sign_with(const EC_KEY *key, const EC2_CURVE *curve, const EC2_SCALAR *d,
    const unsigned char *digest, int len, EC2_SCALAR *r, EC2_SCALAR *s)
{
    const EC2_MODULUS *n = &curve->n;
    EC2_SCALAR entry[3], z;
    EC2_POOL *pool = NULL;
    int attempts, ok = 0;

    /* The digest is fixed before the pool looks at its clocks. */
    ossl_ec2_ecdsa_digest(n, &z, digest, len);
    for (attempts = 0; !ok && attempts < MAX_SIGN_ATTEMPTS; attempts++) {
        if (((key->flags & EC_FLAG_SM2_RANGE) != 0
                || !ossl_ec2_pool_take(key->libctx, curve, EC2_NONCES, entry, &pool))
            && !single_entry(key, curve, entry, digest, len))
            break;
        *r = entry[1];
        ossl_ec2_ecdsa_s(n, s, &entry[0], r, d, &z);
        /* They are the signature, or else tell only that a nonce was dropped. */
        EC2_DECLASSIFY(r, sizeof(*r));
        EC2_DECLASSIFY(s, sizeof(*s));
        ok = (ec2_words_zero(r->w, n->words) | ec2_words_zero(s->w, n->words)) == 0;
    }
    if (!ok && attempts == MAX_SIGN_ATTEMPTS)
        ERR_raise(ERR_LIB_EC, EC_R_TOO_MANY_RETRIES);
    ec2_wipe(entry, sizeof(entry));
    ossl_ec2_scrub();
    ossl_ec2_pool_served(pool);
    return ok;
}

/* |curve| is the key's, or NULL if that is not built in. */
static int sign(const EC_KEY *key, const EC2_CURVE *curve,
    const unsigned char *digest, int len, EC2_SCALAR *r, EC2_SCALAR *s)
{
    EC2_SCALAR d;
    int ret = OSSL_EC2_DECLINED;

    if (curve != NULL && digest != NULL && len >= 0
        && ossl_ec2_load_scalar(&curve->n, &d, key->priv_key))
        ret = sign_with(key, curve, &d, digest, len, r, s);
    ec2_wipe(&d, sizeof(d));
    return ret;
}

/* RFC 6979 arrives here like a caller's own nonce, with k_inverse and r given. */
ECDSA_SIG *ossl_ec2_sign_sig(const unsigned char *digest, int len,
    const BIGNUM *k_inverse, const BIGNUM *given_r, EC_KEY *key)
{
    const EC2_CURVE *curve = ossl_ec2_builtin(key->group);
    EC2_SCALAR r, s;
    int ret;

    if ((k_inverse != NULL && given_r != NULL)
        || (ret = sign(key, curve, digest, len, &r, &s)) == OSSL_EC2_DECLINED)
        return ossl_ecdsa_simple_sign_sig(digest, len, k_inverse, given_r, key);
    return ret ? sig_new(&curve->n, &r, &s) : NULL;
}

/* A caller's own EC_KEY_METHOD may have replaced only the step that this skips. */
int ossl_ec2_sign_der(const unsigned char *digest, int len, unsigned char *sig,
    unsigned int *sig_len, EC_KEY *key)
{
    const EC2_CURVE *curve = ossl_ec2_builtin(key->group);
    EC2_SCALAR r, s;
    int ret;

    if (key->meth->sign_sig != ossl_ecdsa_sign_sig
        || (ret = sign(key, curve, digest, len, &r, &s)) == OSSL_EC2_DECLINED)
        return OSSL_EC2_DECLINED;
    *sig_len = ret ? (unsigned int)ossl_ec2_der_encode_var(sig, &curve->n, &r, &s) : 0;
    return ret;
}

int ossl_ec2_load_sig_var(const EC2_MODULUS *n, EC2_SCALAR *r, EC2_SCALAR *s,
    const ECDSA_SIG *sig)
{
    return sig != NULL
        && ossl_ec2_load_scalar(n, r, sig->r) && ossl_ec2_scalar_in_range(n, r) != 0
        && ossl_ec2_load_scalar(n, s, sig->s) && ossl_ec2_scalar_in_range(n, s) != 0;
}

/* Whatever deserves an error is left to the stock code to report. */
static int verify_var(const EC_KEY *key, const EC2_CURVE *curve,
    const unsigned char *digest, int len, const EC2_SCALAR *r, const EC2_SCALAR *s)
{
    EC2_SCALAR z;
    EC2_SINGLE e;
    EC2_POINT q;
    int verdict;

    ossl_ec2_single(&e, curve);
    if (digest == NULL || len < 0 || key->pub_key == NULL
        || !ec_point_is_compat(key->pub_key, key->group)
        || !ossl_ec2_load_point(&e, &q, key->pub_key) || q.infinity != 0)
        return OSSL_EC2_DECLINED;
    ossl_ec2_find_public_table(key->libctx, &e);
    ossl_ec2_ecdsa_digest(&curve->n, &z, digest, len);
    verdict = ossl_ec2_verify_with_partner_var(key->libctx, &e, r, s, &z, &q);
    return verdict >= 0 ? verdict : OSSL_EC2_DECLINED;
}

int ossl_ec2_verify_sig(const unsigned char *digest, int len,
    const ECDSA_SIG *sig, EC_KEY *key)
{
    const EC2_CURVE *curve = ossl_ec2_builtin(key->group);
    EC2_SCALAR r, s;
    int verdict;

    if (curve == NULL || !ossl_ec2_load_sig_var(&curve->n, &r, &s, sig)
        || (verdict = verify_var(key, curve, digest, len, &r, &s)) == OSSL_EC2_DECLINED)
        return ossl_ecdsa_simple_verify_sig(digest, len, sig, key);
    return verdict;
}

int ossl_ec2_verify_der(const unsigned char *digest, int len,
    const unsigned char *sig, int sig_len, EC_KEY *key)
{
    const EC2_CURVE *curve = ossl_ec2_builtin(key->group);
    EC2_SCALAR r, s;

    if (curve == NULL || key->meth->verify_sig != ossl_ecdsa_verify_sig || sig_len < 0
        || !ossl_ec2_der_decode_var(&curve->n, &r, &s, sig, sig_len))
        return OSSL_EC2_DECLINED;
    return verify_var(key, curve, digest, len, &r, &s);
}

int ossl_ec2_inverse_mod_ord(const EC_GROUP *group, BIGNUM *r, const BIGNUM *a,
    BN_CTX *ctx)
{
    const EC2_CURVE *curve = ossl_ec2_builtin(group);
    EC2_SCALAR t;
    int ok;

    /* The stock code wants a fixed top of exactly the order's limbs. */
    if (curve != NULL
        && bn_get_top(group->order) * BN_BITS2 == 64 * curve->n.words
        && ossl_ec2_load_scalar(&curve->n, &t, a)) {
        ossl_ec2_scalar_reduce(&curve->n, &t, t.w, curve->n.words);
        ossl_ec2_scalar_inv(&curve->n, &t, &t);
        ossl_ec2_burn_stack();
        ok = ossl_ec2_bn_from_words_fixed_top(r, t.w, curve->n.words);
    } else {
        ok = ossl_ec_simple_inverse_mod_ord(group, r, a, ctx);
    }
    ec2_wipe(&t, sizeof(t));
    return ok;
}
