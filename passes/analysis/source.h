/* Files, lines and source text, from OpLine and from NonSemantic.Shader.DebugInfo. */
#ifndef SPVD_PASSES_ANALYSIS_SOURCE_H
#define SPVD_PASSES_ANALYSIS_SOURCE_H

#include "passes/analysis/analysis.h"

struct spvd_location {
    const char *file;
    uint32_t line, column; /* 0 where it is not known */
    struct spvd_text text; /* empty unless the module carries that line, beyond doubt */
};

struct spvd_location spvd_location_of(struct spvd_analysis *analysis, const uint32_t *marker);
/* A file's embedded text, with each line where #line puts it and unknown ones empty. It is empty
 * if the module has none whose numbers can be trusted. */
struct spvd_text spvd_source_of(struct spvd_analysis *analysis, const char *file);

#endif
