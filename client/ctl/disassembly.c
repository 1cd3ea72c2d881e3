#include "client/ctl/disassembly.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

#include "client/ctl/cached_modules.h"

enum { HEADER_WORDS = 5, COMMENT_COLUMN = 72 };

/* 0 past the end. */
static uint32_t word_at(struct spvd_bytes module, size_t offset)
{
    uint32_t word = 0;
    if (offset < module.size / sizeof(word))
        memcpy(&word, (const char *)module.data + offset * sizeof(word), sizeof(word));
    return word;
}

static uint32_t instruction_length(struct spvd_bytes module, size_t offset)
{
    const uint32_t word = word_at(module, offset);
    const bool is_swapped = word_at(module, 0) != SpvMagicNumber;
    return (is_swapped ? __builtin_bswap32(word) : word) >> SpvWordCountShift;
}

int ctl_print_disassembly(struct ctl *ctl, struct spvd_bytes module)
{
    struct spvd_result *result = NULL;
    struct spvd_error error;
    if (ctl_examine_module(ctl, module, "", SPVD_REQUEST_DISASSEMBLE, &result, &error) < 0)
        return spvd_complain("%s", error.message);
    char *text = strndup((const char *)spvd_result_code(result), spvd_result_code_size(result));
    spvd_result_free(result);
    if (!text)
        return spvd_complain("out of memory");
    size_t offset = HEADER_WORDS;
    for (char *rest = text; rest && *rest; offset += instruction_length(module, offset))
        printf("%-*s ; word %zu\n", COMMENT_COLUMN, spvd_make_printable(strsep(&rest, "\n")),
               offset);
    free(text);
    return EXIT_SUCCESS;
}
