#include <spvd/proofs.h>
#include <stdbool.h>

/* The sizes in version 0.1, whose tables live on in caches. Whoever reads a field that was appended
 * since must first see that header_size or the section's stride covers it. */
#define END_OF(type, field) (offsetof(struct type, field) + sizeof(((struct type *)0)->field))
#define LEAST_HEADER_SIZE END_OF(spvd_site_table, strings)
#define LEAST_SITE_SIZE END_OF(spvd_site, reason)
#define LEAST_VARIABLE_SIZE END_OF(spvd_variable, mark)
#define LEAST_BINDING_SIZE END_OF(spvd_binding, reserved)

static const void *row_at(const struct spvd_site_table *table, const struct spvd_section *section,
                          uint32_t index)
{
    if (index >= section->count)
        return NULL;
    return (const char *)table + section->offset + (size_t)index * section->stride;
}

const struct spvd_site *spvd_site_at(const struct spvd_site_table *table, uint32_t index)
{
    return table ? row_at(table, &table->sites, index) : NULL;
}

const struct spvd_site *spvd_unchecked_at(const struct spvd_site_table *table, uint32_t index)
{
    return table ? row_at(table, &table->unchecked, index) : NULL;
}

const struct spvd_variable *spvd_variable_at(const struct spvd_site_table *table, uint32_t index)
{
    return table ? row_at(table, &table->variables, index) : NULL;
}

const struct spvd_binding *spvd_binding_at(const struct spvd_site_table *table, uint32_t index)
{
    return table ? row_at(table, &table->bindings, index) : NULL;
}

const uint32_t *spvd_site_details(const struct spvd_site_table *table, const struct spvd_site *site)
{
    if (!table || !site || (uint64_t)site->first_detail + site->detail_count > table->details.count)
        return NULL;
    return (const uint32_t *)((const char *)table + table->details.offset) + site->first_detail;
}

const char *spvd_site_string(const struct spvd_site_table *table, spvd_string string)
{
    const char *text = table ? row_at(table, &table->strings, string) : NULL;
    return text ? text : "";
}

static bool section_fits(const struct spvd_site_table *table, const struct spvd_section *section)
{
    uint64_t end = section->offset + (uint64_t)section->count * section->stride;
    return section->offset % 4 == 0 && end <= table->size &&
           (section->count == 0 || section->offset >= table->header_size);
}

static bool rows_fit(const struct spvd_site_table *table, const struct spvd_section *section,
                     size_t row_size)
{
    return section_fits(table, section) &&
           (section->count == 0 || (section->stride >= row_size && section->stride % 4 == 0));
}

static bool array_fits(const struct spvd_site_table *table, const struct spvd_section *section,
                       size_t element_size)
{
    return section_fits(table, section) && (section->count == 0 || section->stride == element_size);
}

static bool string_fits(const struct spvd_site_table *table, spvd_string string)
{
    return string == 0 || string < table->strings.count;
}

static bool sites_fit(const struct spvd_site_table *table, const struct spvd_section *section)
{
    if (!rows_fit(table, section, LEAST_SITE_SIZE))
        return false;
    for (uint32_t i = 0; i < section->count; i++) {
        const struct spvd_site *site = row_at(table, section, i);
        if (!string_fits(table, site->opcode) || !string_fits(table, site->function) ||
            !string_fits(table, site->file) || !string_fits(table, site->source) ||
            !string_fits(table, site->path) || !string_fits(table, site->format) ||
            !string_fits(table, site->reason) || !spvd_site_details(table, site))
            return false;
    }
    return true;
}

static bool variables_fit(const struct spvd_site_table *table)
{
    if (!rows_fit(table, &table->variables, LEAST_VARIABLE_SIZE))
        return false;
    for (uint32_t i = 0; i < table->variables.count; i++)
        if (!string_fits(table, spvd_variable_at(table, i)->name))
            return false;
    return true;
}

static bool strings_fit(const struct spvd_site_table *table)
{
    return array_fits(table, &table->strings, 1) && *spvd_site_string(table, 0) == '\0' &&
           *spvd_site_string(table, table->strings.count - 1) == '\0';
}

/* spvd_prover_create() looks inside the rows. */
static bool summary_fits(const struct spvd_site_table *table)
{
    return table->header_size < END_OF(spvd_site_table, clauses) ||
           (rows_fit(table, &table->expressions, END_OF(spvd_expression, operands)) &&
            rows_fit(table, &table->clauses, END_OF(spvd_clause, site)));
}

int spvd_site_table_check(const void *bytes, size_t size)
{
    if (!bytes || (uintptr_t)bytes % 8 != 0 || size < LEAST_HEADER_SIZE)
        return SPVD_ERROR_ARGUMENT;

    const struct spvd_site_table *table = bytes;
    if (table->magic != SPVD_SITE_TABLE_MAGIC)
        return SPVD_ERROR_ARGUMENT;
    if (table->version != SPVD_SITE_TABLE_VERSION)
        return SPVD_ERROR_UNSUPPORTED;

    bool fits = table->size <= size && table->header_size >= LEAST_HEADER_SIZE &&
                table->header_size <= table->size && strings_fit(table) &&
                array_fits(table, &table->details, sizeof(uint32_t)) &&
                rows_fit(table, &table->bindings, LEAST_BINDING_SIZE) && variables_fit(table) &&
                sites_fit(table, &table->sites) && sites_fit(table, &table->unchecked) &&
                summary_fits(table);
    return fits ? SPVD_OK : SPVD_ERROR_ARGUMENT;
}
