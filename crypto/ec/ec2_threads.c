/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Threads, within the quota of OSSL_set_max_threads().
 *
 * ossl_crypto_thread_start() waits while the quota is used up.  That is for ever
 * if the caller is itself a worker, or the child of a fork that caught one
 * running.  So threads are reserved here without waiting.
 *
 * Starting a thread takes a third of a large curve's verification, so a context
 * keeps one parked, its partner.  The partner runs only the curve layer, on
 * public values, and counts against the quota only while it is lent.
 */

#include "ec2_local.h"
#include "internal/thread.h"

#ifdef OPENSSL_NO_DEFAULT_THREAD_POOL

size_t ossl_ec2_threads_reserve(OSSL_LIB_CTX *libctx, size_t wanted)
{
    return 0;
}

void ossl_ec2_threads_release(OSSL_LIB_CTX *libctx, size_t count)
{
}

void ossl_ec2_partner_free(EC2_PARTNER *partner)
{
}

int ossl_ec2_verify_with_partner_var(OSSL_LIB_CTX *libctx, const EC2_SINGLE *e,
    const EC2_SCALAR *r, const EC2_SCALAR *s, const EC2_SCALAR *z,
    const EC2_POINT *q)
{
    return ossl_ec2_ecdsa_verify_var(e, r, s, z, q);
}

uint64_t ossl_ec2_partner_parts(OSSL_LIB_CTX *libctx)
{
    return 0;
}

#else

/* In smaller fields the work is over before a sleeping thread has woken. */
#define MIN_SHARED_DEGREE 409

/* The caller polls for about as long as it would take to sleep and be woken. */
#define POLLS 50000

/*
 * A partner that wakes too late, or on the caller's own core, only slows the call
 * down.  Virtual machines do that for long stretches, so it then sits out this
 * many calls.
 */
#define REST 15

/* A fork may have left the lock held, so this does not wait for that either. */
size_t ossl_ec2_threads_reserve(OSSL_LIB_CTX *libctx, size_t wanted)
{
    OSSL_LIB_CTX_THREADS *quota = OSSL_LIB_CTX_GET_THREADS(libctx);
    uint64_t spare;

    if (quota == NULL || !ossl_crypto_mutex_try_lock(quota->lock))
        return 0;
    spare = quota->max_threads > quota->active_threads
        ? quota->max_threads - quota->active_threads
        : 0;
    if (wanted > spare)
        wanted = (size_t)spare;
    quota->active_threads += wanted;
    ossl_crypto_mutex_unlock(quota->lock);
    return wanted;
}

void ossl_ec2_threads_release(OSSL_LIB_CTX *libctx, size_t count)
{
    OSSL_LIB_CTX_THREADS *quota = OSSL_LIB_CTX_GET_THREADS(libctx);

    if (count == 0)
        return;
    ossl_crypto_mutex_lock(quota->lock);
    quota->active_threads -= count;
    ossl_crypto_condvar_broadcast(quota->cond_finished);
    ossl_crypto_mutex_unlock(quota->lock);
}

enum {
    IDLE,
    OFFERED,
    WORKING,
    QUITTING
};

/*
 * Lives in a wipe-on-fork page.  A child has no partner thread, and finds no
 * trace of one here: it neither waits for it nor touches its lock.
 */
struct ec2_partner_st {
    int lent; /* to one caller at a time, who alone may start the thread */
    CRYPTO_THREAD *thread;
    CRYPTO_MUTEX *lock;
    CRYPTO_CONDVAR *changed;
    int state; /* changes under the lock; the caller polls it without */
    EC2_VERIFICATION *job;
    int core; /* on which it took the last job */
    int resting; /* the calls that it still sits out; the borrower's to change */
    uint64_t parts;
};

static int state_of(const EC2_PARTNER *partner)
{
    return __atomic_load_n(&partner->state, __ATOMIC_ACQUIRE);
}

static void set_state(EC2_PARTNER *partner, int state)
{
    __atomic_store_n(&partner->state, state, __ATOMIC_RELEASE);
}

static void announce(EC2_PARTNER *partner, int state)
{
    ossl_crypto_mutex_lock(partner->lock);
    set_state(partner, state);
    ossl_crypto_mutex_unlock(partner->lock);
    ossl_crypto_condvar_broadcast(partner->changed);
}

static CRYPTO_THREAD_RETVAL partner_main(void *arg)
{
    EC2_PARTNER *partner = arg;

    for (;;) {
        ossl_crypto_mutex_lock(partner->lock);
        while (state_of(partner) == IDLE)
            ossl_crypto_condvar_wait(partner->changed, partner->lock);
        if (state_of(partner) == QUITTING)
            break;
        set_state(partner, WORKING);
        partner->parts++;
        partner->core = ossl_ec2_os_core();
        ossl_crypto_mutex_unlock(partner->lock);
        ossl_ec2_verify_part_var(partner->job, 1);
        announce(partner, IDLE);
    }
    ossl_crypto_mutex_unlock(partner->lock);
    return 1;
}

void ossl_ec2_partner_free(EC2_PARTNER *partner)
{
    if (partner == NULL)
        return;
    if (partner->thread != NULL) {
        announce(partner, QUITTING);
        ossl_crypto_thread_native_join(partner->thread, NULL);
        ossl_crypto_thread_native_clean(partner->thread);
    }
    ossl_crypto_condvar_free(&partner->changed);
    ossl_crypto_mutex_free(&partner->lock);
    ossl_ec2_os_pages_free(partner, sizeof(*partner));
}

static EC2_PARTNER *find_partner(OSSL_LIB_CTX *libctx)
{
    EC2_PARTNER **slot = ossl_ec2_partner_slot(libctx), *partner, *mine;

    if (slot == NULL)
        return NULL;
    if ((partner = __atomic_load_n(slot, __ATOMIC_ACQUIRE)) != NULL
        || (mine = ossl_ec2_os_pages_new(sizeof(*mine))) == NULL)
        return partner;
    if (__atomic_compare_exchange_n(slot, &partner, mine, 0, __ATOMIC_ACQ_REL,
            __ATOMIC_ACQUIRE))
        return mine;
    ossl_ec2_partner_free(mine);
    return partner;
}

static void give_back(EC2_PARTNER *partner)
{
    __atomic_store_n(&partner->lent, 0, __ATOMIC_RELEASE);
}

static EC2_PARTNER *borrow(OSSL_LIB_CTX *libctx)
{
    EC2_PARTNER *partner = find_partner(libctx);

    if (partner == NULL || __atomic_exchange_n(&partner->lent, 1, __ATOMIC_ACQUIRE))
        return NULL;
    if (partner->resting > 0) {
        partner->resting--;
        give_back(partner);
        return NULL;
    }
    if (partner->thread != NULL)
        return partner;
    ERR_set_mark();
    if (partner->lock == NULL)
        partner->lock = ossl_crypto_mutex_new();
    if (partner->changed == NULL)
        partner->changed = ossl_crypto_condvar_new();
    if (partner->lock != NULL && partner->changed != NULL)
        partner->thread = ossl_crypto_thread_native_start(partner_main, partner, 1);
    ERR_pop_to_mark();
    if (partner->thread != NULL)
        return partner;
    give_back(partner);
    return NULL;
}

/* Returns 0 if the partner has not even begun, and now never will. */
static int collect(EC2_PARTNER *partner)
{
    int polls = POLLS, done;

    while (state_of(partner) == WORKING && polls-- > 0)
        continue;
    if (state_of(partner) == IDLE)
        return 1;
    ossl_crypto_mutex_lock(partner->lock);
    while (state_of(partner) == WORKING)
        ossl_crypto_condvar_wait(partner->changed, partner->lock);
    done = state_of(partner) == IDLE;
    set_state(partner, IDLE);
    ossl_crypto_mutex_unlock(partner->lock);
    return done;
}

int ossl_ec2_verify_with_partner_var(OSSL_LIB_CTX *libctx, const EC2_SINGLE *e,
    const EC2_SCALAR *r, const EC2_SCALAR *s, const EC2_SCALAR *z,
    const EC2_POINT *q)
{
    const size_t reserved = e->curve->field->m >= MIN_SHARED_DEGREE
        ? ossl_ec2_threads_reserve(libctx, 1)
        : 0;
    EC2_PARTNER *partner = reserved > 0 ? borrow(libctx) : NULL;
    EC2_VERIFICATION job;
    int helped;

    ossl_ec2_verify_begin_var(&job, e, r, s, z, q, partner != NULL ? 2 : 1);
    if (partner != NULL) {
        partner->job = &job;
        announce(partner, OFFERED);
    }
    ossl_ec2_verify_part_var(&job, 0);
    helped = partner != NULL && collect(partner);
    if (partner != NULL) {
        if (!helped || (partner->core >= 0 && partner->core == ossl_ec2_os_core()))
            partner->resting = REST;
        give_back(partner);
    }
    if (!helped)
        ossl_ec2_verify_part_var(&job, 1);
    if (reserved > 0)
        ossl_ec2_threads_release(libctx, reserved);
    return ossl_ec2_verify_end_var(&job);
}

uint64_t ossl_ec2_partner_parts(OSSL_LIB_CTX *libctx)
{
    EC2_PARTNER **slot = ossl_ec2_partner_slot(libctx);

    return slot != NULL && *slot != NULL ? (*slot)->parts : 0;
}

#endif
