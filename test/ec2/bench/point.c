/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The EC_GROUP and EC_POINT calls, on named curves and on caller-built ones. */

#include "bench.h"
#include "ec2/method/precompute.h"

/* A curve that is not built in, over a field that is not: a, b, n, x and y. */
static const int own_exponents[] = { 277, 12, 6, 3, 0, -1 };
static const char *const own_hex[] = {
    "0", "1", "7fffffffffffffffffffffffffffffffffed0a8b4578fd34bda60a3648796ec0f0fbb", "6",
    "16b33030f342996d0ae2d219871c5e3357a4599927df0bb82c98ae85898a5558667ffe"
};

static EC_GROUP *build_group(const int *exponents, const char *const *hex)
{
    BIGNUM *f = BN_new(), *v[5] = { NULL };
    EC_GROUP *group;
    EC_POINT *g;
    size_t i;

    MUST(f != NULL && BN_GF2m_arr2poly(exponents, f));
    for (i = 0; i < OSSL_NELEM(v); i++)
        MUST(BN_hex2bn(&v[i], hex[i]));
    MUST((group = EC_GROUP_new_curve_GF2m(f, v[0], v[1], NULL)) != NULL);
    MUST((g = EC_POINT_new(group)) != NULL);
    MUST(EC_POINT_set_affine_coordinates(group, g, v[3], v[4], NULL)
        && EC_GROUP_set_generator(group, g, v[2], BN_value_one()));
    EC_POINT_free(g);
    for (i = 0; i < OSSL_NELEM(v); i++)
        BN_free(v[i]);
    BN_free(f);
    return group;
}

EC_GROUP *bench_group(const char *name)
{
    const int nid = OBJ_sn2nid(name);
    EC_GROUP *group;
    size_t i;

    if (strcmp(name, "own277") == 0)
        return build_group(own_exponents, own_hex);
    for (i = 0; nid == NID_undef && i < ossl_ec2_curve_count; i++)
        if (strcmp(name, ossl_ec2_curves[i].name) == 0)
            return ossl_ec2_group_new(NULL, EC_GF2m_simple_method(), &ossl_ec2_curves[i]);
    ERR_set_mark();
    group = EC_GROUP_new_by_curve_name(nid != NID_undef ? nid : EC_curve_nist2nid(name));
    ERR_pop_to_mark();
    return group;
}

const EC2_CURVE *bench_builtin(const char *name)
{
    EC_GROUP *group = bench_group(name);
    const EC2_CURVE *curve = NULL;

    if (group != NULL
        && EC_GROUP_get_field_type(group) == NID_X9_62_characteristic_two_field)
        curve = ossl_ec2_builtin(group);
    EC_GROUP_free(group);
    return curve;
}

typedef struct {
    BIGNUM *k;
    EC_POINT *p;
    unsigned char compressed[BENCH_MAX_OUTPUT];
    size_t len;
} SAMPLE;

typedef struct {
    const char *curve;
    EC_GROUP *group;
    BN_CTX *ctx;
    EC_POINT *r;
    size_t count, next;
    SAMPLE samples[];
} STATE;

static SAMPLE *next_sample(STATE *s)
{
    if (s->next == s->count)
        s->next = 0;
    return &s->samples[s->next++];
}

static void compress(void *state)
{
    STATE *s = state;
    SAMPLE *a = next_sample(s);

    a->len = EC_POINT_point2oct(s->group, a->p, POINT_CONVERSION_COMPRESSED,
        a->compressed, sizeof(a->compressed), s->ctx);
    MUST(a->len > 0);
}

/* Sample i has the point (i + 2) G, which is cheap to make and as good as any. */
static void *prepare(JOB *job)
{
    STATE *s = OPENSSL_zalloc(sizeof(*s) + job->keys * sizeof(SAMPLE));
    const EC_POINT *g, *previous;
    SAMPLE *a;

    MUST(s != NULL);
    s->curve = job->curve;
    s->count = job->keys;
    if ((s->group = bench_group(job->curve)) == NULL)
        bench_fail("unknown curve", job->curve);
    MUST((s->ctx = BN_CTX_new()) != NULL && (s->r = EC_POINT_new(s->group)) != NULL);
    previous = g = EC_GROUP_get0_generator(s->group);
    for (a = s->samples; a < s->samples + s->count; previous = a++->p) {
        MUST((a->k = BN_new()) != NULL && (a->p = EC_POINT_new(s->group)) != NULL);
        MUST(BN_rand_range(a->k, EC_GROUP_get0_order(s->group))
            && EC_POINT_add(s->group, a->p, previous, g, s->ctx));
        compress(s);
    }
    return s;
}

static void release(void *state)
{
    STATE *s = state;
    size_t i;

    for (i = 0; i < s->count; i++) {
        BN_free(s->samples[i].k);
        EC_POINT_free(s->samples[i].p);
    }
    EC_POINT_free(s->r);
    BN_CTX_free(s->ctx);
    EC_GROUP_free(s->group);
    OPENSSL_free(s);
}

static void new_group(void *state)
{
    EC_GROUP *group = bench_group(((STATE *)state)->curve);

    MUST(group != NULL);
    EC_GROUP_free(group);
}

static void add(void *state)
{
    STATE *s = state;

    MUST(EC_POINT_add(s->group, s->r, next_sample(s)->p,
        EC_GROUP_get0_generator(s->group), s->ctx));
}

static void decompress(void *state)
{
    STATE *s = state;
    const SAMPLE *a = next_sample(s);

    MUST(EC_POINT_oct2point(s->group, s->r, a->compressed, a->len, s->ctx));
}

static void on_curve(void *state)
{
    STATE *s = state;

    MUST(EC_POINT_is_on_curve(s->group, next_sample(s)->p, s->ctx) == 1);
}

static void mul_generator(void *state)
{
    STATE *s = state;

    MUST(EC_POINT_mul(s->group, s->r, next_sample(s)->k, NULL, NULL, s->ctx));
}

/* A caller's own group has earned its table by then. */
static void *prepare_kept_group(JOB *job)
{
    void *state = prepare(job);
    int i;

    for (i = 0; i < EC2_USES_BEFORE_OWN_TABLE && job->backend != EC2_BACKEND_LEGACY; i++)
        mul_generator(state);
    return state;
}

static void mul_point(void *state)
{
    STATE *s = state;
    const SAMPLE *a = next_sample(s);

    MUST(EC_POINT_mul(s->group, s->r, NULL, a->p, a->k, s->ctx));
}

const OPERATION bench_point_operations[] = {
    { "group", prepare, new_group, release, 0 },
    { "add", prepare, add, release, 0 },
    { "compress", prepare, compress, release, 0 },
    { "decompress", prepare, decompress, release, 0 },
    { "on-curve", prepare, on_curve, release, 0 },
    { "mul-g", prepare_kept_group, mul_generator, release, 0 },
    { "mul-p", prepare, mul_point, release, 0 },
    { NULL }
};
