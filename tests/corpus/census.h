/* What a module's instructions need checked, found with nothing of passes/.
 *
 * The analysis there follows pointers from a list of instructions that access memory. This goes
 * the other way: by SPIRV-Tools' parser, any operand of a resource's type counts, unless the
 * instruction is known only to pass it on. */
#ifndef SPVD_TESTS_CENSUS_H
#define SPVD_TESTS_CENSUS_H

#include "tests/corpus/corpus.h"

/* One operand of one instruction in a function that an entry point reaches. */
struct census_access {
    uint32_t word_offset;
    uint32_t opcode;
    uint32_t line;   /* that debug info in the same block gives it, or 0 */
    uint32_t checks; /* enum spvd_check: each of these must cover it, or say that it does not */
};

/* In the module's order. The caller frees them. */
struct census_access *census_take(const struct corpus *corpus, size_t *count);

#endif
