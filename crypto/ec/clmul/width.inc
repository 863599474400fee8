/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/* The operations that depend only on LIMBS, the registers in a block. */

#define WIDTH(name) V_BY_WIDTH(name, LIMBS)
#define PUT_SIGNED WIDTH(put_signed)

#if V_LANES <= 2 || 2 * LIMBS <= EC2_FOUR_LANE_WORDS
V_OPTIONAL void WIDTH(load)(const EC2_GF *f, EC2_BLOCK *r, const EC2_ELEMENT *a)
{
    const int last = 2 * (LIMBS - 1);
    const V top = v_pair_ll(v_splat(a->w[last]),
        v_splat(f->field->words % 2 == 0 ? a->w[last + 1] : 0));

    EACH_LIMB(OUT(r)[i] = i < LIMBS - 1 ? v_dup(a->w + 2 * i) : top);
}

V_OPTIONAL void WIDTH(add)(EC2_BLOCK *r, const EC2_BLOCK *a, const EC2_BLOCK *b)
{
    EACH_LIMB(OUT(r)[i] = v_xor(IN(a)[i], IN(b)[i]));
}

V_OPTIONAL void WIDTH(select)(EC2_BLOCK *r, const uint8_t *mask, const EC2_BLOCK *a,
    const EC2_BLOCK *b)
{
    const V m = v_bytes(mask);

    EACH_LIMB(OUT(r)[i] = v_select(m, IN(a)[i], IN(b)[i]));
}

V_OPTIONAL void WIDTH(rotate)(EC2_BLOCK *r, const EC2_BLOCK *a)
{
    EACH_LIMB(OUT(r)[i] = v_next(IN(a)[i]));
}

/* Sets r's coordinates, where z is 1 and is not stored unless the table has it. */
V_INLINE void PUT_SIGNED(EC2_LAMBDA *r, const V *x, const V *l, const V *z, int has_z,
    const uint8_t *negate)
{
    const V m = v_bytes(negate);

    EACH_LIMB(OUT(&r->x)[i] = x[i]);
    if (has_z)
        EACH_LIMB(OUT(&r->l)[i] = v_xor(l[i], v_and(m, z[i])), OUT(&r->z)[i] = z[i]);
    else
        EACH_LIMB(OUT(&r->l)[i] = i > 0 ? l[i] : v_xor(l[i], v_and(m, v_one())));
}

V_OPTIONAL void WIDTH(lookup)(EC2_LAMBDA *r, const EC2_ENTRIES *table, const uint8_t *index,
    const uint8_t *negate)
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
    PUT_SIGNED(r, x, l, z, coordinates == 3, negate);
}

V_OPTIONAL void WIDTH(lookup_var)(EC2_LAMBDA *r, const EC2_ENTRIES *table, const uint8_t *index,
    const uint8_t *negate)
{
    const size_t stride = table->stride, last = (table->coordinates - 1) * stride;
    const uint64_t *entry[V_LANES];
    V x[LIMBS], l[LIMBS], z[LIMBS];
    size_t lane;

    for (lane = 0; lane < V_LANES; lane++)
        entry[lane] = table->words + index[lane] * (last + stride);
    EACH_LIMB(const size_t at = 2 * V_LANES * i;
              x[i] = v_lanes(entry, at), l[i] = v_lanes(entry, stride + at);
              z[i] = v_lanes(entry, last + at));
    PUT_SIGNED(r, x, l, z, table->coordinates == 3, negate);
}

/* What needs products, for kernels that have no copy of their own. */
#define FORMULA WIDTH
#define MUL(r, a, b) KERNEL_OF(gf)->mul1(gf->field, r, a, b)
#define SQR(r, a) KERNEL_OF(gf)->sqr1(gf->field, r, a)

/* An element is 0 modulo f if its product with F / f is 0 modulo F, the multiple of f. */
V_OPTIONAL void WIDTH(is_zero)(const EC2_GF *gf, uint8_t *mask, const EC2_BLOCK *a)
{
    const V cofactor = v_pair_ll(v_splat((uint64_t)1 << (-gf->field->m & 63)), v_zero());
    uint64_t words[2 * V_LANES * LIMBS], any;
    V t[LIMBS];
    int lane;

    EACH_LIMB(t[i] = i == 0 ? cofactor : v_zero());
    MUL(t, t, IN(a));
    memcpy(words, t, sizeof(t));
    for (lane = 0; lane < V_LANES; lane++) {
        any = 0;
        EACH_LIMB(any |= words[2 * (V_LANES * i + lane)] | words[2 * (V_LANES * i + lane) + 1]);
        mask[lane] = (uint8_t)ec2_mask_zero(any);
    }
}

#include "addition.inc"
#include "inversion.inc"
#include "ladder.inc"
#undef FORMULA
#undef MUL
#undef SQR
#endif

#undef PUT_SIGNED
#undef WIDTH
#undef LIMBS
