/* Which of a module's accesses can race, and what the module as a whole says of their memory. */
#ifndef SPVD_PASSES_CHECKS_RACE_SURVEY_H
#define SPVD_PASSES_CHECKS_RACE_SURVEY_H

#include "passes/analysis/sync.h"
#include "passes/analysis/touched.h"
#include "passes/guard/guard.h"

#define SPVD_MAX_TARGETS 8u

struct spvd_surveyed_memory {
    bool is_written;     /* or else nothing can race there */
    bool has_subgroups;  /* a subgroup's barrier orders it */
    const char *problem; /* why none of it is checked, or NULL */
    uint32_t unit;       /* of buffers: the bytes of the least scalar that is written */
    /* The variables that are written through, unless there are other ways or too many descriptors.
     */
    const struct spvd_resource *targets[SPVD_MAX_TARGETS];
    uint32_t target_count, target_descriptors;
    bool is_written_anywhere;
};

static inline bool spvd_is_target(const struct spvd_surveyed_memory *memory,
                                  const struct spvd_resource *resource)
{
    for (uint32_t i = 0; i < memory->target_count; i++)
        if (memory->targets[i] == resource)
            return true;
    return false;
}

struct spvd_survey {
    struct spvd_surveyed_memory memory[SPVD_MEMORY_CLASSES];
    /* Constants: the scalars of all shared variables, and by id of those before each. */
    spvd_id shared_scalars;
    struct spvd_map shared_starts;
    /* The phases in which shared memory is written: by the id of a variable, in halves; where the
     * variable is not known; and in all. */
    struct spvd_map written_phases[2];
    uint64_t phases_written_anywhere, phases_written;
    struct spvd_early_places *early_places; /* private to locations.c */
};

/* An access that may race, and the memory that it touches from its pointer on. */
struct spvd_racer {
    struct spvd_access access;
    enum spvd_memory_class memory;
    bool writes;
    const char *problem; /* why that is not known, or NULL */
    struct spvd_runs runs;
};

void spvd_survey_module(struct spvd_guard *g, struct spvd_survey *survey);

/* False if no write can come between the barriers around it, or the module has none. */
bool spvd_may_race(struct spvd_guard *g, const struct spvd_survey *survey,
                   const struct spvd_racer *racer);

/* Each returns false where nothing can race: uniform buffers, sampled images and queries. */
bool spvd_racer_of(struct spvd_guard *g, const struct spvd_access *access, struct spvd_racer *out);
bool spvd_shared_racer_at(struct spvd_guard *g, const uint32_t *inst, uint32_t word,
                          struct spvd_racer *out);
/* An instruction's pointers to shared memory lie among its words from this one, and the next. */
uint32_t spvd_first_pointer_word(const struct spvd_module *module, const uint32_t *inst);

#endif
