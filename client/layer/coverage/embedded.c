#include "embedded.h"

#include "common/macros.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, MOST_LINES = 1 << 22 };

struct module {
    const uint32_t *start, *end;
};

static uint32_t length_of(const uint32_t *instruction)
{
    return *instruction >> SpvWordCountShift;
}

static uint32_t opcode_of(const uint32_t *instruction)
{
    return *instruction & SpvOpCodeMask;
}

/* Debug info comes before the functions. */
static bool is_in_preamble(struct module module, const uint32_t *at)
{
    return at < module.end && length_of(at) > 0 && length_of(at) <= (size_t)(module.end - at) &&
           opcode_of(at) != SpvOpFunction;
}

static struct spvd_bytes literal_at(const uint32_t *instruction, uint32_t word)
{
    if (word >= length_of(instruction))
        return (struct spvd_bytes){ "", 0 };
    const char *text = (const char *)(instruction + word);
    return (struct spvd_bytes){ text,
                                strnlen(text, (length_of(instruction) - word) * sizeof(word)) };
}

/* Of the OpString or OpExtInstImport that an operand names. */
static struct spvd_bytes string_at(struct module module, const uint32_t *instruction, uint32_t word)
{
    for (const uint32_t *at = module.start; word < length_of(instruction) && at < instruction;
         at += length_of(at))
        if ((opcode_of(at) == SpvOpString || opcode_of(at) == SpvOpExtInstImport) &&
            length_of(at) > 1 && at[1] == instruction[word])
            return literal_at(at, 2);
    return (struct spvd_bytes){ "", 0 };
}

static bool is(struct spvd_bytes bytes, const char *text)
{
    return bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}

/* Of any revision. */
static bool is_debug_info(struct module module, const uint32_t *at, uint32_t number)
{
    static const char family[] = "NonSemantic.Shader.DebugInfo.";
    if (opcode_of(at) != SpvOpExtInst || length_of(at) < 5 || at[4] != number)
        return false;
    struct spvd_bytes set = string_at(module, at, 3);
    set.size = MIN(set.size, strlen(family));
    return is(set, family);
}

static void gather_text(struct module module, const char *file, struct spvd_buffer *text)
{
    bool wanted = false;
    for (const uint32_t *at = module.start; is_in_preamble(module, at); at += length_of(at)) {
        struct spvd_bytes part = { "", 0 };
        if (opcode_of(at) == SpvOpSource) {
            wanted = text->size == 0 && is(string_at(module, at, 3), file);
            part = literal_at(at, 4);
        } else if (is_debug_info(module, at, NonSemanticShaderDebugInfo100DebugSource)) {
            wanted = text->size == 0 && is(string_at(module, at, 5), file);
            part = string_at(module, at, 6);
        } else if (opcode_of(at) == SpvOpSourceContinued) {
            part = literal_at(at, 1);
        } else if (is_debug_info(module, at, NonSemanticShaderDebugInfo100DebugSourceContinued)) {
            part = string_at(module, at, 5);
        }
        if (wanted && part.size > 0)
            spvd_buffer_append(text, part.data, part.size);
    }
}

/* Reads `#line NUMBER`, perhaps followed by a quoted name. */
static bool follow_directive(const char *row, const char *file, size_t *next, bool *in_file)
{
    row += strspn(row, " \t");
    if (strncmp(row, "#line ", strlen("#line ")) != 0)
        return false;
    char *rest;
    *next = strtoul(row + strlen("#line "), &rest, 10);
    const char *name = strchr(rest, '"');
    if (name)
        *in_file = is((struct spvd_bytes){ name + 1, strcspn(name + 1, "\"") }, file);
    return true;
}

static bool place_lines(char *text, const char *file, uint32_t least_lines, struct spvd_buffer *out)
{
    size_t room = (size_t)least_lines + 1, next = 1, last = least_lines;
    for (const char *at = text; at; at = strchr(at + 1, '\n'))
        room++;
    const char **lines = room <= MOST_LINES ? calloc(room, sizeof(*lines)) : NULL;
    if (!lines)
        return false;
    bool in_file = true;
    for (const char *row; text && *text && (row = strsep(&text, "\n"));) {
        if (follow_directive(row, file, &next, &in_file))
            continue;
        if (in_file && next < room) {
            lines[next] = row;
            last = MAX(last, next);
        }
        next++;
    }
    for (size_t line = 1; line <= last; line++) {
        if (lines[line])
            spvd_buffer_append(out, lines[line], strlen(lines[line]));
        spvd_buffer_append(out, "\n", 1);
    }
    free(lines);
    return !out->failed;
}

bool embedded_source(const uint32_t *words, size_t word_count, const char *file,
                     uint32_t least_lines, struct spvd_buffer *out)
{
    struct spvd_buffer text = { 0 };
    if (word_count > HEADER_WORDS && words[0] == SpvMagicNumber)
        gather_text((struct module){ words + HEADER_WORDS, words + word_count }, file, &text);
    bool found = text.size > 0 && spvd_buffer_append(&text, "", 1) &&
                 place_lines((char *)text.data, file, least_lines, out);
    spvd_buffer_free(&text);
    return found;
}
