/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Look-ups in a public table of byte planes.  Every byte of the table is read,
 * whatever the indices.  One shuffle of registers fetches a byte for W_BYTES
 * lanes, so a wide window costs far less than a scan of whole entries would.
 */

#ifdef V_COMPACT

/* Without shuffles, a mask picks a lane's byte from among eight at a time. */
static void lookup_lane(uint64_t *x, uint64_t *y, size_t bytes, const uint8_t *plane,
    size_t entries, uint8_t index)
{
    uint64_t pick[(1 << (EC2_MAX_WINDOW - 1)) / 8], eight, byte;
    const size_t groups = (entries + 7) / 8;
    size_t i, j;

    for (j = 0; j < 8 * groups; j++)
        ((uint8_t *)pick)[j] = (uint8_t)((((uint32_t)index ^ (uint32_t)j) - 1) >> 24);
    for (i = 0; i < 2 * bytes; i++, plane += entries) {
        const size_t at = i < bytes ? i : i - bytes;
        uint64_t *word = (i < bytes ? x : y) + at / 8 * W_LANES;

        for (byte = 0, j = 0; j < groups; j++) {
            memcpy(&eight, plane + 8 * j, sizeof(eight));
            byte |= eight & pick[j];
        }
        byte = byte * EACH_BYTE >> 56;
        *word = at % 8 == 0 ? byte : *word | byte << 8 * (at % 8);
    }
}

static void lookup(const EC2_LANES *v, const EC2_POINT_ROWS *r, const uint8_t *table,
    size_t entries, const uint8_t *index, const uint8_t *negative)
{
    const size_t words = words_of(v);
    size_t lane, i;

    for (lane = 0; lane < v->blocks * W_LANES; lane++) {
        uint64_t *x = (uint64_t *)(OUT(r->x) + lane / W_LANES * words) + lane % W_LANES;
        uint64_t *y = (uint64_t *)(OUT(r->y) + lane / W_LANES * words) + lane % W_LANES;

        lookup_lane(x, y, ec2_planes(v->gf.field), table, entries, index[lane]);
        for (i = 0; i < words; i++)
            y[i * W_LANES] ^= x[i * W_LANES] & ec2_mask_bit(negative[lane]);
    }
}

#else

/* Runs the statement for n = 0, ..., 7.  A loop would keep arrays out of registers. */
#define AS_N(value, statement)  \
    {                           \
        const size_t n = value; \
        statement;              \
    }
#define FOUR(first, s) AS_N(first, s) AS_N(first + 1, s) AS_N(first + 2, s) AS_N(first + 3, s)
#define EIGHT(statement)   \
    do {                   \
        FOUR(0, statement) \
        FOUR(4, statement) \
    } while (0)

/* MemorySanitizer's stand-in for AVX-512 would index memory to permute bytes. */
#if V_BITS == 512 && !defined(EC2_CT_MSAN)
#define CHUNK 128 /* entries that one shuffle reaches */
#define SELECTOR(index, chunk) (index)
#define FETCH(entries, selector, chunk)                                      \
    ((W)_mm512_permutex2var_epi8(_mm512_loadu_si512(entries), (V)(selector), \
         _mm512_loadu_si512((entries) + 64))                                 \
        & w_equals((selector)&0x80 * EACH_BYTE, CHUNK * (chunk)))
#else
#define CHUNK 16
#define SELECTOR w_selector
#define FETCH(entries, selector, chunk) w_shuffle(v_dup((const uint64_t *)(entries)), selector)
#endif

#define MAX_CHUNKS ((1 << (EC2_MAX_WINDOW - 1)) / CHUNK)

/* A GROUP is the eight blocks that one shuffle serves. */
typedef struct {
    W selectors[MAX_CHUNKS];
    W minus[8];
    W b[8];
} GROUP;

/* Sets b[at] to b[at + 3] from four planes.  Two groups share each load of the table. */
EC2_INLINE V_TARGET void fetch_bytes(GROUP *g, size_t groups, size_t at, const uint8_t *plane,
    size_t entries)
{
    W b[8];
    size_t chunk;

    EIGHT(b[n] = w_zero());
    for (chunk = 0; chunk * CHUNK < entries; chunk++, plane += CHUNK)
        EIGHT(if (n % 2 < groups) b[n] ^= FETCH(plane + n / 2 * entries, g[n % 2].selectors[chunk], chunk));
    EIGHT(if (n % 2 < groups) g[n % 2].b[at + n / 2] = b[n]);
}

/* Three rounds of interleaving turn those bytes into b[n] = the word for block n. */
EC2_INLINE V_TARGET void transpose(W *b)
{
    W c[8];

    EIGHT(c[n] = n < 4 ? w_zip_low(8, b[n % 4 * 2], b[n % 4 * 2 + 1])
                       : w_zip_high(8, b[n % 4 * 2], b[n % 4 * 2 + 1]));
    EIGHT(b[n] = n % 4 < 2 ? w_zip_low(16, c[n / 4 * 4 + n % 2 * 2], c[n / 4 * 4 + n % 2 * 2 + 1])
                           : w_zip_high(16, c[n / 4 * 4 + n % 2 * 2], c[n / 4 * 4 + n % 2 * 2 + 1]));
    EIGHT(c[n] = n % 2 == 0 ? w_zip_low(32, b[n / 2 * 2], b[n / 2 * 2 + 1])
                            : w_zip_high(32, b[n / 2 * 2], b[n / 2 * 2 + 1]));
    EIGHT(b[n] = c[n]);
}

/* The interleaving takes lanes 2j and 2j + 1 of block n from bytes 16j + 2n and the next. */
EC2_INLINE V_TARGET void prepare(GROUP *g, const uint8_t *index, const uint8_t *negative,
    size_t blocks, size_t entries)
{
    W all = w_zero();
    size_t block, j;

    for (block = 0; block < 8; block++) {
        const size_t first = (block < blocks ? block : 0) * W_LANES;

        for (j = 0; j < W_LANES / 2; j++)
            memcpy((uint8_t *)&all + 16 * j + 2 * block, index + first + 2 * j, 2);
        g->minus[block] = w_bytes(negative + first);
    }
    for (j = 0; j * CHUNK < entries; j++)
        g->selectors[j] = SELECTOR(all, j);
}

/* Writes one word of a group's blocks.  For a y, |x| is that word of x. */
EC2_INLINE V_TARGET void put_word(W *r, const W *x, const GROUP *g, size_t blocks, size_t words)
{
    W b[8];

    EIGHT(b[n] = g->b[n]);
    transpose(b);
    if (x == NULL)
        EIGHT(if (n < blocks) r[n * words] = b[n]);
    else
        EIGHT(if (n < blocks) r[n * words] = b[n] ^ (x[n * words] & g->minus[n]));
}

static V_TARGET void lookup(const EC2_LANES *v, const EC2_POINT_ROWS *r, const uint8_t *table,
    size_t entries, const uint8_t *index, const uint8_t *negative)
{
    const size_t words = words_of(v), planes = ec2_planes(v->gf.field);
    GROUP g[2];
    size_t first, i, j;

    for (first = 0; first < v->blocks; first += 16) {
        const size_t blocks = v->blocks - first, groups = blocks > 8 ? 2 : 1;

        for (j = 0; j < groups; j++)
            prepare(&g[j], index + (first + 8 * j) * W_LANES, negative + (first + 8 * j) * W_LANES,
                blocks - 8 * j, entries);
        for (i = 0; i < 2 * words; i++) {
            const size_t word = i / 2, is_y = i % 2;
            const uint8_t *plane = table + (is_y * planes + 8 * word) * entries;

            for (j = 0; j < 8; j += 4, plane += 4 * entries) {
                const size_t count = 8 * word + j < planes ? entries : 0;

                if (groups == 2)
                    fetch_bytes(g, 2, j, plane, count);
                else
                    fetch_bytes(g, 1, j, plane, count);
            }
            for (j = 0; j < groups; j++) {
                const size_t at = (first + 8 * j) * words + word;

                put_word(OUT(is_y ? r->y : r->x) + at, is_y ? IN(r->x) + at : NULL, &g[j],
                    blocks - 8 * j, words);
            }
        }
    }
}

#endif
