/* Small innermost loops that count upwards, and how each of their values changes. */
#ifndef SPVD_PASSES_ANALYSIS_COUNTED_H
#define SPVD_PASSES_ANALYSIS_COUNTED_H

#include "passes/analysis/cfg.h"

#define SPVD_MAX_LOOP_INSTRUCTIONS 255u

enum spvd_change {
    SPVD_UNCHANGING, /* the same in every round, and safe to work out before the first */
    SPVD_STEPPING,   /* a word that starts at start and grows by step at most once a round */
    SPVD_BOUNDED,    /* a word whose bounds follow from its operands' */
    SPVD_ALIAS,      /* a load of what the same round stored: start */
    SPVD_ARBITRARY,
};

struct spvd_loop_inst {
    const uint32_t *inst;
    uint32_t rpo;
    enum spvd_change change;
    spvd_id start; /* for a variable or member that steps, its pointer */
    spvd_id step;
    bool has_stepped; /* it comes after this round's step */
};

struct spvd_counted_loop {
    const struct spvd_module *module;
    const struct spvd_cfg *cfg;
    uint32_t header, merge; /* rpos */
    uint32_t test_rpo;      /* up to here it has no side effect; here is its only way out */
    spvd_id preheader;

    /* It goes on while counter < limit, or <= if is_inclusive. */
    spvd_id counter, limit;
    bool is_signed, is_inclusive;

    /* Labels too, in structured order, without debug info. */
    struct spvd_loop_inst insts[SPVD_MAX_LOOP_INSTRUCTIONS];
    uint32_t count;
    /* Those that store to the shader's own memory, and the variable or parameter that each writes.
     */
    struct spvd_loop_store {
        const struct spvd_loop_inst *at;
        const uint32_t *base;
    } stores[SPVD_MAX_LOOP_INSTRUCTIONS];
    uint32_t store_count;
    uint8_t *numbers;          /* by id: the index in insts, from 1, of its definition */
    bool indexes_local_arrays; /* at run time */
};

struct spvd_counted_loop *spvd_counted_loop_create(const struct spvd_module *module);

/* Whether the block at rpo goes straight into such a loop, which is then described. The loop has no
 * call, barrier, derivative, or subgroup or cooperative operation. */
bool spvd_counted_loop_find(struct spvd_counted_loop *loop, const struct spvd_cfg *cfg,
                            uint32_t rpo);

/* NULL for an id from outside the loop. */
static inline const struct spvd_loop_inst *spvd_loop_def(const struct spvd_counted_loop *loop,
                                                         spvd_id id)
{
    uint32_t number = id < loop->module->bound ? loop->numbers[id] : 0;
    return number ? &loop->insts[number - 1] : NULL;
}

static inline enum spvd_change spvd_change_of(const struct spvd_counted_loop *loop, spvd_id id)
{
    const struct spvd_loop_inst *def = spvd_loop_def(loop, id);
    return def ? def->change : SPVD_UNCHANGING;
}

/* Whether it is a 32-bit integer with bounds that can be worked out before the loop. */
bool spvd_has_bounds(const struct spvd_counted_loop *loop, spvd_id id);

#endif
