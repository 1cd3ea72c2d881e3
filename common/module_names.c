#include "common/module_names.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, BOUND_WORD = 3, LARGEST_BOUND = 0x3fffff };

struct instruction {
    const uint32_t *words;
    size_t length;
    SpvOp op;
};

/* Reads the one at *position, and moves past it. False at the end, and at one that is cut short. */
static bool next(const uint32_t *words, size_t word_count, size_t *position,
                 struct instruction *out)
{
    if (*position >= word_count)
        return false;
    const uint32_t *at = words + *position;
    *out = (struct instruction){ at, *at >> SpvWordCountShift, *at & SpvOpCodeMask };
    *position += out->length;
    return out->length > 0 && *position <= word_count;
}

static const char *string_at(struct instruction instruction, size_t word)
{
    const char *text = (const char *)(instruction.words + (word < instruction.length ? word : 0));
    return word < instruction.length &&
                   memchr(text, '\0', (instruction.length - word) * sizeof(uint32_t))
               ? text
               : NULL;
}

/* A string may as well be a variable's name or the source itself, so it counts only once an
 * instruction uses it as a file. */
const char *spvd_module_source_file(const uint32_t *words, size_t word_count,
                                    bool (*accepts)(const char *user, const char *file),
                                    const char *user)
{
    /* For each id: the position of the string that it names, if that is yet to be tried. */
    enum { DEBUG_INFO_SET = 1 };
    const uint32_t bound = word_count > HEADER_WORDS ? words[BOUND_WORD] : 0;
    uint32_t *roles = bound > 0 && bound <= LARGEST_BOUND ? calloc(bound, sizeof(*roles)) : NULL;
    const char *found = NULL;
    struct instruction it;
    for (size_t position = HEADER_WORDS;
         roles && !found && next(words, word_count, &position, &it);) {
        const uint32_t *at = it.words;
        const char *text =
            it.op == SpvOpString || it.op == SpvOpExtInstImport ? string_at(it, 2) : NULL;
        if (text && *text && at[1] < bound)
            roles[at[1]] = it.op == SpvOpString          ? (uint32_t)(at + 2 - words)
                           : strstr(text, ".DebugInfo.") ? DEBUG_INFO_SET
                                                         : 0;
        const bool is_debug_source = it.op == SpvOpExtInst && it.length > 5 && at[3] < bound &&
                                     roles[at[3]] == DEBUG_INFO_SET &&
                                     at[4] == NonSemanticShaderDebugInfo100DebugSource;
        const size_t file = it.op == SpvOpLine     ? 1
                            : it.op == SpvOpSource ? 3
                            : is_debug_source      ? 5
                                                   : it.length;
        if (file < it.length && at[file] < bound && roles[at[file]] > DEBUG_INFO_SET) {
            const char *name = (const char *)(words + roles[at[file]]);
            found = !accepts || accepts(user, name) ? name : NULL;
            roles[at[file]] = 0;
        }
    }
    free(roles);
    return found;
}

const char *spvd_module_entry_point(const uint32_t *words, size_t word_count)
{
    struct instruction it;
    for (size_t position = HEADER_WORDS; next(words, word_count, &position, &it);)
        if (it.op == SpvOpEntryPoint)
            return string_at(it, 3);
    return NULL;
}
