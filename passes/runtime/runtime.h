/* The state of the code that is added to a module: values that its prologue works out, and
 * functions that are added on demand. */
#ifndef SPVD_PASSES_RUNTIME_RUNTIME_H
#define SPVD_PASSES_RUNTIME_RUNTIME_H

#include "passes/ir/builder.h"
#include "passes/runtime/site_table.h"

#define SPVD_MAX_CHECKS 32 /* the bits of enum spvd_check */

/* A value that is worked out once, when the invocation starts, and that any function can use. */
struct spvd_prologue_value {
    spvd_id type, value; /* in the prologue */
    const char *name;
    spvd_id variable, loaded; /* that takes it to other functions, and its latest load */
    uint32_t loaded_in;       /* the builder's body_number */
    struct spvd_words *resume;
};

enum spvd_operand_kind {
    SPVD_OPERAND_CONSTANT,
    SPVD_OPERAND_RUN_TIME,
    SPVD_OPERAND_PROLOGUE, /* the same for the whole invocation */
    /* Likewise, and a report may read it again from the slot in word, which frees its register. */
    SPVD_OPERAND_STATE,
    SPVD_OPERAND_SPILLED, /* only in a batch's row: see batch.h */
};

/* An unsigned word, by how long it lasts. All zeros is the constant 0. */
struct spvd_operand {
    enum spvd_operand_kind kind;
    uint32_t word; /* the constant, or the id of a run-time value */
    struct spvd_prologue_value *early;
};

struct spvd_runtime;
typedef void spvd_helper_builder(struct spvd_runtime *rt, spvd_id id, uint32_t argument);

struct spvd_helper {
    spvd_helper_builder *build;
    uint32_t argument;
    spvd_id id;
};

enum spvd_built_in {
    SPVD_WORKGROUP_ID,
    SPVD_LOCAL_INDEX,
    SPVD_WORKGROUP_COUNT,
    SPVD_SUBGROUP_ID,
    SPVD_BUILT_INS,
};

struct spvd_runtime {
    struct spvd_context *context;
    const struct spvd_module *module;
    struct spvd_builder *b;
    struct spvd_analysis *analysis;
    struct spvd_sites *sites;
    void *user; /* for the builders of helpers */

    struct spvd_words prologue;
    /* The entry point's function, where the prologue goes into it and not into a wrapper. */
    const struct spvd_function *unwrapped;
    SPVD_LIST(struct spvd_helper) helpers;
    struct spvd_map helper_ids;
    spvd_id built_ins[SPVD_BUILT_INS]; /* private copies: see invocation.h */

    /* Each of these is private to the file of its name. */
    struct spvd_command_words *command_words; /* in command_state.c */
    struct spvd_early_probes *early_probes;   /* in catalogue.c */
    struct spvd_access_history *history;
    struct spvd_memory *memory;
    struct spvd_ranges *ranges;
    struct spvd_push *push;
    struct spvd_written_words *written;
};

static inline bool spvd_is_in_unwrapped(const struct spvd_runtime *rt)
{
    return rt->unwrapped && rt->b->function == rt->unwrapped;
}

/* Once a shader has had its rounds, such a driver runs every loop just once, and ours too. */
#define SPVD_COUNTS_OUR_LOOPS "this driver would count the check's loops against the shader's own"
static inline bool spvd_driver_may_end_loops(const struct spvd_runtime *rt)
{
    return !(rt->analysis->request->flags & SPVD_REQUEST_WHOLE_LOOPS);
}

/* The value at the cursor. The first use emits expression, which must not branch, into the
 * prologue. */
#define SPVD_IN_PROLOGUE(rt, early, type, name, expression)                                        \
    ((early)->value                                                                                \
         ? (void)0                                                                                 \
         : (spvd_prologue_begin(rt, early), spvd_prologue_end(rt, early, type, name, expression)), \
     spvd_from_prologue(rt, early))
void spvd_prologue_begin(struct spvd_runtime *rt, struct spvd_prologue_value *early);
void spvd_prologue_end(struct spvd_runtime *rt, struct spvd_prologue_value *early, spvd_id type,
                       const char *name, spvd_id value);
spvd_id spvd_from_prologue(struct spvd_runtime *rt, struct spvd_prologue_value *early);

static inline struct spvd_operand spvd_literal(uint32_t value)
{
    return (struct spvd_operand){ .word = value };
}

static inline struct spvd_operand spvd_run_time(spvd_id id)
{
    return (struct spvd_operand){ .kind = SPVD_OPERAND_RUN_TIME, .word = id };
}

/* The operand for a word that was just made at the cursor, which may be in the prologue. */
struct spvd_operand spvd_operand_of(struct spvd_runtime *rt, spvd_id id, const char *name);

/* Of an original integer, as spvd_index_value has it. An id of 0 gives 0. */
struct spvd_operand spvd_index_operand(struct spvd_runtime *rt, spvd_id index);
struct spvd_operand spvd_index_literal(int64_t value);
struct spvd_operand spvd_length_operand(struct spvd_runtime *rt, spvd_id length);

static inline spvd_id spvd_use(struct spvd_runtime *rt, struct spvd_operand operand)
{
    return operand.kind == SPVD_OPERAND_CONSTANT   ? spvd_u32(rt->b, operand.word)
           : operand.kind == SPVD_OPERAND_RUN_TIME ? operand.word
                                                   : spvd_from_prologue(rt, operand.early);
}

/* The id of the function that build adds after the walk, once for each argument. */
spvd_id spvd_helper(struct spvd_runtime *rt, spvd_helper_builder *build, uint32_t argument);
void spvd_helpers_build(struct spvd_runtime *rt);
#define spvd_call(b, ...) (void)spvd_value(b, SpvOpFunctionCall, (b)->void_type, __VA_ARGS__)

#endif
