/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * The fixed-base comb.  With a window of w bits and t >= n->bits / w windows,
 * an odd k < 2^(w t) is the sum of d[i] 2^(w i) with odd digits |d[i]| < 2^w:
 * take u[i] as the base-2^w digits of (k - 1) / 2 + 2^(w t - 1), and
 * d[i] = 2 u[i] + 1 - 2^w.  An even k is replaced by the odd n - k, and all
 * signs are flipped.  So k p is a sum of t signed entries of
 *
 *   table[i][j] = (2j + 1) 2^(w i) p,   0 <= j < 2^(w - 1).
 *
 * Two sums over adjacent runs of windows can only be equal or opposite if n
 * divides an odd number below 2^(w s), where s counts the windows of both runs.
 * That cannot happen while w s < n->bits, which spares all but the last
 * addition.  That one does meet equal points for valid scalars, and opposite
 * points for k = 0, so it is complete.
 */

#ifndef OSSL_CRYPTO_EC_EC2_COMB_H
#define OSSL_CRYPTO_EC_EC2_COMB_H

#include "affine.h"

EC2_INLINE size_t ec2_table_entries(const EC2_TABLE *table)
{
    return (size_t)1 << (table->window - 1);
}

/* The words of one coordinate in a table for batches. */
EC2_INLINE size_t ec2_table_stride(const EC2_FIELD *field)
{
    return (field->words + 1) / 2 * 2;
}

/* Takes rows for r = k p, with lane 0 in lambda form, in a single operation. */
EC2_ROW *ossl_ec2_comb_single(EC2_WORK *w, const EC2_TABLE *table,
    const EC2_SCALAR *k);

/*
 * r = k[i] p in lane i, for |count| scalars.  Takes two rows for each window,
 * and then some.  |digits| is scratch for |count| scalars.
 */
void ossl_ec2_comb_rows(EC2_WORK *w, EC2_AFFINE *r, const EC2_TABLE *table,
    const EC2_SCALAR *k, size_t count, EC2_SCALAR *digits);

#endif
