#include "passes/guard/rewrite.h"

#include "passes/analysis/split.h"
#include "passes/guard/describe.h"
#include "passes/guard/descriptors.h"
#include "passes/guard/faults.h"
#include "passes/guard/groups.h"
#include "passes/guard/halves.h"
#include "passes/guard/handles.h"
#include "passes/guard/repeats.h"
#include "passes/runtime/memory.h"
#include "passes/runtime/push.h"

#define MAX_GUARDED_UNIFORM_BYTES 4096u

/* What the checks of one instruction came to. */
struct outcome {
    spvd_id runs, keeps;
    spvd_id target_runs; /* of a memory copy, or a ray query */
    struct {
        uint32_t word;
        spvd_id id;
    } replacements[SPVD_MAX_ACCESSES];
    uint32_t replacement_count;
    struct spvd_new_operands operands;
    struct spvd_failure failure; /* of the site whose failure alone keeps it from running */
};

/* Adds a replacement for each handle operand that has none. */
static void reload_handles(struct spvd_guard *g, const uint32_t *inst, struct outcome *outcome)
{
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    for (uint32_t word = info->result_at + 1u; word < spvd_inst_words(inst); word++)
        if (spvd_op_word_is_id(info, word) &&
            spvd_kind_of(g->module, inst[word]) == SPVD_KIND_HANDLE &&
            outcome->replacement_count < SPVD_MAX_ACCESSES) {
            outcome->replacements[outcome->replacement_count].word = word;
            outcome->replacements[outcome->replacement_count++].id =
                spvd_handle_here(g, inst[word]);
        }
}

/* The instruction's first pointer, which is at that word, or what replaces it. */
static spvd_id pointer_at(const uint32_t *inst, uint32_t word, const struct outcome *outcome)
{
    return outcome->replacement_count && outcome->replacements[0].word == word
               ? outcome->replacements[0].id
               : inst[word];
}

static bool stores_widened_half(const struct spvd_guard *g, const uint32_t *inst)
{
    return spvd_inst_op(inst) == SpvOpStore && spvd_is_widened_half(g, inst[2]);
}

/* Returns the copy's result: the instruction's own, unless is_renamed. */
static spvd_id emit_changed(struct spvd_guard *g, const uint32_t *inst,
                            const struct outcome *outcome, bool is_renamed)
{
    struct spvd_builder *b = g->b;
    if (spvd_inst_op(inst) == SpvOpLoad && spvd_reads_wide_push(g->rt, inst)) {
        spvd_id result = is_renamed ? spvd_new_id(b) : inst[2];
        spvd_push_load(g->rt, inst, result);
        return result;
    }
    if (spvd_reads_wide_push(g->rt, inst)) {
        spvd_push_copy_block(g->rt, inst, pointer_at(inst, 1, outcome));
        return 0;
    }
    if (stores_widened_half(g, inst)) {
        spvd_half_store(g, inst, pointer_at(inst, 1, outcome));
        return 0;
    }
    uint32_t result_at = spvd_op_info(spvd_inst_op(inst))->result_at;
    uint32_t *copy = spvd_emit_copy(b, inst);
    for (uint32_t i = 0; i < outcome->replacement_count; i++)
        copy[outcome->replacements[i].word] = outcome->replacements[i].id;
    for (uint32_t i = 0; i < outcome->operands.count; i++)
        copy[outcome->operands.items[i].word] = outcome->operands.items[i].id;
    if (!result_at || !is_renamed)
        return spvd_inst_result(inst);
    spvd_id id = copy[result_at] = spvd_new_id(b);
    spvd_inherit(b, id, inst[result_at]);
    return id;
}

void spvd_keep_handles_near(struct spvd_guard *g, const uint32_t *inst)
{
    if (!spvd_block_is_split(g->b) || spvd_def_op(g->module, inst[3]) != SpvOpSampledImage)
        return;
    struct outcome outcome = { 0 };
    spvd_drop(g->b, inst);
    reload_handles(g, inst, &outcome);
    emit_changed(g, inst, &outcome, false);
}

static spvd_id zero_of(struct spvd_guard *g, spvd_id type)
{
    struct spvd_builder *b = g->b;
    const struct spvd_module *module = g->module;
    if (!(spvd_info(module, type)->flags & SPVD_ID_HOLDS_ADDRESS))
        return spvd_zero(b, type);
    /* An address has no null constant. */
    if (!spvd_has_address_bits(module, type))
        return spvd_constant(b, SpvOpUndef, type);
    if (spvd_kind_of(module, type) == SPVD_KIND_ADDRESS)
        return spvd_address_from_bits(b, type, spvd_constant(b, SpvOpConstantNull, b->uvec2));
    struct spvd_extent extent =
        spvd_extent_of(g->analysis, (struct spvd_memory_object){ .type = type });
    if (!extent.size || extent.size > SPVD_SCRATCH_HALF)
        return spvd_constant(b, SpvOpUndef, type);
    spvd_id pointer = spvd_type(b, SpvOpTypePointer, SpvStorageClassPhysicalStorageBuffer, type);
    return spvd_value(b, SpvOpLoad, type,
                      spvd_value(b, SpvOpBitcast, pointer, spvd_scratch_address(g->rt)),
                      SpvMemoryAccessAlignedMask, SPVD_BLOCK_ALIGNMENT);
}

/* The query is used afterwards, so it is begun on nothing. */
static void begin_empty_query(struct spvd_guard *g, const uint32_t *inst, struct outcome *outcome)
{
    struct spvd_builder *b = g->b;
    outcome->replacements[0].word = 2;
    outcome->replacements[0].id =
        spvd_value(b, SpvOpConvertUToAccelerationStructureKHR, spvd_type_of(g->module, inst[2]),
                   spvd_constant(b, SpvOpConstantNull, b->uvec2));
    outcome->replacement_count = 1;
    emit_changed(g, inst, outcome, false);
}

static void copy_zero(struct spvd_guard *g, const uint32_t *inst, spvd_id target, spvd_id type)
{
    uint32_t alignment;
    spvd_skip_memory_operands(inst, 3, &alignment);
    const uint32_t store[] = { target, zero_of(g, type), SpvMemoryAccessAlignedMask, alignment };
    spvd_put(g->b, g->b->out, SpvOpStore, store, alignment ? 4 : 2);
}

/* Where the instruction does not run: its fault, and what must still happen to a good target. */
static void emit_alternative(struct spvd_guard *g, const uint32_t *inst, struct outcome *outcome,
                             struct spvd_if *branch)
{
    struct spvd_builder *b = g->b;
    uint32_t op = spvd_inst_op(inst);
    spvd_id type = spvd_pointee(g->module, spvd_type_of(g->module, inst[1]));
    if (outcome->failure.mask) {
        spvd_else(b, branch);
        spvd_failure_emit(g, &outcome->failure, 0);
    }
    if ((op != SpvOpCopyMemory && op != SpvOpRayQueryInitializeKHR) ||
        outcome->runs == outcome->target_runs || !type)
        return;
    if (!outcome->failure.mask)
        spvd_else(b, branch);
    struct spvd_if fits = { 0 };
    if (outcome->target_runs)
        fits = spvd_if_begin(b, outcome->target_runs, 0);
    if (op == SpvOpCopyMemory)
        copy_zero(g, inst, pointer_at(inst, 1, outcome), type);
    else
        begin_empty_query(g, inst, outcome);
    if (outcome->target_runs)
        spvd_if_end(b, &fits);
}

/* Returns the value. With is_renamed that has a new id, and the type that suits a phi. */
static spvd_id emit_guarded(struct spvd_guard *g, const uint32_t *inst, struct outcome *outcome,
                            bool is_renamed)
{
    struct spvd_builder *b = g->b;
    const struct spvd_module *module = g->module;
    bool has_value = spvd_op_info(spvd_inst_op(inst))->result_at == 2 && inst[1] != b->void_type;
    uint32_t components = 0;
    if (outcome->keeps && has_value && !spvd_can_select(module, inst[1], &components)) {
        outcome->runs = spvd_and(b, outcome->runs, outcome->keeps);
        outcome->keeps = 0;
    }
    bool branches = outcome->runs != 0;
    bool selects = outcome->keeps && has_value;
    /* A type that may only be loaded and stored goes through the phi in a wider one. */
    spvd_id type = has_value && (branches || is_renamed) ? spvd_phi_type(g, inst) : inst[1];
    spvd_id zero = has_value && (branches || selects) ? zero_of(g, type) : 0;
    /* What a failed write into a vector yields is the vector as it was. */
    if (spvd_inst_op(inst) == SpvOpVectorInsertDynamic && type == inst[1])
        zero = inst[3];

    spvd_drop(b, inst);
    struct spvd_if branch = { 0 };
    if (branches)
        branch = spvd_if_begin(b, outcome->runs, 0);
    if (spvd_block_is_split(b))
        reload_handles(g, inst, outcome);
    spvd_id value = emit_changed(g, inst, outcome, zero || is_renamed);
    spvd_id result = has_value && !is_renamed && type == inst[1] ? inst[2] : 0;
    if (type != inst[1])
        value = spvd_convert(b, 0, type, value, inst[1]);
    if (selects)
        value = spvd_select_typed(b, branches ? 0 : result, type, components, outcome->keeps, value,
                                  zero);
    if (!branches)
        return value;
    emit_alternative(g, inst, outcome, &branch);
    spvd_if_end(b, &branch);
    if (!zero)
        return value;
    value = spvd_if_phi(b, &branch, result, type, value, zero);
    if (!result && !is_renamed)
        spvd_narrow_result(g, inst, pointer_at(inst, 3, outcome), outcome->runs, value);
    return value;
}

static void start_probe(struct spvd_guard *g, const struct spvd_access *access,
                        struct spvd_probe *probe)
{
    const struct spvd_origin *origin = access->origin;
    *probe = (struct spvd_probe){
        .access = access,
        .is_address = spvd_kind_of(g->module, access->inst[access->word]) == SPVD_KIND_ADDRESS &&
                      origin->kind != SPVD_ORIGIN_DYNAMIC,
        .problem = origin->kind == SPVD_ORIGIN_UNKNOWN ? origin->problem : NULL,
        .site = spvd_site_of(g, access->inst, 0),
    };
    probe->site.access = access->kind;
    uint32_t idle =
        access->footprint == SPVD_FOOTPRINT_DESCRIPTOR ? spvd_checks_with(g, SPVD_NEEDS_SIZES) : 0;
    if (probe->is_address || probe->problem ||
        !(spvd_checks_with(g, SPVD_NEEDS_DESCRIPTORS) & ~idle))
        return;
    probe->descriptor = origin->is_array ? NULL : spvd_descriptor_of(g, origin);
    if (!probe->descriptor) {
        probe->problem = origin->is_array
                             ? "it uses a whole array of descriptors at once"
                             : "the pointer or handle does not come from a descriptor set";
        return;
    }
    const struct spvd_operand *fields = probe->descriptor->fields;
    probe->values[SPVD_VALUE_INDEX] = fields[SPVD_FIELD_INDEX];
    probe->values[SPVD_VALUE_STATE] = fields[SPVD_FIELD_STATE];
    probe->values[SPVD_VALUE_VARIABLE] = fields[SPVD_FIELD_VARIABLE];
    probe->values[SPVD_VALUE_COUNT] = spvd_reported_count(g, probe->descriptor);
    if (fields[SPVD_FIELD_INDEX].kind == SPVD_OPERAND_CONSTANT)
        probe->site.index = fields[SPVD_FIELD_INDEX].word;
}

/* With a failure to fill in, a fault is left to the guard's own branch. */
static void list_probe(struct spvd_guard *g, struct spvd_probe *probe, struct spvd_failure *failure)
{
    if (!probe->site.checks && !probe->declined)
        return;
    spvd_probe_describe(g, probe);
    if (probe->failure)
        spvd_fault_list(g, &probe->site, probe->values, SPVD_FAILS_ELSEWHERE, probe->failure);
    else if (probe->passes && failure)
        spvd_fault_list(g, &probe->site, probe->values, SPVD_FAILS_IN_BRANCH, failure);
    else if (probe->passes)
        spvd_expect(g, &probe->site, probe->passes, probe->values);
    else if (probe->site.checks)
        spvd_site_add(g, &probe->site);
    probe->site.checks = probe->declined;
    if (probe->declined)
        spvd_sites_decline(g->sites, probe->site, probe->reason);
}

/* A driver moves each part of a uniform load to its use. Behind a branch they are all live at once,
 * and for 64 KiB RADV's compiler then runs out of memory. */
static bool is_too_large_to_guard(const struct spvd_access *access)
{
    const struct spvd_resource *resource = access->origin->resource;
    return access->extent.size > MAX_GUARDED_UNIFORM_BYTES &&
           spvd_inst_op(access->inst) == SpvOpLoad && resource &&
           resource->row.type == SPVD_DESCRIPTOR_UNIFORM_BUFFER;
}

static bool continues_last_access(const struct spvd_guard *g, const struct spvd_access *access)
{
    const struct spvd_last_access *last = &g->last_access;
    return last->block == g->b->block && last->passes && last->line == g->b->line &&
           spvd_continues_split(g->module, &last->access, access, last->line != NULL);
}

/* Each member of a split access has its own guard, but only the first that fails is a fault. */
static void follow_split(struct spvd_guard *g, struct spvd_probe *probe)
{
    struct spvd_builder *b = g->b;
    spvd_id all_pass = probe->passes;
    if (probe->earlier_pass && probe->passes) {
        all_pass = spvd_and(b, probe->earlier_pass, probe->passes);
        probe->passes = spvd_test(b, SpvOpLogicalEqual, probe->earlier_pass, all_pass);
    }
    g->last_access = (struct spvd_last_access){ *probe->access, b->block, b->line, all_pass };
}

static spvd_id guard(struct spvd_guard *g, const uint32_t *inst, bool is_renamed)
{
    struct spvd_builder *b = g->b;
    struct spvd_access accesses[SPVD_MAX_ACCESSES];
    uint32_t count = spvd_accesses_of(g->analysis, inst, accesses);
    struct outcome outcome = { .runs = g->instruction_runs,
                               .target_runs = g->instruction_runs,
                               .operands = g->new_operands };
    bool has_handle = false;
    g->instruction_runs = g->new_operands.count = 0;
    if (count)
        spvd_cursor_before(b, inst);

    for (uint32_t i = 0; i < count; i++) {
        has_handle |= spvd_kind_of(g->module, inst[accesses[i].word]) == SPVD_KIND_HANDLE;
        if (spvd_is_left_out(g->analysis, inst))
            continue;
        struct spvd_probe probe;
        uint32_t first_row = spvd_row_count(g);
        bool is_split = count == 1 && continues_last_access(g, accesses);
        /* glslang claims for a member what its offset allows, though the whole is less aligned. */
        if (is_split)
            accesses[i].alignment = MIN(accesses[i].alignment, g->last_access.access.alignment);
        start_probe(g, &accesses[i], &probe);
        probe.earlier_pass = is_split ? g->last_access.passes : 0;
        for (uint32_t k = 0; k < g->checker_count; k++)
            if (g->checkers[k].hooks->access)
                g->checkers[k].hooks->access(g, &probe);
        if (probe.runs && is_too_large_to_guard(&accesses[i])) {
            probe.runs = 0;
            spvd_probe_decline(&probe, probe.site.checks,
                               "a uniform load of over 4 KiB is reported, but runs as written");
        }
        follow_split(g, &probe);
        bool decides_alone =
            count == 1 && !outcome.runs && !probe.keeps && probe.runs == probe.passes;
        list_probe(g, &probe, decides_alone ? &outcome.failure : NULL);
        spvd_repeats_follow_probe(g, &probe, first_row);

        outcome.runs = spvd_and(b, outcome.runs, probe.runs);
        outcome.keeps = spvd_and(b, outcome.keeps, probe.keeps);
        if (accesses[i].kind == SPVD_ACCESS_WRITE)
            outcome.target_runs = outcome.runs;
        if (probe.replacement) {
            outcome.replacements[outcome.replacement_count].word = accesses[i].word;
            outcome.replacements[outcome.replacement_count++].id = probe.replacement;
        }
    }
    if (is_renamed || outcome.runs || outcome.keeps || outcome.replacement_count ||
        outcome.operands.count || (has_handle && spvd_block_is_split(b)) ||
        spvd_reads_wide_push(g->rt, inst) || stores_widened_half(g, inst))
        return emit_guarded(g, inst, &outcome, is_renamed);
    return 0;
}

void spvd_guard_instruction(struct spvd_guard *g, const uint32_t *inst)
{
    guard(g, inst, false);
}

spvd_id spvd_guard_read(struct spvd_guard *g, const uint32_t *load)
{
    return guard(g, load, true);
}
