/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The field and the curve layer on one ISA, with nothing of OpenSSL's around
 * them.  Multiples of G are checked against the legacy method before they are
 * timed, since the tuner tries windows and sizes that no test has seen.
 */

#include "bench.h"
#include "ec2/curve/batch_methods.h"
#include "ec2/curve/batch_table.h"
#include "ec2/curve/halve.h"
#include "ec2/curve/ladder.h"
#include "ec2/curve/lambda.h"

#define FIELD_ROWS 6 /* products rotate through these */
#define FIELD_LANES 32 /* at least, so that the cost of a call is shared out */

/* k[i] = k[0] + i d, so that the legacy method needs one addition for each. */
typedef struct {
    EC2_SCALAR k, inverse, r;
    EC2_POINT p;
} ANSWER;

static struct {
    const EC2_CURVE *curve;
    size_t count;
    ANSWER answers[EC2_MAX_BATCH];
} known;

static void to_words(uint64_t *r, const BIGNUM *a)
{
    MUST(ossl_ec2_bn_to_words(r, EC2_WORDS, a, 64 * EC2_WORDS));
}

static void find_answers(const EC2_CURVE *curve, size_t count)
{
    EC_GROUP *group = bench_group(curve->name);
    const BIGNUM *n = EC_GROUP_get0_order(group);
    EC_POINT *p = EC_POINT_new(group), *q = EC_POINT_new(group);
    BIGNUM *k = BN_new(), *d = BN_new(), *x = BN_new(), *y = BN_new();
    BN_CTX *ctx = BN_CTX_new();
    ANSWER *a;

    MUST(p != NULL && q != NULL && k != NULL && d != NULL && x != NULL && y != NULL
        && ctx != NULL);
    ossl_ec2_set_backend(EC2_BACKEND_LEGACY);
    MUST(BN_rand_range(k, n) && EC_POINT_mul(group, p, k, NULL, NULL, ctx));
    MUST(BN_rand_range(d, n) && EC_POINT_mul(group, q, d, NULL, NULL, ctx));
    for (a = known.answers; a < known.answers + count; a++) {
        MUST(BN_mod_add(k, k, d, n, ctx) && EC_POINT_add(group, p, p, q, ctx)
            && EC_POINT_get_affine_coordinates(group, p, x, y, ctx));
        to_words(a->k.w, k);
        to_words(a->p.x.w, x);
        to_words(a->p.y.w, y);
        MUST(BN_nnmod(x, x, n, ctx) && BN_mod_inverse(y, k, n, ctx) != NULL);
        to_words(a->r.w, x);
        to_words(a->inverse.w, y);
    }
    ossl_ec2_set_backend(EC2_BACKEND_AUTO);
    known.curve = curve;
    known.count = count;
    BN_CTX_free(ctx);
    BN_free(k);
    BN_free(d);
    BN_free(x);
    BN_free(y);
    EC_POINT_free(p);
    EC_POINT_free(q);
    EC_GROUP_free(group);
}

typedef struct {
    EC2_JOB run;
    EC2_OWNED_TABLE *table;
    EC2_LANES v;
    unsigned char *rows;
    void *memory;
    size_t size; /* of what lies at the aligned start of |memory| */
} STATE;

static void release(void *state)
{
    STATE *s = state;

    ossl_ec2_table_free(s->table);
    OPENSSL_free(s->memory);
    OPENSSL_free(s);
}

static void *allocate(STATE *s, size_t size)
{
    s->size = size;
    MUST((s->memory = OPENSSL_zalloc(size + EC2_ALIGN)) != NULL);
    return ec2_align(s->memory);
}

/* The ISA, window and size are the tuned ones, unless the job names others. */
static STATE *plan(JOB *job)
{
    const EC2_CURVE *curve = bench_builtin(job->curve);
    STATE *s = OPENSSL_zalloc(sizeof(*s));
    EC2_SINGLE e;

    MUST(s != NULL);
    if (curve == NULL)
        bench_fail("not a built-in binary curve", job->curve);
    if (job->isa == NULL)
        job->isa = ossl_ec2_plan_batch_isa(job->cpu, EC2_BACKEND_AUTO, curve->field);
    ossl_ec2_single(&e, curve);
    ossl_ec2_plan_tuned(&s->run.batch, &e, job->isa);
    if (job->window != 0)
        s->run.batch.window = (int)job->window;
    if (job->size != 0)
        s->run.batch.size = job->size;
    if (s->run.batch.size % s->run.batch.ops->lanes != 0)
        bench_fail("the size is not a multiple of the lanes", job->isa->name);
    bench_isa(job, job->isa);
    bench_number(job, "lanes", (double)s->run.batch.ops->lanes);
    return s;
}

static STATE *plan_batch(JOB *job)
{
    STATE *s = plan(job);
    EC2_JOB *run = &s->run;
    EC2_LAYOUT layout;
    EC2_BATCH_TABLE table;
    size_t i;

    job->items = run->batch.size;
    if (known.curve != run->batch.single.curve || known.count < run->batch.size)
        find_answers(run->batch.single.curve, run->batch.size);
    allocate(s, ossl_ec2_job_size(run, EC2_TASK_SIGN));
    layout = ec2_layout(ec2_align(s->memory), s->size);
    ossl_ec2_job_lay_out(run, &layout, EC2_TASK_SIGN);
    MUST(ossl_ec2_tables_find_batch(NULL, &run->batch));
    for (i = 0; i < run->batch.size; i++)
        run->k[i] = known.answers[i].k;
    bench_number(job, "window", run->batch.window);
    bench_number(job, "size", (double)run->batch.size);
    bench_number(job, "scratch_bytes", (double)s->size);
    bench_number(job, "table_bytes",
        (double)ossl_ec2_batch_table_init(run->batch.single.curve, &table, run->batch.window));
    return s;
}

static void expect(const STATE *s, const uint64_t *found, const uint64_t *right, size_t words)
{
    if (memcmp(found, right, words * sizeof(*found)) != 0)
        bench_fail("a result differs from the legacy method's, on the ISA", s->run.batch.isa->name);
}

static void *prepare_points(JOB *job, STATE *s)
{
    const size_t words = s->run.batch.single.curve->field->words;
    size_t i;

    job->operation->step(s);
    for (i = 0; i < s->run.batch.size; i++) {
        expect(s, s->run.p[i].x.w, known.answers[i].p.x.w, words);
        expect(s, s->run.p[i].y.w, known.answers[i].p.y.w, words);
    }
    return s;
}

static void *prepare_batch(JOB *job)
{
    return prepare_points(job, plan_batch(job));
}

static void comb(void *state)
{
    const EC2_JOB *run = &((STATE *)state)->run;

    ossl_ec2_keygen(run, run->batch.size);
}

static void ladder(void *state)
{
    const EC2_JOB *run = &((STATE *)state)->run;
    const EC2_CURVE *curve = run->batch.single.curve;

    MUST(ossl_ec2_batch_ladder(&run->batch, run->p, run->k, curve->n.bits, &curve->g,
        0, NULL, run->batch.size, 0));
}

static void single_comb(void *state)
{
    const STATE *s = state;
    size_t i;

    for (i = 0; i < s->run.batch.size; i++)
        ossl_ec2_mul_base(&s->run.batch.single, &s->run.p[i], &s->run.k[i], NULL, 0);
}

static void single_ladder(void *state)
{
    const EC2_JOB *run = &((STATE *)state)->run;
    const EC2_SINGLE *e = &run->batch.single;
    size_t i;

    for (i = 0; i < run->batch.size; i++)
        ossl_ec2_ladder(e, &run->p[i], run->k[i].w, e->curve->n.bits, &e->curve->g, NULL, 0);
}

static void single_halving(void *state)
{
    const EC2_JOB *run = &((STATE *)state)->run;
    const EC2_SINGLE *e = &run->batch.single;
    EC2_LAMBDA p;
    size_t i;

    if (!ec2_can_halve(e->curve))
        bench_fail("cannot halve on the curve", e->curve->name);
    for (i = 0; i < run->batch.size; i++) {
        ossl_ec2_halve_var(e, &p, &run->k[i], &e->curve->g, e->curve->n.bits);
        ossl_ec2_lambda_store(&e->gf, &run->p[i], &p, 0);
    }
}

static void *prepare_single(JOB *job)
{
    STATE *s;

    if (job->isa == NULL)
        job->isa = ossl_ec2_plan_single_isa(job->cpu);
    if (job->isa->single == NULL)
        bench_fail("there are no single operations on the ISA", job->isa->name);
    if (job->size == 0)
        job->size = 8;
    s = plan_batch(job);
    ec2_single_init(&s->run.batch.single, s->run.batch.single.curve, job->isa);
    s->table = ossl_ec2_table_new(&s->run.batch.single, &s->run.batch.single.curve->g, EC2_FOR_SECRETS);
    MUST(s->table != NULL);
    s->run.batch.single.table = &s->table->table;
    ossl_ec2_find_workspace(NULL, &s->run.batch.single);
    bench_number(job, "halves", ossl_ec2_plan_public(&s->run.batch.single) == EC2_BY_HALVING);
    return prepare_points(job, s);
}

/* What a pool does for a refill.  The draw has a fixed cost, so it counts too. */
static void refill(void *state)
{
    const STATE *s = state;
    const EC2_JOB *run = &s->run;

    MUST(ossl_ec2_random_fresh_scalars(NULL, run, run->batch.size));
    ossl_ec2_ecdsa_prepare(run, run->batch.size);
    ec2_wipe(ec2_align(s->memory), s->size);
}

static void *prepare_refill(JOB *job)
{
    static const EC2_SCALAR zero = { { 0 } }, one = { { 1 } };
    STATE *s = plan_batch(job);
    const EC2_MODULUS *n = &s->run.batch.single.curve->n;
    EC2_SCALAR inverse;
    size_t i;

    ossl_ec2_ecdsa_prepare(&s->run, s->run.batch.size);
    for (i = 0; i < s->run.batch.size; i++) {
        /* With z = 1 and d = 0, s is 1 / k. */
        ossl_ec2_ecdsa_sign(n, &inverse, &s->run.inverse[i], &s->run.r[i], &zero, &one);
        expect(s, inverse.w, known.answers[i].inverse.w, n->words);
        expect(s, s->run.r[i].w, known.answers[i].r.w, n->words);
    }
    return s;
}

static EC2_ROW *row(const STATE *s, size_t i)
{
    return (EC2_ROW *)(s->rows + i % FIELD_ROWS * s->v.blocks * s->v.ops->block_size);
}

static void field_mul(void *state)
{
    const STATE *s = state;
    size_t i;

    for (i = 0; i < FIELD_ROWS; i++)
        s->v.ops->mul(&s->v, row(s, i + 3), row(s, i), row(s, i + 2));
}

static void *prepare_field(JOB *job)
{
    STATE *s = plan(job);
    const EC2_CURVE *curve = s->run.batch.single.curve;
    const EC2_BATCH_OPS *ops = s->run.batch.ops;
    const size_t scratch = (ops->scratch_size + EC2_ALIGN - 1) / EC2_ALIGN * EC2_ALIGN;
    size_t i;

    s->v.ops = ops;
    s->v.gf = s->run.batch.single.gf;
    s->v.blocks = (FIELD_LANES + ops->lanes - 1) / ops->lanes;
    s->v.scratch = allocate(s, scratch + FIELD_ROWS * s->v.blocks * ops->block_size);
    s->rows = (unsigned char *)s->v.scratch + scratch;
    for (i = 0; i < FIELD_ROWS; i++)
        ops->load(&s->v, row(s, i), &curve->g.y, 0, 1);
    job->items = FIELD_ROWS * s->v.blocks * ops->lanes;
    bench_text(job, "split", ops->split);
    return s;
}

const OPERATION bench_bare_operations[] = {
    { "field-mul", prepare_field, field_mul, release, 0 },
    { "comb", prepare_batch, comb, release, 0 },
    { "ladder", prepare_batch, ladder, release, 0 },
    { "single-comb", prepare_single, single_comb, release, 0 },
    { "single-ladder", prepare_single, single_ladder, release, 0 },
    { "single-halving", prepare_single, single_halving, release, 0 },
    { "refill", prepare_refill, refill, release, 0 },
    { NULL }
};
