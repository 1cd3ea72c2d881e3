/* What a pass is, and the table of them all. */
#ifndef SPVD_PASSES_PASS_H
#define SPVD_PASSES_PASS_H

#include "passes/transform.h"

struct spvd_guard;
struct spvd_probe;

/* A check has a bit and any of the hooks. They all run in one walk over the module. */
struct spvd_checker {
    uint32_t bit; /* enum spvd_check */
    /* For each descriptor and address that an instruction uses. */
    void (*access)(struct spvd_guard *g, struct spvd_probe *probe);
    /* For each instruction whose SPVD_CLASS_BIT is in classes. */
    uint32_t classes;
    void (*instruction)(struct spvd_guard *g, const uint32_t *inst);
    /* After a block's phis, and before its merge instruction or terminator. */
    void (*block_start)(struct spvd_guard *g);
    void (*block_end)(struct spvd_guard *g);
    /* Builds what runs before the shader ends, by whichever way. */
    void (*before_exit)(struct spvd_guard *g);
    /* After the walk. */
    void (*tidy)(struct spvd_guard *g);
};

enum spvd_phase { SPVD_BEFORE_CHECKS, SPVD_CHECKS, SPVD_AFTER_CHECKS };

struct spvd_pass {
    const char *name;
    enum spvd_phase phase;
    bool in_all; /* "all" names it */
    const struct spvd_checker *checker;
    bool (*transform)(struct spvd_job *job); /* returns whether it changed the module */
};

#define SPVD_MAX_PASSES 32

/* In the order that they run in, whatever the list's. */
struct spvd_selection {
    const struct spvd_pass *passes[SPVD_MAX_PASSES];
    uint32_t count;
};

/* list is a request's. Fails on a name that is no pass. */
struct spvd_selection spvd_passes_select(struct spvd_context *context, const char *list);

#endif
