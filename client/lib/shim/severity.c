/* Which reports are errors: those of behaviour that the specification leaves undefined. */
#include <string.h>

#include "client/lib/shim/wording.h"

/* The struct of version 0.1, whose writers did not look at struct_size. */
#define LEAST_REPORT_SIZE offsetof(struct spvd_report, severity)

static bool is_defined(const struct spvd_report *report)
{
    if (report->robust)
        return true;
    switch (report->kind) {
    case SPVD_REPORT_IMAGE_BOUNDS:
        /* "Image Writes" discards the store. An atomic also reads, and a texel buffer follows the
         * rules of buffers, so both need robust access. */
        return report->access == SPVD_ACCESS_WRITE;
    case SPVD_REPORT_ARITHMETIC:
        /* "Floating-Point Format Conversions" carries NaN and infinity into an attachment. */
        return report->what == SPVD_ARITHMETIC_COLOUR;
    case SPVD_REPORT_LOOP_LIMIT:
        /* A long loop is legal, but one that was ended has not computed what it should. */
        return !report->ended;
    default:
        return false;
    }
}

enum spvd_severity shim_default_severity(const struct spvd_report *report)
{
    if (report->kind == SPVD_REPORT_PRINTF_FORMAT || report->kind == SPVD_REPORT_DROPPED)
        return SPVD_SEVERITY_WARNING;
    if (!spvd_report_is_fault(report->kind))
        return SPVD_SEVERITY_NONE;
    return is_defined(report) ? SPVD_SEVERITY_WARNING : SPVD_SEVERITY_ERROR;
}

struct spvd_report shim_read_report(const struct spvd_report *given)
{
    struct spvd_report report = { 0 };
    memcpy(&report, given, MIN(MAX(given->struct_size, LEAST_REPORT_SIZE), sizeof(report)));
    if (report.severity == SPVD_SEVERITY_NONE)
        report.severity = shim_default_severity(&report);
    return report;
}
