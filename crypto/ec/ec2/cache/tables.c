/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include <openssl/crypto.h>
#include <openssl/err.h>
#include "internal/nelem.h"
#include "../curve/batch_table.h"
#include "../curve/plan.h"
#include "../curve/table.h"
#include "../kernel/check.h"
#include "../kernel/layout.h"
#include "../kernel/wipe.h"
#include "../system/libctx.h"
#include "../thresholds.h"
#include "tables.h"

static void *allocate(size_t size)
{
    void *memory;

    ERR_set_mark();
    memory = OPENSSL_malloc(size);
    ERR_pop_to_mark();
    return memory;
}

/* A point may be secret, and OPENSSL_clear_free() is slow for so many bytes. */
static void release(void *memory, size_t size)
{
    if (memory != NULL)
        ec2_wipe(memory, size);
    OPENSSL_free(memory);
}

EC2_OWNED_TABLE *ossl_ec2_table_new(const EC2_SINGLE *e, const EC2_POINT *p, EC2_TABLE_USE use)
{
    EC2_TABLE table;
    const size_t size = sizeof(EC2_OWNED_TABLE) + EC2_ALIGN
        + ossl_ec2_plan_table(e, &table, use);
    const size_t scratch_size = EC2_ALIGN + sizeof(EC2_TABLE_SCRATCH);
    void *scratch = allocate(scratch_size);
    EC2_OWNED_TABLE *owned = scratch != NULL ? allocate(size) : NULL;

    if (owned != NULL) {
        ossl_ec2_table_build(e, &table, ec2_align(owned + 1), p, ec2_align(scratch));
        owned->table = table;
        owned->size = size;
    }
    release(scratch, scratch_size);
    return owned;
}

void ossl_ec2_table_free(EC2_OWNED_TABLE *table)
{
    if (table != NULL)
        release(table, table->size);
}

static EC2_NOINLINE EC2_OWNED_TABLE *batch_table_new(const EC2_SINGLE *e, const EC2_POINT *p,
    int window)
{
    EC2_BATCH_TABLE table;
    const size_t size = sizeof(EC2_OWNED_TABLE) + EC2_ALIGN
        + ossl_ec2_batch_table_init(e->curve, &table, window);
    const size_t scratch_size = EC2_ALIGN + ossl_ec2_batch_table_scratch(e, &table);
    void *scratch = allocate(scratch_size);
    EC2_OWNED_TABLE *owned = scratch != NULL ? allocate(size) : NULL;

    if (owned != NULL) {
        ossl_ec2_batch_table_build(e, &table, ec2_align(owned + 1), p, ec2_align(scratch));
        ossl_ec2_wipe_stack(EC2_DEEP);
        owned->batch = table;
        owned->size = size;
    }
    release(scratch, scratch_size);
    return owned;
}

/* Returns what the slot then holds.  Threads that race both build a table, and the loser frees its own. */
static EC2_OWNED_TABLE *publish(EC2_OWNED_TABLE *TSAN_QUALIFIER *slot, EC2_OWNED_TABLE *mine)
{
    EC2_OWNED_TABLE *first = NULL;

    if (mine == NULL || ec2_compare_and_swap(slot, &first, mine))
        return mine;
    ossl_ec2_table_free(mine);
    return first;
}

const EC2_BATCH_TABLE *ossl_ec2_batch_table_in(EC2_OWNED_TABLE *TSAN_QUALIFIER *slot,
    const EC2_SINGLE *e, const EC2_POINT *p, int window)
{
    EC2_OWNED_TABLE *owned = tsan_ld_acq(slot);

    if (owned == NULL)
        owned = publish(slot, batch_table_new(e, p, window));
    return owned != NULL ? &owned->batch : NULL;
}

/* One for each built-in curve.  With no lock, a fork cannot catch one held. */
typedef struct {
    TSAN_QUALIFIER size_t uses, verifications;
    EC2_OWNED_TABLE *TSAN_QUALIFIER single[EC2_SINGLE_LANES], *TSAN_QUALIFIER wide[EC2_SINGLE_LANES]; /* by lanes, less 1 */
    EC2_OWNED_TABLE *TSAN_QUALIFIER batch[EC2_MAX_WINDOW + 1]; /* by window */
} TABLES;

static void tables_cleanup(void *state)
{
    TABLES *tables = state;
    size_t i, j;

    for (i = 0; i < ossl_ec2_curve_count; i++) {
        for (j = 0; j < OSSL_NELEM(tables[i].single); j++) {
            OPENSSL_free(tables[i].single[j]);
            OPENSSL_free(tables[i].wide[j]);
        }
        for (j = 0; j < OSSL_NELEM(tables[i].batch); j++)
            OPENSSL_free(tables[i].batch[j]);
    }
}

static TABLES *tables_of(OSSL_LIB_CTX *libctx, const EC2_CURVE *curve)
{
    static const EC2_STATE_TYPE type = { 0, sizeof(TABLES), tables_cleanup };
    TABLES *all = ossl_ec2_context_state(libctx, &type, 1);

    EC2_CHECK(curve->id >= 0);
    return all != NULL ? &all[curve->id] : NULL;
}

static const EC2_TABLE *table_in(EC2_OWNED_TABLE *TSAN_QUALIFIER *slot, const EC2_SINGLE *e,
    EC2_TABLE_USE use)
{
    EC2_OWNED_TABLE *owned = tsan_ld_acq(slot);

    if (owned == NULL)
        owned = publish(slot, ossl_ec2_table_new(e, &e->curve->g, use));
    return owned != NULL ? &owned->table : NULL;
}

/* Stops counting there, so that threads then only read the count. */
static int passes(TSAN_QUALIFIER size_t *count, size_t uses, size_t limit)
{
    return tsan_load(count) > limit
        || tsan_add(count, uses) + uses > limit;
}

static void find(TABLES *own, EC2_SINGLE *e, size_t uses)
{
    if (passes(&own->uses, uses, EC2_USES_BEFORE_TABLE))
        e->table = table_in(&own->single[e->gf.ops->lanes - 1], e, EC2_FOR_SECRETS);
}

void ossl_ec2_tables_find(OSSL_LIB_CTX *libctx, EC2_SINGLE *e)
{
    TABLES *tables = tables_of(libctx, e->curve);

    if (tables != NULL)
        find(tables, e, 1);
}

void ossl_ec2_tables_find_public(OSSL_LIB_CTX *libctx, EC2_SINGLE *e, size_t uses)
{
    TABLES *tables = tables_of(libctx, e->curve);

    if (tables == NULL)
        return;
    if (passes(&tables->verifications, uses, EC2_USES_BEFORE_PUBLIC_TABLE))
        e->public_table = table_in(&tables->wide[e->gf.ops->lanes - 1], e, EC2_FOR_PUBLIC);
    if (e->public_table == NULL)
        find(tables, e, uses);
}

int ossl_ec2_tables_find_batch(OSSL_LIB_CTX *libctx, EC2_BATCH *b)
{
    const EC2_CURVE *curve = b->single.curve;
    TABLES *tables = tables_of(libctx, curve);

    return tables != NULL
        && (b->table = ossl_ec2_batch_table_in(&tables->batch[b->window], &b->single, &curve->g, b->window)) != NULL;
}
