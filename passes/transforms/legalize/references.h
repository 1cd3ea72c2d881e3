/* What a trace knows of each pointer and handle. */
#ifndef SPVD_PASSES_TRANSFORMS_LEGALIZE_REFERENCES_H
#define SPVD_PASSES_TRANSFORMS_LEGALIZE_REFERENCES_H

#include "passes/analysis/resources.h"

#define SPVD_MAX_DIMENSIONS 8u
#define SPVD_MAX_LINKS 64u    /* instructions, and also indices, from a variable to a use */
#define SPVD_MAX_CASES 16383u /* the specification's limit for one OpSwitch */

/* Which arrays of descriptors may keep no dynamic index. */
enum spvd_arrays {
    SPVD_STORAGE_ARRAYS, /* of storage blocks or images */
    SPVD_UNIFORM_ARRAYS, /* of uniform blocks */
};

enum spvd_reference_kind {
    SPVD_REFERENCE_VARIABLE,
    SPVD_REFERENCE_NOTHING, /* a null or undefined pointer */
    /* Chosen at run time: a phi, a select, a parameter, a function or its result, or a variable
     * that holds a pointer and a load from it. */
    SPVD_REFERENCE_JOIN,
    SPVD_REFERENCE_DERIVED, /* made from its base by one instruction */
};

/* An access path into a variable, with its array indices left open. Steps link from the innermost
 * out. */
struct spvd_path {
    const struct spvd_path *outer;
    const struct spvd_reference *variable; /* NULL for the path of a null pointer */
    uint32_t tag;
    uint32_t member;     /* SPVD_NO_MEMBER for an element */
    uint32_t stride;     /* of an element */
    uint32_t step_count; /* from the variable */
    uint32_t index_count;
};

/* Joins that exchange values. Once converted, each holds a path's tag and its indices. */
struct spvd_web {
    const char *problem;
    const struct spvd_path *first_path;
    uint32_t index_count;
    bool is_dynamic;
    bool has_several_paths;
    spvd_id type; /* once converted */
};

/* Of a descriptor variable. Anything but one of the trace's arrays has no dimensions. */
struct spvd_array_size {
    uint32_t lengths[SPVD_MAX_DIMENSIONS];
    uint32_t count;
    spvd_id specialized_length; /* which may be less than count, or 0 */
};

struct spvd_reference {
    enum spvd_reference_kind kind;
    spvd_id id;
    const uint32_t *inst;
    uint32_t dimensions; /* of the array of descriptors that it still names */
    uint32_t depth;
    struct spvd_reference *base, *root; /* a root is its own, and has no base */
    struct spvd_array_size array;

    bool is_indexed;   /* its instruction has a dynamic index into an array of descriptors */
    bool is_dynamic;   /* that holds for it or for a base */
    bool reaches_join; /* it, or something derived from it, reaches a converted join */
    bool is_encoded;   /* it does so itself */

    /* Two partitions, whose leaders hold the facts. A group is rewritten whole or not at all. */
    struct spvd_reference *web_parent, *group_parent;
    struct spvd_web web;
    const char *problem;
    const struct spvd_reference *culprit; /* the array that is at fault, or NULL */

    /* Of a root: */
    const struct spvd_path **paths;
    uint32_t path_count, case_count;
    uint32_t first_flow; /* from 1 */

    /* Of a chain whose indices turn out to be constants: */
    const uint32_t *folded; /* a value for each descriptor index of its instruction, or NULL */
    bool misses;            /* they are out of range */

    spvd_id encoded_id; /* the id of its encoding */
};

/* A value that flows into a join. */
struct spvd_join_input {
    spvd_id value, join;
    uint32_t next; /* with the same root, from 1 */
};

struct spvd_trace {
    const struct spvd_module *module;
    struct spvd_analysis *analysis;
    enum spvd_arrays arrays;
    uint32_t array_limit;
    struct spvd_reference **by_id;
    SPVD_LIST(struct spvd_reference *) references;     /* each after its base */
    SPVD_LIST(struct spvd_reference *) dynamic_chains; /* in the module's order */
    SPVD_LIST(struct spvd_join_input) flows;
    SPVD_LIST(struct spvd_path *) paths; /* by tag */
    struct spvd_map path_tags;
};

/* NULL for what is no pointer or handle. */
static inline struct spvd_reference *spvd_reference_of(const struct spvd_trace *trace, spvd_id id)
{
    return id < trace->module->bound ? trace->by_id[id] : NULL;
}

#endif
