/* One use of an element becomes a switch. Reads do too: a chain of selects would touch descriptors
 * that the shader never named, which need not be bound. */
#include "passes/analysis/halves.h"
#include "passes/transforms/legalize/results.h"
#include "passes/transforms/legalize/rewriter.h"

/* A store is repeated in each case of its half's load, so this bounds the growth. */
#define MAX_RELOAD_CASES 64u

struct element_use {
    struct spvd_rewriter *r;
    const uint32_t *inst;
    uint32_t word;
    const uint32_t *store; /* takes the result in each case, in place of a phi; or NULL */
    struct spvd_reference *root;
    const struct spvd_reference *links[SPVD_MAX_LINKS];
    uint32_t link_count;
    struct spvd_encoding encoding;
    spvd_id indices[SPVD_MAX_DIMENSIONS]; /* the descriptor's, as far as the links give them */
    uint32_t index_count;
    bool misses;
};

static void follow_links(struct element_use *use, const struct spvd_reference *operand)
{
    use->link_count = spvd_links_of(operand, use->links);
    for (uint32_t i = 0; i < use->link_count; i++) {
        uint32_t word, count = spvd_descriptor_indices(use->links[i], &word);
        for (uint32_t k = 0; k < count; k++)
            use->indices[use->index_count++] = use->links[i]->inst[word + k];
        use->misses |= use->links[i]->misses;
    }
}

/* Of the cases of one path, from 0; condition gets whether that is in range. */
static spvd_id element_number(const struct element_use *use, const struct spvd_path *path,
                              spvd_id *condition)
{
    struct spvd_builder *b = use->r->b;
    const struct spvd_reference *variable = path->variable;
    const struct spvd_array_size *array = &variable->array;
    uint32_t encoded = variable->dimensions - use->index_count;
    spvd_id number = 0;
    for (uint32_t i = 0; i < variable->dimensions; i++) {
        spvd_id index = i < encoded ? use->encoding.indices[path->index_count - 1 - i]
                                    : spvd_index_value(b, use->indices[i - encoded]);
        *condition =
            spvd_and(b, *condition, spvd_test_k(b, SpvOpULessThan, index, array->lengths[i]));
        number =
            i ? spvd_math(b, SpvOpIAdd, spvd_math_k(b, SpvOpIMul, number, array->lengths[i]), index)
              : index;
    }
    if (array->specialized_length) {
        spvd_id length = spvd_index_value(b, array->specialized_length);
        *condition = spvd_and(b, *condition, spvd_test(b, SpvOpULessThan, number, length));
    }
    return number ? number : spvd_u32(b, 0);
}

/* The cases of the root's paths follow each other. No case has a value that is out of range. */
static spvd_id selector_of(const struct element_use *use)
{
    struct spvd_builder *b = use->r->b;
    const struct spvd_reference *root = use->root;
    const struct spvd_path *only = root->paths[0];
    bool has_choice = root->path_count > 1;
    if (!has_choice && only->variable->dimensions == 1 &&
        !only->variable->array.specialized_length) {
        if (!use->index_count)
            return use->encoding.indices[only->index_count - 1];
        const uint32_t *type = spvd_def(b->module, spvd_type_of(b->module, use->indices[0]));
        return spvd_inst_word(type, 2) == 32 ? use->indices[0]
                                             : spvd_index_value(b, use->indices[0]);
    }

    spvd_id selector = spvd_u32(b, UINT32_MAX);
    for (uint32_t i = 0, first = 0; i < root->path_count; i++) {
        const struct spvd_path *path = root->paths[i];
        if (!path->variable)
            continue;
        spvd_id condition =
            has_choice ? spvd_test_k(b, SpvOpIEqual, use->encoding.tag, path->tag) : 0;
        spvd_id number = element_number(use, path, &condition);
        if (first)
            number = spvd_math_k(b, SpvOpIAdd, number, first);
        selector = condition ? spvd_select(b, condition, number, selector) : number;
        first += path->variable->array.count;
    }
    return selector;
}

/* What the join was, given its path and the descriptor's indices. */
static spvd_id rebuild_join(const struct element_use *use, const struct spvd_path *path,
                            const spvd_id *constants)
{
    struct spvd_builder *b = use->r->b;
    const struct spvd_reference *variable = path->variable;
    spvd_id operands[1 + SPVD_MAX_LINKS] = { variable->id };
    for (const struct spvd_path *step = path; step->outer; step = step->outer)
        operands[step->step_count] =
            step->member != SPVD_NO_MEMBER ? spvd_u32(b, step->member)
            : step->index_count <= variable->dimensions
                ? constants[step->index_count - 1]
                : use->encoding.indices[path->index_count - step->index_count];
    use->r->switched[variable->id] = true;

    spvd_id type = use->root->inst[1];
    bool is_handle = spvd_kind_of(b->module, type) == SPVD_KIND_HANDLE;
    spvd_id pointer = variable->id;
    if (path->step_count)
        pointer = spvd_put_value(
            b, b->out, SpvOpAccessChain,
            is_handle ? spvd_type(b, SpvOpTypePointer, SpvStorageClassUniformConstant, type) : type,
            operands, 1 + path->step_count);
    return is_handle ? spvd_value(b, SpvOpLoad, type, pointer) : pointer;
}

static spvd_id rebuild(const struct element_use *use, const struct spvd_path *path,
                       uint32_t element)
{
    struct spvd_builder *b = use->r->b;
    const struct spvd_reference *variable = path->variable;
    spvd_id constants[SPVD_MAX_DIMENSIONS] = { 0 };
    for (uint32_t i = variable->dimensions; i-- > 0; element /= variable->array.lengths[i])
        constants[i] = spvd_u32(b, element % variable->array.lengths[i]);

    spvd_id value = use->root == variable ? variable->id : rebuild_join(use, path, constants);
    const spvd_id *next = constants + variable->dimensions - use->index_count;
    for (uint32_t i = 0; i < use->link_count; i++) {
        const struct spvd_reference *link = use->links[i];
        uint32_t *copy = spvd_emit_copy(b, link->inst);
        copy[spvd_chain_base_word(copy)] = value;
        copy[2] = value = spvd_new_id(b);
        uint32_t word, count = spvd_descriptor_indices(link, &word);
        for (uint32_t k = 0; k < count; k++)
            copy[word + k] = *next++;
        spvd_decorate_as(b, value, link->id, false);
    }
    return value;
}

/* The switch's merge block, and the phi that gathers the results of its cases. */
struct merge {
    spvd_id type; /* 0 without a result */
    bool is_widened;
    spvd_id label;
    struct spvd_words phi;
};

static void branch_to_merge(struct spvd_builder *b, struct merge *merge, spvd_id value)
{
    memcpy(spvd_extend(b, &merge->phi, 2), (spvd_id[]){ value, b->label }, 2 * sizeof(spvd_id));
    spvd_emit(b, SpvOpBranch, merge->label);
}

static void emit_store(const struct element_use *use, spvd_id value)
{
    uint32_t words = spvd_inst_words(use->store);
    uint32_t *store = SPVD_NEW(use->r->b->context, uint32_t, words);
    memcpy(store, use->store, words * sizeof(*store));
    store[2] = value;
    spvd_emit_use(use->r, store, 1);
}

/* Of a type that no constant may have. An id of 0 gets a new one. */
static spvd_id widened_zero(struct spvd_builder *b, spvd_id id, spvd_id type)
{
    return spvd_convert(b, id, type, spvd_result_zero(b, spvd_wide_type(b, type)), type);
}

static void emit_case(const struct element_use *use, const struct spvd_path *path, uint32_t element,
                      struct merge *merge)
{
    struct spvd_builder *b = use->r->b;
    spvd_repeat_debug_info(b);
    spvd_id operand = rebuild(use, path, element);
    uint32_t *copy = spvd_emit_copy(b, use->inst);
    copy[use->word] = operand;
    spvd_id result = 0;
    if (spvd_inst_result(copy)) {
        copy[spvd_op_info(spvd_inst_op(copy))->result_at] = result = spvd_new_id(b);
        spvd_decorate_as(b, result, spvd_inst_result(use->inst), false);
    }
    if (use->store)
        emit_store(use, result);
    if (merge->is_widened)
        result = spvd_convert(b, 0, merge->type, result, use->inst[1]);
    branch_to_merge(b, merge, result);
}

static void emit_switch(struct element_use *use, struct merge *merge)
{
    struct spvd_builder *b = use->r->b;
    struct spvd_reference *root = use->root;
    spvd_prepare_branch(b);
    if (root->kind == SPVD_REFERENCE_JOIN)
        use->encoding = spvd_decode_join(use->r, root);
    spvd_id selector = selector_of(use);

    merge->label = spvd_new_id(b);
    spvd_id otherwise = merge->type || use->store ? spvd_new_id(b) : merge->label;
    spvd_id label = b->next_id;
    spvd_emit(b, SpvOpSelectionMerge, merge->label, SpvSelectionControlMaskNone);
    uint32_t *operands = spvd_start_inst(b, b->out, SpvOpSwitch, 2 + 2 * root->case_count) + 1;
    *operands++ = selector;
    *operands++ = otherwise;
    for (uint32_t i = 0; i < root->case_count; i++) {
        *operands++ = i;
        *operands++ = spvd_new_id(b);
    }

    for (uint32_t i = 0; i < root->path_count; i++) {
        const struct spvd_path *path = root->paths[i];
        for (uint32_t element = 0; path->variable && element < path->variable->array.count;
             element++) {
            spvd_label(b, label++);
            emit_case(use, path, element, merge);
        }
    }
    if (otherwise != merge->label) {
        spvd_label(b, otherwise);
        if (use->store)
            emit_store(use, widened_zero(b, 0, use->inst[1]));
        branch_to_merge(b, merge, merge->type ? spvd_result_zero(b, merge->type) : 0);
    }
    spvd_label(b, merge->label);
    use->r->split = b->copied;
}

static struct element_use use_of(struct spvd_rewriter *r, const uint32_t *inst, uint32_t word)
{
    const struct spvd_reference *operand = spvd_reference_of(r->trace, inst[word]);
    struct element_use use = { .r = r, .inst = inst, .word = word, .root = operand->root };
    follow_links(&use, operand);
    use.misses |= use.root->case_count == 0;
    return use;
}

/* How the result of an instruction that becomes a switch keeps every bit, if it is a half. */
static enum spvd_half_use half_use(const struct element_use *use)
{
    const struct spvd_module *module = use->r->module;
    const uint32_t *inst = use->inst;
    uint32_t count;
    if (use->misses || spvd_result_is_full(module, inst[1]) ||
        spvd_inst_op(spvd_scalar_of(module, inst[1], &count)) != SpvOpTypeFloat)
        return SPVD_HALF_WIDENED;
    enum spvd_half_use how = spvd_half_use_of(use->r->trace->analysis, inst[2]);
    return how == SPVD_HALF_COPIED && use->root->case_count > MAX_RELOAD_CASES ? SPVD_HALF_KEPT
                                                                               : how;
}

bool spvd_is_reloaded(struct spvd_rewriter *r, const uint32_t *load)
{
    if (spvd_inst_op(load) != SpvOpLoad ||
        !spvd_is_rematerialized(spvd_reference_of(r->trace, load[3])))
        return false;
    struct element_use use = use_of(r, load, 3);
    return half_use(&use) == SPVD_HALF_COPIED;
}

void spvd_dispatch_copy(struct spvd_rewriter *r, const uint32_t *load, const uint32_t *store)
{
    struct element_use use = use_of(r, load, 3);
    use.store = store;
    emit_switch(&use, &(struct merge){ 0 });
    spvd_repeat_debug_info(r->b);
}

static void dispatch(struct spvd_rewriter *r, const uint32_t *inst, uint32_t word)
{
    struct spvd_builder *b = r->b;
    struct element_use use = use_of(r, inst, word);
    struct merge merge = { 0 };
    if (spvd_op_info(spvd_inst_op(inst))->result_at == 2 && inst[1] != b->void_type) {
        bool is_kept = half_use(&use) == SPVD_HALF_KEPT;
        if (is_kept)
            spvd_require_float16(b);
        merge.is_widened = !is_kept && !spvd_result_is_full(b->module, inst[1]);
        merge.type = merge.is_widened ? spvd_wide_type(b, inst[1]) : inst[1];
    } else if (spvd_inst_result(inst)) {
        spvd_forget(b, spvd_inst_result(inst));
    }
    if (use.misses) {
        if (merge.is_widened)
            widened_zero(b, inst[2], inst[1]);
        else if (merge.type)
            spvd_emit(b, SpvOpCopyObject, inst[1], inst[2], spvd_result_zero(b, merge.type));
        return;
    }

    spvd_extend(b, &merge.phi, 2);
    emit_switch(&use, &merge);
    if (merge.type) {
        merge.phi.items[0] = merge.type;
        merge.phi.items[1] = merge.is_widened ? spvd_new_id(b) : inst[2];
        spvd_put(b, b->out, SpvOpPhi, merge.phi.items, merge.phi.count);
    }
    spvd_repeat_debug_info(b);
    if (merge.is_widened)
        spvd_convert(b, inst[2], inst[1], merge.phi.items[1], inst[1]);
}

void spvd_emit_use(struct spvd_rewriter *r, const uint32_t *inst, uint32_t word)
{
    if (spvd_is_rematerialized(spvd_reference_of(r->trace, inst[word])))
        dispatch(r, inst, word);
    else
        spvd_emit_copy(r->b, inst);
}
