/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Each slot is a sequence lock, as in Boehm, Can seqlocks get along with programming
 * language memory models?  Nobody waits: a reader that meets a writer works the field
 * out again, and a second writer gives up.  So a fork can at worst cost the child a slot.
 */

#include "field_cache.h"

#define FIELD_WORDS (sizeof(EC2_FIELD) / sizeof(size_t))

typedef struct {
    size_t version; /* odd during a write */
    size_t words[FIELD_WORDS];
} SLOT;

static SLOT slots[EC2_CACHED_FIELDS];
/* Hashes of the slots' exponents.  They only say where to look. */
static unsigned int tags[EC2_CACHED_FIELDS];
static size_t evictions;

static unsigned int tag_of(const int *exponents)
{
    unsigned int tag = 0;

    while (*exponents != 0)
        tag = tag * (EC2_MAX_DEGREE + 2) + *exponents++;
    return tag;
}

/* Returns EC2_CACHED_FIELDS if no slot has the tag. */
static size_t find_tag(unsigned int tag)
{
    size_t i = 0;

    while (i < EC2_CACHED_FIELDS && __atomic_load_n(&tags[i], __ATOMIC_RELAXED) != tag)
        i++;
    return i;
}

static int recall(EC2_FIELD *field, const int *exponents)
{
    const size_t at = find_tag(tag_of(exponents));
    size_t version, word, i;

    if (at == EC2_CACHED_FIELDS)
        return 0;
    version = __atomic_load_n(&slots[at].version, __ATOMIC_ACQUIRE);
    for (i = 0; i < FIELD_WORDS; i++) {
        word = __atomic_load_n(&slots[at].words[i], __ATOMIC_ACQUIRE);
        memcpy((unsigned char *)field + i * sizeof(word), &word, sizeof(word));
    }
    return version % 2 == 0 && version == __atomic_load_n(&slots[at].version, __ATOMIC_RELAXED)
        && ec2_has_exponents(field, exponents);
}

static void remember(const EC2_FIELD *field)
{
    const unsigned int tag = tag_of(field->exponents);
    size_t at = find_tag(tag), version, word, i;

    if (at == EC2_CACHED_FIELDS)
        at = __atomic_fetch_add(&evictions, 1, __ATOMIC_RELAXED) % EC2_CACHED_FIELDS;
    version = __atomic_fetch_or(&slots[at].version, 1, __ATOMIC_ACQUIRE);
    if (version % 2 != 0)
        return;
    for (i = 0; i < FIELD_WORDS; i++) {
        memcpy(&word, (const unsigned char *)field + i * sizeof(word), sizeof(word));
        __atomic_store_n(&slots[at].words[i], word, __ATOMIC_RELEASE);
    }
    __atomic_store_n(&tags[at], tag, __ATOMIC_RELAXED);
    __atomic_store_n(&slots[at].version, version + 2, __ATOMIC_RELEASE);
}

const EC2_FIELD *ossl_ec2_find_ring(EC2_FIELD *room, const int *exponents)
{
    const EC2_FIELD *builtin = ec2_builtin_field(exponents);

    if (builtin != NULL)
        return builtin;
    if (!recall(room, exponents)) {
        ossl_ec2_field_init_var(room, exponents);
        remember(room);
    }
    return room;
}

int ossl_ec2_prove_ring(EC2_FIELD *room, const EC2_GF *f)
{
    if (ec2_is_proved(f->field))
        return 1;
    if (!ossl_ec2_field_prove_var(room, f))
        return 0;
    remember(room);
    return 1;
}
