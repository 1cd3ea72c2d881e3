#include "passes/shadow/bits.h"

spvd_id spvd_shadow_if(struct spvd_builder *b, spvd_id condition, spvd_id shadow)
{
    return shadow ? spvd_select(b, condition, shadow, spvd_u32(b, 0)) : 0;
}

void spvd_spoil(struct spvd_tracer *t, uint32_t index, spvd_id shadow)
{
    if (!t->fresh.count)
        spvd_shadow_clear(&t->fresh, spvd_scalars_of(t->analysis, spvd_inst_result(t->inst)));
    t->fresh.words[index] = spvd_merge(t, t->fresh.words[index], shadow);
}
