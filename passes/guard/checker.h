/* What a check is to the guard: its needs, from its row in <spvd/checks.def>, and its hooks. */
#ifndef SPVD_PASSES_GUARD_CHECKER_H
#define SPVD_PASSES_GUARD_CHECKER_H

#include "common/needs.h"
#include "passes/ir/context.h"
#include "passes/runtime/drain.h"

struct spvd_access;
struct spvd_copied;
struct spvd_descriptor;
struct spvd_forecast;
struct spvd_guard;
struct spvd_probe;
struct spvd_tracing;

/* Any may be NULL. They all run in one walk over the module. */
struct spvd_hooks {
    /* For each descriptor and address that an instruction uses. */
    void (*access)(struct spvd_guard *g, struct spvd_probe *probe);
    /* In place of that in a fast loop, for a descriptor that is the same for the invocation. */
    void (*fast_access)(struct spvd_guard *g, struct spvd_descriptor *descriptor);
    /* The reads of a run skip the access hook where their shared test passes. This adds to that
     * test a condition under which the hook would find nothing, or 0 if it never finds anything. */
    uint32_t (*fast_read)(struct spvd_guard *g, const struct spvd_access *access);
    /* For each instruction of a loop that may run as a fast copy, in which no other hook does. It
     * rules out whatever the check could find there. */
    void (*foresee)(struct spvd_guard *g, struct spvd_forecast *forecast, const uint32_t *inst);
    /* Before and after each instruction of that copy. */
    void (*in_copy)(struct spvd_guard *g, const struct spvd_copied *at);
    /* For each instruction whose SPVD_CLASS_BIT is in classes. */
    uint32_t classes;
    void (*instruction)(struct spvd_guard *g, const uint32_t *inst);
    /* For the same, once the instruction and its guard are emitted. The last check's comes first.
     */
    void (*after_instruction)(struct spvd_guard *g, const uint32_t *inst);
    /* After a block's phis, and before its merge instruction or terminator. */
    void (*block_start)(struct spvd_guard *g);
    void (*block_end)(struct spvd_guard *g);
    /* At the start of each round of a loop that may never end. */
    void (*before_hang)(struct spvd_guard *g);
    /* Adds the queues of faults that it keeps itself, to be written when the shader ends. */
    void (*list_queues)(struct spvd_guard *g, struct spvd_drain *drain);
    /* Builds what runs before the shader ends, by whichever way. */
    void (*before_exit)(struct spvd_guard *g);
    /* Before the walk; directly after it; and then only if the module has a site. */
    void (*start)(struct spvd_guard *g);
    void (*end)(struct spvd_guard *g);
    void (*tidy)(struct spvd_guard *g);
    /* Of a check that follows values from where they go wrong to where they are used. */
    const struct spvd_tracing *tracing;
};

struct spvd_checker {
    uint32_t bit;   /* enum spvd_check */
    uint32_t needs; /* enum spvd_need */
    const struct spvd_hooks *hooks;
};

#endif
