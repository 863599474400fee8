/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../field/field.h"
#include "batch_plan.h"

#define BOTH_BACK_ENDS (EC2_BITSLICE | EC2_CLMUL)

/*
 * The tuner's cost of k g in a batch gives that of one addition with its look-up.
 * These are in hundredths of that, for each bit of a scalar.
 */
#define LADDER_COST 100
#define TAU_COST 42
#define GLS_COST 41
/* An inversion, in hundredths of the tuner's cost of k g alone */
#define INVERSION_COST 31

/*
 * One k p alone, by family.  Each is the least that was measured on any field and ISA, so
 * that a few items run together only where that is sure to gain.  In a small field, a
 * step waits on the latency of its products, however wide the ISA is.
 */
static const struct {
    uint64_t hundredths; /* of the cost of k g alone */
    uint64_t least; /* cycles for each bit */
} alone[] = { [EC2_PLAIN] = { 370, 140 }, [EC2_KOBLITZ] = { 235, 0 }, [EC2_GLS254] = { 160, 100 } };

/* In cycles, to sort a byte of a new table into its plane, on a page that may be new too. */
#define TABLE_BYTE_COST 4

/* The tuned size suits a comb, which has several additions for each inversion. */
#define POINTS_BATCH 256

/* A field that is not built in borrows from the nearest that is. */
static EC2_TUNING tuning_of(const EC2_ISA *isa, const EC2_FIELD *field)
{
    EC2_TUNING tuning;
    size_t id = 0;

    if (field->id >= 0)
        return isa->tuning[field->id];
    while (id + 1 < ossl_ec2_field_count && ossl_ec2_fields[id].m < field->m)
        id++;
    tuning = isa->tuning[id];
    /* Its lanes reduce in passes, each of which gains the gap between f's highest terms. */
    tuning.batch_cost += tuning.batch_cost / 4 * (field->m / (field->m - field->exponents[1]));
    return tuning;
}

void ossl_ec2_plan_one_by_one(EC2_BATCH *b, const EC2_SINGLE *e)
{
    static const EC2_BATCH none;

    *b = none;
    b->single = *e;
    b->size = 1;
}

size_t ossl_ec2_whole_blocks(const EC2_BATCH *b, size_t count)
{
    return (count + b->ops->lanes - 1) / b->ops->lanes * b->ops->lanes;
}

void ossl_ec2_plan_tuned(EC2_BATCH *b, const EC2_SINGLE *e, const EC2_ISA *isa)
{
    const EC2_TUNING tuning = tuning_of(isa, e->gf.field);

    ossl_ec2_plan_one_by_one(b, e);
    b->isa = isa;
    b->ops = isa->batch(e->gf.field);
    b->forced = 1;
    b->window = tuning.window;
    b->size = ossl_ec2_whole_blocks(b, tuning.size);
}

const EC2_ISA *ossl_ec2_plan_batch_isa(unsigned int cpu, int backends, const EC2_FIELD *field)
{
    const EC2_ISA *isa, *best = NULL;

    if (field->id < 0)
        backends = EC2_CLMUL;
    for (isa = ossl_ec2_isas; isa < ossl_ec2_isas + ossl_ec2_isa_count; isa++)
        if ((isa->backend & backends) != 0 && ec2_isa_runs(isa, cpu)
            && (best == NULL || tuning_of(isa, field).batch_cost < tuning_of(best, field).batch_cost))
            best = isa;
    return best;
}

/* The bits of a scalar.  A curve whose order is unknown has about as many as its field. */
static uint64_t bits_of(const EC2_BATCH *b)
{
    const EC2_CURVE *curve = b->single.curve;

    return curve->n.bits != 0 ? curve->n.bits : curve->field->m;
}

/* Empty lanes cost as much as full ones. */
static uint64_t lanes_cost(const EC2_BATCH *b, size_t count)
{
    return (uint64_t)ossl_ec2_whole_blocks(b, count) * tuning_of(b->isa, b->single.gf.field).batch_cost;
}

static uint64_t singles_cost(const EC2_BATCH *b, uint64_t hundredths)
{
    return tuning_of(b->single.isa, b->single.gf.field).single_cost * hundredths / 100;
}

static uint64_t alone_cost(const EC2_BATCH *b, EC2_FAMILY family)
{
    const uint64_t work = singles_cost(b, alone[family].hundredths), wait = alone[family].least * bits_of(b);

    return work > wait ? work : wait;
}

/* Besides its lanes, a comb has a few inversions, and look-ups that cost the same for one block as for eight. */
int ossl_ec2_plan_comb(const EC2_BATCH *b, size_t count)
{
    return b->isa != NULL && count > 0
        && (b->forced || lanes_cost(b, count) + singles_cost(b, 6 * INVERSION_COST) < singles_cost(b, 100 * count));
}

/* An algorithm for any points, and what it costs. */
typedef struct {
    EC2_ALGORITHM algorithm;
    uint64_t cost;
} CHOICE;

static void consider(CHOICE *best, EC2_ALGORITHM algorithm, uint64_t cost)
{
    if (cost < best->cost) {
        best->algorithm = algorithm;
        best->cost = cost;
    }
}

/*
 * An endomorphism needs an inversion for each tau-adic digit, or a tower.  Only the
 * carry-less back end has cheap inversions, and the tower.
 */
static CHOICE choose(const EC2_BATCH *b, size_t count)
{
    const EC2_FAMILY family = b->single.curve->family;
    const uint64_t unit = lanes_cost(b, count) * b->window / 100;
    CHOICE best = { EC2_BY_LADDER, unit * LADDER_COST + singles_cost(b, 2 * INVERSION_COST) };

    if (b->isa->backend == EC2_CLMUL && family == EC2_KOBLITZ)
        consider(&best, EC2_BY_TAU, unit * TAU_COST + singles_cost(b, (bits_of(b) / 4 + 6) * INVERSION_COST));
    if (b->isa->backend == EC2_CLMUL && family == EC2_GLS254)
        consider(&best, EC2_BY_GLS, unit * GLS_COST + singles_cost(b, 8 * INVERSION_COST));
    if (!b->forced)
        consider(&best, EC2_ONE_BY_ONE, alone_cost(b, family) * count);
    return best;
}

EC2_ALGORITHM ossl_ec2_plan_points(const EC2_BATCH *b, size_t count)
{
    return b->isa != NULL && count > 0 ? choose(b, count).algorithm : EC2_ONE_BY_ONE;
}

int ossl_ec2_plan_full_batch(EC2_BATCH *b, const EC2_SINGLE *e, unsigned int cpu, int backends)
{
    ossl_ec2_plan_tuned(b, e, ossl_ec2_plan_batch_isa(cpu, backends, e->gf.field));
    b->forced = backends != BOTH_BACK_ENDS;
    return ossl_ec2_plan_comb(b, b->size);
}

static uint64_t cost(const EC2_BATCH *b, size_t count, int any_points)
{
    return any_points ? choose(b, count).cost : lanes_cost(b, count);
}

void ossl_ec2_plan_items(EC2_BATCH *b, const EC2_SINGLE *e, unsigned int cpu, int backends,
    size_t count, int any_points)
{
    const EC2_ISA *isa;
    EC2_BATCH other;

    ossl_ec2_plan_full_batch(b, e, cpu, backends);
    /* A narrower ISA leaves fewer lanes empty. */
    for (isa = ossl_ec2_isas; !b->forced && isa < ossl_ec2_isas + ossl_ec2_isa_count; isa++) {
        if (!ec2_isa_runs(isa, cpu) || (e->gf.field->id < 0 && isa->backend != EC2_CLMUL))
            continue;
        ossl_ec2_plan_tuned(&other, e, isa);
        other.forced = 0;
        if (cost(&other, count, any_points) < cost(b, count, any_points))
            *b = other;
    }
    if (any_points && b->size < POINTS_BATCH)
        b->size = POINTS_BATCH;
    if (count < b->size)
        b->size = ossl_ec2_whole_blocks(b, count);
}

/* A narrower window takes more additions for each use, and fewer to build. */
int ossl_ec2_plan_own_table(const EC2_BATCH *b, size_t count)
{
    uint64_t best, with, one_window, builder;
    int window, chosen = 0;

    if (!ossl_ec2_plan_comb(b, count))
        return 0;
    /* Without a table, these items share their batches with those of other points. */
    best = choose(b, b->size).cost * count / b->size;
    one_window = lanes_cost(b, count) * b->window;
    builder = (uint64_t)tuning_of(b->single.isa, b->single.gf.field).batch_cost * b->window
        + bits_of(b) * 2 * ec2_planes(b->single.gf.field) * TABLE_BYTE_COST;
    for (window = 2; window <= b->window; window++) {
        /* The bases take a doubling for each bit, as a single ladder does. */
        with = (one_window + (builder << (window - 1))) / window
            + 2 * alone_cost(b, EC2_PLAIN) + singles_cost(b, (2 * window + 8) * INVERSION_COST);
        if (with < best) {
            best = with;
            chosen = window;
        }
    }
    return chosen;
}
