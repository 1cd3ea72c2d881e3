/* SPIR-V in, SPIR-V and a site table out. No I/O and no globals: the same request always gives the
 * same bytes. Nothing in a request is trusted. */
#ifndef SPVD_PASSES_PASSES_H
#define SPVD_PASSES_PASSES_H

#include <spvd/sites.h>
#include <stdbool.h>

#include "common/arena.h"

/* Points into the arena, or for an unchanged module possibly into the request. */
struct spvd_product {
    const uint32_t *code; /* always in this machine's byte order */
    size_t code_size;
    const struct spvd_site_table *sites;
    uint64_t features; /* enum spvd_feature */
    uint32_t flags;    /* those of enum spvd_result_flag that tell how it may be drawn */
    bool unchanged;
};

/* Returns an enum spvd_status. A full arena is SPVD_ERROR_LIMIT. The request's validation and
 * timeout_ms are for the caller. An empty list of passes with SPVD_REQUEST_REFLECT_LAYOUT is
 * reflection: the site table then holds the layout and the variables. */
int spvd_passes_run(const struct spvd_request *request, uint64_t shader_id,
                    struct spvd_arena *arena, struct spvd_product *out, struct spvd_error *error);

/* A hash, in hex, of the passes' sources and of the grammar that they were built with. */
const char *spvd_passes_identity(void);

#endif
