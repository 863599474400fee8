/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The formulas that single operations and batches share, for blocks and for
 * rows.  The including file defines:
 *
 *   CONTEXT, VALUE  EC2_GF and EC2_BLOCK, or EC2_ROWS and EC2_ROW
 *   OP(name, ...)   calls the function of that name in ../field/block.h or row.h
 *   LANES(f)        the number of lanes in a value
 */

/* The coordinates of a lane at infinity are arbitrary. */
typedef struct {
    VALUE *x, *y;
    uint8_t *infinity;
} AFFINE;

typedef struct {
    VALUE *t[4];
    uint8_t *mask[3];
} TEMPORARIES;

/*
 * p += q, for any points (Hankerson, Menezes and Vanstone, section 3.1.2):
 *
 *   x' = s^2 + s + dx + a,   y' = s (x + x') + x' + y
 *
 * The slope s is dy / dx, or the tangent's (x^2 + y) / x where dx = 0.  There the
 * sum is infinity if the points differ, or if x = 0: that point has order 2.
 */
EC2_INLINE void affine_add(const CONTEXT *f, const VALUE *a, const AFFINE *p,
    const AFFINE *q, const TEMPORARIES *room)
{
    VALUE *dx = room->t[0], *slope = room->t[1], *x = room->t[2], *y = room->t[3];
    uint8_t *same_x = room->mask[0], *same_y = room->mask[1], *vertical = room->mask[2];
    size_t i;

    OP(add, f, dx, p->x, q->x);
    OP(add, f, slope, p->y, q->y);
    OP(is_zero, f, same_x, dx);
    OP(is_zero, f, same_y, slope);
    OP(sqr, f, y, p->x);
    OP(add, f, y, y, p->y);
    OP(select, f, slope, same_x, y, slope);
    OP(select, f, x, same_x, p->x, dx);
    OP(invert_any, f, x, vertical);
    OP(mul, f, slope, slope, x);

    OP(sqr, f, x, slope);
    OP(add, f, dx, dx, slope);
    OP(add, f, dx, dx, a);
    OP(add, f, x, x, dx);
    OP(add, f, y, x, p->x);
    OP(mul, f, y, y, slope);
    OP(add, f, y, y, x);
    OP(add, f, y, y, p->y);
    OP(select, f, x, q->infinity, p->x, x);
    OP(select, f, y, q->infinity, p->y, y);
    OP(select, f, p->x, p->infinity, q->x, x);
    OP(select, f, p->y, p->infinity, q->y, y);
    for (i = 0; i < LANES(f); i++) {
        const uint8_t cancel = vertical[i] | (same_x[i] & ~same_y[i]);
        const uint8_t either = p->infinity[i] | q->infinity[i];

        p->infinity[i] = (p->infinity[i] & q->infinity[i]) | (cancel & ~either);
    }
}

/* The end of a ladder on p: k p is X0 / Z0, and (k + 1) p is X1 / Z1. */
typedef struct {
    AFFINE p;
    VALUE *x0, *z0, *x1, *z1;
} LADDER;

/* The last step of a ladder leaves its points the other way round where k is odd.  Destroys t. */
EC2_INLINE void ladder_swap_back(const CONTEXT *f, const LADDER *l, const uint8_t *odd, VALUE *t)
{
    OP(select, f, t, odd, l->x1, l->x0);
    OP(select, f, l->x1, odd, l->x0, l->x1);
    OP(copy, f, l->x0, t);
    OP(select, f, t, odd, l->z1, l->z0);
    OP(select, f, l->z1, odd, l->z0, l->z1);
    OP(copy, f, l->z0, t);
}

/*
 * Lopez and Dahab's recovery of y (Hankerson, Menezes and Vanstone, Algorithm
 * 3.40).  With D = x Z0 Z1 and N = (X0 + x Z0)(X1 + x Z1) + (x^2 + y) Z0 Z1, k p has
 *
 *   x' = X0 x Z1 / D,   y' = (x + x') N / D + y.
 *
 * Leaves X0 x Z1 in x0, N in x1 and D in z1.
 */
EC2_INLINE void ladder_recover(const CONTEXT *f, const LADDER *l, VALUE *s, VALUE *t)
{
    OP(mul, f, s, l->p.x, l->z0);
    OP(mul, f, t, l->p.x, l->z1);
    OP(mul, f, l->z1, l->z0, l->z1);
    OP(add, f, s, s, l->x0);
    OP(add, f, l->x1, l->x1, t);
    OP(mul, f, l->x0, l->x0, t);
    OP(mul, f, l->x1, l->x1, s);
    OP(sqr, f, s, l->p.x);
    OP(add, f, s, s, l->p.y);
    OP(mul, f, s, s, l->z1);
    OP(add, f, l->x1, l->x1, s);
    OP(mul, f, l->z1, l->z1, l->p.x);
}

/*
 * Replaces p by k p, with two values and a mask to spare.
 *
 * D = 0 in three cases.  If Z0 = 0 the result is infinity.  If Z1 = 0 it is -p.
 * If x = 0 then p has order 2, and one of those two holds as well.
 */
EC2_INLINE void ladder_finish(const CONTEXT *f, const LADDER *l, int flags, VALUE *s,
    VALUE *t, uint8_t *opposite)
{
    if ((flags & EC2_X_ONLY) != 0) {
        OP(invert_any, f, l->z0, l->p.infinity);
        OP(mul, f, l->p.x, l->x0, l->z0);
        return;
    }
    OP(is_zero, f, l->p.infinity, l->z0);
    ladder_recover(f, l, s, t);
    OP(invert_any, f, l->z1, opposite);
    OP(mul, f, s, l->x0, l->z1);
    OP(mul, f, t, l->x1, l->z1);
    OP(add, f, l->z0, s, l->p.x);
    OP(mul, f, t, t, l->z0);
    OP(select, f, t, opposite, l->p.x, t);
    OP(select, f, l->p.x, opposite, l->p.x, s);
    OP(add, f, l->p.y, l->p.y, t);
}
