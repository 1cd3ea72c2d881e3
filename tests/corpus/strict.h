/* The validator, with no more of Vulkan's optional layouts than a module needs. */
#ifndef SPVD_TESTS_CORPUS_STRICT_H
#define SPVD_TESTS_CORPUS_STRICT_H

#include <spvd/spvd.h>
#include <stdbool.h>

/* Each allows all that the one before it does. */
enum layout_rules { RULES_STANDARD, RULES_RELAXED, RULES_UNIFORM_STD430, RULES_SCALAR };

/* The standard rules are those of Vulkan 1.0, and the others are tried in 1.3. */
bool strict_accepts(enum layout_rules rules, const uint32_t *code, size_t size,
                    struct spvd_error *objection);

#endif
