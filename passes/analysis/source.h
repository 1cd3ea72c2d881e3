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

/* Lines of embedded text that are numbered in a row: a #line directive starts a new run. */
struct spvd_line_run {
    const char *file;
    uint32_t first_number, first_line, count;
    uint32_t previous; /* the run before it of the same file, from 1; or 0 */
    bool is_foreign;   /* it stands in another file's text */
};

struct spvd_source_line {
    struct spvd_text text;
    uint64_t key; /* of its text, or 0 if no instruction can come from it */
};

enum spvd_line_numbering {
    SPVD_NUMBERING_DIRECTIVES, /* line markers follow #line, as they should */
    SPVD_NUMBERING_PHYSICAL,   /* they count the lines of the embedded text itself */
    SPVD_NUMBERING_UNKNOWN,
};

struct spvd_sources {
    const struct spvd_module *module;
    bool is_indexed;
    bool is_unreliable; /* some text's lines could not be numbered, so none is quoted */
    bool is_old_glsl;   /* before version 330, #line numbers itself and not the next line */
    enum spvd_line_numbering numbering;
    uint32_t first_text_runs; /* how many of the runs the first text has */
    SPVD_LIST(struct spvd_source_line) lines;
    SPVD_LIST(struct spvd_line_run) runs;
    struct spvd_map last_runs; /* by the key of a file's name */
};

struct spvd_location {
    const char *file;
    uint32_t line, column; /* 0 where it is not known */
    struct spvd_text text; /* empty unless the module carries that line, beyond doubt */
};

struct spvd_location spvd_location_of(struct spvd_sources *sources, const uint32_t *marker);

#endif
