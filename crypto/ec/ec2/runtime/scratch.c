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
    return tsan_ld_acq(&scratch->areas);
}

void ossl_ec2_scratch_return(EC2_AREA *area)
{
    tsan_st_rel(&area->lent, 0);
}

EC2_AREA *ossl_ec2_scratch_borrow(EC2_SCRATCH *scratch, EC2_AREA *last)
{
    EC2_AREA *areas = areas_of(scratch), *mine;
    size_t i;

    if (last != NULL && ec2_try_to_claim(&last->lent))
        return last;
    if (areas == NULL) {
        if ((mine = OPENSSL_zalloc(area_count() * sizeof(*mine))) == NULL)
            return NULL;
        if (ec2_compare_and_swap(&scratch->areas, &areas, mine))
            areas = mine;
        else
            OPENSSL_free(mine);
    }
    for (i = 0; i < area_count(); i++)
        if (ec2_try_to_claim(&areas[i].lent))
            return &areas[i];
    return NULL;
}

static void replace_pages(EC2_AREA *area, void *pages, size_t size)
{
    ossl_ec2_os_pages_free(area->pages, area->size);
    area->pages = pages;
    tsan_store(&area->size, size);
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
        if (ec2_try_to_claim(&areas[i].lent)) {
            replace_pages(&areas[i], NULL, 0);
            ossl_ec2_scratch_return(&areas[i]);
        }
    }
}

void ossl_ec2_scratch_join(EC2_SCRATCH *scratch)
{
    ec2_add_ordered(&scratch->users, 1);
}

void ossl_ec2_scratch_leave(EC2_SCRATCH *scratch)
{
    if (ec2_add_ordered(&scratch->users, -1) == 1)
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
        sum += tsan_load(&areas[i].size);
    return sum;
}
