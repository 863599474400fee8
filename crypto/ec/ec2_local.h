/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The glue between OpenSSL and the curve layer in ec2/.  Only the files that
 * include this header know both BIGNUMs and fixed-width words.
 */

#ifndef OSSL_CRYPTO_EC_EC2_LOCAL_H
#define OSSL_CRYPTO_EC_EC2_LOCAL_H

#include "internal/deprecated.h"

#include <openssl/err.h>
#include <openssl/objects.h>
#include "crypto/ec2.h"
#include "internal/nelem.h"
#include "ec_local.h"
#include "ec2/isa.h"

/* ec2_config.c: what the CPU and the user allow, for the whole process */

/* A set of back ends for batches, or one of these. */
#define EC2_BACKEND_LEGACY 0
#define EC2_BACKEND_AUTO (EC2_BITSLICE | EC2_CLMUL)

typedef enum {
    EC2_POOL_OFF,
    EC2_POOL_AUTO,
    EC2_POOL_ALWAYS
} EC2_POOL_MODE;

/* The setters override the environment.  A CPU can only be narrowed. */
int ossl_ec2_backend(void);
void ossl_ec2_set_backend(int backend);
EC2_POOL_MODE ossl_ec2_pool_mode(void);
void ossl_ec2_set_pool_mode(EC2_POOL_MODE mode);
unsigned int ossl_ec2_cpu(void);
void ossl_ec2_set_cpu(unsigned int mask);

/* ec2_convert.c: constant time, but for what each says that it reveals */

/* r = |a|.  Returns 0, and so reveals, that it has more than |bits| bits. */
int ossl_ec2_bn_to_words(uint64_t *r, size_t words, const BIGNUM *a, size_t bits);
/* Whether |a| = b, which is all that it reveals. */
int ossl_ec2_bn_equals(const BIGNUM *a, const uint64_t *b, size_t words);
/* The words that can hold any BIGNUM with as many limbs as a. */
size_t ossl_ec2_bn_words(const BIGNUM *a);
/* Reveals the number of limbs, as every BIGNUM does. */
int ossl_ec2_bn_from_words(BIGNUM *r, const uint64_t *a, size_t words);
/* Keeps leading zero limbs, like the bn_*_fixed_top functions. */
int ossl_ec2_bn_from_words_fixed_top(BIGNUM *r, const uint64_t *a, size_t words);
/* Returns NULL if memory, or the size of BIGNUM's limbs, does not allow. */
BN_MONT_CTX *ossl_ec2_mont_ctx_new(const EC2_MODULUS *n);

/* Returns 0 unless the point is infinity, or affine with reduced coordinates. */
int ossl_ec2_point_to_words(const EC2_FIELD *field, EC2_POINT *r,
    const EC_POINT *p);
/* Reveals whether the point is infinity, and its numbers of limbs. */
int ossl_ec2_point_from_words(const EC2_FIELD *field, EC_POINT *r,
    const EC2_POINT *p);

/*
 * Ends a call that handled secrets: burns the stack and, where the compiler can,
 * clears the registers, which a signal or lazy binding would write to memory.
 */
void ossl_ec2_scrub(void);

/* ec2_group.c: parameters, never names, select a path */

/* A group as the curve layer sees it. */
typedef struct {
    EC2_SINGLE e;
    EC2_CURVE curve; /* where e.curve points, unless the group is built in */
    EC2_FIELD field;
} EC2_VIEW;

/* Each of these returns NULL or 0 where the legacy code must serve. */

/* The built-in curve whose (f, a, b, Gx, Gy, n, h) all equal the group's. */
const EC2_CURVE *ossl_ec2_builtin(const EC_GROUP *group);
const EC2_FIELD *ossl_ec2_builtin_field(const EC_GROUP *group);
/* Good for sums and products, even if the polynomial is reducible. */
int ossl_ec2_view_ring(EC2_VIEW *view, const EC_GROUP *group);
/* Makes such a view good for all arithmetic that needs no order. */
int ossl_ec2_view_prove(EC2_VIEW *view);
/* Returns 0 unless the point is infinity, or reduced and on the curve. */
int ossl_ec2_load_point(const EC2_SINGLE *e, EC2_POINT *r, const EC_POINT *p);

/* The fastest ISA for single operations on a curve, and no table yet. */
void ossl_ec2_single(EC2_SINGLE *e, const EC2_CURVE *curve);
/* Whether the group has the curve's f, a, b, Gx, Gy and n. */
int ossl_ec2_group_is(const EC_GROUP *group, const EC2_CURVE *curve);

/* ec2_table.c: tables on the heap */

typedef struct ec2_owned_table_st {
    EC2_TABLE table;
    size_t size; /* of the allocation that starts here */
} EC2_OWNED_TABLE;

/* Returns NULL, and raises no error, if memory is short. */
EC2_OWNED_TABLE *ossl_ec2_table_new(const EC2_SINGLE *e, const EC2_POINT *p,
    int window, int for_batches);
void ossl_ec2_table_free(EC2_OWNED_TABLE *table);

/* For a caller-built group: EC_GROUP_precompute_mult() and what it leaves. */
int ossl_ec2_group_precompute(EC_GROUP *group, BN_CTX *ctx);
int ossl_ec2_group_precomputed(EC2_SINGLE *e, const EC_GROUP *group);
int ossl_ec2_group_share_table(EC_GROUP *dest, const EC_GROUP *src);
void ossl_ec2_group_drop_table(EC_GROUP *group);

/* Returns the first EC2_ALIGN boundary in memory that has that much to spare. */
static ossl_unused ossl_inline void *ec2_align(void *memory)
{
    return (unsigned char *)memory + (0 - (uintptr_t)memory) % EC2_ALIGN;
}

/* ec2_context.c: what the threads of a library context share */

/* A table costs about as much as this many multiplications without one. */
#define EC2_USES_BEFORE_TABLE 8

/* Sets e->table for a built-in curve, once the curve has been used that often. */
void ossl_ec2_find_table(OSSL_LIB_CTX *libctx, EC2_SINGLE *e);
/* The same for verification, which in time gets a wider table. */
void ossl_ec2_find_public_table(OSSL_LIB_CTX *libctx, EC2_SINGLE *e);
/* Returns NULL if memory is short. */
const EC2_TABLE *ossl_ec2_batch_table(OSSL_LIB_CTX *libctx,
    const EC2_CURVE *curve, int window);

typedef struct ec2_pools_st EC2_POOLS;

/* The calling thread's pools; NULL if it has none, or none can be made. */
EC2_POOLS *ossl_ec2_thread_pools(OSSL_LIB_CTX *libctx, int create);

/* Random words that a thread has drawn ahead, to blind coordinates with. */
typedef struct {
    size_t left;
    uint64_t words[64];
} EC2_BLINDS;

/* Returns NULL if the thread can keep none. */
EC2_BLINDS *ossl_ec2_thread_blinds(OSSL_LIB_CTX *libctx);

/* ec2_threads.c: threads, within the quota of OSSL_set_max_threads() */

/* Returns how many of them could be had without waiting. */
size_t ossl_ec2_threads_reserve(OSSL_LIB_CTX *libctx, size_t wanted);
void ossl_ec2_threads_release(OSSL_LIB_CTX *libctx, size_t count);

/* A context's second thread for single verifications. */
typedef struct ec2_partner_st EC2_PARTNER;

/* Where ec2_context.c keeps it; NULL on error. */
EC2_PARTNER **ossl_ec2_partner_slot(OSSL_LIB_CTX *libctx);
void ossl_ec2_partner_free(EC2_PARTNER *partner);
/* Like ossl_ec2_ecdsa_verify_var(), on two threads where allowed and faster. */
int ossl_ec2_verify_with_partner_var(OSSL_LIB_CTX *libctx, const EC2_SINGLE *e,
    const EC2_SCALAR *r, const EC2_SCALAR *s, const EC2_SCALAR *z,
    const EC2_POINT *q);
/* How many parts the partner has done, for tests and benchmarks. */
uint64_t ossl_ec2_partner_parts(OSSL_LIB_CTX *libctx);

/* ec2_random.c */

/* A random element for ossl_ec2_mul(). */
int ossl_ec2_random_blind(OSSL_LIB_CTX *libctx, const EC2_FIELD *field,
    uint64_t *blind);
/* Whether private random bytes come from an ordinary DRBG of OpenSSL's. */
int ossl_ec2_random_is_stock(OSSL_LIB_CTX *libctx);
/*
 * Draws uniform scalars in [1, n - 1], through |len| bytes of scratch that hold
 * at least one.  |fresh| mixes in the kernel's entropy, and needs a stock DRBG.
 */
int ossl_ec2_random_scalars(OSSL_LIB_CTX *libctx, const EC2_MODULUS *n,
    EC2_SCALAR *k, size_t count, int fresh, void *scratch, size_t len);

/* ec2_run.c: a batch of k * G on the tuned back end */

typedef struct {
    const EC2_ISA *isa;
    int window;
    EC2_BATCH batch;
    const EC2_TABLE *table;
    /* batch.size of each */
    EC2_SCALAR *k, *k_inverse;
    EC2_POINT *points;
} EC2_RUN;

/* Takes the window and size that were tuned for a built-in curve on this ISA. */
void ossl_ec2_run_init(EC2_RUN *run, const EC2_CURVE *curve, const EC2_ISA *isa);
/*
 * Chooses the ISA, window and size for a built-in curve.  Returns 0 if the user
 * named no back end and single operations are faster.
 */
int ossl_ec2_run_plan(EC2_RUN *run, const EC2_CURVE *curve);
size_t ossl_ec2_run_memory(const EC2_RUN *run);
/*
 * Lends the run that much memory, on an EC2_ALIGN boundary, for the caller to
 * wipe.  Returns 0 if there is no memory for the table.
 */
int ossl_ec2_run_attach(EC2_RUN *run, OSSL_LIB_CTX *libctx, void *memory);
/* From k[i]: points[i] = k[i] * G */
void ossl_ec2_run_keys(const EC2_RUN *run, size_t count);
/* From k[i]: k_inverse[i] in Montgomery form, and then r in place of k[i] */
void ossl_ec2_run_nonces(const EC2_RUN *run, size_t count);

/* ec2_batch.c: the pools */

typedef enum {
    EC2_KEYS, /* entries are (d, x, y) */
    EC2_NONCES /* entries are (1 / k in Montgomery form, r) */
} EC2_KIND;

typedef struct ec2_pool_st EC2_POOL;

/*
 * Takes an entry and returns 1; the caller wipes it.  Or returns 0, leaving the
 * error queue alone: the caller then serves itself, and passes *pool to
 * ossl_ec2_pool_served() when it is done.
 */
int ossl_ec2_pool_take(OSSL_LIB_CTX *libctx, const EC2_CURVE *curve,
    EC2_KIND kind, EC2_SCALAR entry[3], EC2_POOL **pool);
void ossl_ec2_pool_served(EC2_POOL *pool);
/* Between a call with 1 and its call with 0, this thread takes no entry. */
void ossl_ec2_pool_bypass(int on);

EC2_POOLS *ossl_ec2_pools_new(void);
void ossl_ec2_pools_free(EC2_POOLS *pools);

typedef struct {
    uint64_t taken; /* entries, since the thread first used the context */
    uint64_t refills;
    size_t entry_bytes; /* mapped now */
    size_t scratch_bytes;
} EC2_POOL_STATS;

/* Of the calling thread. */
void ossl_ec2_pool_stats(OSSL_LIB_CTX *libctx, EC2_POOL_STATS *stats);

/* ec2_os.c: what the pools and the partner need of the kernel */

typedef struct {
    uint64_t boot, wall; /* in nanoseconds */
} EC2_TIME;

typedef int EC2_CLOCK_FN(EC2_TIME *now);

int ossl_ec2_os_time(EC2_TIME *now);
/* For tests, before they start threads.  NULL restores the system's clocks. */
void ossl_ec2_os_set_clock(EC2_CLOCK_FN *clock_fn);
int ossl_ec2_os_entropy(unsigned char *out, size_t len);
/*
 * Zeroed pages that a child process gets zeroed, and that stay out of core
 * dumps; NULL wherever that cannot be relied on.  The caller wipes them.
 */
void *ossl_ec2_os_pages_new(size_t len);
void ossl_ec2_os_pages_free(void *pages, size_t len);
/* The core that this thread is running on, or -1. */
int ossl_ec2_os_core(void);

/* ec2_mul.c and ec2_ecdsa.c: slots of the method */

int ossl_ec2_points_mul(const EC_GROUP *group, EC_POINT *r, const BIGNUM *scalar,
    size_t num, const EC_POINT *points[], const BIGNUM *scalars[], BN_CTX *ctx);
int ossl_ec2_compute_key(unsigned char **out, size_t *out_len,
    const EC_POINT *peer, const EC_KEY *key);
int ossl_ec2_generate_key(EC_KEY *key);
ECDSA_SIG *ossl_ec2_sign_sig(const unsigned char *digest, int len,
    const BIGNUM *k_inverse, const BIGNUM *r, EC_KEY *key);
int ossl_ec2_verify_sig(const unsigned char *digest, int len,
    const ECDSA_SIG *sig, EC_KEY *key);
int ossl_ec2_inverse_mod_ord(const EC_GROUP *group, BIGNUM *r, const BIGNUM *a,
    BN_CTX *ctx);

/* What those slots are made of. */

/* r = k * G for k < n, on a built-in curve or one with its own table. */
int ossl_ec2_times_generator(const EC2_SINGLE *e, OSSL_LIB_CTX *libctx,
    EC2_POINT *r, const EC2_SCALAR *k, int flags);
/* Returns 0 if a is missing, negative, or longer than n->words words. */
int ossl_ec2_load_scalar(const EC2_MODULUS *n, EC2_SCALAR *r, const BIGNUM *a);
/* Returns 0 unless r and s are both in [1, n - 1]. */
int ossl_ec2_load_sig_var(const EC2_MODULUS *n, EC2_SCALAR *r, EC2_SCALAR *s,
    const ECDSA_SIG *sig);
/* Gives a key on a built-in curve the pair (d, q), reusing its objects. */
int ossl_ec2_key_set(EC_KEY *key, const EC2_CURVE *curve, const EC2_SCALAR *d,
    const EC2_POINT *q);

#endif
