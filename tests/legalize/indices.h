/* Looks at a valid module with nothing of passes/. */
#ifndef SPVD_TESTS_LEGALIZE_INDICES_H
#define SPVD_TESTS_LEGALIZE_INDICES_H

#include <spirv/unified1/spirv.h>

#include "tests/corpus/corpus.h"

/* The result ids of the access chains that index an array of storage blocks or images by anything
 * but a constant. The caller frees them. */
uint32_t *dynamic_indices(const uint32_t *code, size_t size, size_t *count);
size_t count_dynamic_indices(const uint32_t *code, size_t size);
size_t count_opcode(const uint32_t *code, size_t size, SpvOp op);

/* Each instruction. The module must be valid. */
/* NOLINTBEGIN(bugprone-macro-parentheses): inst is declared here. */
#define EACH_INST(inst, code, size)                                                                \
    for (const uint32_t *inst = (code) + 5; inst < (code) + (size) / 4; inst += *inst >> 16)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
