/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * EC2_BLOCK_OPS.add_points, as the function FORMULA(add_points).  MUL(r, a, b) and
 * SQR(r, a) work on LIMBS registers, and may use |gf|.
 *
 * Oliveira, Lopez, Aranha and Rodriguez-Henriquez, Two is the fastest prime,
 * Theorem 2:
 *
 *   A = L1 Z2 + L2 Z1, B = (X1 Z2 + X2 Z1)^2, C = A B Z2
 *   X' = (A X1 Z2)(A X2 Z1), L' = (A X2 Z1 + B)^2 + C (L1 + Z1), Z' = C Z1
 *
 * Independent products stand side by side, for the CPU to overlap.
 */
V_OPTIONAL void FORMULA(add_points)(const EC2_GF *gf, EC2_LAMBDA *r, const EC2_LAMBDA *p,
    const EC2_LAMBDA *q, int mixed)
{
    V a[LIMBS], b[LIMBS], c[LIMBS], u[LIMBS], v[LIMBS];

    MUL(v, IN(&q->x), IN(&p->z));
    if (mixed) {
        EACH_LIMB(u[i] = IN(&p->x)[i], c[i] = IN(&p->l)[i]);
    } else {
        MUL(u, IN(&p->x), IN(&q->z));
        MUL(c, IN(&p->l), IN(&q->z));
    }
    MUL(a, IN(&q->l), IN(&p->z));
    EACH_LIMB(b[i] = v_xor(u[i], v[i]));
    SQR(b, b);
    EACH_LIMB(a[i] = v_xor(a[i], c[i]), c[i] = a[i]);
    if (!mixed)
        MUL(c, c, IN(&q->z));
    MUL(v, v, a);
    MUL(c, c, b);
    MUL(u, u, a);
    EACH_LIMB(a[i] = v_xor(IN(&p->l)[i], IN(&p->z)[i]), b[i] = v_xor(b[i], v[i]));
    SQR(b, b);
    MUL(OUT(&r->z), c, IN(&p->z));
    MUL(OUT(&r->x), u, v);
    MUL(a, a, c);
    EACH_LIMB(OUT(&r->l)[i] = v_xor(a[i], b[i]));
}
