/* A tracer carries a shadow beside each scalar that lies between one of its sources and one of its
 * sinks. A shadow is a word: zero for a good value, and else it names the source. Checks whose bad
 * values spread in the same way share their rules, and so a tracer. */
#ifndef SPVD_PASSES_SHADOW_TRACER_H
#define SPVD_PASSES_SHADOW_TRACER_H

#include "passes/analysis/choices.h"
#include "passes/analysis/uses.h"
#include "passes/guard/sites.h"

/* A shadow's low bits number its source from 1, and four more are the record's SPVD_VALUE_WHAT. The
 * rules have the rest. */
#define SPVD_SHADOW_NUMBER 0x7fffffu
/* The number is a place in shared memory, and shared_table.h knows its source. */
#define SPVD_SHADOW_IS_PLACE (SPVD_SHADOW_NUMBER + 1)
#define SPVD_SHADOW_WHAT_SHIFT 24
#define SPVD_SHADOW_WHAT(what) ((uint32_t)(what) << SPVD_SHADOW_WHAT_SHIFT)

/* The shadows of one value's scalars. An id of 0 stands for one that is always zero. */
struct spvd_shadow {
    uint32_t count;
    spvd_id words[SPVD_MAX_VALUE_SCALARS];
};

struct spvd_tracer;

struct spvd_rules {
    /* Before the walk: whether an input of a computation or a reduction passes its shadow on. */
    bool (*passes_on)(struct spvd_tracer *t, const uint32_t *inst, uint32_t word);
    /* Before the walk: whether a use is a sink. */
    bool (*is_sink)(struct spvd_tracer *t, const uint32_t *inst, struct spvd_value_use use);
    /* May be NULL. Before the walk, it adds further flows with spvd_link. */
    void (*link)(struct spvd_tracer *t, const uint32_t *inst);

    /* After an instruction: whether its result's shadow is left until settle is asked for it. */
    bool (*defer)(struct spvd_tracer *t, const uint32_t *inst);
    void (*settle)(struct spvd_tracer *t, spvd_id value, struct spvd_shadow *out);
    /* After a computation or a reduction. */
    void (*compute)(struct spvd_tracer *t, const uint32_t *inst, struct spvd_shadow *out);
    /* Gives an element its share of its cooperative matrix's shadow. Without it, a matrix is as
     * good as the element that was last stored. */
    spvd_id (*confirm_element)(struct spvd_tracer *t, spvd_id element, spvd_id shadow);
    /* May be NULL. The other way round: what an element's shadow is as that of its matrix. */
    spvd_id (*as_element)(struct spvd_tracer *t, spvd_id shadow);
    /* Before each use, be its value in the slice or not. */
    void (*use)(struct spvd_tracer *t, const uint32_t *inst, struct spvd_value_use use);
    /* May be NULL. It is called once for each output in the slice, where the outputs first leave.
     */
    void (*prepare_output)(struct spvd_tracer *t, const struct spvd_local_variable *output);
    /* Where the outputs leave. store is the number of the last store that spoilt this one. */
    void (*output)(struct spvd_tracer *t, const struct spvd_local_variable *output,
                   const struct spvd_shadow *shadow, spvd_id store);
    /* Adds what the source kept to a record's values, and returns the shadow to report. */
    spvd_id (*describe)(struct spvd_tracer *t, spvd_id shadow, spvd_id values[SPVD_FAULT_VALUES]);
    /* Adds the queues that hold its faults. Every sink has been walked. */
    void (*list_queues)(struct spvd_tracer *t, struct spvd_drain *drain);
    bool follows_choices; /* it takes a branch of choices.h for a select, and not for a use */
    bool has_masks;       /* a shadow has a bit for each source in it, and no number */
    /* It reports in each round of a loop without a bound, which is slow to compile. */
    bool reports_before_hang;
};

/* What a check says about itself. */
struct spvd_tracing {
    const struct spvd_rules *rules;
    /* Before the walk, with the guard's cfg and rpo set. */
    bool (*is_source)(struct spvd_guard *g, const uint32_t *inst);
    bool names_use; /* its reports have the sink's line too */

    bool finds_unwritten; /* its sources have SPVD_UNWRITTEN_SHADOW */
    uint32_t unwritten;   /* the shadow, without a number, of a variable before any store; or 0 */
    /* The most sites that a source has, for rules with masks. NULL stands for one. */
    uint32_t (*count_sites)(struct spvd_guard *g, const uint32_t *source);
};

/* The memory that holds a shadow: see cells.h. */
struct spvd_cells {
    spvd_id variable, length;
    /* Of an output: a private word, and the number of the site for what nothing wrote. */
    spvd_id last_store;
    uint32_t number;
};

struct spvd_traced {
    uint32_t source_of;   /* a mask of checks */
    uint32_t checks;      /* whose sources reach it */
    uint32_t users;       /* of it, in the slice */
    bool holds_unwritten; /* a variable whose first shadow may be read */
    bool is_per_element;  /* a function that is called for each element of a matrix */
    bool is_added;        /* a product, or its negation, that a sum takes */
    bool is_in_slice;
    spvd_id *shadow; /* of a value that the walk has passed, unless it is deferred */
    struct spvd_cells *cells;
    struct spvd_deferred *deferred; /* see retrace.h */
};

#define SPVD_PENDING_SLOTS 4u

/* A mask has a bit for each of its tracer's sites. Further sites get further tracers, the planes,
 * so that no two share a bit. Each walks the whole module, and so they are few. */
#define SPVD_PLANE_SITES 32u
#define SPVD_MAX_PLANES 32u

struct spvd_tracer {
    struct spvd_guard *g;
    struct spvd_builder *b;
    const struct spvd_module *module;
    struct spvd_analysis *analysis;
    const struct spvd_rules *rules;
    uint32_t checks, checks_naming_use, checks_finding_unwritten;
    uint32_t unwritten, unwritten_check;
    uint32_t plane; /* the planes of one set of rules lie side by side, from 0 */

    struct spvd_traced *ids;     /* NULL if the module has no source */
    bool has_sinks, has_outputs; /* in its slice */
    const uint32_t *copy;        /* the number of the fast copy that the walk is in, or 0 */
    const uint32_t *inst;        /* where the walk is */
    struct spvd_shadow fresh;    /* what the checks have added to its result's shadow */
    void *state;                 /* of the rules */

    /* Each of these is private to the file of its name. */
    struct spvd_blame *blame;
    struct spvd_pending *pending;
    struct spvd_poison *poison;
    struct spvd_retrace *retrace;
    struct spvd_shared_table *shared_table;
    struct spvd_flow_graph *slice;
};

/* A point in the code, to ask later whether every way to the cursor has passed it. */
struct spvd_code_point {
    struct spvd_walked_block block;
    uint32_t copy;
};

static inline struct spvd_code_point spvd_point_here(const struct spvd_tracer *t)
{
    return (struct spvd_code_point){ spvd_here(t->g), *t->copy };
}

static inline bool spvd_is_past(const struct spvd_tracer *t, struct spvd_code_point point)
{
    return (!point.copy || point.copy == *t->copy) && spvd_has_passed(t->g, point.block);
}

/* The entry of a value, or of the variable that a pointer points into. */
static inline struct spvd_traced *spvd_traced(struct spvd_tracer *t, spvd_id id)
{
    const struct spvd_local_variable *local =
        spvd_kind_of(t->module, id) == SPVD_KIND_LOCAL ? spvd_local_of(t->analysis, id) : NULL;
    return &t->ids[local ? local->id : id < t->module->bound ? id : 0];
}

static inline bool spvd_in_slice(struct spvd_tracer *t, spvd_id id)
{
    return t->ids && spvd_traced(t, id)->is_in_slice;
}

static inline spvd_id spvd_followed_choice(struct spvd_tracer *t, const uint32_t *inst)
{
    return t->rules->follows_choices ? spvd_choice_at(t->analysis, inst) : 0;
}

static inline void *spvd_rules_state(struct spvd_tracer *t, size_t size)
{
    return t->state ? t->state : (t->state = spvd_alloc(t->g->context, 1, size));
}

static inline spvd_id spvd_or_zero(struct spvd_builder *b, spvd_id shadow)
{
    return shadow ? shadow : spvd_u32(b, 0);
}

/* The greater of two words, either of which may be 0. */
static inline spvd_id spvd_join(struct spvd_builder *b, spvd_id left, spvd_id right)
{
    return left && right && left != right ? spvd_glsl(b, GLSLstd450UMax, left, right)
           : left                         ? left
                                          : right;
}

/* The shadow of what is made of two values. */
static inline spvd_id spvd_merge(struct spvd_tracer *t, spvd_id left, spvd_id right)
{
    return t->rules->has_masks && left && right && left != right
               ? spvd_math(t->b, SpvOpBitwiseOr, left, right)
               : spvd_join(t->b, left, right);
}

static inline spvd_id spvd_merge_some(struct spvd_tracer *t, const struct spvd_shadow *shadow,
                                      uint64_t which)
{
    spvd_id all = 0, last = 0;
    for (uint32_t i = 0; i < shadow->count; i++)
        if (which >> i & 1 && shadow->words[i] != last)
            all = spvd_merge(t, all, last = shadow->words[i]);
    return all;
}

static inline void spvd_shadow_clear(struct spvd_shadow *shadow, uint32_t count)
{
    shadow->count = count <= SPVD_MAX_VALUE_SCALARS ? count : 0;
    memset(shadow->words, 0, sizeof(shadow->words));
}

#endif
