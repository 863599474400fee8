/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The operations that depend only on LIMBS, the registers in a block. */

#define WIDTH(name) V_BY_WIDTH(name, LIMBS)
#define APPLY WIDTH(apply)
#define WIDTH_FN static __attribute__((unused)) V_TARGET

#if V_HAS_SINGLE
WIDTH_FN void WIDTH(load)(const EC2_GF *f, EC2_BLOCK *r, const EC2_ELEMENT *a)
{
    const int last = 2 * (LIMBS - 1);
    const V top = v_pair_ll(v_splat(a->w[last]),
        v_splat(f->field->words % 2 == 0 ? a->w[last + 1] : 0));

    EACH_LIMB(OUT(r)[i] = i < LIMBS - 1 ? v_dup(a->w + 2 * i) : top);
}

WIDTH_FN void WIDTH(add)(EC2_BLOCK *r, const EC2_BLOCK *a, const EC2_BLOCK *b)
{
    EACH_LIMB(OUT(r)[i] = v_xor(IN(a)[i], IN(b)[i]));
}

WIDTH_FN void WIDTH(select)(EC2_BLOCK *r, const uint8_t *mask, const EC2_BLOCK *a,
    const EC2_BLOCK *b)
{
    const V m = v_bytes(mask);

    EACH_LIMB(OUT(r)[i] = v_select(m, IN(a)[i], IN(b)[i]));
}

WIDTH_FN void WIDTH(rotate)(EC2_BLOCK *r, const EC2_BLOCK *a)
{
#if V_LANES == 2
    EACH_LIMB(OUT(r)[i] = v_swap(IN(a)[i]));
#else
    EACH_LIMB(OUT(r)[i] = IN(a)[i]);
#endif
}

WIDTH_FN void WIDTH(lookup)(EC2_LAMBDA *r, const EC2_ENTRIES *table, const uint8_t *index)
{
    const size_t stride = table->stride, coordinates = table->coordinates;
    const uint64_t *entry = table->words;
    V x[LIMBS], l[LIMBS], z[LIMBS], countdown = v_bytes(index);
    size_t left;

    EACH_LIMB(x[i] = l[i] = z[i] = v_zero());
    for (left = table->count; left > 0; left--, entry += coordinates * stride) {
        const V m = v_is_zero(countdown);

        EACH_LIMB(x[i] = v_xor(x[i], v_and(m, IN(entry)[i])));
        EACH_LIMB(l[i] = v_xor(l[i], v_and(m, IN(entry + stride)[i])));
        if (coordinates == 3)
            EACH_LIMB(z[i] = v_xor(z[i], v_and(m, IN(entry + 2 * stride)[i])));
        countdown = v_dec(countdown);
    }
    EACH_LIMB(OUT(&r->x)[i] = x[i], OUT(&r->l)[i] = l[i]);
    if (coordinates == 3)
        EACH_LIMB(OUT(&r->z)[i] = z[i]);
}

WIDTH_FN void WIDTH(lookup_var)(EC2_LAMBDA *r, const EC2_ENTRIES *table, const uint8_t *index)
{
    static const uint8_t lane_0[2] = { 0xff, 0 };
    const size_t stride = table->stride, size = table->coordinates * stride;
    const uint64_t *a = table->words + index[0] * size;
    const uint64_t *b = table->words + index[V_LANES - 1] * size;
    const V m = v_bytes(lane_0);

    EACH_LIMB(OUT(&r->x)[i] = v_select(m, IN(a)[i], IN(b)[i]));
    EACH_LIMB(OUT(&r->l)[i] = v_select(m, IN(a + stride)[i], IN(b + stride)[i]));
    if (table->coordinates == 3)
        EACH_LIMB(OUT(&r->z)[i] = v_select(m, IN(a + 2 * stride)[i], IN(b + 2 * stride)[i]));
}

/* Replaces each lane of a block by the sum of the images of its words' bits. */
WIDTH_FN EC2_NOINLINE void WIDTH(apply)(V *a, const uint64_t *matrix, int words)
{
    const uint64_t *image = matrix + 2 * LIMBS * 64 * words;
    V sum[LIMBS];
    int bit;

    EACH_LIMB(sum[i] = v_zero());
    while (words-- > 0) {
        const V limb = a[words / 2];
        V bits = words % 2 == 0 ? v_pair_ll(limb, limb) : v_pair_hh(limb, limb);

        for (bit = 0; bit < 64; bit += 2, bits = v_shl(bits, 2)) {
            const V high = v_sign(bits), low = v_sign(v_shl(bits, 1));

            image -= 4 * LIMBS;
            EACH_LIMB(const V a0 = v_and(low, v_dup(image + 2 * i));
                      const V a1 = v_and(high, v_dup(image + 2 * (LIMBS + i)));
                      sum[i] = v_xor(sum[i], v_xor(a0, a1)));
        }
    }
    EACH_LIMB(a[i] = sum[i]);
}

/*
 * Does as many of |times| squarings of a block as the field has matrices for,
 * and returns how many are left.
 */
WIDTH_FN EC2_NOINLINE int WIDTH(multi_square)(const EC2_FIELD *f, V *a, int times)
{
    int i;

    for (i = 0; i < EC2_MULTI_SQUARINGS && f->multi_squarings[i].matrix != NULL; i++)
        for (; times >= f->multi_squarings[i].times; times -= f->multi_squarings[i].times)
            APPLY(a, f->multi_squarings[i].matrix, f->words);
    return times;
}
#endif

#undef WIDTH_FN
#undef APPLY
#undef WIDTH
#undef LIMBS
