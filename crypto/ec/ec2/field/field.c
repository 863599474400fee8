/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "../kernel/wipe.h"
#include "field.h"

static const EC2_ELEMENT z_element = { { 2 } };

static void flip_bit(uint64_t *a, int i)
{
    a[i / 64] ^= (uint64_t)1 << (i % 64);
}

void ossl_ec2_field_init_var(EC2_FIELD *field, const int *exponents)
{
    const int m = exponents[0], top = (m + 63) / 64 * 64;
    uint64_t term[EC2_WORDS];
    const int *e;
    int i, j;

    EC2_CHECK(ec2_is_polynomial(exponents));
    ec2_wipe(field, sizeof(*field));
    field->m = m;
    field->words = top / 64;
    field->id = -1;
    for (i = 0; exponents[i] != 0; i++) {
        field->exponents[i] = exponents[i];
        flip_bit(field->tail, exponents[i + 1] + top - m);
    }

    /* z^(2 top) / (z^top + tail) = z^top + tail + tail^2 / z^top + ... */
    memcpy(term, field->tail, sizeof(field->tail));
    while (ec2_words_zero(term, field->words) == 0) {
        for (j = 0; j < field->words; j++) {
            uint64_t next = 0;

            for (e = exponents; *e++ != 0 && 64 * j + m - *e < top;)
                next ^= ec2_words_bits(term, 64 * j + m - *e, 64);
            field->barrett[j] ^= term[j];
            term[j] = next;
        }
    }
}

static int is_prime_var(int p)
{
    int d;

    for (d = 2; d * d <= p; d++)
        if (p % d == 0)
            return 0;
    return 1;
}

/*
 * Rabin, Probabilistic algorithms in finite fields, lemma 1.
 *
 * If z^(2^m) = z, the ring is a product of fields whose degrees
 * divide m.  It is one field if u, the product of z^(2^(m/p)) + z over the
 * primes p that divide m, is a unit; and inv() finds the inverse of any unit.
 * For a prime m that is only z^2 + z, a unit since f has 3 or 5 terms.
 */
int ossl_ec2_field_is_irreducible_var(const EC2_GF *f)
{
    const int m = f->field->m;
    EC2_BLOCK z, power, u, t;
    int d, done = 0;

    ec2_load(f, &z, &z_element);
    ec2_copy(f, &power, &z);
    ec2_load_one(f, &u);
    for (d = 2; d <= m / 2; d++) {
        if (m % d == 0 && is_prime_var(m / d)) {
            f->ops->sqr(f, &power, &power, d - done);
            done = d;
            ec2_add(f, &t, &power, &z);
            ec2_mul(f, &u, &u, &t);
        }
    }
    f->ops->sqr(f, &power, &power, m - done);
    ec2_add(f, &t, &power, &z);
    if (ec2_first_is_zero(f, &t) == 0)
        return 0;
    if (done == 0)
        return 1;
    f->ops->inv(f, &t, &u);
    ec2_mul(f, &t, &t, &u);
    ec2_load_one(f, &u);
    ec2_add(f, &t, &t, &u);
    return ec2_first_is_zero(f, &t) != 0;
}

int ossl_ec2_field_prove_var(EC2_FIELD *field, const EC2_GF *f)
{
    EC2_BLOCK root;

    if (!ossl_ec2_field_is_irreducible_var(f))
        return 0;
    ossl_ec2_load_sqrt(f, &root, &z_element);
    ec2_store(f, &field->sqrt_z, &root);
    return 1;
}

static EC2_NOINLINE void divide(const EC2_GF *f, EC2_ELEMENT *r, const EC2_ELEMENT *a,
    const EC2_ELEMENT *b)
{
    EC2_BLOCK x, y;

    ec2_load(f, &x, a);
    ec2_load(f, &y, b);
    f->ops->inv(f, &y, &y);
    ec2_mul(f, &x, &x, &y);
    ec2_store(f, r, &x);
}

void ossl_ec2_field_div(const EC2_GF *f, EC2_ELEMENT *r, const EC2_ELEMENT *a,
    const EC2_ELEMENT *b)
{
    divide(f, r, a, b);
    ossl_ec2_wipe_stack(EC2_DEEP);
}

/* Moves bit 2i of a word to bit i, and drops the odd bits. */
static uint64_t even_bits(uint64_t a)
{
    a &= UINT64_C(0x5555555555555555);
    a = (a | a >> 1) & UINT64_C(0x3333333333333333);
    a = (a | a >> 2) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    a = (a | a >> 4) & UINT64_C(0x00ff00ff00ff00ff);
    a = (a | a >> 8) & UINT64_C(0x0000ffff0000ffff);
    return (a | a >> 16) & 0xffffffff;
}

/*
 * Fong, Hankerson, Lopez and Menezes, Field inversion and point halving revisited:
 * if a = e(z)^2 + z o(z)^2, then sqrt(a) = e + sqrt(z) o.
 */
void ossl_ec2_load_sqrt(const EC2_GF *f, EC2_BLOCK *r, const EC2_ELEMENT *a)
{
    const EC2_FIELD *field = f->field;
    EC2_ELEMENT even = { { 0 } }, odd = { { 0 } };
    EC2_BLOCK t;
    int i;

    if (!ec2_is_proved(field)) {
        ec2_load(f, r, a);
        f->ops->sqr(f, r, r, field->m - 1);
        return;
    }
    for (i = 0; i < field->words; i++) {
        even.w[i / 2] |= even_bits(a->w[i]) << (i % 2 * 32);
        odd.w[i / 2] |= even_bits(a->w[i] >> 1) << (i % 2 * 32);
    }
    ec2_load(f, r, &odd);
    ec2_load(f, &t, &field->sqrt_z);
    ec2_mul(f, r, r, &t);
    ec2_load(f, &t, &even);
    ec2_add(f, r, r, &t);
}

uint64_t ossl_ec2_trace(const EC2_FIELD *field, const EC2_ELEMENT *a)
{
    uint64_t sum = 0;
    int i;

    EC2_CHECK(field->id >= 0);
    for (i = 0; i < field->words; i++)
        sum ^= a->w[i] & field->trace.w[i];
    for (i = 32; i > 0; i /= 2)
        sum ^= sum >> i;
    return sum & 1;
}

/*
 * Hankerson, Menezes and Vanstone, Algorithm 3.86, with masks for its branches.
 *
 * The solver S is linear, and S(e^2) = S(e) + e will do.  So the even terms of c
 * fold down until only 1 and odd powers of z are left, whose images are stored.
 * Leaves those terms in |rest|, and the sum of the e in r.
 */
static void fold_even_terms(const EC2_FIELD *field, uint64_t *r, uint64_t *rest,
    const uint64_t *c)
{
    const uint64_t stored = UINT64_C(0xaaaaaaaaaaaaaaaa);
    uint64_t e[EC2_WORDS + 1];
    int bits, words = field->words, i;

    e[0] = c[0] & ~(uint64_t)1;
    rest[0] = c[0] & (stored | 1);
    r[0] = 0;
    for (i = 1; i < words; i++) {
        e[i] = c[i];
        rest[i] = c[i] & stored;
        r[i] = 0;
    }
    for (bits = field->m; bits > 2; bits = (bits + 1) / 2) {
        e[words] = 0;
        words = (words + 1) / 2;
        for (i = 0; i < words; i++) {
            e[i] = even_bits(e[2 * i]) | (bits > 64 ? even_bits(e[2 * i + 1]) << 32 : 0);
            r[i] ^= e[i];
            rest[i] ^= e[i] & stored;
        }
    }
}

EC2_INLINE void add_images(uint64_t *r, const uint64_t *images,
    const uint64_t *rest, int m, int words)
{
    uint64_t sum[EC2_WORDS], mask = ec2_mask_bit(rest[0]), bits;
    int at, i, j;

    for (j = 0; j < words; j++)
        sum[j] = r[j] ^ (mask & images[j]);
    for (at = 0, images += words; at < words; at++) {
        bits = rest[at] >> 1;
        for (i = 64 * at + 1; i < 64 * (at + 1) && i < m; i += 2, bits >>= 2) {
            mask = ec2_mask_bit(bits);
            for (j = 0; j < words; j++)
                sum[j] ^= mask & *images++;
        }
    }
    for (j = 0; j < words; j++)
        r[j] = sum[j];
}

static void solve(const EC2_FIELD *field, uint64_t *r, const uint64_t *c)
{
    uint64_t rest[EC2_WORDS];

    fold_even_terms(field, r, rest, c);
    /* With a constant width the sum stays in registers. */
    EC2_WITH_WORDS(field->words, add_images(r, field->solver, rest, field->m, (int)words));
}

/* The sum of c^(4^i) for i from 0 to (m - 1) / 2. */
static void half_trace(const EC2_GF *f, EC2_BLOCK *r, const EC2_BLOCK *c)
{
    int i;

    ec2_copy(f, r, c);
    for (i = 0; i < f->field->m / 2; i++) {
        f->ops->sqr(f, r, r, 2);
        ec2_add(f, r, r, c);
    }
}

/*
 * IEEE 1363, A.4.7, with a fixed t of trace 1 in place of a random one.  By Newton's
 * identities t = z^(m - e) will do, for the highest odd exponent e of f.
 */
static void solve_even_degree(const EC2_GF *f, EC2_BLOCK *r, const EC2_BLOCK *c)
{
    const int m = f->field->m, *e = f->field->exponents;
    EC2_ELEMENT element = { { 0 } };
    EC2_BLOCK t, sum, term;
    int i;

    while (*e % 2 == 0 && *e != 0)
        e++;
    ec2_load(f, r, &element);
    flip_bit(element.w, (m - *e) % m);
    ec2_load(f, &t, &element);
    ec2_copy(f, &sum, &t);
    for (i = 1; i < m; i++) {
        ec2_sqr(f, r, r);
        ec2_sqr(f, &sum, &sum);
        ec2_mul(f, &term, &sum, c);
        ec2_add(f, r, r, &term);
        ec2_add(f, &sum, &sum, &t);
    }
}

void ossl_ec2_solve_quadratic(const EC2_GF *f, EC2_ELEMENT *r, const EC2_ELEMENT *c)
{
    EC2_BLOCK term, root;

    if (f->field->solver != NULL) {
        solve(f->field, r->w, c->w);
        return;
    }
    ec2_load(f, &term, c);
    (f->field->m % 2 == 1 ? half_trace : solve_even_degree)(f, &root, &term);
    ec2_store(f, r, &root);
}
