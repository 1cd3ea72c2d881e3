/* Where a pointer or a handle comes from: its variable, its descriptor, and the steps into it. */
#ifndef SPVD_PASSES_ANALYSIS_ORIGIN_H
#define SPVD_PASSES_ANALYSIS_ORIGIN_H

#include "passes/analysis/bytes.h"
#include "passes/analysis/resources.h"

#define SPVD_MAX_STEPS 64u

/* One index of an access chain. Steps link from the innermost outwards. */
struct spvd_step {
    const struct spvd_step *outer;
    const struct spvd_member *member; /* NULL for an element */
    spvd_id index;                    /* 0 for a constant, which is then in value */
    spvd_id container;                /* the type that it goes into; 0 for pointer arithmetic */
    uint32_t stride;
    int64_t value;
    bool may_be_negative; /* pointer arithmetic */
    bool is_only_member;
};

enum spvd_origin_kind {
    SPVD_ORIGIN_UNKNOWN,
    SPVD_ORIGIN_RESOURCE,
    /* Chosen at run time: by a phi, a select, a call, or through a local variable. */
    SPVD_ORIGIN_DYNAMIC,
    SPVD_ORIGIN_ADDRESS,
    SPVD_ORIGIN_LOCAL, /* the shader's own memory, or push constants: it has steps, but no bytes */
};

/* The low bit of a descriptor's name: a sampled image holds two descriptors. */
enum spvd_part { SPVD_PART_MAIN, SPVD_PART_SAMPLER };
#define SPVD_DESCRIPTOR_NAME(id, part) ((id)*2 + (part))

struct spvd_origin {
    enum spvd_origin_kind kind;
    bool is_array;       /* it still names a whole array of descriptors */
    bool is_robust;      /* the instruction that made it asks for robust access */
    const char *problem; /* why it is unknown; else why its bytes are; else NULL */
    struct spvd_resource *resource;
    spvd_id root; /* the variable, the value that is chosen at run time, or the base address */
    /* The same for all that name one descriptor through one instruction: SPVD_DESCRIPTOR_NAME of
     * the chain that indexes the array, or of the root. */
    uint32_t descriptor;
    spvd_id index; /* into the array of descriptors, or 0 */

    struct spvd_memory_object object; /* what it points to */
    int64_t offset;                   /* with every run-time index at zero */
    const struct spvd_step *steps;
    uint32_t step_count, run_time_steps;

    const struct spvd_origin *sampler; /* of a sampled image that was put together */
    /* Of the instruction that made one: words 3 to 5 are the image, the coordinate and the sample.
     */
    const uint32_t *texel_pointer;
};

/* Of an operand of user, which an error names if the layout lacks the resource. Never NULL. */
const struct spvd_origin *spvd_origin_of(struct spvd_analysis *analysis, spvd_id id,
                                         const uint32_t *user);

/* Of a step inside a buffer: enum spvd_member_place, or 0 if it has no length to check. */
uint32_t spvd_place_in_buffer(const struct spvd_module *module, const struct spvd_step *step);

#endif
