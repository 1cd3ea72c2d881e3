#include "client/lib/shim/fields.h"

#include <string.h>

#include "client/lib/shim/path.h"
#include "client/lib/shim/printf.h"

/* The struct of version 0.1, whose writers did not look at struct_size. */
#define LEAST_REPORT_SIZE offsetof(struct spvd_report, severity)
/* An address below this is mostly a null pointer to which the shader has added as to an integer. */
#define NEAR_NULL 0x10000

const struct spvd_site *shim_other_site(const struct spvd_report *report)
{
    return report->other_site ? spvd_site_at(report->table, report->other_site - 1) : NULL;
}

void shim_put_operands(struct shim_writer *out, const struct spvd_report *report)
{
    const uint32_t type = SPVD_ARGUMENT(SPVD_SCALAR_FLOAT, 32, 1);
    uint32_t count = (uint32_t)shim_value_of(report, SHIM_OPERANDS).number;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &report->operands[i], sizeof(bits));
        shim_put(out, i == 0 ? "" : i + 1 == count ? " and " : ", ");
        shim_printf(out, "%g", (struct shim_arguments){ &type, 1, &bits });
    }
}

static const char *access_name(int64_t access)
{
    return access == SPVD_ACCESS_WRITE ? "write" : access == SPVD_ACCESS_ATOMIC ? "atomic" : "read";
}

static const char *memory_name(const struct spvd_site *site)
{
    uint32_t flags = site ? site->flags : 0;
    return flags & SPVD_SITE_SHARED ? "shared" : flags & SPVD_SITE_IMAGE ? "image" : "buffer";
}

struct shim_value shim_value_of(const struct spvd_report *report, enum shim_type type)
{
    const struct spvd_site *site = report->site;
    const int64_t numbers[] = {
        [SHIM_ACCESS] = report->access,
        [SHIM_SET] = (int32_t)report->set,
        [SHIM_BINDING] = report->binding,
        [SHIM_ELEMENT] = report->index,
        [SHIM_ELEMENT_COUNT] = (int64_t)report->limit,
        [SHIM_BOUND] = (int64_t)report->limit,
        [SHIM_BYTE_OFFSET] = report->offset,
        [SHIM_BYTE_COUNT] = report->size,
        [SHIM_POSITION] = report->offset,
        [SHIM_UNSIGNED] = report->offset,
        [SHIM_LOCATION] = report->index,
        [SHIM_LIMIT] = (int64_t)report->limit,
        [SHIM_WHAT] = report->what,
        [SHIM_ADDRESS] = (int64_t)report->address,
        [SHIM_ALIGNMENT] = report->alignment,
        [SHIM_TEXT] = report->text != NULL,
        [SHIM_COUNT] = (int64_t)report->count,
        [SHIM_OTHER_SITE] = shim_other_site(report) ? shim_other_site(report)->line : 0,
        [SHIM_OPERANDS] = MIN(report->operand_count, ARRAY_LEN(report->operands)),
        [SHIM_OTHER_ACCESS] = shim_other_site(report) ? shim_other_site(report)->access : 0,
        [SHIM_ANY_DESCRIPTOR] = report->variable != NULL,
        [SHIM_ENDED] = report->ended,
        [SHIM_ROBUST] = report->robust,
        [SHIM_NULL] = report->null_pointer,
        [SHIM_NEAR_NULL] = !report->null_pointer && report->address < NEAR_NULL,
        [SHIM_ROUNDED] = site && site->flags & SPVD_SITE_LIMIT_ROUNDED,
        [SHIM_CLAMPED] = type == SHIM_CLAMPED && site && !shim_offset_is_exact(report),
        [SHIM_MERGED] = report->merged,
    };
    struct shim_value value = { .number = numbers[type] };
    if (type == SHIM_ACCESS || type == SHIM_OTHER_ACCESS)
        value.text = access_name(value.number);
    else if (type == SHIM_MEMORY)
        value.text = memory_name(site);
    else if (type == SHIM_WHAT)
        value.text = shim_what_of(report).name;
    else if (type == SHIM_TEXT)
        value.text = report->text ? report->text : "";
    return value;
}

enum spvd_severity shim_default_severity(const struct spvd_report *report)
{
    const struct shim_kind *kind = shim_kind_of(report->kind);
    enum shim_type excuse = kind->warning_if.type;
    int64_t value = excuse ? shim_value_of(report, excuse).number : 0;
    bool is_excused = excuse && value >= kind->warning_if.value &&
                      value <= MAX(kind->warning_if.value, kind->warning_if.last);
    return report->robust || is_excused ? MIN(kind->severity, SPVD_SEVERITY_WARNING)
                                        : kind->severity;
}

const char *shim_severity_name(uint32_t severity)
{
    return severity == SPVD_SEVERITY_NONE      ? "note"
           : severity == SPVD_SEVERITY_WARNING ? "warning"
                                               : "error";
}

struct spvd_report shim_read_report(const struct spvd_report *given)
{
    struct spvd_report report = { 0 };
    memcpy(&report, given, MIN(MAX(given->struct_size, LEAST_REPORT_SIZE), sizeof(report)));
    if (report.severity == SPVD_SEVERITY_NONE)
        report.severity = shim_default_severity(&report);
    return report;
}
