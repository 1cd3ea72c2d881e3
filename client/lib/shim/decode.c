#include "client/lib/shim/decode.h"

#include <stdlib.h>
#include <string.h>

#include "client/lib/shim/printf.h"
#include "client/lib/shim/wording.h"

#define MAX_TEXT_SIZE ((size_t)1 << 20)

static struct spvd_report start_report(const struct spvd_decoder *decoder,
                                       const struct spvd_record_source *source)
{
    struct spvd_report report = {
        .struct_size = sizeof(report),
        .count = 1,
        .shader_id = source->shader[0] | (uint64_t)source->shader[1] << 32,
        .command = source->command,
        .stage = source->stage,
    };
    memcpy(report.invocation, source->invocation, sizeof(report.invocation));
    report.table = decoder->find_table(decoder->user, report.shader_id, report.command);
    return report;
}

static void deliver(const struct spvd_decoder *decoder, struct spvd_report *report)
{
    report->severity = shim_default_severity(report);
    decoder->report(decoder->user, report);
}

static bool name_variable(struct spvd_report *report, uint32_t variable)
{
    report->variable = spvd_variable_at(report->table, variable);
    if (!report->variable)
        return false;
    report->set = report->variable->set;
    report->binding = report->variable->binding;
    return true;
}

/* The record's value where the shader computed one, else the table's. */
static uint32_t value_of(const struct spvd_site *site, const uint32_t *values,
                         enum spvd_value place, uint32_t constant)
{
    return site->flags & 1u << place ? values[place] : constant;
}

static int64_t first_byte(const struct spvd_report *report, const uint32_t *values)
{
    const struct spvd_site *site = report->site;
    if (!(site->flags & SPVD_SITE_HAS_WHERE))
        return site->offset;
    if (!(site->flags & SPVD_SITE_WHERE_IS_INDEX))
        return values[SPVD_VALUE_WHERE];
    const uint32_t *strides = spvd_site_details(report->table, site);
    int64_t stride = strides && site->detail_count > 0 ? strides[0] : 0;
    return site->offset + (int32_t)values[SPVD_VALUE_WHERE] * stride;
}

static void decode_bounds(struct spvd_report *report, const uint32_t *values)
{
    const struct spvd_site *site = report->site;
    report->limit = values[SPVD_VALUE_STATE] - SPVD_STATE_DESTROYED;
    report->limit -= MIN(site->rounding, report->limit);
    report->robust = (site->flags & SPVD_SITE_ROBUST) != 0;
    if (site->flags & SPVD_SITE_TEXEL) {
        report->kind = SPVD_REPORT_TEXEL_BOUNDS;
        report->offset = (int32_t)value_of(site, values, SPVD_VALUE_WHERE, site->offset);
    } else {
        report->kind = SPVD_REPORT_BUFFER_BOUNDS;
        report->offset = first_byte(report, values);
        report->size = value_of(site, values, SPVD_VALUE_SIZE, site->size);
    }
}

static bool decode_descriptor(struct spvd_report *report, const uint32_t *values)
{
    const struct spvd_site *site = report->site;
    if (!name_variable(report, value_of(site, values, SPVD_VALUE_VARIABLE, site->variable)))
        return false;
    report->index = value_of(site, values, SPVD_VALUE_INDEX, site->index);

    switch (values[SPVD_VALUE_STATE]) {
    case SPVD_STATE_OUT_OF_RANGE:
        report->kind = SPVD_REPORT_DESCRIPTOR_INDEX;
        report->limit = value_of(site, values, SPVD_VALUE_COUNT, report->variable->count);
        break;
    case SPVD_STATE_UNWRITTEN:
        report->kind = SPVD_REPORT_DESCRIPTOR_UNWRITTEN;
        break;
    case SPVD_STATE_DESTROYED:
        report->kind = SPVD_REPORT_DESCRIPTOR_DESTROYED;
        break;
    default:
        decode_bounds(report, values);
    }
    return true;
}

static void decode_address(struct spvd_report *report, const uint32_t *values)
{
    report->address = values[SPVD_VALUE_ADDRESS_LOW] | (uint64_t)values[SPVD_VALUE_ADDRESS_HIGH]
                                                           << 32;
    report->size = value_of(report->site, values, SPVD_VALUE_SIZE, report->site->size);
    report->kind = SPVD_REPORT_ADDRESS_RANGE;
    report->null_pointer = values[SPVD_VALUE_VERDICT] == SPVD_ADDRESS_NULL || report->address == 0;
    if (values[SPVD_VALUE_VERDICT] == SPVD_ADDRESS_MISALIGNED) {
        report->kind = SPVD_REPORT_ADDRESS_ALIGNMENT;
        report->alignment = report->site->alignment;
    }
}

static void decode_local(struct spvd_report *report, const uint32_t *values)
{
    const struct spvd_site *site = report->site;
    report->kind = SPVD_REPORT_LOCAL_BOUNDS;
    report->offset = (int32_t)value_of(site, values, SPVD_VALUE_WHERE, site->offset);
    report->limit = value_of(site, values, SPVD_VALUE_LIMIT, site->size);
}

static bool decode_image(struct spvd_report *report, const uint32_t *values)
{
    const struct spvd_site *site = report->site;
    report->kind = SPVD_REPORT_IMAGE_BOUNDS;
    report->what = values[SPVD_VALUE_WHAT];
    report->index = value_of(site, values, SPVD_VALUE_INDEX, site->index);
    report->offset = (int32_t)values[SPVD_VALUE_WHERE];
    report->limit = values[SPVD_VALUE_LIMIT];
    report->robust = (site->flags & SPVD_SITE_ROBUST) != 0;
    return name_variable(report, value_of(site, values, SPVD_VALUE_VARIABLE, site->variable));
}

static void decode_path_indices(struct spvd_report *report, const uint32_t *values)
{
    for (uint32_t place = SPVD_FAULT_VALUES; place--;)
        if (report->site->flags >> SPVD_SITE_PATH_INDEX_SHIFT & 1u << place &&
            report->path_index_count < SPVD_PATH_INDICES)
            report->path_indices[report->path_index_count++] = (int32_t)values[place];
}

/* Returns false for a record that its site cannot have written, or whose check is newer. */
static bool decode_values(struct spvd_report *report, const uint32_t *values)
{
    const struct spvd_site *site = report->site;
    if (site->checks & SPVD_CHECK_ARITH) {
        report->kind = SPVD_REPORT_ARITHMETIC;
        report->what = values[SPVD_VALUE_WHAT];
    } else if (site->checks & SPVD_CHECK_LOOP) {
        report->kind = SPVD_REPORT_LOOP_LIMIT;
        report->limit = values[SPVD_VALUE_LIMIT];
        report->ended = (site->flags & SPVD_SITE_LOOP_ENDS) != 0;
    } else if (site->access == SPVD_ACCESS_NONE) {
        return false;
    } else if (site->checks & SPVD_CHECK_LOCAL) {
        decode_local(report, values);
    } else if (site->checks & SPVD_CHECK_ADDRESS) {
        decode_address(report, values);
    } else if (site->checks & SPVD_CHECK_IMAGE) {
        return decode_image(report, values);
    } else {
        return site->checks & (SPVD_CHECK_INDEX | SPVD_CHECK_BOUNDS) &&
               decode_descriptor(report, values);
    }
    return true;
}

bool shim_decode_fault(const struct spvd_decoder *decoder, const struct spvd_fault_record *record,
                       bool merged)
{
    struct spvd_report report = start_report(decoder, &record->source);
    report.site = spvd_site_at(report.table, record->source.item);
    if (!report.site || !decode_values(&report, record->values))
        return false;
    decode_path_indices(&report, record->values);
    report.access = report.site->access;
    report.count = MAX(record->count, 1);
    report.merged = merged;
    deliver(decoder, &report);
    return true;
}

/* A record of a use does not say where it was. This finds an instruction that may use that element
 * of the variable; or else the one line that uses descriptors which it is handed, as a parameter.
 */
static const struct spvd_site *find_use(const struct spvd_report *report, uint32_t variable)
{
    const struct spvd_site *site, *direct = NULL, *handed = NULL;
    bool has_one_line = true;
    for (uint32_t i = 0; (site = spvd_site_at(report->table, i)); i++) {
        bool is_run_time = site->flags & SPVD_SITE_HAS_INDEX;
        if (!(site->checks & SPVD_CHECK_TRACK) || (!is_run_time && site->index != report->index))
            continue;
        if (site->variable == variable && site->line != 0)
            return site;
        if (site->variable == variable) {
            direct = direct ? direct : site;
        } else if (site->variable == SPVD_NO_VARIABLE) {
            handed = handed ? handed : site;
            has_one_line &=
                site->line != 0 && site->line == handed->line && site->file == handed->file;
        }
    }
    return direct ? direct : has_one_line ? handed : NULL;
}

bool shim_decode_use(const struct spvd_decoder *decoder, const struct spvd_record_source *source,
                     const uint32_t *words, uint32_t word_count)
{
    struct spvd_report report = start_report(decoder, source);
    if (word_count < 1 || !name_variable(&report, source->item))
        return false;
    report.kind = SPVD_REPORT_DESCRIPTOR_USED;
    report.index = words[0];
    report.site = find_use(&report, source->item);
    deliver(decoder, &report);
    return true;
}

bool shim_decode_printf(const struct spvd_decoder *decoder, const struct spvd_record_source *source,
                        const uint32_t *words, uint32_t word_count)
{
    struct spvd_report report = start_report(decoder, source);
    report.site = spvd_site_at(report.table, source->item);
    const uint32_t *types = spvd_site_details(report.table, report.site);
    if (!types || !(report.site->checks & SPVD_CHECK_PRINTF) ||
        shim_argument_words(types, report.site->detail_count) > word_count)
        return false;
    const char *format = spvd_site_string(report.table, report.site->format);
    struct shim_arguments arguments = { types, report.site->detail_count, words };

    char short_text[512];
    char *long_text = NULL;
    struct shim_writer out = { .buffer = short_text, .size = sizeof(short_text) };
    bool well_formed = shim_printf(&out, format, arguments);
    if (out.length >= out.size) {
        size_t size = MIN(out.length + 1, MAX_TEXT_SIZE);
        long_text = malloc(size);
        if (!long_text)
            return false;
        out = (struct shim_writer){ .buffer = long_text, .size = size };
        shim_printf(&out, format, arguments);
    }
    shim_finish(&out);

    report.kind = well_formed ? SPVD_REPORT_PRINTF : SPVD_REPORT_PRINTF_FORMAT;
    report.text = out.buffer;
    deliver(decoder, &report);
    free(long_text);
    return true;
}
