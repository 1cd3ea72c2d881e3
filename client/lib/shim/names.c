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
    return kind >= SPVD_REPORT_DESCRIPTOR_INDEX && kind <= SPVD_REPORT_ADDRESS_ALIGNMENT;
}

const char *shim_access_name(uint32_t access)
{
    return access == SPVD_ACCESS_WRITE ? "write" : access == SPVD_ACCESS_ATOMIC ? "atomic" : "read";
}
