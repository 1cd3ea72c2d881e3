/* What the checks stand on. One walk visits each instruction that a chosen entry point reaches and
 * calls the checks' hooks. A check says what must hold; this layer lists the site, records a
 * failure, and joins all conditions on one instruction into one guard. */
#ifndef SPVD_PASSES_GUARD_GUARD_H
#define SPVD_PASSES_GUARD_GUARD_H

#include "passes/analysis/access.h"
#include "passes/analysis/calls.h"
#include "passes/analysis/cfg.h"
#include "passes/ir/builder.h"
#include "passes/pass.h"

/* A value that is worked out once, when the invocation starts, and that any function can use. */
struct spvd_shared {
    spvd_id type, value; /* in the prologue */
    const char *name;
    spvd_id variable, loaded;
    uint32_t loaded_in; /* the builder's body_number */
    struct spvd_words *resume;
};

enum spvd_operand_kind {
    SPVD_OPERAND_CONSTANT,
    SPVD_OPERAND_RUN_TIME,
    SPVD_OPERAND_SHARED,
    /* Shared, and a report may read it again from the slot in word, which frees its register. */
    SPVD_OPERAND_STATE,
    SPVD_OPERAND_SHELVED, /* only in a ledger's row: see ledger.h */
};

/* An unsigned word, by how long it lasts. All zeros is the constant 0. */
struct spvd_operand {
    enum spvd_operand_kind kind;
    uint32_t word; /* the constant, or the id of a run-time value */
    struct spvd_shared *shared;
};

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

    uint32_t declined; /* enum spvd_check */
    const char *reason;
};

/* A place in the walk, to ask later whether it dominates the cursor. */
struct spvd_spot {
    const struct spvd_function *function;
    uint32_t place;
};

/* The last access, which the next may continue: see pieces.h. */
struct spvd_piece {
    struct spvd_access access;
    const struct spvd_block *block;
    const uint32_t *line;
    spvd_id passes; /* it and the pieces before it */
};

typedef void spvd_helper_builder(struct spvd_guard *g, spvd_id id, uint32_t argument);

struct spvd_helper {
    spvd_helper_builder *build;
    uint32_t argument;
    spvd_id id;
};

struct spvd_guard {
    struct spvd_context *context;
    const struct spvd_request *request;
    const struct spvd_module *module;
    struct spvd_builder *b;
    struct spvd_analysis *analysis;
    const struct spvd_calls *calls;
    struct spvd_sites *sites;

    uint32_t checks; /* enum spvd_check */
    const struct spvd_checker *checkers[SPVD_MAX_PASSES];
    uint32_t checker_count;
    uint32_t hooked_classes;
    void *check_states[SPVD_MAX_PASSES]; /* see spvd_check_state */

    /* Where the walk is. */
    const struct spvd_cfg *cfg;
    uint32_t place;
    bool runs_once;           /* no invocation comes to this block twice */
    struct spvd_site row;     /* the function and line */
    const uint32_t *row_line; /* the marker that row was made for */
    spvd_id instruction_runs; /* see spvd_run_only_if */
    struct spvd_piece last_piece;

    struct spvd_words prologue;
    /* The entry point's function, where the prologue and the reports go into it: see entry.c. */
    const struct spvd_function *unwrapped;
    SPVD_LIST(struct spvd_helper) helpers;
    struct spvd_map helper_ids;

    /* Each belongs to the file of its name. */
    struct spvd_memory *memory;
    struct spvd_descriptors *descriptors;
    struct spvd_faults *faults;
    struct spvd_carriers *carriers;
    struct spvd_push *push;
    struct spvd_fast_loops *fast_loops;
    struct spvd_halves *halves;
    struct spvd_hangs *hangs;
};

/* Runs the selected checks on the job's module, and returns whether that changed it. */
bool spvd_guard_run(struct spvd_job *job, const struct spvd_selection *selection);

/* A check's own memory for one module, cleared at first. */
static inline void *spvd_check_state(struct spvd_guard *g, uint32_t check, size_t size)
{
    void **state = &g->check_states[__builtin_ctz(check)];
    return *state ? *state : (*state = spvd_alloc(g->context, 1, size));
}

static inline bool spvd_is_in_unwrapped(const struct spvd_guard *g)
{
    return g->unwrapped && g->b->function == g->unwrapped;
}

static inline struct spvd_spot spvd_here(const struct spvd_guard *g)
{
    return (struct spvd_spot){ g->b->function, g->place };
}

static inline bool spvd_has_passed(const struct spvd_guard *g, struct spvd_spot spot)
{
    return spot.function == g->b->function && spvd_dominates(g->cfg, spot.place, g->place);
}

/* ---- Shared values and added functions (shared.c) ---- */

/* The value at the cursor. The first use emits expression, which must not branch, into the
 * prologue. */
#define SPVD_SHARE(g, shared, type, name, expression)                                              \
    ((shared)->value                                                                               \
         ? (void)0                                                                                 \
         : (spvd_share_begin(g, shared), spvd_share_end(g, shared, type, name, expression)),       \
     spvd_shared_value(g, shared))
void spvd_share_begin(struct spvd_guard *g, struct spvd_shared *shared);
void spvd_share_end(struct spvd_guard *g, struct spvd_shared *shared, spvd_id type,
                    const char *name, spvd_id value);
spvd_id spvd_shared_value(struct spvd_guard *g, struct spvd_shared *shared);

static inline struct spvd_operand spvd_literal(uint32_t value)
{
    return (struct spvd_operand){ .word = value };
}

static inline struct spvd_operand spvd_run_time(spvd_id id)
{
    return (struct spvd_operand){ .kind = SPVD_OPERAND_RUN_TIME, .word = id };
}

/* Of a word that was made at the cursor: a shared one if that is in the prologue. */
struct spvd_operand spvd_operand_of(struct spvd_guard *g, spvd_id id, const char *name);

/* Of an original integer, as spvd_index_value has it. An id of 0 gives 0. */
struct spvd_operand spvd_index_operand(struct spvd_guard *g, spvd_id index);
struct spvd_operand spvd_index_literal(int64_t value);

static inline spvd_id spvd_use(struct spvd_guard *g, struct spvd_operand operand)
{
    return operand.kind == SPVD_OPERAND_CONSTANT   ? spvd_u32(g->b, operand.word)
           : operand.kind == SPVD_OPERAND_RUN_TIME ? operand.word
                                                   : spvd_shared_value(g, operand.shared);
}

/* The id of the function that build adds after the walk, once for each argument. */
spvd_id spvd_helper(struct spvd_guard *g, spvd_helper_builder *build, uint32_t argument);
void spvd_helpers_build(struct spvd_guard *g);
#define spvd_call(b, ...) (void)spvd_value(b, SpvOpFunctionCall, (b)->void_type, __VA_ARGS__)

/* ---- Sites (sites.c) ---- */

/* A row with the instruction's place, for the caller to complete. */
struct spvd_site spvd_site_of(struct spvd_guard *g, const uint32_t *inst, uint32_t check);
/* For an instruction after the cursor: takes the line in force there, or failing that the next. */
void spvd_site_locate_ahead(struct spvd_guard *g, struct spvd_site *site);
/* Returns the site's number. */
uint32_t spvd_site_add(struct spvd_guard *g, const struct spvd_site *site);

/* ---- Paths (paths.c) ---- */

/* Adds the variable, the path and the strides. */
void spvd_site_describe(struct spvd_guard *g, const struct spvd_origin *origin,
                        struct spvd_site *site);
/* The same after a probe's checks, whose record then also gets the path's run-time indices. */
void spvd_probe_describe(struct spvd_guard *g, struct spvd_probe *probe);
/* The pointer from which this one was made by adding to it as an integer, or else itself. */
spvd_id spvd_base_pointer(const struct spvd_module *module, spvd_id pointer);

/* ---- Faults (faults.c) ---- */

/* Lists a site that faults where passes is false. Call it outside any branch of your own. */
void spvd_expect(struct spvd_guard *g, struct spvd_site *site, spvd_id passes,
                 const struct spvd_operand values[SPVD_FAULT_VALUES]);

/* The same, where passes does not yet allow for the root's switch. Returns one that does. */
spvd_id spvd_expect_if_on(struct spvd_guard *g, struct spvd_site *site, spvd_id passes,
                          const struct spvd_operand values[SPVD_FAULT_VALUES]);

/* Leaves the function with zero, and sees that what it owes is still reported. */
bool spvd_can_return_early(const struct spvd_guard *g);
void spvd_return_early_if(struct spvd_guard *g, spvd_id condition);

/* ---- The guard around an instruction (rewrite.c) ---- */

/* From an instruction hook: where condition is false it does not run, and yields zero. */
static inline void spvd_run_only_if(struct spvd_guard *g, spvd_id condition)
{
    g->instruction_runs = spvd_and(g->b, g->instruction_runs, condition);
}

static inline void spvd_probe_decline(struct spvd_probe *probe, uint32_t check, const char *reason)
{
    probe->declined |= check;
    probe->reason = probe->reason ? probe->reason : reason;
}

/* An image, sampler or acceleration structure, loaded again in the piece under the cursor. */
spvd_id spvd_handle_here(struct spvd_guard *g, spvd_id handle);
/* Why the image behind an access to a texel must not be asked for its size, or NULL. */
const char *spvd_why_no_query(struct spvd_guard *g, const struct spvd_access *access);
/* That image, loaded at the cursor. */
spvd_id spvd_image_here(struct spvd_guard *g, const struct spvd_access *access);

#endif
