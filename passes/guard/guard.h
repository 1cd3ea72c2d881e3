/* What the checks stand on. One walk visits each instruction that a chosen entry point reaches and
 * calls the checks' hooks. A check says what must hold; this layer lists the site, records a
 * failure, and joins all conditions on one instruction into one guard. */
#ifndef SPVD_PASSES_GUARD_GUARD_H
#define SPVD_PASSES_GUARD_GUARD_H

#include "passes/analysis/access.h"
#include "passes/analysis/calls.h"
#include "passes/analysis/value_ranges.h"
#include "passes/guard/checker.h"
#include "passes/runtime/runtime.h"

/* One descriptor or address that an instruction uses, as the checks see it in turn. */
struct spvd_probe {
    const struct spvd_access *access;
    bool is_address;
    struct spvd_descriptor *descriptor; /* NULL for an address, and where problem is set */
    const char *problem;                /* why nothing is known of it */

    struct spvd_site site; /* a check adds its bit to checks */
    struct spvd_operand values[SPVD_FAULT_VALUES];
    /* Conditions, where 0 is true: no fault; the instruction may run; its result is kept. */
    spvd_id passes, runs, keeps;
    spvd_id replacement; /* for the pointer */
    /* Of a later part of a split access: whether those before it passed. Else 0. */
    spvd_id earlier_pass;
    /* If a check sets it, it is filled in when the site is listed, and the check emits it. */
    struct spvd_failure *failure;

    uint32_t declined; /* enum spvd_check */
    const char *reason;
};

/* A block that the walk has reached, to ask later whether it dominates the cursor. */
struct spvd_walked_block {
    const struct spvd_function *function;
    uint32_t rpo;
};

/* The last access, which the next may continue: see split.h. */
struct spvd_last_access {
    struct spvd_access access;
    const struct spvd_block *block;
    const uint32_t *line;
    spvd_id passes; /* whether it and the members before it passed */
};

#define SPVD_MAX_NEW_OPERANDS 5u

struct spvd_new_operands {
    struct {
        uint32_t word;
        spvd_id id;
    } items[SPVD_MAX_NEW_OPERANDS];
    uint32_t count;
};

struct spvd_guard {
    struct spvd_context *context;
    const struct spvd_request *request;
    const struct spvd_module *module;
    struct spvd_builder *b;
    struct spvd_runtime *rt;
    struct spvd_analysis *analysis;
    const struct spvd_resources *resources;
    const struct spvd_calls *calls;
    struct spvd_sites *sites;

    uint32_t checks_by_need[SPVD_NEED_COUNT];
    const struct spvd_checker *checkers;
    uint32_t checker_count;
    uint32_t hooked_classes;
    void *check_states[SPVD_MAX_CHECKS]; /* see spvd_check_state */

    /* Where the walk is. */
    const struct spvd_cfg *cfg;
    uint32_t rpo;
    bool function_runs_once;    /* no invocation enters it twice */
    bool runs_once;             /* nor comes to this block twice */
    uint32_t seldom_runs_until; /* the rpo that follows a loop which has a fast copy */
    bool is_in_detour;          /* the cursor is in a branch that a clean run need not take */
    struct spvd_site row;       /* the function and line */
    const uint32_t *row_line;   /* the marker that row was made for */
    spvd_id instruction_runs;   /* see spvd_run_only_if */
    spvd_id has_run; /* the same, for the hooks after it. The engine of shadows clears it. */
    struct spvd_new_operands new_operands; /* see spvd_replace_operand */
    struct spvd_last_access last_access;
    uint32_t checkpoint_count;  /* of the points so far where an invocation may hang */
    struct spvd_groups *groups; /* of the sites so far that can fail */

    /* Each of these is private to the file of its name. */
    struct spvd_clusters *clusters;
    struct spvd_cluster_judge *cluster_judge;
    struct spvd_descriptors *descriptors;
    struct spvd_faults *faults;
    struct spvd_shadows *shadows;
    struct spvd_tensors *tensors;
    struct spvd_block_reads *block_reads;
    struct spvd_fast_loops *fast_loops;
    struct spvd_fast_reads *fast_reads;
    struct spvd_halves *halves;
    struct spvd_hangs *hangs;
    struct spvd_lookups *lookups;
    struct spvd_tracers *tracers; /* in shadow/ */
    struct spvd_repeats *repeats;
    struct spvd_map rolled;        /* functions and merge blocks, in rolled_loops.c */
    struct spvd_map scalar_counts; /* by type, in scalar_places.c */
};

/* Which of the checks that were asked for have a need. */
static inline uint32_t spvd_checks_with(const struct spvd_guard *g, enum spvd_need need)
{
    return g->checks_by_need[__builtin_ctz(need)];
}

static inline bool spvd_writes_records(const struct spvd_guard *g)
{
    return !(g->request->flags & SPVD_REQUEST_NO_REPORTS);
}

/* A check's own memory for one module, cleared at first. */
static inline void *spvd_check_state(struct spvd_guard *g, uint32_t check, size_t size)
{
    void **state = &g->check_states[__builtin_ctz(check)];
    return *state ? *state : (*state = spvd_alloc(g->context, 1, size));
}

static inline struct spvd_walked_block spvd_here(const struct spvd_guard *g)
{
    return (struct spvd_walked_block){ g->b->function, g->rpo };
}

static inline bool spvd_has_passed(const struct spvd_guard *g, struct spvd_walked_block block)
{
    return block.function == g->b->function && spvd_dominates(g->cfg, block.rpo, g->rpo);
}

/* From an instruction hook: where condition is false it does not run, and yields zero. */
static inline void spvd_run_only_if(struct spvd_guard *g, spvd_id condition)
{
    g->has_run = g->instruction_runs = spvd_and(g->b, g->instruction_runs, condition);
}

/* From an instruction hook: gives it another operand, which is neither a pointer nor a handle. */
static inline void spvd_replace_operand(struct spvd_guard *g, uint32_t word, spvd_id id)
{
    g->new_operands.items[g->new_operands.count].word = word;
    g->new_operands.items[g->new_operands.count++].id = id;
}

/* Whether an instruction hook has called one of those two. */
static inline bool spvd_is_to_change(const struct spvd_guard *g)
{
    return g->instruction_runs || g->new_operands.count;
}

/* Why a pointer to a device address cannot be had as a number, or NULL. */
static inline const char *spvd_why_no_bits(const struct spvd_module *module, spvd_id pointer)
{
    return spvd_has_address_bits(module, spvd_type_of(module, pointer))
               ? NULL
               : "the module lacks the capability to turn this pointer into a number";
}

static inline void spvd_probe_decline(struct spvd_probe *probe, uint32_t check, const char *reason)
{
    probe->declined |= check;
    probe->reason = probe->reason ? probe->reason : reason;
}

#endif
