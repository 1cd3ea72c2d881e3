/* What an access really touches: which bytes or scalars from its pointer on, or whether texels. */
#ifndef SPVD_PASSES_ANALYSIS_TOUCHED_H
#define SPVD_PASSES_ANALYSIS_TOUCHED_H

#include "passes/analysis/access.h"
#include "passes/analysis/runs.h"

struct spvd_memory_object spvd_object_accessed(const struct spvd_module *module,
                                               const struct spvd_access *access);
/* Returns why they are not known, or NULL. */
const char *spvd_runs_of_access(struct spvd_analysis *analysis, const struct spvd_access *access,
                                bool has_layout, struct spvd_runs *out);

static inline bool spvd_access_writes(const struct spvd_access *access)
{
    return access->kind != SPVD_ACCESS_READ && spvd_inst_op(access->inst) != SpvOpAtomicLoad;
}

static inline bool spvd_access_has_handle(const struct spvd_module *module,
                                          const struct spvd_access *access)
{
    enum spvd_kind kind = spvd_kind_of(module, access->inst[access->word]);
    return kind == SPVD_KIND_HANDLE || kind == SPVD_KIND_HANDLE_POINTER;
}

/* What a sampling instruction takes after its coordinate. */
struct spvd_sampling {
    uint32_t operands_word;
    bool projects, gathers;
};

/* False for any other opcode. */
bool spvd_read_sampling(uint32_t op, struct spvd_sampling *out);

bool spvd_origin_is_sampler(const struct spvd_origin *origin);
/* The OpTypeImage of an access that touches texels, or NULL for a sampler or a query. */
const uint32_t *spvd_image_touched(const struct spvd_module *module,
                                   const struct spvd_access *access);
/* Whether it touches bytes or texels of a buffer or an image. */
bool spvd_touches_memory(const struct spvd_module *module, const struct spvd_access *access);

#endif
