#include "client/lib/shim/wording.h"

static const char *const kind_names[] = {
    [SPVD_REPORT_DESCRIPTOR_INDEX] = "descriptor-index",
    [SPVD_REPORT_DESCRIPTOR_UNWRITTEN] = "descriptor-unwritten",
    [SPVD_REPORT_DESCRIPTOR_DESTROYED] = "descriptor-destroyed",
    [SPVD_REPORT_DESCRIPTOR_MISMATCH] = "descriptor-mismatch",
    [SPVD_REPORT_BUFFER_BOUNDS] = "buffer-bounds",
    [SPVD_REPORT_TEXEL_BOUNDS] = "texel-bounds",
    [SPVD_REPORT_ADDRESS_RANGE] = "address-range",
    [SPVD_REPORT_ADDRESS_ALIGNMENT] = "address-alignment",
    [SPVD_REPORT_PRINTF] = "printf",
    [SPVD_REPORT_PRINTF_FORMAT] = "printf-format",
    [SPVD_REPORT_DESCRIPTOR_USED] = "descriptor-used",
    [SPVD_REPORT_DROPPED] = "dropped",
    [SPVD_REPORT_LOCAL_BOUNDS] = "local-bounds",
    [SPVD_REPORT_IMAGE_BOUNDS] = "image-bounds",
    [SPVD_REPORT_ARITHMETIC] = "arithmetic",
    [SPVD_REPORT_LOOP_LIMIT] = "loop-limit",
};

static const struct shim_what axes[] = {
    [SPVD_AXIS_X] = { "x", "the width is" },
    [SPVD_AXIS_Y] = { "y", "the height is" },
    [SPVD_AXIS_Z] = { "z", "the depth is" },
    [SPVD_AXIS_LAYER] = { "layer", "the view has" },
    [SPVD_AXIS_LEVEL] = { "level", "the view has" },
    [SPVD_AXIS_SAMPLE] = { "sample", "the image has" },
};

static const struct shim_what arithmetic_faults[] = {
    [SPVD_ARITHMETIC_DIVISION_BY_ZERO] = { "division-by-zero", "integer division by zero" },
    [SPVD_ARITHMETIC_DIVISION_OVERFLOW] = { "division-overflow",
                                            "the least integer is divided by -1" },
    [SPVD_ARITHMETIC_SHIFT] = { "shift", "a shift by the value's width or more" },
    [SPVD_ARITHMETIC_CONVERSION] = { "conversion",
                                     "a float is converted to an integer that cannot hold it" },
    [SPVD_ARITHMETIC_POSITION] = { "non-finite-position",
                                   "NaN or infinity is written to a position" },
    [SPVD_ARITHMETIC_COLOUR] = { "non-finite-colour", "NaN or infinity is written to a colour" },
};

static const struct {
    uint32_t stage;
    const char *name;
} stage_names[] = {
    { SHIM_STAGE_VERTEX, "vertex" },
    { SHIM_STAGE_TESSELLATION_CONTROL, "tessellation-control" },
    { SHIM_STAGE_TESSELLATION_EVALUATION, "tessellation-evaluation" },
    { SHIM_STAGE_GEOMETRY, "geometry" },
    { SHIM_STAGE_FRAGMENT, "fragment" },
    { SHIM_STAGE_COMPUTE, "compute" },
    { SHIM_STAGE_TASK, "task" },
    { SHIM_STAGE_TASK_NV, "task" },
    { SHIM_STAGE_MESH, "mesh" },
    { SHIM_STAGE_MESH_NV, "mesh" },
    { SHIM_STAGE_RAY_GENERATION, "ray-generation" },
    { SHIM_STAGE_INTERSECTION, "intersection" },
    { SHIM_STAGE_ANY_HIT, "any-hit" },
    { SHIM_STAGE_CLOSEST_HIT, "closest-hit" },
    { SHIM_STAGE_MISS, "miss" },
    { SHIM_STAGE_CALLABLE, "callable" },
};

const char *spvd_report_kind_name(uint32_t kind)
{
    return kind < ARRAY_LEN(kind_names) && kind_names[kind] ? kind_names[kind] : "unknown";
}

const char *spvd_stage_name(uint32_t stage)
{
    for (size_t i = 0; i < ARRAY_LEN(stage_names); i++)
        if (stage_names[i].stage == stage)
            return stage_names[i].name;
    return "unknown";
}

int spvd_report_is_fault(uint32_t kind)
{
    return (kind >= SPVD_REPORT_DESCRIPTOR_INDEX && kind <= SPVD_REPORT_ADDRESS_ALIGNMENT) ||
           (kind >= SPVD_REPORT_LOCAL_BOUNDS && kind <= SPVD_REPORT_LOOP_LIMIT);
}

struct shim_what shim_what_of(const struct spvd_report *report)
{
    bool is_image = report->kind == SPVD_REPORT_IMAGE_BOUNDS;
    if (report->what == 0 ||
        report->what >= (is_image ? ARRAY_LEN(axes) : ARRAY_LEN(arithmetic_faults)))
        return (struct shim_what){ "unknown", is_image ? "the limit is" : "undefined arithmetic" };
    return is_image ? axes[report->what] : arithmetic_faults[report->what];
}

const char *shim_severity_name(uint32_t severity)
{
    return severity == SPVD_SEVERITY_NONE      ? "note"
           : severity == SPVD_SEVERITY_WARNING ? "warning"
                                               : "error";
}

const char *shim_access_name(uint32_t access)
{
    return access == SPVD_ACCESS_WRITE ? "write" : access == SPVD_ACCESS_ATOMIC ? "atomic" : "read";
}
