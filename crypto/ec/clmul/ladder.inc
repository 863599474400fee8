/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * EC2_SINGLE_OPS.ladder, as the function FORMULA(ladder), from MUL and SQR as in
 * addition.inc.  There are two schedules of a step: one with the fewest squarings,
 * and one with the shortest path, for where the CPU would otherwise wait.
 */

#if V_LANES == 1 || (V_LANES == 2 && LIMBS > 2)
/* A step is three pairs of products and two pairs of squares. */
V_OPTIONAL void FORMULA(ladder)(const EC2_GF *gf, EC2_XZ *p_io, EC2_XZ *q_io,
    const EC2_BLOCK *x, const EC2_BLOCK *sqrt_b, const uint64_t *k, size_t bits)
{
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
#else
/*
 * Four values travel together: a pair for the sum, and a pair for the double.  They
 * are the halves of one block, or else two blocks.
 */
#if V_LANES == 4
#define FOUR LIMBS
#define EACH_OF_FOUR EACH_OF_PAIR
#define HALVES v_halves
#define ACROSS(a) v_across((a)[j])
#define FOUR_MUL MUL
#define FOUR_SQR SQR
#define MUL_AND_SQR MUL
#else
#define FOUR (2 * LIMBS)
#define EACH_OF_FOUR(...)                    \
    EACH_LIMB(const int j = i; __VA_ARGS__); \
    EACH_LIMB(const int j = LIMBS + i; __VA_ARGS__)
#define HALVES(a, b) (j < LIMBS ? (a) : (b))
#define ACROSS(a) (a)[(j + LIMBS) % FOUR]
#define FOUR_MUL(r, a, b) (MUL(r + LIMBS, a + LIMBS, b + LIMBS), MUL(r, a, b))
#define FOUR_SQR(r, a) (SQR(r + LIMBS, a + LIMBS), SQR(r, a))
#define MUL_AND_SQR(r, a, b) (SQR(r + LIMBS, a + LIMBS), MUL(r, a, b))
#endif

/* A step is four products, four squares and four products.  s is (Xq, Zq, Xp, Zp). */
V_OPTIONAL void FORMULA(ladder)(const EC2_GF *gf, EC2_XZ *p_io, EC2_XZ *q_io,
    const EC2_BLOCK *x, const EC2_BLOCK *sqrt_b, const uint64_t *k, size_t bits)
{
    V s[FOUR], t[FOUR], u[FOUR], w[FOUR], constants[LIMBS];
    uint64_t last = 0;

    SQR(constants, IN(sqrt_b));
    EACH_LIMB(constants[i] = v_blend(IN(x)[i], constants[i]));
    EACH_OF_FOUR(s[j] = HALVES(v_blend(IN(&q_io->x)[i], IN(&q_io->z)[i]),
                     v_blend(IN(&p_io->x)[i], IN(&p_io->z)[i])));
    while (bits-- > 0) {
        const uint64_t bit = k[bits / 64] >> (bits % 64);
        const V m = v_splat(ec2_mask_bit(bit ^ last));

        last = bit;
        /* t = (Xq Zp, Zq Xp, X^2, Z^2), with X and Z of the point to double */
        EACH_OF_FOUR(w[j] = ACROSS(s), t[j] = HALVES(s[j], v_select(m, w[j], s[j])));
        EACH_OF_FOUR(u[j] = HALVES(SWAPPED(w), t[j]));
        MUL_AND_SQR(t, t, u);
        /* w = (Z of the sum, the same, X^4, Z^4) */
        EACH_OF_FOUR(u[j] = SWAPPED(t), w[j] = HALVES(v_xor(t[j], u[j]), t[j]));
        FOUR_SQR(w, w);
        /* t = (x * Z of the sum, Xq Zp Zq Xp, X^2 Z^2, b Z^4) */
        EACH_OF_FOUR(t[j] = HALVES(v_blend(w[j], t[j]), v_blend(t[j], w[j])));
        EACH_OF_FOUR(u[j] = HALVES(v_blend(constants[i], u[j]), v_blend(u[j], constants[i])));
        FOUR_MUL(t, t, u);
        EACH_OF_FOUR(u[j] = SWAPPED(t));
        EACH_OF_FOUR(s[j] = v_blend(v_xor(u[j], HALVES(t[j], w[j])), HALVES(w[j], u[j])));
    }
    EACH_LIMB(const int j = i; w[j] = ACROSS(s), OUT(&p_io->x)[i] = w[j], OUT(&p_io->z)[i] = SWAPPED(w));
    EACH_LIMB(const int j = i; OUT(&q_io->x)[i] = s[j], OUT(&q_io->z)[i] = SWAPPED(s));
}
#endif
