/* Files, lines and source text, from OpLine and from NonSemantic.Shader.DebugInfo. */
#ifndef SPVD_PASSES_ANALYSIS_SOURCE_H
#define SPVD_PASSES_ANALYSIS_SOURCE_H

#include "passes/ir/module.h"

struct spvd_text {
    const char *start;
    size_t length;
};

/* A hash that is never zero, for a map. */
uint64_t spvd_text_key(struct spvd_text text);

/* Lines of embedded text that follow each other in one file: a #line directive starts a new run. */
struct spvd_line_run {
    struct spvd_text file;
    uint32_t first_number, first_line, count;
    uint32_t previous; /* the run before it with the same key, from 1; or 0 */
};

struct spvd_sources {
    const struct spvd_module *module;
    bool is_indexed;
    SPVD_LIST(struct spvd_text) lines;
    SPVD_LIST(struct spvd_line_run) runs;
    struct spvd_map last_runs; /* by the key of a file's name */
};

struct spvd_location {
    spvd_id file; /* an OpString */
    uint32_t line, column;
};

/* Whether it is an OpLine or a DebugLine. */
bool spvd_is_line_marker(const struct spvd_module *module, const uint32_t *inst);
struct spvd_location spvd_location_of(const struct spvd_module *module, const uint32_t *marker);
/* Empty if the module does not carry that line. */
struct spvd_text spvd_source_line(struct spvd_sources *sources, struct spvd_location location);

#endif
