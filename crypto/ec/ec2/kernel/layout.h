/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Scratch memory whose size follows from its use.  A function reserves all that
 * it needs from a layout.  Run on an empty layout, that code only measures.  Run
 * on real memory, it places the same things, and ec2_layout_fits() then tells
 * whether they may be touched.
 */

#ifndef OSSL_CRYPTO_EC_EC2_KERNEL_LAYOUT_H
#define OSSL_CRYPTO_EC_EC2_KERNEL_LAYOUT_H

#include "ct.h"

typedef struct {
    unsigned char *memory; /* on an EC2_ALIGN boundary */
    size_t size;
    size_t used;
} EC2_LAYOUT;

EC2_INLINE EC2_LAYOUT ec2_layout(void *memory, size_t size)
{
    return (EC2_LAYOUT) { memory, size, 0 };
}

EC2_INLINE int ec2_layout_fits(const EC2_LAYOUT *layout)
{
    return layout->used <= layout->size;
}

/* Returns an EC2_ALIGN boundary, or NULL once the memory is used up. */
EC2_INLINE void *ec2_reserve(EC2_LAYOUT *layout, size_t count, size_t size)
{
    const size_t at = layout->used;

    layout->used += (count * size + EC2_ALIGN - 1) / EC2_ALIGN * EC2_ALIGN;
    return layout->memory != NULL && ec2_layout_fits(layout) ? layout->memory + at : NULL;
}

/* Returns the first EC2_ALIGN boundary in memory that has that much to spare. */
EC2_INLINE void *ec2_align(void *memory)
{
    return (unsigned char *)memory + (0 - (uintptr_t)memory) % EC2_ALIGN;
}

#endif
