/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The operations of one kernel, from KERNEL(mul1) and KERNEL(sqr1), which work on
 * one block of LIMBS registers.
 */

#define MUL1 KERNEL(mul1)
#define SQUARE KERNEL(sqr1)
#define SQUARE_BLOCKS KERNEL(sqr_blocks)

/* Blocks |step| registers apart take turns, so that their squarings overlap. */
V_CALL void SQUARE_BLOCKS(const EC2_FIELD *f, V *r, const V *a, size_t step,
    size_t count, int times)
{
    size_t at;

    for (; times > 0; times--, a = r)
        for (at = 0; at < count * step; at += step)
            SQUARE(f, r + at, a + at);
}

#if V_HAS_SINGLE
V_CALL void KERNEL(mul)(const EC2_GF *f, EC2_BLOCK *r, const EC2_BLOCK *a, const EC2_BLOCK *b)
{
    MUL1(f->field, OUT(r), IN(a), IN(b));
}

static V_TARGET void KERNEL(sqr)(const EC2_GF *f, EC2_BLOCK *r, const EC2_BLOCK *a, int times)
{
    if (times >= EC2_MIN_MULTI_SQUARING) {
        EACH_LIMB(OUT(r)[i] = IN(a)[i]);
        times = V_BY_WIDTH(multi_square, LIMBS)(f->field, OUT(r), times);
        a = r;
    }
#if LIMBS <= 3 && !defined(V_COMPACT)
    {
        /* A lone block has nothing to overlap with, and stays in registers. */
        V t[LIMBS];

        EACH_LIMB(t[i] = IN(a)[i]);
        for (; times > 0; times--)
            SQUARE(f->field, t, t);
        EACH_LIMB(OUT(r)[i] = t[i]);
    }
#else
    SQUARE_BLOCKS(f->field, OUT(r), IN(a), LIMBS, 1, times);
#endif
}

static V_TARGET void KERNEL(frobenius)(const EC2_GF *f, EC2_LAMBDA *r, const EC2_LAMBDA *p,
    int times)
{
    SQUARE_BLOCKS(f->field, OUT(r), IN(p), sizeof(EC2_BLOCK) / sizeof(V), 3, times);
}

#ifdef V_COMPACT
#define SQR1(f, r, a) SQUARE_BLOCKS(f, r, a, LIMBS, 1, 1)
#else
#define SQR1 SQUARE
#endif

/* A step is three pairs of products and two pairs of squares. */
static V_TARGET void KERNEL(ladder)(const EC2_GF *gf, EC2_XZ *p_io, EC2_XZ *q_io,
    const EC2_BLOCK *x, const EC2_BLOCK *sqrt_b, const uint64_t *k, size_t bits)
{
    const EC2_FIELD *f = gf->field;
    V p[PAIR], q[PAIR], s[PAIR], t[PAIR], u[PAIR], w[PAIR];
    uint64_t last = 0;

    EACH_OF_PAIR(p[j] = BLEND(IN(&p_io->x)[i], IN(&p_io->z)[i]));
    EACH_OF_PAIR(q[j] = BLEND(IN(&q_io->x)[i], IN(&q_io->z)[i]));
    while (bits-- > 0) {
        const uint64_t bit = k[bits / 64] >> (bits % 64);
        const V m = v_splat(ec2_mask_bit(bit ^ last));

        last = bit;
        /* t = (Xp Zq, Zp Xq), and s = (X^2, Z^2) of the point to double */
        EACH_OF_PAIR(u[j] = SWAPPED(q), s[j] = v_select(m, q[j], p[j]));
        PAIR_SQR(s, s);
        PAIR_MUL(t, p, u);
        /* p = (X^2 Z^2, sqrt(b) Z^2) */
        EACH_OF_PAIR(q[j] = SWAPPED(s));
        EACH_OF_PAIR(u[j] = BLEND(q[j], IN(sqrt_b)[i]));
        PAIR_MUL(p, s, u);
        /* s = (Z of the sum, X of the double) */
        EACH_OF_PAIR(u[j] = SWAPPED(t));
        EACH_OF_PAIR(s[j] = BLEND(v_xor(t[j], u[j]), v_xor(p[j], q[j])));
        PAIR_SQR(s, s);
        /* t = (x * Z of the sum, Xp Zq Zp Xq) */
        EACH_OF_PAIR(t[j] = BLEND(s[j], t[j]), u[j] = BLEND(IN(x)[i], u[j]));
        PAIR_MUL(t, t, u);
        EACH_OF_PAIR(w[j] = BLEND(p[j], s[j]));
        EACH_OF_PAIR(p[j] = SWAPPED(w), q[j] = BLEND(v_xor(t[j], SWAPPED(t)), SWAPPED(s)));
    }
    EACH_LIMB(const int j = i; OUT(&p_io->x)[i] = p[j], OUT(&p_io->z)[i] = SWAPPED(p));
    EACH_LIMB(const int j = i; OUT(&q_io->x)[i] = q[j], OUT(&q_io->z)[i] = SWAPPED(q));
}

static const EC2_SINGLE_OPS KERNEL(ops) = {
    .block = {
        .lanes = V_LANES,
        .block_size = LIMBS * sizeof(V),
        .load = V_BY_WIDTH(load, LIMBS),
        .store = ossl_ec2_clmul_store,
        .add = V_BY_WIDTH(add, LIMBS),
        .mul = KERNEL(mul),
        .sqr = KERNEL(sqr),
        .inv = ossl_ec2_clmul_inv,
        .select = V_BY_WIDTH(select, LIMBS),
        .is_zero = ossl_ec2_clmul_is_zero,
    },
    .rotate = V_BY_WIDTH(rotate, LIMBS),
    .frobenius = KERNEL(frobenius),
    .lookup = V_BY_WIDTH(lookup, LIMBS),
    .lookup_var = V_BY_WIDTH(lookup_var, LIMBS),
    .ladder = KERNEL(ladder),
};

#undef SQR1
#endif

#undef MUL1
#undef SQUARE
#undef SQUARE_BLOCKS
#undef KERNEL
#undef LIMBS
