/* local: an index beyond an array, vector or matrix in a shader's memory or push constants,
 * or beyond an array of fixed length inside a buffer. A read is reported once its value is used. */
#include "passes/checks/local/indices.h"
#include "passes/checks/local/members.h"
#include "passes/guard/ceilings.h"
#include "passes/guard/describe.h"
#include "passes/guard/extent.h"
#include "passes/guard/faults.h"
#include "passes/guard/forecast.h"
#include "passes/runtime/memory.h"
#include "passes/shadow/engine.h"
#include "passes/shadow/faulty_values.h"
#include "passes/shadow/pending.h"

static bool is_checked_storage(uint32_t storage)
{
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
           storage == SpvStorageClassWorkgroup || storage == SpvStorageClassPushConstant ||
           storage == SpvStorageClassTaskPayloadWorkgroupEXT;
}

/* Returns the condition under which it is in range or the check is off, or 0 if it always is. */
static spvd_id check_index(struct spvd_guard *g, struct spvd_site site, spvd_id type,
                           struct spvd_operand index, spvd_id ceiling)
{
    struct spvd_operand values[SPVD_FAULT_VALUES] = { [SPVD_VALUE_WHERE] = index };
    spvd_id is_inside = spvd_test_index(g, &site, type, ceiling, values);
    if (!is_inside)
        return 0;
    struct spvd_tracer *t =
        spvd_tracer_of_source(g, g->module->words + site.word_offset, SPVD_CHECK_LOCAL);
    if (!t)
        return spvd_expect_if_on(g, &site, is_inside, values);
    /* A read that nothing uses is still guarded, and so still a site. */
    if (spvd_in_slice(t, site.result_id))
        spvd_expect_index_when_used(t, &site, is_inside, index, values[SPVD_VALUE_LIMIT]);
    else
        spvd_number_site(t, &site);
    return spvd_test(g->b, SpvOpLogicalOr, is_inside, spvd_is_off(g->rt, SPVD_CHECK_LOCAL));
}

/* The indices of a read that may be out of range. */
static uint32_t count_sites(struct spvd_guard *g, const uint32_t *inst)
{
    const struct spvd_module *module = g->module;
    uint32_t count = spvd_inst_op(inst) == SpvOpVectorExtractDynamic &&
                     !spvd_is_proven_inside(g, spvd_type_of(module, inst[3]), inst[4], g->rpo);
    if (spvd_inst_op(inst) == SpvOpLoad &&
        is_checked_storage(spvd_storage_class(module, spvd_type_of(module, inst[3]))))
        for (const struct spvd_step *step = spvd_origin_of(g->analysis, inst[3], inst)->steps; step;
             step = step->outer)
            count += spvd_may_overrun(g, step);
    return count;
}

static bool is_source(struct spvd_guard *g, const uint32_t *inst)
{
    return !spvd_is_left_out(g->analysis, inst) && count_sites(g, inst) &&
           spvd_may_be_dropped(g, inst, false);
}

/* Returns the same for all of its indices. */
static spvd_id check_pointer(struct spvd_guard *g, const uint32_t *inst, uint32_t word)
{
    const struct spvd_module *module = g->module;
    if (!is_checked_storage(spvd_storage_class(module, spvd_type_of(module, inst[word]))))
        return 0;
    const struct spvd_origin *origin = spvd_origin_of(g->analysis, inst[word], inst);
    if (!origin->steps && !origin->problem)
        return 0;
    spvd_cursor_before(g->b, inst);
    struct spvd_site site = spvd_site_of(g, inst, SPVD_CHECK_LOCAL);
    site.access = spvd_access_kind_of(inst, word);
    spvd_site_describe(g, origin, &site);
    if (origin->problem)
        spvd_sites_decline(g->sites, site, origin->problem);

    spvd_id all = 0;
    site.index = origin->run_time_steps;
    for (const struct spvd_step *step = origin->steps; step; step = step->outer) {
        site.index -= step->index != 0;
        if (step->member || spvd_is_proven_inside(g, step->container, step->index, g->rpo))
            continue;
        struct spvd_operand index = spvd_step_index(g, step);
        spvd_id ceiling = spvd_ceiling_of(g, step->index);
        all = spvd_and(g->b, all, check_index(g, site, step->container, index, ceiling));
    }
    return all;
}

/* A cooperative matrix or vector covers many elements of a shared array, from the one that its
 * pointer names. The last of them is checked as an index, unless starts_inside has failed. */
static spvd_id check_last_element(struct spvd_guard *g, const uint32_t *inst, uint32_t word,
                                  spvd_id starts_inside)
{
    struct spvd_builder *b = g->b;
    struct spvd_access access = spvd_local_access(g->analysis, inst, word);
    const struct spvd_origin *origin = access.origin;
    if (origin->problem)
        return 0;
    const struct spvd_step *step =
        spvd_def_op(g->module, origin->object.type) == SpvOpTypeArray ? NULL : origin->steps;
    struct spvd_memory_object element = { .type = step ? step->container : origin->object.type };
    spvd_id array = element.type;
    spvd_enter_element(g->module, &element);
    uint32_t unit = (uint32_t)spvd_extent_of(g->analysis, element).size;

    spvd_cursor_before(b, inst);
    struct spvd_site site = spvd_site_of(g, inst, SPVD_CHECK_LOCAL);
    site.access = access.kind;
    spvd_site_describe(g, origin, &site);
    site.index = origin->run_time_steps - (step && step->index);
    struct spvd_operand size;
    const char *problem = unit ? spvd_size_of(g, &access, &size) : "the type has no known size";
    if (problem) {
        spvd_sites_decline(g->sites, site, problem);
        return 0;
    }
    spvd_id bytes = spvd_use(g->rt, size);
    if (access.displacement)
        bytes = spvd_add_bytes(b, spvd_index_value(b, access.displacement), bytes, SPVD_MOST_BYTES);
    spvd_id touches = spvd_and(b, starts_inside, spvd_test_k(b, SpvOpINotEqual, bytes, 0));
    spvd_id further = spvd_math_k(b, SpvOpUDiv, spvd_math_k(b, SpvOpISub, bytes, 1), unit);
    spvd_id first = step ? spvd_use(g->rt, spvd_step_index(g, step)) : 0;
    spvd_id last =
        spvd_add_bytes(b, first, spvd_min(b, further, spvd_u32(b, INT32_MAX)), INT32_MAX);
    return check_index(g, site, array, spvd_run_time(spvd_select(b, touches, last, spvd_u32(b, 0))),
                       0);
}

static void check_access(struct spvd_guard *g, const uint32_t *inst, uint32_t word)
{
    const struct spvd_module *module = g->module;
    spvd_id is_inside = check_pointer(g, inst, word);
    spvd_run_only_if(g, is_inside);
    if (spvd_op_info(spvd_inst_op(inst))->flags & SPVD_OP_COOPERATIVE &&
        spvd_storage_class(module, spvd_type_of(module, inst[word])) == SpvStorageClassWorkgroup)
        spvd_run_only_if(g, check_last_element(g, inst, word, is_inside));
}

/* The callee may hold a barrier, so the call must happen, and no pointer can replace this one. */
static void check_argument(struct spvd_guard *g, const uint32_t *call, uint32_t word)
{
    if (!check_pointer(g, call, word))
        return;
    struct spvd_site site = spvd_site_of(g, call, SPVD_CHECK_LOCAL);
    spvd_sites_decline(g->sites, site,
                       "a pointer that is passed to a function is reported, but used as written");
}

/* An instruction on a ray query or a hit object takes its pointer first. */
static bool works_on_object(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    const struct spvd_op_info *info = spvd_op_info(op);
    uint32_t word = info->result_at + 1u;
    return info->op_class == SPVD_CLASS_OTHER && (op < SpvOpPtrEqual || op > SpvOpPtrDiff) &&
           spvd_op_word_is_id(info, word) &&
           spvd_kind_of(module, spvd_inst_word(inst, word)) == SPVD_KIND_LOCAL;
}

static void check_instruction(struct spvd_guard *g, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    const struct spvd_op_info *info = spvd_op_info(op);
    if (spvd_is_left_out(g->analysis, inst))
        return;
    if (op == SpvOpVectorExtractDynamic || op == SpvOpVectorInsertDynamic) {
        bool is_read = op == SpvOpVectorExtractDynamic;
        if (spvd_is_proven_inside(g, spvd_type_of(g->module, inst[3]), inst[is_read ? 4 : 5],
                                  g->rpo))
            return;
        struct spvd_site site = spvd_site_of(g, inst, SPVD_CHECK_LOCAL);
        site.access = is_read ? SPVD_ACCESS_READ : SPVD_ACCESS_WRITE;
        spvd_cursor_before(g->b, inst);
        spvd_run_only_if(g, check_index(g, site, spvd_type_of(g->module, inst[3]),
                                        spvd_index_operand(g->rt, inst[is_read ? 4 : 5]), 0));
    } else if (info->op_class == SPVD_CLASS_ACCESS || works_on_object(g->module, inst)) {
        bool copies = spvd_op_copies(op);
        for (uint32_t word = info->result_at + 1u;
             word <= info->result_at + 1u + copies && word < spvd_inst_words(inst); word++)
            check_access(g, inst, word);
    } else if (spvd_writes_second_result(g->module, inst)) {
        spvd_run_only_if(g, check_pointer(g, inst, 6));
    } else if (op == SpvOpFunctionCall) {
        for (uint32_t word = 4; word < spvd_inst_words(inst); word++)
            check_argument(g, inst, word);
    }
}

/* A counted loop has no call, memory copy, ray query or cooperative operation. */
static void foresee_instruction(struct spvd_guard *g, struct spvd_forecast *forecast,
                                const uint32_t *inst)
{
    const struct spvd_module *module = g->module;
    uint32_t op = spvd_inst_op(inst);
    if (op == SpvOpVectorExtractDynamic || op == SpvOpVectorInsertDynamic)
        spvd_foresee_index(g, forecast, spvd_type_of(module, inst[3]),
                           inst[op == SpvOpVectorExtractDynamic ? 4 : 5], 0);
    spvd_id pointer = spvd_inst_word(inst, spvd_op_info(op)->result_at + 1u);
    enum spvd_kind kind = spvd_kind_of(module, pointer);
    bool is_in_buffer = kind == SPVD_KIND_BUFFER || kind == SPVD_KIND_ADDRESS;
    if (spvd_op_info(op)->op_class != SPVD_CLASS_ACCESS ||
        (!is_in_buffer &&
         !is_checked_storage(spvd_storage_class(module, spvd_type_of(module, pointer)))))
        return;
    for (const struct spvd_step *step = spvd_origin_of(g->analysis, pointer, inst)->steps; step;
         step = step->outer)
        if (is_in_buffer ? spvd_place_in_buffer(module, step) : !step->member)
            spvd_foresee_index(g, forecast, step->container, step->index, step->value);
}

const struct spvd_hooks spvd_local_hooks = {
    .access = spvd_check_members,
    .fast_read = spvd_members_fit,
    .foresee = foresee_instruction,
    .classes = SPVD_CLASS_BIT(ACCESS) | SPVD_CLASS_BIT(CALL) | SPVD_CLASS_BIT(EXTENDED) |
               SPVD_CLASS_BIT(OTHER),
    .instruction = check_instruction,
    .tracing = &(const struct spvd_tracing){ .rules = &spvd_faulty_value_rules,
                                             .is_source = is_source,
                                             .count_sites = count_sites },
};
