/* Splits embedded source into lines, with just enough of a preprocessor to find #line. */
#ifndef SPVD_PASSES_ANALYSIS_DIRECTIVES_H
#define SPVD_PASSES_ANALYSIS_DIRECTIVES_H

#include "passes/ir/context.h"

enum spvd_line_kind {
    SPVD_LINE_CODE,
    SPVD_LINE_NO_CODE,      /* blank, a comment, or a directive that is none of the following */
    SPVD_LINE_DIRECTIVE,    /* #line */
    SPVD_LINE_GLSL_VERSION, /* #version */
    /* The numbers after it are anyone's guess: a #line with a macro or an expression, or a lone
     * carriage return, which only some compilers count. */
    SPVD_LINE_UNREADABLE,
};

struct spvd_scanned_line {
    enum spvd_line_kind kind;
    struct spvd_text text; /* without its end, or a byte-order mark */
    uint32_t number;       /* that the directive gives */
    struct spvd_text file; /* between its quotes; NULL without any */
};

struct spvd_scanner {
    struct spvd_text rest;
    bool in_comment;
    uint32_t conditions; /* how many #if are open */
};

/* Returns false at the end. */
bool spvd_scan_line(struct spvd_scanner *scanner, struct spvd_scanned_line *out);

/* Columns count from 1. */
bool spvd_token_starts_at(struct spvd_text line, uint32_t column);

#endif
