/* The names that an author wrote, told apart from those that glslang, DXC and Slang make up. */
#ifndef SPVD_PASSES_ANALYSIS_NAMES_H
#define SPVD_PASSES_ANALYSIS_NAMES_H

#include "passes/ir/module.h"

/* Of a variable or another value. Empty for a compiler's temporary, and for a block whose members
 * the source names directly, such as a cbuffer. */
const char *spvd_source_name(const struct spvd_module *module, spvd_id id);
/* Empty for a type that the author did not declare. */
struct spvd_text spvd_source_type_name(const struct spvd_module *module, spvd_id type);

enum spvd_wrapper {
    SPVD_WRAPPER_NONE,
    SPVD_WRAPPER_PLAIN, /* the source goes straight to what it holds */
    /* The source has other indices: a matrix that is stored transposed, or a buffer of bytes. */
    SPVD_WRAPPER_REINDEXED,
};

/* Whether a compiler made a struct of one member, whose name may be NULL. */
enum spvd_wrapper spvd_wrapper_of(const struct spvd_module *module, spvd_id type,
                                  const char *member);

#endif
