/* What an instruction does to resources and to memory behind addresses. */
#ifndef SPVD_PASSES_ANALYSIS_ACCESS_H
#define SPVD_PASSES_ANALYSIS_ACCESS_H

#include "passes/analysis/origin.h"

enum spvd_footprint {
    SPVD_FOOTPRINT_DESCRIPTOR, /* it needs the descriptor, but has no bytes that bounds apply to */
    SPVD_FOOTPRINT_BYTES,      /* extent, from the pointer plus displacement */
    SPVD_FOOTPRINT_COUNTED,    /* as many bytes as operand says */
    SPVD_FOOTPRINT_MATRIX,     /* a cooperative matrix with a stride */
    SPVD_FOOTPRINT_TENSOR,     /* a cooperative matrix through the tensor layout in operand */
    SPVD_FOOTPRINT_TEXEL,      /* the texel of a texel buffer that operand names */
};

struct spvd_access {
    const uint32_t *inst;
    uint32_t word; /* that holds the pointer or handle */
    enum spvd_access_kind kind;
    const struct spvd_origin *origin;
    const char *problem; /* why its bytes are not known, or NULL */

    struct spvd_extent extent;
    enum spvd_footprint footprint;
    spvd_id operand;
    spvd_id displacement; /* bytes, or 0 */
    uint32_t alignment;   /* that the instruction declares */
    struct {
        const uint32_t *type;
        spvd_id layout; /* 0 or false for row-major */
        spvd_id stride; /* may be 0 */
        uint32_t unit;  /* bytes that stride counts */
    } matrix;
};

/* What an instruction does through the pointer or handle at that word. */
enum spvd_access_kind spvd_access_kind_of(const uint32_t *inst, uint32_t word);

#define SPVD_MAX_ACCESSES 4

/* Returns how many there are: one for each descriptor and each address. */
uint32_t spvd_accesses_of(struct spvd_analysis *analysis, const uint32_t *inst,
                          struct spvd_access accesses[SPVD_MAX_ACCESSES]);
/* The same for a pointer to the shader's own memory, at that word. */
struct spvd_access spvd_local_access(struct spvd_analysis *analysis, const uint32_t *inst,
                                     uint32_t word);
/* Whether an OpExtInst is Modf or Frexp, which write through the pointer in word 6. */
bool spvd_writes_second_result(const struct spvd_module *module, const uint32_t *inst);

#endif
