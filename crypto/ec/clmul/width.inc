/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The members of EC2_OPS that depend only on LIMBS, the registers in a block. */

#define WIDTH(name) V_BY_WIDTH(name, LIMBS)
#define APPLY WIDTH(apply)
#define WIDTH_FN static __attribute__((unused)) V_TARGET

/* Single operations load many constants, and would wait for narrow stores. */
WIDTH_FN void WIDTH(load)(const EC2_VEC *v, void *r, const uint64_t *in,
    size_t stride)
{
    const int last = 2 * (LIMBS - 1);
    V *out = r, top;
    size_t n = v->blocks;

    if (stride != 0) {
        ossl_ec2_clmul_load(v, r, in, stride);
        return;
    }
    top = v_pair_ll(v_splat(in[last]),
        v_splat(v->field->words % 2 == 0 ? in[last + 1] : 0));
    do
        EACH_LIMB(*out++ = i < LIMBS - 1 ? v_dup(in + 2 * i) : top);
    while (--n > 0);
}

WIDTH_FN void WIDTH(add)(const EC2_VEC *v, void *r, const void *a,
    const void *b)
{
    const V *x = a, *y = b;
    V *out = r;
    size_t n = v->blocks;

    do {
        EACH_LIMB(*out++ = v_xor(*x++, *y++));
    } while (--n > 0);
}

WIDTH_FN void WIDTH(select)(const EC2_VEC *v, void *r, const uint8_t *mask,
    const void *a, const void *b)
{
    const V *x = a, *y = b;
    V *out = r;
    size_t n = v->blocks;

    do {
        const V m = v_bytes(mask);

        EACH_LIMB(*out++ = v_select(m, *x++, *y++));
        mask += V_LANES;
    } while (--n > 0);
}

WIDTH_FN void WIDTH(lookup)(const EC2_VEC *v, void *x, void *y,
    const uint64_t *table, size_t entries, const uint8_t *index)
{
    V *out_x = x, *out_y = y, sum_x[LIMBS], sum_y[LIMBS];
    size_t n = v->blocks, j;

    do {
        V countdown = v_bytes(index);

        EACH_LIMB(sum_x[i] = sum_y[i] = v_zero());
        for (j = 0; j < entries; j++) {
            const uint64_t *entry = table + 4 * LIMBS * j;
            const V m = v_is_zero(countdown);

            EACH_LIMB(sum_x[i] = v_xor(sum_x[i], v_and(m, v_dup(entry + 2 * i))));
            entry += 2 * LIMBS;
            EACH_LIMB(sum_y[i] = v_xor(sum_y[i], v_and(m, v_dup(entry + 2 * i))));
            countdown = v_dec(countdown);
        }
        EACH_LIMB(*out_x++ = sum_x[i], *out_y++ = sum_y[i]);
        index += V_LANES;
    } while (--n > 0);
}

WIDTH_FN void WIDTH(gather)(void *r, const void *table, size_t entries,
    size_t width, const uint8_t *index)
{
    const V *entry = table;
    V *out = r, x[LIMBS], y[LIMBS], z[LIMBS], countdown = v_bytes(index);

    EACH_LIMB(x[i] = y[i] = z[i] = v_zero());
    for (; entries > 0; entries--, entry += width * LIMBS) {
        const V m = v_is_zero(countdown);

        EACH_LIMB(x[i] = v_xor(x[i], v_and(m, entry[i])));
        EACH_LIMB(y[i] = v_xor(y[i], v_and(m, entry[LIMBS + i])));
        if (width == 3)
            EACH_LIMB(z[i] = v_xor(z[i], v_and(m, entry[2 * LIMBS + i])));
        countdown = v_dec(countdown);
    }
    EACH_LIMB(out[i] = x[i], out[LIMBS + i] = y[i]);
    if (width == 3)
        EACH_LIMB(out[2 * LIMBS + i] = z[i]);
}

#if V_LANES <= 2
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
WIDTH_FN EC2_NOINLINE int WIDTH(leap)(const EC2_FIELD *f, V *a, int times)
{
    int i;

    for (i = 0; i < EC2_LEAPS && f->leaps[i].matrix != NULL; i++)
        for (; times >= f->leaps[i].times; times -= f->leaps[i].times)
            APPLY(a, f->leaps[i].matrix, f->words);
    return times;
}
#endif

#if V_LANES == 2
WIDTH_FN void WIDTH(swap)(const EC2_VEC *v, void *r, const void *a)
{
    EACH_LIMB(((V *)r)[i] = v_swap(((const V *)a)[i]));
}
#endif

#undef WIDTH_FN
#undef APPLY
#undef WIDTH
#undef LIMBS
