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

static V_TARGET void KERNEL(sqr)(const EC2_VEC *v, void *r, const void *a,
    int times)
{
    const V *x = a;
    V *out = r, t[LIMBS];
    size_t n = v->blocks;
    int left;

    do {
        EACH_LIMB(t[i] = *x++);
        left = times;
        do
            SQR1(v->field, t, t);
        while (--left > 0);
        EACH_LIMB(*out++ = t[i]);
    } while (--n > 0);
}

#if V_LANES == 2
/* A step is three products and two squares, each with both lanes at work. */
static V_TARGET void KERNEL(ladder)(const EC2_VEC *v, void *p_io, void *q_io,
    const void *x, const void *sqrt_b, const uint64_t *k, size_t bits)
{
    const EC2_FIELD *f = v->field;
    V p[LIMBS], q[LIMBS], s[LIMBS], t[LIMBS], u[LIMBS];
    uint64_t last = 0;

    EACH_LIMB(p[i] = ((V *)p_io)[i], q[i] = ((V *)q_io)[i]);
    while (bits-- > 0) {
        const uint64_t bit = k[bits / 64] >> (bits % 64);
        const V m = v_splat(ec2_mask_bit(bit ^ last));

        last = bit;
        /* t = (Xp Zq, Zp Xq), and s = (X^2, Z^2) of the point to double */
        EACH_LIMB(u[i] = v_swap(q[i]), s[i] = v_select(m, q[i], p[i]));
        SQR1(f, s, s);
        MUL1(f, t, p, u);
        /* p = (X^2 Z^2, sqrt(b) Z^2) */
        EACH_LIMB(q[i] = v_swap(s[i]));
        EACH_LIMB(u[i] = v_blend(q[i], ((const V *)sqrt_b)[i]));
        MUL1(f, p, s, u);
        /* s = (Z of the sum, X of the double) */
        EACH_LIMB(u[i] = v_swap(t[i]));
        EACH_LIMB(s[i] = v_blend(v_xor(t[i], u[i]), v_xor(p[i], q[i])));
        SQR1(f, s, s);
        /* t = (x * Z of the sum, Xp Zq Zp Xq) */
        EACH_LIMB(t[i] = v_blend(s[i], t[i]));
        EACH_LIMB(u[i] = v_blend(((const V *)x)[i], u[i]));
        MUL1(f, t, t, u);
        EACH_LIMB(p[i] = v_swap(v_blend(p[i], s[i])));
        EACH_LIMB(q[i] = v_blend(v_xor(t[i], v_swap(t[i])), v_swap(s[i])));
    }
    EACH_LIMB(((V *)p_io)[i] = p[i], ((V *)q_io)[i] = q[i]);
}
#endif

static const EC2_OPS KERNEL(ops) = {
    .split = "karatsuba",
    .lanes = V_LANES,
    .block_size = LIMBS * sizeof(V),
    .load = ossl_ec2_clmul_load,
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
#endif
#if V_LANES == 2
    .swap = V_BY_WIDTH(swap, LIMBS),
    .ladder = KERNEL(ladder),
#endif
};

#undef MUL1
#undef SQR1
#undef KERNEL
#undef LIMBS
