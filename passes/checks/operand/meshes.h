/* The counts and indices of a mesh, and what a task launches and hands on. */
#ifndef SPVD_PASSES_CHECKS_OPERAND_MESHES_H
#define SPVD_PASSES_CHECKS_OPERAND_MESHES_H

#include "passes/guard/guard.h"

bool spvd_has_mesh_operands(const struct spvd_module *module, const uint32_t *inst);
void spvd_check_mesh_operands(struct spvd_guard *g, const uint32_t *inst);
/* At the end of each block. */
void spvd_check_task_launch(struct spvd_guard *g);

#endif
