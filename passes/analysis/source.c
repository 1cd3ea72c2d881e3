#include "passes/analysis/source.h"

#include <string.h>

#define DEBUG_SOURCE 35u
#define DEBUG_LINE 103u
#define MAX_RUNS 4096u      /* a look-up searches those of its file */
#define MAX_FILE_NAME 4096u /* and compares their names; a longer one has no source text */

static uint32_t number_of(const struct spvd_module *module, spvd_id constant)
{
    int64_t value = 0;
    spvd_constant_value(module, constant, &value);
    return (uint32_t)value;
}

bool spvd_is_line_marker(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    return op == SpvOpLine ||
           (op == SpvOpExtInst && inst[3] == module->debug_import && inst[4] == DEBUG_LINE);
}

struct spvd_location spvd_location_of(const struct spvd_module *module, const uint32_t *marker)
{
    if (spvd_inst_op(marker) == SpvOpLine)
        return (struct spvd_location){ marker[1], marker[2], marker[3] };
    return (struct spvd_location){
        .file = spvd_inst_word(spvd_def(module, spvd_inst_word(marker, 5)), 5),
        .line = number_of(module, spvd_inst_word(marker, 6)),
        .column = number_of(module, spvd_inst_word(marker, 8)),
    };
}

static struct spvd_text whole(const char *string)
{
    return (struct spvd_text){ string, strlen(string) };
}

static bool starts_file(const uint32_t *inst)
{
    return spvd_inst_op(inst) == SpvOpSource ||
           (spvd_inst_op(inst) != SpvOpSourceContinued && inst[4] == DEBUG_SOURCE);
}

static struct spvd_text text_of(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    if (op == SpvOpSource || op == SpvOpSourceContinued)
        return whole(spvd_inst_string(inst, op == SpvOpSource ? 4 : 1));
    return whole(spvd_string_of(module, spvd_inst_word(inst, starts_file(inst) ? 6 : 5)));
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    return at;
}

/* If the line is a #line directive, gives the run the number and the file that it names. */
static bool read_directive(struct spvd_text line, struct spvd_line_run *run)
{
    const char *end = line.start + line.length;
    const char *at = skip_blanks(line.start, end);
    if (at == end || *at != '#')
        return false;
    at = skip_blanks(at + 1, end);
    if (end - at < 4 || memcmp(at, "line", 4) != 0)
        return false;
    at = skip_blanks(at + 4, end);
    if (at == end || *at < '0' || *at > '9')
        return false;
    for (run->first_number = 0; at < end && *at >= '0' && *at <= '9'; at++)
        run->first_number = run->first_number * 10 + (uint32_t)(*at - '0');
    at = skip_blanks(at, end);
    const char *close = at < end && *at == '"' ? memchr(at + 1, '"', (size_t)(end - at - 1)) : NULL;
    if (close)
        run->file = (struct spvd_text){ at + 1, (size_t)(close - at - 1) };
    return true;
}

uint64_t spvd_text_key(struct spvd_text text)
{
    uint64_t hash = text.length;
    size_t at = 0;
    for (uint64_t word; at + sizeof(word) <= text.length; at += sizeof(word)) {
        memcpy(&word, text.start + at, sizeof(word));
        hash = (hash ^ hash >> 31 ^ word) * 0x9e3779b97f4a7c15u;
    }
    for (; at < text.length; at++)
        hash = hash * 257 + (unsigned char)text.start[at];
    return hash << 1 | 1;
}

static void add_run(struct spvd_sources *sources, struct spvd_line_run run)
{
    struct spvd_context *context = sources->module->context;
    uint32_t *last = spvd_map_at(context, &sources->last_runs, spvd_text_key(run.file));
    run.previous = *last;
    *SPVD_APPEND(context, sources->runs) = run;
    *last = sources->runs.count;
}

static void index_text(struct spvd_sources *sources, struct spvd_text file, struct spvd_text text)
{
    struct spvd_context *context = sources->module->context;
    struct spvd_line_run run = { file, 1, sources->lines.count, 0, 0 };
    const char *end = text.start + text.length;
    for (const char *at = text.start; at < end && sources->runs.count < MAX_RUNS;) {
        const char *stop = memchr(at, '\n', (size_t)(end - at));
        struct spvd_text line = { at, (size_t)((stop ? stop : end) - at) };
        at = stop ? stop + 1 : end;
        line.length -= line.length && line.start[line.length - 1] == '\r';

        struct spvd_line_run next = { run.file, 0, sources->lines.count, 0, 0 };
        if (read_directive(line, &next)) {
            add_run(sources, run);
            run = next;
        } else {
            *SPVD_APPEND(context, sources->lines) = line;
            run.count++;
        }
    }
    if (run.count)
        add_run(sources, run);
}

static void index_sources(struct spvd_sources *sources)
{
    const struct spvd_module *module = sources->module;
    const uint32_t *offsets = module->sources.items;
    for (uint32_t i = 0; i < module->sources.count;) {
        const uint32_t *first = module->words + offsets[i];
        spvd_id file = spvd_inst_word(first, spvd_inst_op(first) == SpvOpSource ? 3 : 5);
        SPVD_LIST(char) joined = { 0 };
        do {
            struct spvd_text piece = text_of(module, module->words + offsets[i++]);
            SPVD_RESERVE(module->context, joined, piece.length + 1);
            memcpy(joined.items + joined.count, piece.start, piece.length);
            joined.count += (uint32_t)piece.length;
        } while (i < module->sources.count && !starts_file(module->words + offsets[i]));
        index_text(sources, whole(spvd_string_of(module, file)),
                   (struct spvd_text){ joined.items, joined.count });
    }
    sources->is_indexed = true;
}

struct spvd_text spvd_source_line(struct spvd_sources *sources, struct spvd_location location)
{
    if (!sources->is_indexed)
        index_sources(sources);
    const char *name = spvd_string_of(sources->module, location.file);
    struct spvd_text file = { name, strnlen(name, MAX_FILE_NAME) };
    /* Later runs first: compilers put a preamble before "#line 1". */
    for (uint32_t i = spvd_map_get(&sources->last_runs, spvd_text_key(file)); i;) {
        const struct spvd_line_run *run = &sources->runs.items[i - 1];
        i = run->previous;
        uint32_t line = location.line - run->first_number;
        if (line < run->count && run->file.length == file.length &&
            memcmp(run->file.start, file.start, file.length) == 0)
            return sources->lines.items[run->first_line + line];
    }
    return whole("");
}
