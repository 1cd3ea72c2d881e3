#include "passes/analysis/source.h"

#include <string.h>

#include "passes/analysis/directives.h"

#define MAX_MARKERS_TRIED 256u
#define MAX_RUNS 4096u              /* a look-up searches those of its file */
#define MAX_LISTED_LINES (1u << 20) /* over all files, since #line may give any number */
#define MAX_FILE_NAME 4096u         /* of which a key is made */

/* Lines of embedded text that are numbered in a row: a #line directive starts a new run. */
struct spvd_line_run {
    const char *file;
    uint32_t first_number, first_line, count;
    uint32_t previous; /* the run before it of the same file, from 1; or 0 */
    bool is_foreign;   /* it stands in another file's text */
};

struct spvd_source_line {
    struct spvd_text text;
    uint64_t key; /* of its text, or 0 if no instruction can come from it */
};

enum spvd_line_numbering {
    SPVD_NUMBERING_DIRECTIVES, /* line markers follow #line, as they should */
    SPVD_NUMBERING_PHYSICAL,   /* they count the lines of the embedded text itself */
    SPVD_NUMBERING_UNKNOWN,
};

struct spvd_sources {
    const struct spvd_module *module;
    bool is_unreliable; /* some text's lines could not be numbered, so none is quoted */
    bool is_old_glsl;   /* before version 330, #line numbers itself and not the next line */
    enum spvd_line_numbering numbering;
    uint64_t listed_lines;
    uint32_t first_text_runs; /* how many of the runs the first text has */
    SPVD_LIST(struct spvd_source_line) lines;
    SPVD_LIST(struct spvd_line_run) runs;
    struct spvd_map last_runs; /* by the key of a file's name */
};

static uint32_t number_of(const struct spvd_module *module, spvd_id constant)
{
    int64_t value = 0;
    spvd_constant_value(module, constant, &value);
    return (uint32_t)value;
}

static struct spvd_location read_marker(const struct spvd_module *module, const uint32_t *marker)
{
    if (spvd_inst_op(marker) == SpvOpLine)
        return (struct spvd_location){ .file = spvd_string_of(module, marker[1]),
                                       .line = marker[2],
                                       .column = marker[3] };
    const uint32_t *source = spvd_def(module, spvd_inst_word(marker, 5));
    return (struct spvd_location){
        .file = spvd_string_of(module, spvd_inst_word(source, 5)),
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
           (spvd_inst_op(inst) != SpvOpSourceContinued && inst[4] == SPVD_DEBUG(Source));
}

static struct spvd_text text_of(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    if (op == SpvOpSource || op == SpvOpSourceContinued)
        return whole(spvd_inst_string(inst, op == SpvOpSource ? 4 : 1));
    return whole(spvd_string_of(module, spvd_inst_word(inst, starts_file(inst) ? 6 : 5)));
}

/* Without backslashes, which only some compilers take for escapes in a #line. */
static uint64_t file_key(const char *name)
{
    uint64_t hash = 0;
    for (size_t at = 0; name[at] && at < MAX_FILE_NAME; at++)
        if (name[at] != '\\')
            hash = (hash ^ (unsigned char)name[at]) * 0x100000001b3u;
    return hash << 1 | 1;
}

static const char *unescape(struct spvd_context *context, struct spvd_text name)
{
    char *copy = SPVD_NEW(context, char, name.length + 1);
    for (size_t from = 0, to = 0; from < name.length; from++) {
        copy[to++] = name.start[from];
        from += name.start[from] == '\\' && name.start[from + 1] == '\\';
    }
    return copy;
}

static void start_run(struct spvd_sources *sources, const char *file, uint32_t number,
                      bool is_foreign)
{
    struct spvd_context *context = sources->module->context;
    uint32_t *last = spvd_map_at(context, &sources->last_runs, file_key(file));
    *SPVD_APPEND(context, sources->runs) =
        (struct spvd_line_run){ file, number, sources->lines.count, 0, *last, is_foreign };
    *last = sources->runs.count;
    sources->is_unreliable |= sources->runs.count > MAX_RUNS;
}

static void end_runs(struct spvd_sources *sources, uint32_t first)
{
    for (struct spvd_line_run *run = sources->runs.items + first;
         run < sources->runs.items + sources->runs.count; run++)
        run->count = sources->lines.count - run->first_line;
}

/* A #line under an #if may or may not have counted, so the runs before it go on beside its own. */
static void index_text(struct spvd_sources *sources, const char *own_file, struct spvd_text text)
{
    struct spvd_context *context = sources->module->context;
    struct spvd_scanner scanner = { .rest = text };
    uint32_t first_open = sources->runs.count;
    uint64_t own_key = file_key(own_file);
    const char *file = own_file;
    bool file_is_certain = true;
    start_run(sources, file, 1, false);

    for (struct spvd_scanned_line line;
         !sources->is_unreliable && spvd_scan_line(&scanner, &line);) {
        *SPVD_APPEND(context, sources->lines) =
            (struct spvd_source_line){ line.text,
                                       line.kind == SPVD_LINE_CODE ? spvd_text_key(line.text) : 0 };
        sources->is_unreliable = line.kind == SPVD_LINE_UNREADABLE;
        if (line.kind == SPVD_LINE_GLSL_VERSION)
            sources->is_old_glsl = line.number < 300;
        if (line.kind != SPVD_LINE_DIRECTIVE)
            continue;
        if (line.file.start) {
            file = unescape(context, line.file);
            file_is_certain = scanner.conditions == 0;
        } else if (!file_is_certain) {
            sources->is_unreliable = true;
        }
        if (scanner.conditions == 0) {
            end_runs(sources, first_open);
            first_open = sources->runs.count;
        }
        bool is_foreign = file_key(file) != own_key;
        start_run(sources, is_foreign ? file : own_file, line.number + sources->is_old_glsl,
                  is_foreign);
    }
    end_runs(sources, first_open);
}

/* The one line of code that has that number. A file's own text goes before what another's says. */
static struct spvd_text numbered_line(const struct spvd_sources *sources, struct spvd_location at)
{
    const struct spvd_source_line *found[2] = { NULL, NULL };
    bool is_ambiguous[2] = { false, false };
    for (uint32_t i = spvd_map_get(&sources->last_runs, file_key(at.file)); i;) {
        const struct spvd_line_run *run = &sources->runs.items[i - 1];
        i = run->previous;
        if (at.line < run->first_number || at.line - run->first_number >= run->count)
            continue;
        const struct spvd_source_line *line =
            &sources->lines.items[run->first_line + (at.line - run->first_number)];
        if (!line->key)
            continue;
        is_ambiguous[run->is_foreign] |=
            found[run->is_foreign] && found[run->is_foreign]->key != line->key;
        found[run->is_foreign] = line;
    }
    bool is_foreign = !found[0];
    return found[is_foreign] && !is_ambiguous[is_foreign] ? found[is_foreign]->text : whole("");
}

/* Of a marker that counts the lines of the first text. */
static struct spvd_location physical_location(const struct spvd_sources *sources,
                                              struct spvd_location at)
{
    for (uint32_t i = sources->first_text_runs; i--;) {
        const struct spvd_line_run *run = &sources->runs.items[i];
        if (at.line > run->first_line && at.line - run->first_line <= run->count)
            return (struct spvd_location){ run->file,
                                           run->first_number + (at.line - 1 - run->first_line),
                                           at.column, sources->lines.items[at.line - 1].text };
    }
    return (struct spvd_location){ .file = at.file };
}

/* DXC embeds what its preprocessor wrote, which starts with a #line. Before 2019 its markers
 * counted that text's own lines, and it gives no version: so see under which reading the columns
 * fit. */
static enum spvd_line_numbering find_numbering(const struct spvd_sources *sources)
{
    const struct spvd_module *module = sources->module;
    uint32_t markers = 0, by_directives = 0, physical = 0;
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_GLOBALS], module->word_count) {
        if (spvd_inst_op(inst) != SpvOpLine || inst[3] == 0)
            continue;
        struct spvd_location at = read_marker(module, inst);
        by_directives += spvd_token_starts_at(numbered_line(sources, at), at.column);
        physical += spvd_token_starts_at(physical_location(sources, at).text, at.column);
        if (++markers == MAX_MARKERS_TRIED)
            break;
    }
    if (physical < markers || markers == 0)
        return SPVD_NUMBERING_DIRECTIVES;
    return by_directives < markers ? SPVD_NUMBERING_PHYSICAL : SPVD_NUMBERING_UNKNOWN;
}

static struct spvd_sources *sources_of(struct spvd_analysis *analysis)
{
    const struct spvd_module *module = analysis->module;
    if (analysis->sources)
        return analysis->sources;
    struct spvd_sources *sources = analysis->sources =
        SPVD_NEW(module->context, struct spvd_sources, 1);
    sources->module = module;
    const uint32_t *offsets = module->sources.items;
    bool may_be_from_dxc = false;
    for (uint32_t i = 0; i < module->sources.count && !sources->is_unreliable;) {
        const uint32_t *first = module->words + offsets[i];
        spvd_id file = spvd_inst_word(first, spvd_inst_op(first) == SpvOpSource ? 3 : 5);
        SPVD_LIST(char) joined = { 0 };
        do {
            struct spvd_text chunk = text_of(module, module->words + offsets[i++]);
            SPVD_RESERVE(module->context, joined, chunk.length + 1);
            memcpy(joined.items + joined.count, chunk.start, chunk.length);
            joined.count += (uint32_t)chunk.length;
        } while (i < module->sources.count && !starts_file(module->words + offsets[i]));
        if (joined.count == 0)
            continue;
        joined.items[joined.count] = '\0';
        index_text(sources, spvd_string_of(module, file),
                   (struct spvd_text){ joined.items, joined.count });
        if (sources->first_text_runs == 0) {
            sources->first_text_runs = sources->runs.count;
            may_be_from_dxc = spvd_inst_op(first) == SpvOpSource &&
                              first[1] == SpvSourceLanguageHLSL &&
                              strncmp(joined.items, "#line 1 \"", strlen("#line 1 \"")) == 0;
        }
    }
    if (may_be_from_dxc && !sources->is_unreliable)
        sources->numbering = find_numbering(sources);
    return sources;
}

struct spvd_location spvd_location_of(struct spvd_analysis *analysis, const uint32_t *marker)
{
    const struct spvd_sources *sources = sources_of(analysis);
    struct spvd_location location = read_marker(sources->module, marker);
    if (sources->numbering == SPVD_NUMBERING_PHYSICAL)
        return physical_location(sources, location);
    if (sources->numbering == SPVD_NUMBERING_UNKNOWN)
        return (struct spvd_location){ .file = location.file };
    if (!sources->is_unreliable && location.line != 0)
        location.text = numbered_line(sources, location);
    return location;
}

struct spvd_text spvd_source_of(struct spvd_analysis *analysis, const char *file)
{
    struct spvd_context *context = analysis->module->context;
    struct spvd_sources *sources = sources_of(analysis);
    SPVD_LIST(struct spvd_source_line) lines = { 0 }; /* by number */
    SPVD_RESERVE(context, lines, 1);
    uint32_t last_run =
        sources->is_unreliable ? 0 : spvd_map_get(&sources->last_runs, file_key(file));
    for (uint32_t i = last_run; i; i = sources->runs.items[i - 1].previous) {
        const struct spvd_line_run *run = &sources->runs.items[i - 1];
        uint32_t end = run->first_number + run->count;
        sources->listed_lines += run->count + MAX(end, lines.count) - lines.count;
        if (sources->listed_lines > MAX_LISTED_LINES)
            return whole("");
        while (lines.count < end)
            *SPVD_APPEND(context, lines) = (struct spvd_source_line){ 0 };
        /* Of two lines with one number, code goes before a comment, and else the later one. */
        for (uint32_t k = 0; k < run->count; k++) {
            struct spvd_source_line own = sources->lines.items[run->first_line + k];
            struct spvd_source_line *known = &lines.items[run->first_number + k];
            if (!known->text.start || (!known->key && own.key))
                *known = own;
        }
    }
    SPVD_LIST(char) text = { 0 };
    for (uint32_t number = 1; number < lines.count; number++) {
        struct spvd_text line = lines.items[number].text;
        SPVD_RESERVE(context, text, line.length);
        memcpy(text.items + text.count, line.start ? line.start : "", line.length);
        text.count += (uint32_t)line.length;
        *SPVD_APPEND(context, text) = '\n';
    }
    return (struct spvd_text){ text.items, text.count };
}
