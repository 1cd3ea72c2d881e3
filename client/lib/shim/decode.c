#include "client/lib/shim/decode.h"

#include <spvd/heaps.h>
#include <stdlib.h>
#include <string.h>

#include "client/lib/shim/fields.h"
#include "client/lib/shim/printf.h"
#include "client/lib/shim/traits.h"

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
                         enum spvd_value value, uint32_t constant)
{
    return site->flags & 1u << value ? values[value] : constant;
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

static void decode_operands(struct spvd_report *report, const uint32_t *values)
{
    const uint32_t bits[] = { values[SPVD_VALUE_FIRST_OPERAND], values[SPVD_VALUE_SECOND_OPERAND],
                              values[SPVD_VALUE_THIRD_OPERAND] };
    if (values[SPVD_VALUE_HAS_OPERANDS])
        report->operand_count = MIN(report->site->size, (uint32_t)ARRAY_LEN(bits));
    memcpy(report->operands, bits, report->operand_count * sizeof(*bits));
}

/* So a race is one report, whichever of its accesses ran first. A record has the descriptor's index
 * only for its own site. */
static void put_later_access_first(struct spvd_report *report, uint32_t other_number)
{
    const struct spvd_site *other = spvd_site_at(report->table, other_number);
    if (!other || other <= report->site || other->flags & SPVD_SITE_HAS_INDEX)
        return;
    report->other_site =
        1 + other_number -
        (uint32_t)((const char *)other - (const char *)report->site) / report->table->sites.stride;
    report->site = other;
    for (size_t i = 0; i < ARRAY_LEN(report->invocation); i++) {
        uint32_t own = report->invocation[i];
        report->invocation[i] = report->other_invocation[i];
        report->other_invocation[i] = own;
    }
}

/* Returns false if the record names no variable of its table. */
static bool decode_field(struct spvd_report *report, enum shim_type type, const uint32_t *values)
{
    const struct spvd_site *site = report->site;
    switch (type) {
    case SHIM_ELEMENT:
        report->index = value_of(site, values, SPVD_VALUE_INDEX, site->index);
        return name_variable(report, value_of(site, values, SPVD_VALUE_VARIABLE, site->variable));
    case SHIM_ELEMENT_COUNT:
        report->limit = value_of(site, values, SPVD_VALUE_COUNT,
                                 report->variable ? report->variable->count : 0);
        break;
    case SHIM_BOUND:
        if (values[SPVD_VALUE_STATE] != SPVD_STATE_NULL)
            report->limit = values[SPVD_VALUE_STATE] - SPVD_STATE_DESTROYED;
        report->limit -= MIN(site->rounding, report->limit);
        break;
    case SHIM_BYTE_OFFSET:
        report->offset = first_byte(report, values);
        break;
    case SHIM_BYTE_COUNT:
        report->size = value_of(site, values, SPVD_VALUE_SIZE, site->size);
        break;
    case SHIM_POSITION:
        report->offset = (int32_t)value_of(site, values, SPVD_VALUE_WHERE, site->offset);
        break;
    case SHIM_UNSIGNED:
        report->offset = value_of(site, values, SPVD_VALUE_WHERE, site->offset);
        break;
    case SHIM_LOCATION:
        report->index = site->index;
        break;
    case SHIM_LIMIT:
        report->limit = value_of(site, values, SPVD_VALUE_LIMIT, site->size);
        break;
    case SHIM_WHAT:
        report->what = values[SPVD_VALUE_WHAT];
        break;
    case SHIM_OTHER_SITE:
        if (spvd_site_at(report->table, values[SPVD_VALUE_OTHER_SITE]))
            report->other_site = values[SPVD_VALUE_OTHER_SITE] + 1;
        break;
    case SHIM_OPERANDS:
        decode_operands(report, values);
        break;
    case SHIM_OTHER_INVOCATION:
        report->other_invocation[0] = values[SPVD_VALUE_OTHER_X];
        report->other_invocation[1] = values[SPVD_VALUE_OTHER_Y];
        report->other_invocation[2] = values[SPVD_VALUE_OTHER_Z];
        put_later_access_first(report, values[SPVD_VALUE_OTHER_SITE]);
        break;
    case SHIM_ANY_DESCRIPTOR:
        if (name_variable(report, site->variable))
            report->index = value_of(site, values, SPVD_VALUE_INDEX, site->index);
        break;
    case SHIM_ADDRESS:
        report->address =
            (uint64_t)values[SPVD_VALUE_ADDRESS_HIGH] << 32 | values[SPVD_VALUE_ADDRESS_LOW];
        break;
    case SHIM_NULL:
        report->null_pointer = values[SPVD_VALUE_VERDICT] == SPVD_ADDRESS_NULL || !report->address;
        break;
    case SHIM_ALIGNMENT:
        report->alignment = site->alignment;
        break;
    case SHIM_ENDED:
        report->ended = (site->flags & SPVD_SITE_LOOP_ENDS) != 0;
        break;
    case SHIM_ROBUST:
        report->robust = (site->flags & SPVD_SITE_ROBUST) != 0;
        break;
    default: /* it follows from the others */
        break;
    }
    return true;
}

static void decode_path_indices(struct spvd_report *report, const uint32_t *values)
{
    for (uint32_t i = SPVD_FAULT_VALUES; i--;)
        if (report->site->flags >> SPVD_SITE_PATH_INDEX_SHIFT & 1u << i &&
            report->path_index_count < SPVD_PATH_INDICES)
            report->path_indices[report->path_index_count++] = (int32_t)values[i];
}

/* Bytes that have an entry, and no state, are a descriptor of another type. */
static void decode_entry(struct spvd_report *report, const uint32_t *values)
{
    if (!report->variable || report->table->variables.stride < sizeof(*report->variable) ||
        !report->variable->is_mapped ||
        !(report->site->checks & (SPVD_CHECK_INDEX | SPVD_CHECK_BOUNDS | SPVD_CHECK_MISMATCH)) ||
        !(report->site->flags & 1u << SPVD_VALUE_COUNT) ||
        report->kind == SPVD_REPORT_DESCRIPTOR_INDEX || values[SPVD_VALUE_COUNT] < SPVD_FIRST_ENTRY)
        return;
    static const char *const mapping_faults[] = {
        "the descriptor's offset in its heap is misaligned",
        "the buffer's address is misaligned",
        "the address in push data, which leads to it, is misaligned",
        "the address in push data, which leads to it, is in no live buffer",
    };
    const uint32_t fault = values[SPVD_VALUE_COUNT] - SPVD_MISALIGNED_DESCRIPTOR;
    if (fault < ARRAY_LEN(mapping_faults)) {
        if (report->kind == SPVD_REPORT_DESCRIPTOR_UNWRITTEN) {
            report->kind = SPVD_REPORT_DESCRIPTOR_MAPPING;
            report->text = mapping_faults[fault];
        }
        return;
    }
    report->entry = values[SPVD_VALUE_COUNT];
    if (report->kind == SPVD_REPORT_DESCRIPTOR_UNWRITTEN) {
        report->kind = SPVD_REPORT_DESCRIPTOR_MISMATCH;
        report->text = "it was written as another type of descriptor";
    }
}

/* One without a message goes by its line. Returns false if its types are not in the table. */
static bool word_assertion(struct shim_writer out, const struct spvd_report *report,
                           const uint32_t *values)
{
    const struct spvd_site *site = report->site;
    const uint32_t *types = spvd_site_details(report->table, site);
    if (!types)
        return false;
    const char *format = spvd_site_string(report->table, site->format);
    const char *source = spvd_site_string(report->table, site->source);
    source += strspn(source, " \t");
    if (!*format && *source)
        shim_put_bytes(&out, source, strcspn(source, "\r\n"));
    else if (!*format)
        shim_put(&out, "its condition is false");
    else if (shim_argument_words(types, site->detail_count) > SPVD_FAULT_VALUES)
        shim_put_format(&out, "%s (values of more than %d words are not kept)", format,
                        SPVD_FAULT_VALUES);
    else
        shim_printf(&out, format, (struct shim_arguments){ types, site->detail_count, values });
    shim_finish(&out);
    return true;
}

bool shim_decode_fault(const struct spvd_decoder *decoder, const struct spvd_fault_record *record,
                       bool merged)
{
    struct spvd_report report = start_report(decoder, &record->source);
    report.site = spvd_site_at(report.table, record->source.item);
    if (report.site)
        report.kind = shim_kind_of_fault(report.site, record->values[SPVD_VALUE_VERDICT]);
    if (!report.kind)
        return false;
    for (const struct shim_field *field = shim_kind_of(report.kind)->fields; field->key; field++)
        if (!decode_field(&report, field->type, record->values))
            return false;
    /* Its record does not say which element of an array of descriptors it is about. */
    const struct spvd_variable *buffer = spvd_variable_at(report.table, report.site->variable);
    if (report.kind == SPVD_REPORT_MEMBER_BOUNDS && buffer && !buffer->arrayed)
        name_variable(&report, report.site->variable);
    /* What lies before a last member is another member. */
    if (report.kind == SPVD_REPORT_MEMBER_BOUNDS && report.offset < 0)
        report.what = SPVD_MEMBER_INNER;
    char text[1024];
    if (report.kind == SPVD_REPORT_DESCRIPTOR_MISMATCH) {
        shim_describe_mismatch(text, sizeof(text), report.site->size,
                               record->values[SPVD_VALUE_WHAT]);
        report.text = text;
    } else if (report.kind == SPVD_REPORT_ASSERTION) {
        if (!word_assertion((struct shim_writer){ .buffer = text, .size = sizeof(text) }, &report,
                            record->values))
            return false;
        report.text = text;
    } else if (report.kind == SPVD_REPORT_NON_FINITE) {
        const char *function = spvd_site_string(report.table, report.site->format);
        report.text = *function ? function : NULL;
    }
    decode_entry(&report, record->values);
    decode_path_indices(&report, record->values);
    report.access = report.site->access;
    report.count = MAX(record->count, 1);
    report.merged = merged;
    deliver(decoder, &report);
    return true;
}

/* A record of a use does not say where it was. This finds an instruction that may use that element
 * of the variable; or else the one line that uses descriptors which are its parameters. */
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

int shim_decode_use(const struct spvd_decoder *decoder, const struct spvd_record_source *source,
                    const uint32_t *words, uint32_t word_count)
{
    struct spvd_report report = start_report(decoder, source);
    if (word_count < 1 || !name_variable(&report, source->item))
        return 0;
    report.kind = SPVD_REPORT_DESCRIPTOR_USED;
    report.index = words[0];
    report.site = find_use(&report, source->item);
    deliver(decoder, &report);
    return 1;
}

int shim_decode_printf(const struct spvd_decoder *decoder, const struct spvd_record_source *source,
                       const uint32_t *words, uint32_t word_count)
{
    struct spvd_report report = start_report(decoder, source);
    report.site = spvd_site_at(report.table, source->item);
    const uint32_t *types = spvd_site_details(report.table, report.site);
    if (!types || !(report.site->checks & SPVD_CHECK_PRINTF) ||
        shim_argument_words(types, report.site->detail_count) > word_count)
        return 0;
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
            return 0;
        out = (struct shim_writer){ .buffer = long_text, .size = size };
        shim_printf(&out, format, arguments);
    }
    shim_finish(&out);

    report.kind = well_formed ? SPVD_REPORT_PRINTF : SPVD_REPORT_PRINTF_FORMAT;
    report.text = out.buffer;
    deliver(decoder, &report);
    free(long_text);

    out = (struct shim_writer){ .buffer = short_text, .size = sizeof(short_text) };
    if (well_formed && shim_printf_doubt(&out, format, arguments)) {
        shim_finish(&out);
        report.kind = SPVD_REPORT_PRINTF_FORMAT;
        report.text = short_text;
        deliver(decoder, &report);
        return 2;
    }
    return 1;
}
