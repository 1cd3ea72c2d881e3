#include "batch.h"

#include "client/layer/vk/chain.h"

static bool has_base(const struct batch_member *members, uint32_t index)
{
    return members[index].flags & VK_PIPELINE_CREATE_DERIVATIVE_BIT &&
           (uint32_t)members[index].base_index < index;
}

static void give_no_feedback(const void *chain)
{
    const VkPipelineCreationFeedbackCreateInfo *info =
        chain_find(chain, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
    if (!info)
        return;
    info->pPipelineCreationFeedback->flags = 0;
    for (uint32_t i = 0; i < info->pipelineStageCreationFeedbackCount; i++)
        info->pPipelineStageCreationFeedbacks[i].flags = 0;
}

uint32_t batch_choose(struct batch_member *members, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const bool fails =
            members[i].is_pending &&
            members[i].flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
        members[i].place = fails ? BATCH_LEFT_OUT : 0;
    }
    /* The driver needs the base of a derivative, so that is waited for. */
    for (uint32_t i = count; i-- > 0;)
        if (members[i].place != BATCH_LEFT_OUT && has_base(members, i))
            members[members[i].base_index].place = 0;

    uint32_t chosen = 0;
    bool has_ended = false;
    for (uint32_t i = 0; i < count; i++) {
        struct batch_member *member = &members[i];
        if (has_ended || member->place == BATCH_LEFT_OUT) {
            member->place = BATCH_LEFT_OUT;
            has_ended |= !!(member->flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT);
            give_no_feedback(member->chain);
            continue;
        }
        member->place = (int32_t)chosen++;
        if (has_base(members, i))
            member->base_index = members[member->base_index].place;
    }
    return chosen;
}
