/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The members of EC2_OPS that depend only on LIMBS, the registers in a block. */

#define WIDTH(name) V_BY_WIDTH(name, LIMBS)
#define WIDTH_FN static __attribute__((unused)) V_TARGET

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
    V *out = r, sum[LIMBS];
    size_t column, j;

    for (column = 0; column < width; column++) {
        const V *entry = (const V *)table + column * LIMBS;
        V countdown = v_bytes(index);

        EACH_LIMB(sum[i] = v_zero());
        for (j = 0; j < entries; j++) {
            const V m = v_is_zero(countdown);

            EACH_LIMB(sum[i] = v_xor(sum[i], v_and(m, entry[j * width * LIMBS + i])));
            countdown = v_dec(countdown);
        }
        EACH_LIMB(*out++ = sum[i]);
    }
}

#if V_LANES == 2
WIDTH_FN void WIDTH(swap)(const EC2_VEC *v, void *r, const void *a)
{
    EACH_LIMB(((V *)r)[i] = v_swap(((const V *)a)[i]));
}
#endif

#undef WIDTH_FN
#undef WIDTH
#undef LIMBS
