/* What text and JSON read from a report: its fields by type, and its severity. */
#ifndef SPVD_SHIM_FIELDS_H
#define SPVD_SHIM_FIELDS_H

#include "client/lib/shim/kinds.h"
#include "client/lib/shim/writer.h"

/* A name or a text also has a number, which is 0 only where there is none. */
struct shim_value {
    int64_t number;
    const char *text;
};
struct shim_value shim_value_of(const struct spvd_report *report, enum shim_type type);

enum spvd_severity shim_default_severity(const struct spvd_report *report);
const char *shim_severity_name(uint32_t severity);

/* A copy of a report from an older or a newer caller, with its severity filled in. */
struct spvd_report shim_read_report(const struct spvd_report *given);

/* NULL if the report has none. */
const struct spvd_site *shim_other_site(const struct spvd_report *report);
/* As in "0 and inf", whatever the locale. */
void shim_put_operands(struct shim_writer *out, const struct spvd_report *report);

#endif
