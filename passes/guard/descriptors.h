/* What is known at run time about the descriptor behind a pointer or handle. */
#ifndef SPVD_PASSES_GUARD_DESCRIPTORS_H
#define SPVD_PASSES_GUARD_DESCRIPTORS_H

#include "passes/guard/guard.h"

/* What is known of one descriptor, or of a whole array of them. */
enum spvd_descriptor_field {
    /* SPVD_STATE_*, raised to unlimited where its check is off. All ones if nothing is known. */
    SPVD_FIELD_STATE,
    SPVD_FIELD_INDEX,
    SPVD_FIELD_COUNT,
    SPVD_FIELD_VARIABLE,
    SPVD_FIELD_OFFSET,   /* bytes from the buffer's start to a pointer that was passed on */
    SPVD_FIELD_SLOT,     /* of its state, or an array's first, as spvd_slot_address takes it */
    SPVD_FIELD_MARK,     /* the variable's mark, if tracking wants it set */
    SPVD_FIELD_FALLBACK, /* other than SPVD_NO_FALLBACK: a bad index was replaced by this one */
    SPVD_FIELDS,
};

struct spvd_descriptor {
    struct spvd_operand fields[SPVD_FIELDS];
    const struct spvd_resource *mapped; /* of an array that has a mapping */
    struct spvd_operand reported_count; /* of an element of that */
    bool is_passed;                     /* it is chosen at run time, and may be such an element */
    bool is_fixed;                      /* the same for the whole invocation */
    spvd_id index;                      /* what its access chain uses */
    struct spvd_walked_block made, marked;
    uint32_t mark_row; /* of a fixed one, from 1 */
};

void spvd_descriptors_create(struct spvd_guard *g);

/* For the access chain that indexes an array: looks the descriptor up, and has the chain use a safe
 * index in place of a bad one. */
void spvd_descriptor_index(struct spvd_guard *g, const uint32_t *chain,
                           const struct spvd_origin *origin);

/* NULL if it is not known. It may emit code. */
struct spvd_descriptor *spvd_descriptor_of(struct spvd_guard *g, const struct spvd_origin *origin);

/* The least state, with no switch applied, of an array's elements from first to last. last is 0 for
 * one element. Indices beyond the array have the least of all. */
spvd_id spvd_least_state(struct spvd_guard *g, const struct spvd_resource *resource, spvd_id first,
                         spvd_id last);

/* For a use that calls no access hook: tells the checks of it, if the descriptor is fixed. Returns
 * what must hold for them to need nothing more, or 0. */
spvd_id spvd_use_unchecked(struct spvd_guard *g, struct spvd_descriptor *descriptor);

/* Its SPVD_VALUE_COUNT. It may emit code. */
struct spvd_operand spvd_reported_count(struct spvd_guard *g,
                                        const struct spvd_descriptor *descriptor);

/* The fields as the words of a shadow. Those of NULL pass every check. */
void spvd_descriptor_pack(struct spvd_guard *g, const struct spvd_descriptor *descriptor,
                          spvd_id words[SPVD_FIELDS]);
/* name is an SPVD_DESCRIPTOR_NAME. Returns NULL in a module with no binding. */
struct spvd_descriptor *spvd_descriptor_unpack(struct spvd_guard *g, uint32_t name,
                                               const spvd_id words[SPVD_FIELDS]);

static inline spvd_id spvd_descriptor_is_live(struct spvd_guard *g,
                                              const struct spvd_descriptor *descriptor)
{
    return spvd_test_k(g->b, SpvOpUGreaterThan,
                       spvd_use(g->rt, descriptor->fields[SPVD_FIELD_STATE]), SPVD_STATE_DESTROYED);
}

/* Whether it is a null descriptor's, or 0 if none can be. */
static inline spvd_id spvd_state_is_null(struct spvd_guard *g, spvd_id state)
{
    return g->request->robustness & SPVD_ROBUST_NULL_DESCRIPTORS
               ? spvd_test_k(g->b, SpvOpIEqual, state, SPVD_STATE_NULL)
               : 0;
}

/* The state to compare an end with, where nothing is to fit in a null descriptor. */
static inline spvd_id spvd_empty_if_null(struct spvd_guard *g, spvd_id state)
{
    spvd_id is_null = spvd_state_is_null(g, state);
    return is_null ? spvd_select(g->b, is_null, spvd_u32(g->b, 0), state) : state;
}

/* An index past its array has the first element's slot. What was passed on unknown has no array. */
static inline spvd_id spvd_names_descriptor(struct spvd_guard *g,
                                            const struct spvd_descriptor *descriptor)
{
    spvd_id index = spvd_use(g->rt, descriptor->fields[SPVD_FIELD_INDEX]);
    return spvd_test(g->b, SpvOpULessThan, index,
                     spvd_use(g->rt, descriptor->fields[SPVD_FIELD_COUNT]));
}

static inline bool spvd_origin_is_opaque(const struct spvd_origin *origin)
{
    return origin->kind == SPVD_ORIGIN_RESOURCE &&
           origin->resource->binding->flags & SPVD_BINDING_OPAQUE;
}

#endif
