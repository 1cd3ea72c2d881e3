/* Runs a case as a shim that proves would: without the provable checks, where the proof holds. */
#include <spvd/proofs.h>

#include "tests/device/harness/scene.h"

static bool proves(const struct scene *scene, struct spvd_prover *prover)
{
    uint8_t push[PUSH_SIZE];
    spec_write_words(json_object_get(scene->spec, "push"), scene->base, push, sizeof(push));
    struct spvd_command_facts facts =
        *SPVD_COMMAND_FACTS(.push = push, .known_push = (UINT64_C(1) << PUSH_SIZE / 4) - 1);
    for (uint32_t axis = 0; scene->stage_mask & VK_SHADER_STAGE_COMPUTE_BIT && axis < 3; axis++) {
        facts.known_axes |= 1u << axis;
        facts.count[axis] = scene_groups(scene, axis);
    }
    const struct spvd_proof *proof = spvd_prove(prover, &facts);
    bool holds = proof;
    for (size_t i = 0; holds && i < proof->premise_count; i++)
        holds = spvd_premise_holds(&proof->premises[i], scene->states[proof->premises[i].set]);
    return holds;
}

bool scene_leave_out_proved(struct scene *scene, const VkSpecializationInfo *constants)
{
    bool is_any = false;
    for (uint32_t i = 0; i < scene->stage_count; i++) {
        struct stage *stage = &scene->stages[i];
        struct spvd_prover *prover = NULL;
        if (spvd_prover_create(spvd_result_sites(stage->result),
                               (const void *)constants->pMapEntries, constants->mapEntryCount,
                               constants->pData, constants->dataSize, &prover) == SPVD_OK &&
            proves(scene, prover)) {
            spvd_result_free(stage->result);
            stage->result = stage->lean;
            stage->lean = NULL;
            is_any = true;
        }
        spvd_prover_destroy(prover);
    }
    return is_any;
}
