/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * EC2_SINGLE_OPS.ladder, as the function FORMULA(ladder), from MUL and SQR as in
 * addition.inc.  The same formulas have three schedules: one with the fewest squarings,
 * one with a shorter path for two lanes of a small field, and one for four lanes.
 */

#if V_LANES == 1 || (V_LANES == 2 && LIMBS > 2)
/* A step is three pairs of products and two pairs of squares. */
V_OPTIONAL void FORMULA(ladder)(const EC2_GF *gf, EC2_XZ *p_io, EC2_XZ *q_io,
    const EC2_BLOCK *x, const EC2_BLOCK *root_b, const uint64_t *k, size_t bits)
{
    V p[PAIR], q[PAIR], s[PAIR], t[PAIR], u[PAIR], w[PAIR], sqrt_b[LIMBS];
    uint64_t last = 0;

    KERNEL_OF(gf)->sqr1(gf->field, sqrt_b, IN(root_b));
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
        EACH_OF_PAIR(u[j] = BLEND(q[j], sqrt_b[i]));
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
#elif V_LANES == 2
/*
 * Here the CPU waits on latency, so a third pair of squares pays for a path of only a
 * product, a square and a product.  xs is (Xq, Xp), and zs is (Zq, Zp).
 */
V_OPTIONAL void FORMULA(ladder)(const EC2_GF *gf, EC2_XZ *p_io, EC2_XZ *q_io,
    const EC2_BLOCK *x, const EC2_BLOCK *root_b, const uint64_t *k, size_t bits)
{
    V xs[LIMBS], zs[LIMBS], s[LIMBS], t[LIMBS], u[LIMBS], w[LIMBS], constants[LIMBS];
    uint64_t last = 0;

    KERNEL_OF(gf)->sqr1(gf->field, s, IN(root_b));
    KERNEL_OF(gf)->sqr1(gf->field, constants, s);
    EACH_LIMB(constants[i] = v_blend(IN(x)[i], constants[i]));
    EACH_LIMB(xs[i] = v_blend(IN(&q_io->x)[i], IN(&p_io->x)[i]));
    EACH_LIMB(zs[i] = v_blend(IN(&q_io->z)[i], IN(&p_io->z)[i]));
    while (bits-- > 0) {
        const uint64_t bit = k[bits / 64] >> (bits % 64);
        const V m = v_splat(ec2_mask_bit(bit ^ last));

        last = bit;
        /* t = (Xq Zp, Xp Zq), and s = (X^2, Z^2) of the point to double */
        EACH_LIMB(u[i] = v_swap(zs[i]));
        EACH_LIMB(s[i] = v_select(m, v_blend(xs[i], u[i]), v_blend(v_swap(xs[i]), zs[i])));
        MUL(t, xs, u);
        SQR(s, s);
        /* s = (Z^4, X^4), w = (Z of the sum, Z^4), and t = (Xq Zp Xp Zq, X^2 Z^2) */
        EACH_LIMB(u[i] = v_swap(t[i]), w[i] = v_blend(v_xor(t[i], u[i]), s[i]));
        EACH_LIMB(t[i] = v_blend(t[i], s[i]), s[i] = v_swap(s[i]), u[i] = v_blend(u[i], s[i]));
        SQR(s, s);
        SQR(w, w);
        MUL(t, t, u);
        /* xs = (x * Z of the sum, b Z^4), to which t and X^4 are added */
        MUL(xs, w, constants);
        EACH_LIMB(zs[i] = v_blend(w[i], t[i]), xs[i] = v_xor(xs[i], v_blend(t[i], s[i])));
    }
    EACH_LIMB(OUT(&q_io->x)[i] = xs[i], OUT(&p_io->x)[i] = v_swap(xs[i]));
    EACH_LIMB(OUT(&q_io->z)[i] = zs[i], OUT(&p_io->z)[i] = v_swap(zs[i]));
}
#else
/*
 * A step is four products, four squares and four products.  Moving between lanes takes
 * as long as a quarter of a product, so the path from one X to the next does it once.
 * With T = Xq Zp, U = Xp Zq, and X and Z of the point to double, the lanes hold
 *
 *   t = (T, U, X Z, X + b^(1/4) Z),   w = t^2,   s = (x T^2, x U^2, T U, w3^2).
 *
 * Then Xq = s0 + s1 + s2, Zq = w0 + w1, Xp = s3 and Zp = w2.
 */
V_OPTIONAL void FORMULA(ladder)(const EC2_GF *gf, EC2_XZ *p_io, EC2_XZ *q_io,
    const EC2_BLOCK *x, const EC2_BLOCK *root_b, const uint64_t *k, size_t bits)
{
    const V all = v_splat(~(uint64_t)0), first = v_mix(1, v_zero(), all);
    const V second = v_mix(2, v_zero(), all), third = v_mix(4, v_zero(), all);
    const V fourth = v_mix(8, v_zero(), all);
    V s[LIMBS], t[LIMBS], u[LIMBS], w[LIMBS], added[LIMBS];
    uint64_t last = 0;

#define ALL(a, lane) v_permute((a)[i], lane, lane, lane, lane)
#define XQ v_xor3(ALL(s, 0), ALL(s, 1), ALL(s, 2))
#define ZQ v_xor(ALL(w, 0), ALL(w, 1))
    EACH_LIMB(s[i] = v_mix(8, v_and(first, IN(&q_io->x)[i]), IN(&p_io->x)[i]));
    EACH_LIMB(w[i] = v_mix(4, v_and(first, IN(&q_io->z)[i]), IN(&p_io->z)[i]));
    while (bits-- > 0) {
        const uint64_t bit = k[bits / 64] >> (bits % 64);
        const V m = v_splat(ec2_mask_bit(bit ^ last));

        last = bit;
        /* Z is known long before X, so only X's way has to be short. */
        EACH_LIMB(u[i] = v_select(v_mix(1 + 2, m, second), ZQ, ALL(w, 2)));
        EACH_LIMB(t[i] = v_select(v_mix(1 + 2 + 8, m, first), XQ, v_mix(1 + 2 + 4, u[i], ALL(s, 3))));
        EACH_LIMB(added[i] = v_and(fourth, v_select(m, XQ, s[i])));
        EACH_LIMB(u[i] = v_mix(8, u[i], IN(root_b)[i]));
        MUL(t, t, u);
        EACH_LIMB(w[i] = v_xor(t[i], added[i]));
        SQR(w, w);
        EACH_LIMB(u[i] = v_select(fourth, w[i], v_mix(4, IN(x)[i], ALL(t, 1))));
        EACH_LIMB(s[i] = v_select(third, ALL(t, 0), w[i]));
        MUL(s, s, u);
    }
    EACH_LIMB(OUT(&q_io->x)[i] = XQ, OUT(&q_io->z)[i] = ZQ);
    EACH_LIMB(OUT(&p_io->x)[i] = ALL(s, 3), OUT(&p_io->z)[i] = ALL(w, 2));
#undef ALL
#undef XQ
#undef ZQ
}
#endif
