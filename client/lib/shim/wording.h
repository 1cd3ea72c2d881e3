/* What reports as text and as JSON have in common. */
#ifndef SPVD_SHIM_WORDING_H
#define SPVD_SHIM_WORDING_H

#include <spvd/shim.h>
#include <stdbool.h>

#include "client/lib/shim/writer.h"

/* The values of SPIR-V's ExecutionModel, since this code is built without its headers. */
enum shim_stage {
    SHIM_STAGE_VERTEX = 0,
    SHIM_STAGE_TESSELLATION_CONTROL = 1,
    SHIM_STAGE_TESSELLATION_EVALUATION = 2,
    SHIM_STAGE_GEOMETRY = 3,
    SHIM_STAGE_FRAGMENT = 4,
    SHIM_STAGE_COMPUTE = 5,
    SHIM_STAGE_TASK_NV = 5267,
    SHIM_STAGE_MESH_NV = 5268,
    SHIM_STAGE_RAY_GENERATION = 5313,
    SHIM_STAGE_INTERSECTION = 5314,
    SHIM_STAGE_ANY_HIT = 5315,
    SHIM_STAGE_CLOSEST_HIT = 5316,
    SHIM_STAGE_MISS = 5317,
    SHIM_STAGE_CALLABLE = 5318,
    SHIM_STAGE_TASK = 5364,
    SHIM_STAGE_MESH = 5365,
};

/* The severity that follows from a report's kind and its other fields. */
enum spvd_severity shim_default_severity(const struct spvd_report *report);
/* A copy of a report from an older or a newer caller, with its severity filled in. */
struct spvd_report shim_read_report(const struct spvd_report *given);

const char *shim_severity_name(uint32_t severity);
const char *shim_access_name(uint32_t access);

/* An image's axis or a fault of arithmetic: its name in JSON, and its words in text. */
struct shim_what {
    const char *name, *phrase;
};
struct shim_what shim_what_of(const struct spvd_report *report);

/* Whether an address that is not known to come from a null pointer is too low for any buffer. It
 * mostly is one all the same, to which the shader has added as to an integer. */
static inline bool shim_is_near_null(const struct spvd_report *report)
{
    return report->kind == SPVD_REPORT_ADDRESS_RANGE && !report->null_pointer &&
           report->address < 0x10000;
}

/* False if a buffer's offset is only known to be negative or about 4 GiB and more. */
bool shim_offset_is_exact(const struct spvd_report *report);

/* Whether the module gives a name to what the report is about. */
bool shim_has_path(const struct spvd_report *report);
/* Writes it escaped, such as particles.p[100].vel. */
void shim_put_path(struct shim_writer *out, const struct spvd_report *report);

#endif
