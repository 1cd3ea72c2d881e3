/* The edges that execution can take through a function. Unlike struct spvd_cfg's dominators, these
 * do not count a header's mention of its merge and continue blocks. */
#ifndef SPVD_PASSES_LEGALIZE_PATHS_H
#define SPVD_PASSES_LEGALIZE_PATHS_H

#include "passes/analysis/cfg.h"

struct spvd_stop {
    uint32_t first_target, target_count; /* each place once */
    uint32_t entries;                    /* forward edges to it */
    uint32_t entry;                      /* the source of one of them */
    uint32_t bypass; /* the first place after it that a live block before it branches to */
    uint32_t latch;  /* of a loop that can go round: the source of its back edge */
    uint32_t loop;   /* the innermost such loop around it or itself, or 0 */
    uint32_t outer;  /* of such a loop: the next one around it */
    bool is_live;
};

struct spvd_paths {
    const struct spvd_module *module;
    struct spvd_cfg cfg;
    struct spvd_stop *stops; /* by place */
    SPVD_LIST(uint32_t) targets;
};

struct spvd_paths *spvd_paths_find(const struct spvd_module *module,
                                   const struct spvd_function *function);

static inline const struct spvd_block *spvd_block_at(const struct spvd_paths *paths, uint32_t place)
{
    return paths->cfg.nodes[place].block;
}

static inline uint32_t spvd_place_of(const struct spvd_paths *paths, spvd_id label)
{
    return spvd_cfg_place(paths->module, &paths->cfg, label);
}

/* Whether every way to the later place passes the earlier. It errs towards false. */
static inline bool spvd_always_precedes(const struct spvd_paths *paths, uint32_t earlier,
                                        uint32_t later)
{
    return earlier <= later && later < paths->stops[earlier].bypass;
}

/* Loop 0 is the whole function. */
static inline bool spvd_loop_holds(const struct spvd_paths *paths, uint32_t loop, uint32_t place)
{
    return loop == 0 || (loop <= place && place < paths->cfg.nodes[loop].merge);
}

bool spvd_branches_to(const struct spvd_paths *paths, uint32_t from, uint32_t to);
/* The words from one label of an OpSwitch to the next. */
uint32_t spvd_case_words(const struct spvd_module *module, const uint32_t *inst);

#endif
