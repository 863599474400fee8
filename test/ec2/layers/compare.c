/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "compare.h"
#include "ec2/curve/batch_methods.h"
#include "ec2/curve/comb.h"
#include "ec2/curve/halve.h"
#include "ec2/curve/lambda.h"
#include "ec2/curve/sum_parts.h"
#include "ec2/field/field.h"
#include "ec2/scheme/ecdsa.h"

#define MAX_ISAS 12

typedef struct {
    const char *name;
    const EC2_ISA *isa;
    EC2_SINGLE single, with_table; /* on another ISA, if this one has no single path */
    EC2_TABLE table, public_table;
    EC2_BATCH batch;
    unsigned long results, halved, not_halved;
} PATH;

static PATH paths[MAX_ISAS], *paths_end = paths;
static const EC2_CURVE *curve;

#define EACH_PATH(path) for (path = paths; path < paths_end; path++)
#define EACH_SINGLE_PATH(path) \
    EACH_PATH (path)           \
        if (has_single_path(path->isa))

/* The operands and results of a batch */
static EC2_SCALAR scalars[EC2_MAX_BATCH];
static EC2_ELEMENT blinds[EC2_MAX_BATCH];
static EC2_POINT points[EC2_MAX_BATCH], others[EC2_MAX_BATCH];
static EC2_POINT sums[EC2_MAX_BATCH], results[EC2_MAX_BATCH];

void compare_add_isa(const char *name)
{
    if (paths_end == paths + MAX_ISAS)
        fail("too many ISAs");
    paths_end->name = name;
    paths_end++->isa = isa_named(name);
}

void compare_begin(const EC2_CURVE *selected)
{
    const EC2_ISA *last_single = ossl_ec2_isas;
    PATH *path;

    curve = selected;
    EACH_PATH (path) {
        path->results = path->halved = path->not_halved = 0;
        if (has_single_path(path->isa))
            last_single = path->isa;
        open_single(&path->single, curve, last_single);
    }
    EACH_SINGLE_PATH (path) {
        const EC2_SINGLE *e = &path->single;

        build_table(e, &path->table, ossl_ec2_plan_table(e, &path->table, EC2_FOR_SECRETS));
        build_table(e, &path->public_table, ossl_ec2_plan_table(e, &path->public_table, EC2_FOR_PUBLIC));
        path->with_table = path->single;
        path->with_table.table = &path->table;
    }
}

void compare_end(void)
{
    PATH *path;

    EACH_SINGLE_PATH (path) {
        free((void *)path->table.data);
        free((void *)path->public_table.data);
    }
    EACH_PATH (path) {
        if (path->results == 0)
            fail("%s: nothing ran on %s", curve->name, path->name);
        if (path->not_halved > path->halved)
            fail("%s on %s: halving mostly gives up", curve->name, path->name);
        printf("    %-18s %9lu results agree\n", path->name, path->results);
    }
}

static void show(const char *label, const uint64_t *a)
{
    int i;

    fprintf(stderr, "%s = ", label);
    for (i = curve->field->words; i-- > 0;)
        fprintf(stderr, "%016llx", (unsigned long long)a[i]);
    fputc('\n', stderr);
}

static void expect(PATH *path, int ok, const char *what, const EC2_SCALAR *k,
    const EC2_POINT *p)
{
    path->results++;
    if (ok)
        return;
    if (k != NULL)
        show("k", k->w);
    show("x", p->x.w);
    show("y", p->y.w);
    fail("%s on %s: wrong result of %s", curve->name, path->name, what);
}

static int same_words(const uint64_t *a, const uint64_t *b)
{
    return memcmp(a, b, curve->field->words * sizeof(*a)) == 0;
}

static int same_point(const EC2_POINT *p, const EC2_POINT *q, int flags)
{
    return p->infinity == q->infinity && same_words(p->x.w, q->x.w)
        && (flags == EC2_X_ONLY || same_words(p->y.w, q->y.w));
}

/* Also spoils the result, so that the next call has to write it. */
static void expect_product(PATH *path, EC2_POINT *r, int flags, const char *what,
    const FACT *fact)
{
    expect(path, same_point(r, &fact->product, flags), what, &fact->k, &fact->p);
    memset(r, 0x5a, sizeof(*r));
}

/* Zero is a random element too. */
static const EC2_ELEMENT *draw_blind(EC2_ELEMENT *blind)
{
    random_bits(blind->w, random_word() % 16 == 0 ? 0 : curve->field->m);
    return blind;
}

static void single_products(PATH *path, const FACT *fact, const EC2_POINT *sum)
{
    EC2_POINT r;
    int flags;

    for (flags = 0; flags <= EC2_X_ONLY; flags++) {
        r = fact->p;
        ossl_ec2_mul(&path->single, &r, fact->k.w, curve->field->m + 1, &r,
            draw_blind(blinds), flags);
        expect_product(path, &r, flags, "mul", fact);
    }
    ossl_ec2_add(&path->single, &r, &fact->product, &fact->p);
    expect(path, same_point(&r, sum, 0), "k p + p", &fact->k, &fact->p);
}

/* Verifies 0 g + k p = k p, with keys of any order, and with every other r wrong. */
static void batch_verdicts(PATH *path, const FACT *facts, size_t count)
{
    static EC2_SCALAR z[EC2_MAX_BATCH], s[EC2_MAX_BATCH], r[EC2_MAX_BATCH];
    static EC2_POINT q[EC2_MAX_BATCH], spare[EC2_MAX_BATCH];
    static int right[EC2_MAX_BATCH], found[EC2_MAX_BATCH];
    static EC2_SCALAR inverse[EC2_MAX_BATCH];
    EC2_JOB job = { path->batch, NULL, q, NULL, inverse, r, s, z, { results, spare }, found };
    size_t i, used = 0;

    for (i = 0; i < count; i++) {
        if (ref_is_zero(facts[i].k.w) || !ref_less(facts[i].k.w, curve->n.n.w))
            continue;
        q[used] = facts[i].p;
        ref_mod(r[used].w, facts[i].product.x.w);
        right[used] = used % 2 == 0 && !ref_is_zero(r[used].w);
        if (!right[used]) {
            const uint64_t other = r[used].w[0] == 1 ? 2 : 1;

            memset(&r[used], 0, sizeof(*r));
            r[used].w[0] = other;
        }
        if (facts[i].product.infinity != 0)
            right[used] = -1;
        ref_mod_inv(s[used].w, facts[i].k.w);
        ref_mod_mul(s[used].w, s[used].w, r[used].w);
        used++;
    }
    if (used > 0)
        ossl_ec2_ecdsa_verify_var(&job, NULL, used);
    for (i = 0; i < used; i++)
        expect(path, found[i] == right[i], "verification in a batch", &s[i], &q[i]);
}

/* The points are given whole, compressed, or with a wrong y.  compare_point() vouches for the oracle. */
static void batch_validation(PATH *path, size_t count)
{
    static int8_t y_bits[EC2_MAX_BATCH];
    static int valid[EC2_MAX_BATCH];
    EC2_ELEMENT ratio;
    size_t i;

    for (i = 0; i < count; i++) {
        results[i] = points[i];
        y_bits[i] = -1;
        if (i % 3 == 0) {
            ossl_ec2_field_div(&path->single.gf, &ratio, &points[i].y, &points[i].x);
            y_bits[i] = ratio.w[0] & 1;
        }
        if (i % 3 != 1)
            results[i].y.w[0] ^= 1;
    }
    ossl_ec2_batch_validate_var(&path->batch, valid, results, y_bits, count);
    for (i = 0; i < count; i++) {
        const EC2_POINT *p = i % 3 == 2 ? &results[i] : &points[i];
        const int right = ossl_ec2_on_curve(&path->single, p) && ossl_ec2_has_order_n_var(&path->single, p);

        expect(path, valid[i] == right && (!right || same_point(&results[i], p, 0)),
            "validation in a batch", NULL, p);
    }
}

static void batch_products(PATH *path, const FACT *facts, size_t count, size_t step)
{
    const int swap = random_word() % 2;
    size_t i;

    open_batch(&path->batch, &path->single, path->isa, EC2_MAX_WINDOW, count);
    for (i = 0; i < count; i++)
        draw_blind(&blinds[i]);
    ossl_ec2_batch_ladder(&path->batch, results, scalars, curve->field->m + 1,
        points, step, blinds, count, 0);
    for (i = 0; i < count; i++)
        expect_product(path, &results[i], 0, "the batch ladder", &facts[i]);
    ossl_ec2_batch_ladder(&path->batch, results, scalars, curve->field->m + 1,
        points, 1, NULL, count, EC2_X_ONLY);
    for (i = 0; i < count; i++)
        expect_product(path, &results[i], EC2_X_ONLY, "the x-only batch ladder", &facts[i]);

    /* Either operand may be the one at infinity. */
    ossl_ec2_batch_add(&path->batch, results, swap ? points : others,
        swap ? others : points, count);
    for (i = 0; i < count; i++)
        expect(path, same_point(&results[i], &sums[i], 0), "k p + p in a batch",
            &facts[i].k, &facts[i].p);
    batch_verdicts(path, facts, count);
    batch_validation(path, count);
    free(path->batch.scratch);
}

void compare_products(const FACT *facts, size_t count)
{
    size_t i, step = 0;
    PATH *path;

    for (i = 0; i < count; i++) {
        scalars[i] = facts[i].k;
        points[i] = facts[i].p;
        others[i] = facts[i].product;
        ref_add(&sums[i], &others[i], &points[i]);
        step |= !same_point(&points[i], &points[0], 0);
        EACH_SINGLE_PATH (path)
            single_products(path, &facts[i], &sums[i]);
    }
    EACH_PATH (path)
        batch_products(path, facts, count, step);
}

static void base_products(PATH *path, const EC2_TABLE *table, const FACT *facts,
    size_t count)
{
    EC2_SINGLE e = path->single;
    const FACT *fact;
    EC2_POINT r;
    int flags;

    e.table = table;
    for (fact = facts; fact < facts + count; fact++) {
        for (flags = 0; flags <= EC2_X_ONLY; flags++) {
            ossl_ec2_mul_base(&e, &r, &fact->k, draw_blind(blinds), flags);
            expect_product(path, &r, flags, table ? "the comb" : "mul_base", fact);
        }
    }
}

/* Every lane has a point of its own: -g in some, so that the product is negated. */
static void batch_endomorphisms(PATH *path, const FACT *facts, size_t count)
{
    const int flags = random_word() % 4 == 0 ? EC2_X_ONLY : 0;
    size_t i;

    open_batch(&path->batch, &path->single, path->isa, EC2_MAX_WINDOW, count);
    for (i = 0; i < count; i++) {
        scalars[i] = facts[i].k;
        results[i] = facts[i].p;
        draw_blind(&blinds[i]);
        if (i % 3 == 0)
            ref_negate(&results[i], &facts[i].p);
    }
    if (curve->family == EC2_KOBLITZ)
        ossl_ec2_batch_tau(&path->batch, results, scalars, results, count, flags);
    else
        ossl_ec2_batch_gls254(&path->batch, results, scalars, results, blinds, count, flags);
    for (i = 0; i < count; i++) {
        ossl_ec2_negate(curve, &results[i], 0 - (uint64_t)(i % 3 == 0));
        expect_product(path, &results[i], flags, "an endomorphism in a batch", &facts[i]);
    }
    free(path->batch.scratch);
}

void compare_base_without_table(const FACT *facts, size_t count)
{
    PATH *path;

    EACH_SINGLE_PATH (path)
        base_products(path, NULL, facts, count);
    EACH_PATH (path) {
        size_t done, size;

        if (curve->family == EC2_PLAIN || (curve->family == EC2_GLS254 && path->isa->batch_tower == NULL))
            continue;
        for (done = 0; done < count; done += size) {
            size = 1 + random_word() % EC2_MAX_BATCH;
            size = size < count - done ? size : count - done;
            batch_endomorphisms(path, facts + done, size);
        }
    }
}

/* A signer's r and 1 / k, of which the comb works on the second in the background. */
static void nonces(PATH *path, const FACT *facts, size_t count)
{
    const FACT *fact;
    EC2_SCALAR r, inverse;
    EC2_ITEM item;
    EC2_JOB job;

    ossl_ec2_job_of_one(&job, &item, &path->with_table);
    for (fact = facts; fact < facts + count; fact++) {
        item.k = fact->k;
        ossl_ec2_ecdsa_prepare(&job, 1);
        ref_mod(r.w, fact->product.x.w);
        ref_mod_mul(inverse.w, item.inverse.w, fact->k.w);
        expect(path, same_words(item.r.w, r.w), "a nonce's r", &fact->k, &fact->p);
        expect(path, same_words(inverse.w, ref_is_zero(fact->k.w) ? fact->k.w : curve->n.r2.w),
            "a nonce's inverse", &fact->k, &fact->p);
    }
}

/* Its contract lets the public comb give up, which it may do only now and then. */
static void public_products(PATH *path, const EC2_TABLE *table, const FACT *facts, size_t count)
{
    EC2_SINGLE e = path->single;
    size_t i, given_up = 0;
    EC2_LAMBDA product;
    EC2_POINT r;

    e.public_table = table;
    for (i = 0; i < count; i++) {
        ossl_ec2_comb_var(&e, &product, &facts[i].k, NULL);
        ossl_ec2_lambda_store(&e.gf, &r, &product, 0);
        if (r.infinity != 0)
            given_up++;
        else
            expect_product(path, &r, 0, "the public comb", &facts[i]);
    }
    if (given_up > count / 2 && curve->n.bits > 8)
        fail("%s on %s: the public comb mostly gives up", curve->name, path->name);
}

static void try_shape(PATH *path, EC2_TABLE_USE use, size_t teeth, size_t combs, const FACT *facts,
    size_t count)
{
    EC2_TABLE table;
    const size_t size = ossl_ec2_table_init(&path->single, &table, use, teeth, combs);

    if (size == 0)
        return;
    build_table(&path->single, &table, size);
    (use == EC2_FOR_SECRETS ? base_products : public_products)(path, &table, facts, count);
    free((void *)table.data);
}

void compare_single_combs(const FACT *facts, size_t count, int every_shape)
{
    size_t teeth, combs;
    PATH *path;

    EACH_SINGLE_PATH (path) {
        base_products(path, &path->table, facts, count);
        public_products(path, &path->public_table, facts, count);
        nonces(path, facts, count);
        for (teeth = 1; teeth <= EC2_MAX_TEETH; teeth++) {
            for (combs = 1; combs <= 3; combs++) {
                if (!every_shape && random_word() % 12 != 0)
                    continue;
                try_shape(path, EC2_FOR_SECRETS, teeth, combs, facts, count);
                try_shape(path, EC2_FOR_PUBLIC, teeth, combs, facts, count);
            }
        }
    }
}

/* Random sizes leave partial blocks, and odd numbers of them. */
static void batch_combs(PATH *path, const EC2_BATCH_TABLE *table, const FACT *facts,
    size_t count, int flags)
{
    size_t size, i;

    open_batch(&path->batch, &path->single, path->isa, table->window,
        count < EC2_MAX_BATCH ? count : EC2_MAX_BATCH);
    for (; count > 0; count -= size, facts += size) {
        size = 1 + random_word() % EC2_MAX_BATCH;
        if (size > count)
            size = count;
        for (i = 0; i < size; i++)
            scalars[i] = facts[i].k;
        ossl_ec2_batch_comb(&path->batch, results, scalars, table, size, flags);
        for (i = 0; i < size; i++)
            expect_product(path, &results[i], flags, "the batch comb", &facts[i]);
    }
    free(path->batch.scratch);
}

/* The ISAs take turns to build the table that all of them use for batches. */
void compare_batch_combs(const FACT *facts, size_t count, int window)
{
    static size_t turn;
    EC2_BATCH_TABLE planes;
    PATH *path;

    do
        path = &paths[turn++ % (paths_end - paths)];
    while (!has_single_path(path->isa));
    build_batch_table(&path->single, &planes, window);
    EACH_PATH (path)
        batch_combs(path, &planes, facts, count, window % 4 == 3 ? EC2_X_ONLY : 0);
    free((void *)planes.data);
}

/* Halving takes t bits of k, and leaves the rest to another multiplication. */
static void halve(PATH *path, const FACT *fact, int t)
{
    EC2_LAMBDA fraction;
    EC2_SCALAR whole;
    EC2_POINT r, rest;

    ossl_ec2_halve_var(&path->single, &fraction, &fact->k, &fact->p, t);
    ossl_ec2_lambda_store(&path->single.gf, &r, &fraction, 0);
    if (r.infinity != 0) {
        path->not_halved++; /* which its contract allows */
        return;
    }
    path->halved++;
    ossl_ec2_halve_rest(&curve->n, &whole, &fact->k, t);
    ossl_ec2_mul(&path->single, &rest, whole.w, curve->n.bits, &fact->p, draw_blind(blinds), 0);
    ossl_ec2_add(&path->single, &r, &r, &rest);
    expect_product(path, &r, 0, "halving", fact);
}

void compare_halving(const FACT *fact)
{
    PATH *path;

    EACH_SINGLE_PATH (path) {
        if (ec2_can_halve(curve) && ossl_ec2_in_subgroup(&path->single, &fact->p) != 0) {
            halve(path, fact, curve->n.bits);
            halve(path, fact, 1 + random_word() % curve->n.bits);
        }
    }
}

static int verdict_in_parts(const EC2_SINGLE *e, const FACT *ug, const FACT *vq,
    const EC2_SCALAR *r)
{
    EC2_SUM_PARTS sum;
    EC2_FRACTION x;

    ossl_ec2_sum_begin_var(&sum, e, &ug->k, &vq->k, &vq->p);
    ossl_ec2_sum_part_var(&sum, 1, e->workspace);
    ossl_ec2_sum_part_var(&sum, 0, e->workspace);
    ossl_ec2_sum_end_var(&sum, &x);
    return ossl_ec2_ecdsa_verdict_var(e, &x, r);
}

/* With s = r / v and z = u s, the verifier arrives at u g + v q for any r. */
static void verdicts(const FACT *ug, const FACT *vq, const EC2_SCALAR *r, int right)
{
    EC2_SCALAR s, z;
    PATH *path;

    ref_mod_inv(s.w, vq->k.w);
    ref_mod_mul(s.w, s.w, r->w);
    ref_mod_mul(z.w, s.w, ug->k.w);
    EACH_SINGLE_PATH (path) {
        EC2_ITEM item;
        EC2_JOB job;

        item.r = *r;
        item.s = s;
        item.z = z;
        item.p = vq->p;
        ossl_ec2_job_of_one(&job, &item, &path->single);
        ossl_ec2_ecdsa_verify_var(&job, NULL, 1);
        expect(path, item.verdict == right, "verification", &vq->k, &vq->p);
        expect(path, verdict_in_parts(&path->with_table, ug, vq, r) == right,
            "verification with a table, as on two threads", &vq->k, &vq->p);
    }
}

/* The generator's table also serves as that of a key. */
static void whole_sums(const FACT *ug, const FACT *vq, const EC2_POINT *sum)
{
    const int flags = random_word() % 2 == 0 ? EC2_X_ONLY : 0;
    PATH *path;

    EACH_SINGLE_PATH (path) {
        EC2_SINGLE e = path->with_table;
        EC2_POINT r = vq->p;

        if (random_word() % 4 != 0)
            e.public_table = &path->public_table;
        if (random_word() % 4 != 0 && same_point(&vq->p, &curve->g, 0))
            e.key_table = &path->public_table;
        ossl_ec2_sum_var(&e, &r, &ug->k, &vq->k, &r, flags);
        expect(path, same_point(&r, sum, flags), "u g + v q", &vq->k, &vq->p);
    }
}

void compare_verdicts(const FACT *ug, const FACT *vq)
{
    EC2_SCALAR r, wrong;
    EC2_POINT sum;

    ref_add(&sum, &ug->product, &vq->product);
    whole_sums(ug, vq, &sum);
    ref_mod(r.w, sum.x.w);
    if (!ref_is_zero(r.w))
        verdicts(ug, vq, &r, 1);
    do {
        random_bits(wrong.w, curve->n.bits);
        ref_mod(wrong.w, wrong.w);
    } while (ref_is_zero(wrong.w) || same_words(wrong.w, r.w));
    verdicts(ug, vq, &wrong, sum.infinity != 0 ? -1 : 0);
}

static uint64_t mask_of(int truth)
{
    return truth ? ~(uint64_t)0 : 0;
}

void compare_point(const EC2_POINT *p, int in_subgroup)
{
    const size_t bit = random_word() % curve->field->m;
    uint64_t ratio[EC2_WORDS];
    EC2_POINT r, near = *p;
    PATH *path;

    ref_field_div(ratio, p->y.w, p->x.w);
    near.y.w[bit / 64] ^= (uint64_t)1 << (bit % 64);
    EACH_SINGLE_PATH (path) {
        const EC2_SINGLE *e = &path->single;

        expect(path, ossl_ec2_on_curve(e, p) == mask_of(1), "on_curve", NULL, p);
        expect(path, ossl_ec2_on_curve(e, &near) == mask_of(ref_on_curve(&near)),
            "on_curve", NULL, &near);
        if (ec2_has_trace_test(curve))
            expect(path, ossl_ec2_in_subgroup(e, p) == mask_of(in_subgroup),
                "the subgroup test", NULL, p);
        r = ref_infinity;
        memcpy(r.x.w, p->x.w, sizeof(r.x.w));
        expect(path,
            ossl_ec2_decompress(e, &r, ref_bit(ratio, 0)) == mask_of(1)
                && same_point(&r, p, 0),
            "decompression", NULL, p);
    }
}

void compare_no_point(const uint64_t *x)
{
    EC2_POINT r = ref_infinity;
    PATH *path;

    memcpy(r.x.w, x, sizeof(r.x.w));
    EACH_SINGLE_PATH (path)
        expect(path, ossl_ec2_decompress(&path->single, &r, random_word() % 2) == 0,
            "decompression", NULL, &r);
}

void compare_inverse(const EC2_SCALAR *k)
{
    EC2_SCALAR right, r, r_var;

    ref_mod_inv(right.w, k->w);
    ossl_ec2_scalar_inv(&curve->n, &r, k);
    ossl_ec2_scalar_inv_var(&curve->n, &r_var, k);
    expect(paths, same_words(r.w, right.w) && same_words(r_var.w, right.w),
        "inversion modulo n", k, &curve->g);
}
