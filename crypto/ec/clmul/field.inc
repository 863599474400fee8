/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The EC2_OPS of one kernel, from KERNEL(mul1) and KERNEL(sqr1), which work on
 * one block of LIMBS registers.
 */

#define MUL1 KERNEL(mul1)
#define SQR1 KERNEL(sqr1)
#define SQR_ROW KERNEL(sqr_row)

static V_TARGET void KERNEL(mul)(const EC2_VEC *v, void *r, const void *a,
    const void *b)
{
    const V *x = a, *y = b;
    V *out = r;
    size_t n = v->blocks;

    do {
        MUL1(v->field, out, x, y);
        out += LIMBS, x += LIMBS, y += LIMBS;
    } while (--n > 0);
}

/* Blocks take turns, so that their squarings overlap. */
V_CALL void SQR_ROW(const EC2_VEC *v, V *r, const V *a, int times)
{
    const size_t end = v->blocks * LIMBS;
    size_t at;

    for (; times > 0; times--, a = r)
        for (at = 0; at < end; at += LIMBS)
            SQR1(v->field, r + at, a + at);
}

static V_TARGET void KERNEL(sqr)(const EC2_VEC *v, void *r, const void *a,
    int times)
{
    V *out = r;

#if V_LANES <= 2
    if (times >= MIN_LEAP && v->blocks == 1) {
        EACH_LIMB(out[i] = ((const V *)a)[i]);
        times = V_BY_WIDTH(leap, LIMBS)(v->field, out, times);
        a = out;
    }
#endif
#if LIMBS <= 3 && !defined(V_COMPACT)
    /* A lone block has nothing to overlap with, and stays in registers. */
    if (v->blocks == 1) {
        V t[LIMBS];

        EACH_LIMB(t[i] = ((const V *)a)[i]);
        for (; times > 0; times--)
            SQR1(v->field, t, t);
        EACH_LIMB(out[i] = t[i]);
        return;
    }
#endif
    SQR_ROW(v, out, a, times);
}

#if V_LANES <= 2 && !defined(V_COMPACT)
/* A step is three pairs of products and two pairs of squares. */
static V_TARGET void KERNEL(ladder)(const EC2_VEC *v, void *p_io, void *q_io,
    const void *x, const void *sqrt_b, const uint64_t *k, size_t bits)
{
    const EC2_FIELD *f = v->field;
    V p[PAIR], q[PAIR], s[PAIR], t[PAIR], u[PAIR], w[PAIR];
    uint64_t last = 0;

    EACH_OF_PAIR(p[j] = ((V *)p_io)[j], q[j] = ((V *)q_io)[j]);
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
        EACH_OF_PAIR(u[j] = BLEND(q[j], ((const V *)sqrt_b)[i]));
        PAIR_MUL(p, s, u);
        /* s = (Z of the sum, X of the double) */
        EACH_OF_PAIR(u[j] = SWAPPED(t));
        EACH_OF_PAIR(s[j] = BLEND(v_xor(t[j], u[j]), v_xor(p[j], q[j])));
        PAIR_SQR(s, s);
        /* t = (x * Z of the sum, Xp Zq Zp Xq) */
        EACH_OF_PAIR(t[j] = BLEND(s[j], t[j]), u[j] = BLEND(((const V *)x)[i], u[j]));
        PAIR_MUL(t, t, u);
        EACH_OF_PAIR(w[j] = BLEND(p[j], s[j]));
        EACH_OF_PAIR(p[j] = SWAPPED(w), q[j] = BLEND(v_xor(t[j], SWAPPED(t)), SWAPPED(s)));
    }
    EACH_OF_PAIR(((V *)p_io)[j] = p[j], ((V *)q_io)[j] = q[j]);
}
#endif

static const EC2_OPS KERNEL(ops) = {
    .split = "karatsuba",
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
    .lookup = V_BY_WIDTH(lookup, LIMBS),
#if V_LANES <= 2
    .gather = V_BY_WIDTH(gather, LIMBS),
    .tower = &tower,
#endif
#if V_LANES == 2
    .swap = V_BY_WIDTH(swap, LIMBS),
#endif
#ifdef V_COMPACT
    .slow_products = 1,
#endif
#if V_LANES <= 2 && !defined(V_COMPACT)
    .ladder = KERNEL(ladder),
#endif
};

#undef MUL1
#undef SQR1
#undef SQR_ROW
#undef KERNEL
#undef LIMBS
