#include "source_files.h"

#include "client/run/settings.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, BOUND_WORD = 3, LARGEST_BOUND = 0x3fffff };
enum role { OTHER, MATCHING_STRING, DEBUG_INFO_SET };

/* Of the id that an instruction defines in its first operand. */
static enum role role_of(const char *list, SpvOp op, const uint32_t *at, uint32_t length)
{
    if ((op != SpvOpString && op != SpvOpExtInstImport) || length < 3 ||
        !memchr(at + 2, '\0', (length - 2) * sizeof(*at)))
        return OTHER;
    const char *text = (const char *)(at + 2);
    if (op == SpvOpExtInstImport)
        return strstr(text, ".DebugInfo.") ? DEBUG_INFO_SET : OTHER;
    return list_matches(list, text) ? MATCHING_STRING : OTHER;
}

/* A string may as well be a variable's name or the source itself, so it counts only once an
 * instruction uses it as a file. */
bool list_matches_source_file(const char *list, const uint32_t *words, size_t word_count)
{
    uint32_t bound = word_count > HEADER_WORDS ? words[BOUND_WORD] : 0;
    uint8_t *roles = bound > 0 && bound <= LARGEST_BOUND ? calloc(bound, 1) : NULL;
    bool matches = false;
    for (size_t i = HEADER_WORDS, length; roles && !matches && i < word_count; i += length) {
        const uint32_t *at = words + i;
        SpvOp op = *at & SpvOpCodeMask;
        length = *at >> SpvWordCountShift;
        if (length == 0 || length > word_count - i)
            break;
        enum role role = role_of(list, op, at, (uint32_t)length);
        if (role != OTHER && at[1] < bound)
            roles[at[1]] = (uint8_t)role;
        bool is_debug_source = op == SpvOpExtInst && length > 5 && at[3] < bound &&
                               roles[at[3]] == DEBUG_INFO_SET &&
                               at[4] == NonSemanticShaderDebugInfo100DebugSource;
        size_t file = op == SpvOpLine ? 1 : op == SpvOpSource ? 3 : is_debug_source ? 5 : length;
        matches = file < length && at[file] < bound && roles[at[file]] == MATCHING_STRING;
    }
    free(roles);
    return matches;
}
