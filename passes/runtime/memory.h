/* The root, and the memory of <spvd/shader.h> behind it. An address is a uvec2, so that no 64-bit
 * integer is needed. */
#ifndef SPVD_PASSES_RUNTIME_MEMORY_H
#define SPVD_PASSES_RUNTIME_MEMORY_H

#include "passes/runtime/runtime.h"

/* Memory as an array. What is read through a fixed view may be stale, and moved or cached. */
enum spvd_view {
    SPVD_VIEW_FIXED_PAIRS,
    SPVD_VIEW_FIXED_QUADS,
    SPVD_VIEW_WORDS,
    SPVD_VIEW_PAIRS, /* this and the next are aligned only as words are */
    SPVD_VIEW_QUADS,
    SPVD_VIEW_COHERENT_QUADS, /* which other invocations and the host may change meanwhile */
    SPVD_VIEW_COHERENT_WORDS,
    SPVD_VIEW_COUNT,
};

struct spvd_array {
    enum spvd_view view;
    spvd_id pointer;
    bool is_aligned; /* as its elements are, whatever its view */
};

struct spvd_memory {
    struct {
        spvd_id element, element_pointer, pointer;
    } views[SPVD_VIEW_COUNT];
    struct spvd_prologue_value root, invocation; /* the prologue's two parameters */
    struct spvd_prologue_value flags, scratch, sets[SPVD_MAX_SETS];
    struct spvd_prologue_value off_masks[SPVD_MAX_CHECKS], off[SPVD_MAX_CHECKS];
    spvd_id scope;
    spvd_id mapped_data[2]; /* variables, in mapped_data.c */
};

void spvd_memory_create(struct spvd_runtime *rt);

/* A uvec4 of the stage and the invocation id. */
static inline spvd_id spvd_own_invocation(struct spvd_runtime *rt)
{
    return spvd_from_prologue(rt, &rt->memory->invocation);
}

struct spvd_array spvd_array_at(struct spvd_runtime *rt, enum spvd_view view, spvd_id address);
spvd_id spvd_array_load(struct spvd_runtime *rt, struct spvd_array array, spvd_id index);
void spvd_array_store(struct spvd_runtime *rt, struct spvd_array array, spvd_id index,
                      spvd_id value);
/* A relaxed atomic on a word. value is 0 for a load. A compare-exchange expects zero. */
spvd_id spvd_array_atomic(struct spvd_runtime *rt, struct spvd_array array, uint32_t op,
                          spvd_id index, spvd_id value);
spvd_id spvd_array_exchange_if(struct spvd_runtime *rt, struct spvd_array array, spvd_id index,
                               spvd_id expected, spvd_id value);

struct spvd_address {
    spvd_id low, high;
};

struct spvd_address spvd_address_split(struct spvd_builder *b, spvd_id pair);
spvd_id spvd_address_join(struct spvd_builder *b, struct spvd_address address);
spvd_id spvd_address_is_null(struct spvd_builder *b, struct spvd_address address);
/* op is OpIAddCarry or OpISubBorrow. */
struct spvd_address spvd_address_move(struct spvd_builder *b, uint32_t op,
                                      struct spvd_address address, spvd_id bytes);
/* Of less than 2^32 either way. */
struct spvd_address spvd_address_plus(struct spvd_builder *b, struct spvd_address address,
                                      int64_t bytes);
struct spvd_address spvd_address_add(struct spvd_builder *b, struct spvd_address left,
                                     struct spvd_address right);
struct spvd_address spvd_address_subtract(struct spvd_builder *b, struct spvd_address left,
                                          struct spvd_address right);
spvd_id spvd_address_is_at_most(struct spvd_builder *b, struct spvd_address left,
                                struct spvd_address right);
struct spvd_address spvd_address_choose(struct spvd_builder *b, spvd_id condition,
                                        struct spvd_address yes, struct spvd_address no);
/* Of one of the module's own pointers, whose type has bits. */
struct spvd_address spvd_pointer_bits(struct spvd_builder *b, spvd_id pointer);

/* Constant indices from here cost a driver less than run-time ones from further back. */
spvd_id spvd_address_after(struct spvd_builder *b, spvd_id address, spvd_id bytes);

/* Loads the 8 bytes of the root that start with that field. */
#define SPVD_ROOT_PAIR(rt, field)                                                                  \
    spvd_root_pair(rt, spvd_u32((rt)->b, offsetof(struct spvd_root, field) / 8))
spvd_id spvd_root_pair(struct spvd_runtime *rt, spvd_id index);

/* A slot has its set above SPVD_SLOT_BITS. Returns that set's state block; index gets the rest. */
spvd_id spvd_slot_address(struct spvd_runtime *rt, spvd_id slot, spvd_id *index);
/* The 8 bytes at a slot plus further, which may be 0. */
spvd_id spvd_load_slot(struct spvd_runtime *rt, struct spvd_operand first, spvd_id further);
/* A zero that the driver cannot know for one. */
spvd_id spvd_hidden_zero(struct spvd_runtime *rt);
/* That index, for a store to a private array that is read at a run-time index. NVIDIA's driver can
 * lose a store to such an array if it knows the index of each. */
spvd_id spvd_hidden_index(struct spvd_runtime *rt, uint32_t index);
#define SPVD_SCRATCH_HALF (SPVD_SCRATCH_SIZE / 2) /* the first takes reads, the second writes */
spvd_id spvd_scratch_address(struct spvd_runtime *rt);
/* The address, or where is_bad holds the start of the scratch block, which reads as zeros. lavapipe
 * also loads where no invocation has come, so a branch around the load would not do. */
struct spvd_address spvd_scratch_if(struct spvd_runtime *rt, spvd_id is_bad,
                                    struct spvd_address address);

/* Whether the root switches a check off: as a bool, and as a word of all ones or none. 0 stands
 * for a check that was not asked for, which is always off. */
spvd_id spvd_is_off(struct spvd_runtime *rt, uint32_t check);
spvd_id spvd_off_mask(struct spvd_runtime *rt, uint32_t check);

#endif
