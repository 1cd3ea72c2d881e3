/* Where a type's bytes lie, by the module's own decorations. */
#ifndef SPVD_PASSES_ANALYSIS_BYTES_H
#define SPVD_PASSES_ANALYSIS_BYTES_H

#include "passes/analysis/analysis.h"

/* A type in memory. A matrix takes its layout from the member that holds it. */
struct spvd_memory_object {
    spvd_id type;
    uint32_t matrix_stride;
    uint32_t component_stride; /* of a column in a row-major matrix, else 0 */
    bool row_major;
};

/* From the first byte to the last: size + (length - 1) * stride, where length is a specialization
 * constant, or absent. */
struct spvd_extent {
    uint64_t size; /* 0 if it is not known */
    spvd_id length;
    uint32_t stride;
};

struct spvd_member {
    struct spvd_memory_object object;
    uint32_t offset;
    bool has_offset;
    const char *name; /* NULL without one */
};

struct spvd_struct_layout {
    struct spvd_member *members;
    uint32_t member_count;
    bool measured;
    struct spvd_extent extent;
};

/* type must be a struct. */
struct spvd_struct_layout *spvd_struct_layout(struct spvd_analysis *analysis, spvd_id type);
struct spvd_extent spvd_extent_of(struct spvd_analysis *analysis, struct spvd_memory_object object);

/* The run-time array that a struct ends in; NULL for any other type. */
const struct spvd_member *spvd_run_time_tail(struct spvd_analysis *analysis, spvd_id type);

/* Of an array, a matrix or a vector; 0 unless it is a constant. */
int64_t spvd_fixed_length(const struct spvd_module *module, spvd_id type);
/* The ArrayStride of an array or pointer type, or 0. */
uint32_t spvd_array_stride(const struct spvd_module *module, spvd_id type);
/* Moves from an array, matrix or vector to its element, and returns their distance: 0 if it is not
 * known. For another type the object's type becomes 0. */
uint32_t spvd_enter_element(const struct spvd_module *module, struct spvd_memory_object *object);
/* Of an integer, a float or an address; else 0. */
uint32_t spvd_scalar_size(const struct spvd_module *module, spvd_id type);

#endif
