/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include <openssl/crypto.h>
#include <openssl/err.h>
#include "../curve/mul.h"
#include "../curve/plan.h"
#include "../curve/table.h"
#include "../kernel/layout.h"
#include "key_tables.h"
#include "tables.h"

/* A counter has a key's fingerprint above the count of its uses. */
#define SETS 256
#define WAYS 4
#define COUNT_MASK (2 * EC2_USES_BEFORE_KEY_TABLE - 1)

/* A slot is read by its borrowers, or else changed by one builder. */
#define BUILDING UINT32_MAX

#define LOAD(p) __atomic_load_n(p, __ATOMIC_RELAXED)
#define STORE(p, value) __atomic_store_n(p, value, __ATOMIC_RELAXED)

typedef struct {
    EC2_TABLE table; /* first, so that a borrowed table leads to its slot */
    EC2_OWNED_TABLE *owned; /* or NULL */
    const EC2_CURVE *curve;
    EC2_POINT q;
    uint32_t borrowers; /* or BUILDING */
    uint32_t last_used; /* as a number of builds */
} SLOT;

struct ec2_key_tables_st {
    uint32_t builds;
    uint32_t tags[EC2_KEY_TABLES_MOST]; /* a hint of each slot's key, or 0 */
    SLOT slots[EC2_KEY_TABLES_MOST];
    uint32_t counters[SETS][WAYS];
};

#define SLOT_MEMORY ((EC2_KEY_TABLES_MEMORY - sizeof(EC2_KEY_TABLES)) / EC2_KEY_TABLES_MOST)

static int change(uint32_t *p, uint32_t from, uint32_t to)
{
    return __atomic_compare_exchange_n(p, &from, to, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

/* Keys that collide can keep each other from a table, and can do no more. */
static uint64_t hash_of(const EC2_SINGLE *e, const EC2_POINT *q)
{
    uint64_t hash = EC2_SINGLE_LANES * (uint64_t)e->curve->id + e->gf.ops->lanes;
    int i;

    for (i = 0; i < e->gf.field->words; i++) {
        hash = (hash ^ q->x.w[i]) * UINT64_C(0x9e3779b97f4a7c15);
        hash = (hash ^ hash >> 32 ^ q->y.w[i]) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

static int is_for(const SLOT *slot, const EC2_SINGLE *e, const EC2_POINT *q)
{
    const size_t size = e->gf.field->words * sizeof(uint64_t);

    return slot->owned != NULL && slot->curve == e->curve
        && slot->table.lanes == e->gf.ops->lanes
        && memcmp(slot->q.x.w, q->x.w, size) == 0 && memcmp(slot->q.y.w, q->y.w, size) == 0;
}

void ossl_ec2_key_table_return(const EC2_TABLE *table)
{
    if (table != NULL)
        __atomic_sub_fetch(&((SLOT *)table)->borrowers, 1, __ATOMIC_RELEASE);
}

static int borrow(SLOT *slot)
{
    uint32_t borrowers;

    while ((borrowers = LOAD(&slot->borrowers)) != BUILDING)
        if (change(&slot->borrowers, borrowers, borrowers + 1))
            return 1;
    return 0;
}

/*
 * Misra and Gries, Finding repeated elements: a key that finds no counter takes one
 * use from each key of its set.  Returns 1, and starts the count again, when the uses
 * have paid for a table.  A use that loses a race is not counted.
 */
static int has_paid(uint32_t *set, uint32_t fingerprint)
{
    uint32_t seen[WAYS];
    int i;

    for (i = 0; i < WAYS; i++) {
        seen[i] = LOAD(&set[i]);
        if ((seen[i] & ~COUNT_MASK) != fingerprint)
            continue;
        if ((seen[i] & COUNT_MASK) == EC2_USES_BEFORE_KEY_TABLE)
            return change(&set[i], seen[i], 0);
        change(&set[i], seen[i], seen[i] + 1);
        return 0;
    }
    for (i = 0; i < WAYS; i++)
        if ((seen[i] & COUNT_MASK) == 0 && change(&set[i], seen[i], fingerprint + 1))
            return 0;
    for (i = 0; i < WAYS; i++)
        if ((seen[i] & COUNT_MASK) != 0)
            change(&set[i], seen[i], seen[i] - 1);
    return 0;
}

/* Takes an empty slot, or else the one that has been idle for longest. */
static SLOT *evict(EC2_KEY_TABLES *tables)
{
    const uint32_t now = __atomic_add_fetch(&tables->builds, 1, __ATOMIC_RELAXED);
    SLOT *oldest = NULL;
    uint32_t most = 0;
    int i;

    for (i = 0; i < EC2_KEY_TABLES_MOST; i++) {
        SLOT *slot = &tables->slots[i];
        const uint32_t age = LOAD(&tables->tags[i]) == 0 ? UINT32_MAX : now - LOAD(&slot->last_used);

        if (age > most && LOAD(&slot->borrowers) == 0) {
            most = age;
            oldest = slot;
        }
    }
    if (oldest == NULL || !change(&oldest->borrowers, 0, BUILDING))
        return NULL;
    STORE(&oldest->last_used, now);
    return oldest;
}

static EC2_NOINLINE const EC2_TABLE *build_var(EC2_KEY_TABLES *tables, const EC2_SINGLE *e,
    const EC2_POINT *q, uint32_t tag)
{
    const int window = ossl_ec2_plan_public_window(e);
    EC2_OWNED_TABLE *table;
    EC2_TABLE shape;
    SLOT *slot;
    size_t size;

    size = sizeof(*table) + 2 * EC2_ALIGN + ossl_ec2_table_init(e, &shape, window);
    if (size + ec2_table_entries(&shape) * sizeof(EC2_LAMBDA) > SLOT_MEMORY
        || window >= e->curve->n.bits || !ossl_ec2_has_order_n_var(e, q)
        || (slot = evict(tables)) == NULL)
        return NULL;
    /* A child that is forked now loses the slot, and must not find a freed table in it. */
    table = __atomic_exchange_n(&slot->owned, NULL, __ATOMIC_SEQ_CST);
    STORE(&tables->tags[slot - tables->slots], 0);
    OPENSSL_free(table);
    if ((table = ossl_ec2_table_new(e, q, window)) == NULL) {
        __atomic_store_n(&slot->borrowers, 0, __ATOMIC_RELEASE);
        return NULL;
    }
    slot->table = table->table;
    slot->owned = table;
    slot->curve = e->curve;
    slot->q = *q;
    STORE(&tables->tags[slot - tables->slots], tag);
    __atomic_store_n(&slot->borrowers, 1, __ATOMIC_RELEASE);
    return &slot->table;
}

static EC2_KEY_TABLES *tables_at(EC2_KEY_TABLES **home)
{
    EC2_KEY_TABLES *tables = __atomic_load_n(home, __ATOMIC_ACQUIRE), *mine;

    if (tables != NULL)
        return tables;
    ERR_set_mark();
    mine = OPENSSL_zalloc(sizeof(*mine));
    ERR_pop_to_mark();
    if (mine == NULL
        || __atomic_compare_exchange_n(home, &tables, mine, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return mine;
    OPENSSL_free(mine);
    return tables;
}

const EC2_TABLE *ossl_ec2_key_table_borrow_var(EC2_KEY_TABLES **home, const EC2_SINGLE *e,
    const EC2_POINT *q)
{
    EC2_KEY_TABLES *tables = home != NULL ? tables_at(home) : NULL;
    const uint64_t hash = hash_of(e, q);
    const uint32_t tag = (uint32_t)(hash >> 32) | 1;
    int i;

    if (tables == NULL)
        return NULL;
    for (i = 0; i < EC2_KEY_TABLES_MOST; i++) {
        SLOT *slot = &tables->slots[i];

        if (LOAD(&tables->tags[i]) != tag || !borrow(slot))
            continue;
        if (is_for(slot, e, q)) {
            STORE(&slot->last_used, LOAD(&tables->builds));
            return &slot->table;
        }
        ossl_ec2_key_table_return(&slot->table);
    }
    return has_paid(tables->counters[hash % SETS], tag & ~COUNT_MASK)
        ? build_var(tables, e, q, tag)
        : NULL;
}

void ossl_ec2_key_tables_free(EC2_KEY_TABLES *tables)
{
    int i;

    for (i = 0; tables != NULL && i < EC2_KEY_TABLES_MOST; i++)
        OPENSSL_free(tables->slots[i].owned);
    OPENSSL_free(tables);
}

void ossl_ec2_key_tables_forget_uses(EC2_KEY_TABLES **home)
{
    EC2_KEY_TABLES *tables = tables_at(home);
    int i;

    for (i = 0; tables != NULL && i < SETS * WAYS; i++)
        STORE(&tables->counters[i / WAYS][i % WAYS], 0);
}
