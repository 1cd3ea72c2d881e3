#include "passes/runtime/site_table.h"

#include <string.h>

#include "passes/analysis/names.h"

/* A minified shader can be one line of megabytes. */
#define MAX_SOURCE_LINE 400u

spvd_string spvd_sites_text(struct spvd_sites *sites, struct spvd_text text)
{
    if (text.length == 0)
        return 0;
    uint32_t *known = spvd_map_at(sites->context, &sites->known_strings, spvd_text_key(text));
    if (*known && strncmp(sites->strings.items + *known, text.start, text.length) == 0 &&
        sites->strings.items[*known + text.length] == 0)
        return *known;

    SPVD_RESERVE(sites->context, sites->strings, text.length + 2);
    if (sites->strings.count == 0)
        sites->strings.items[sites->strings.count++] = 0;
    *known = sites->strings.count;
    memcpy(sites->strings.items + *known, text.start, text.length);
    sites->strings.count += (uint32_t)text.length;
    sites->strings.items[sites->strings.count++] = 0;
    return *known;
}

spvd_string spvd_sites_string(struct spvd_sites *sites, const char *string)
{
    return spvd_sites_text(sites, (struct spvd_text){ string, strlen(string) });
}

spvd_string spvd_sites_quote(struct spvd_sites *sites, const char *string)
{
    uint32_t *known = spvd_map_at(sites->context, &sites->quoted, (uintptr_t)string);
    if (!*known)
        *known = spvd_sites_string(sites, string);
    return *known;
}

struct spvd_site spvd_sites_row(struct spvd_sites *sites, const struct spvd_module *module,
                                const uint32_t *inst)
{
    return (struct spvd_site){
        .word_offset = spvd_inst_offset(module, inst),
        .result_id = spvd_inst_result(inst),
        .opcode = spvd_sites_quote(sites, spvd_op_name(spvd_inst_op(inst))),
        .variable = SPVD_NO_VARIABLE,
    };
}

void spvd_sites_decline(struct spvd_sites *sites, struct spvd_site row, const char *reason)
{
    row.reason = spvd_sites_string(sites, reason);
    *SPVD_APPEND(sites->context, sites->unchecked) = row;
}

void spvd_sites_decline_once(struct spvd_sites *sites, struct spvd_site row, const char *reason)
{
    uint64_t key = (uint64_t)row.checks << 32 | row.word_offset;
    if (!(*spvd_map_at(sites->context, &sites->declined, key))++)
        spvd_sites_decline(sites, row, reason);
}

void spvd_sites_locate(struct spvd_sites *sites, struct spvd_analysis *analysis,
                       const uint32_t *marker, struct spvd_site *row)
{
    struct spvd_location location = spvd_location_of(analysis, marker);
    location.text.length = MIN(location.text.length, MAX_SOURCE_LINE);
    row->file = spvd_sites_quote(sites, location.file);
    row->line = location.line;
    row->column = location.column;
    row->source = spvd_sites_text(sites, location.text);
}

void spvd_sites_list_resources(struct spvd_sites *sites, const struct spvd_resources *resources,
                               bool with_layout)
{
    SPVD_RESERVE(sites->context, sites->variables, resources->count);
    for (uint32_t i = 0; i < resources->count; i++) {
        struct spvd_variable row = resources->items[i].row;
        row.name = spvd_sites_string(sites, spvd_source_name(resources->module, row.id));
        sites->variables.items[sites->variables.count++] = row;
    }
    if (with_layout) {
        sites->bindings.items = resources->bindings;
        sites->bindings.count = sites->bindings.capacity = resources->binding_count;
    }
}

void spvd_sites_update_resources(struct spvd_sites *sites, const struct spvd_resources *resources)
{
    for (uint32_t i = 0; i < resources->count; i++) {
        sites->variables.items[i].count = resources->items[i].row.count;
        sites->variables.items[i].texel_kind = resources->items[i].row.texel_kind;
        sites->variables.items[i].mark = resources->items[i].row.mark;
    }
}

const struct spvd_site_table *spvd_sites_finish(struct spvd_sites *sites)
{
    if (sites->strings.count == 0)
        *SPVD_APPEND(sites->context, sites->strings) = 0;
    struct spvd_site_table *header = &sites->header;
#define PART(section, list)                                                                        \
    {                                                                                              \
        &header->section, sites->list.items, sites->list.count, sizeof(*sites->list.items)         \
    }
    const struct {
        struct spvd_section *section;
        const void *items;
        uint32_t count, stride;
    } parts[] = {
        PART(sites, checked),     PART(unchecked, unchecked), PART(variables, variables),
        PART(bindings, bindings), PART(details, details),     PART(expressions, expressions),
        PART(clauses, clauses),   PART(strings, strings),
    };
#undef PART

    uint64_t size = sizeof(*header);
    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        *parts[i].section =
            (struct spvd_section){ (uint32_t)size, parts[i].count, parts[i].stride };
        size += (uint64_t)parts[i].count * parts[i].stride;
    }
    if (size > INT32_MAX)
        spvd_fail(sites->context, SPVD_ERROR_LIMIT, "the site table would be too large");
    header->magic = SPVD_SITE_TABLE_MAGIC;
    header->version = SPVD_SITE_TABLE_VERSION;
    header->shader_layout_version = SPVD_SHADER_LAYOUT_VERSION;
    header->shader_layout_revision = SPVD_SHADER_LAYOUT_REVISION;
    header->header_size = sizeof(*header);
    header->size = (uint32_t)size;

    char *bytes = spvd_alloc_raw(sites->context, (size_t)size, 1);
    memcpy(bytes, header, sizeof(*header));
    for (size_t i = 0; i < ARRAY_LEN(parts); i++)
        if (parts[i].count)
            memcpy(bytes + parts[i].section->offset, parts[i].items,
                   (size_t)parts[i].count * parts[i].stride);
    return (const struct spvd_site_table *)(void *)bytes;
}
