/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include <openssl/crypto.h>
#include "os.h"
#include "scratch.h"

/*
 * Besides one area for each core, there are some for threads that were preempted
 * in a refill.  In the child of a fork, those that were lent stay so.
 */
static size_t area_count(void)
{
    return 16 + 2 * ossl_ec2_os_cores();
}

static EC2_AREA *areas_of(const EC2_SCRATCH *scratch)
{
    return __atomic_load_n(&scratch->areas, __ATOMIC_ACQUIRE);
}

static int try_to_borrow(EC2_AREA *area)
{
    return !__atomic_load_n(&area->lent, __ATOMIC_RELAXED)
        && !__atomic_exchange_n(&area->lent, 1, __ATOMIC_ACQUIRE);
}

void ossl_ec2_scratch_return(EC2_AREA *area)
{
    __atomic_store_n(&area->lent, 0, __ATOMIC_RELEASE);
}

EC2_AREA *ossl_ec2_scratch_borrow(EC2_SCRATCH *scratch, EC2_AREA *last)
{
    EC2_AREA *areas = areas_of(scratch), *mine;
    size_t i;

    if (last != NULL && try_to_borrow(last))
        return last;
    if (areas == NULL) {
        if ((mine = OPENSSL_zalloc(area_count() * sizeof(*mine))) == NULL)
            return NULL;
        if (__atomic_compare_exchange_n(&scratch->areas, &areas, mine, 0, __ATOMIC_ACQ_REL,
                __ATOMIC_ACQUIRE))
            areas = mine;
        else
            OPENSSL_free(mine);
    }
    for (i = 0; i < area_count(); i++)
        if (try_to_borrow(&areas[i]))
            return &areas[i];
    return NULL;
}

static void replace_pages(EC2_AREA *area, void *pages, size_t size)
{
    ossl_ec2_os_pages_free(area->pages, area->size);
    area->pages = pages;
    __atomic_store_n(&area->size, size, __ATOMIC_RELAXED);
}

int ossl_ec2_scratch_grow(EC2_AREA *area, size_t size)
{
    void *pages;

    if (area->size < size && (pages = ossl_ec2_os_pages_new(size)) != NULL)
        replace_pages(area, pages, size);
    return area->size >= size;
}

static void unmap_all(EC2_SCRATCH *scratch)
{
    EC2_AREA *areas = areas_of(scratch);
    size_t i;

    for (i = 0; areas != NULL && i < area_count(); i++) {
        if (try_to_borrow(&areas[i])) {
            replace_pages(&areas[i], NULL, 0);
            ossl_ec2_scratch_return(&areas[i]);
        }
    }
}

void ossl_ec2_scratch_join(EC2_SCRATCH *scratch)
{
    __atomic_fetch_add(&scratch->users, 1, __ATOMIC_SEQ_CST);
}

void ossl_ec2_scratch_leave(EC2_SCRATCH *scratch)
{
    if (__atomic_sub_fetch(&scratch->users, 1, __ATOMIC_SEQ_CST) == 0)
        unmap_all(scratch);
}

void ossl_ec2_scratch_free(EC2_SCRATCH *scratch)
{
    unmap_all(scratch);
    OPENSSL_free(scratch->areas);
}

size_t ossl_ec2_scratch_bytes(const EC2_SCRATCH *scratch)
{
    const EC2_AREA *areas = areas_of(scratch);
    size_t i, sum = 0;

    for (i = 0; areas != NULL && i < area_count(); i++)
        sum += __atomic_load_n(&areas[i].size, __ATOMIC_RELAXED);
    return sum;
}
