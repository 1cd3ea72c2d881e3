#include "passes/guard/shadows.h"

#include "passes/guard/block_reads.h"
#include "passes/guard/extent.h"
#include "passes/guard/sites.h"
#include "passes/guard/slices.h"

#define MAX_WORDS (SPVD_FIELDS + SPVD_MAX_TENSOR_WORDS)

/* What a phi takes from one block. */
struct phi_input {
    const uint32_t *phi;
    spvd_id value;
    uint32_t next;
};

struct spvd_shadows {
    struct spvd_map variables; /* by id and length */
    SPVD_LIST(struct phi_input) phi_inputs;
    uint32_t *first_phi_inputs; /* by block, from 1 */
};

static struct spvd_shadows *shadows_of(struct spvd_guard *g)
{
    return g->shadows ? g->shadows : (g->shadows = SPVD_NEW(g->context, struct spvd_shadows, 1));
}

/* How many words travel with a value of that type. */
static uint32_t words_of(const struct spvd_guard *g, spvd_id type)
{
    const struct spvd_module *module = g->module;
    enum spvd_kind kind = spvd_kind_of(module, type);
    if (kind == SPVD_KIND_TENSOR)
        return spvd_tensor_words(module, type);
    if (!spvd_kind_has_descriptor(kind) || !spvd_checks_with(g, SPVD_NEEDS_DESCRIPTORS))
        return 0;
    return spvd_def_op(module, type) == SpvOpTypeSampledImage ? 2 * SPVD_FIELDS : SPVD_FIELDS;
}

static void decline(struct spvd_guard *g, const uint32_t *user, spvd_id value, const char *reason)
{
    uint32_t op = spvd_def_op(g->module, value);
    if (op == SpvOpUndef || op == SpvOpConstantNull)
        return;
    struct spvd_site site = spvd_site_of(g, user, spvd_checks_with(g, SPVD_NEEDS_DESCRIPTORS));
    spvd_sites_decline(g->sites, site, reason);
}

static void pack_origin(struct spvd_guard *g, const uint32_t *user, spvd_id value,
                        const struct spvd_origin *origin, spvd_id *words)
{
    const struct spvd_descriptor *descriptor =
        origin->problem ? NULL : spvd_descriptor_of(g, origin);
    spvd_descriptor_pack(g, descriptor, words);
    if (origin->problem)
        decline(g, user, value, origin->problem);
    else if (origin->is_array && origin->resource && origin->resource->path)
        decline(g, user, value, "a whole array of mapped descriptors is passed on");
    bool needs_size = spvd_checks_with(g, SPVD_NEEDS_SIZES);
    if (!descriptor || origin->is_array || !(needs_size || spvd_checks_with(g, SPVD_NEEDS_SLOTS)))
        return;
    if (needs_size && spvd_origin_is_opaque(origin)) {
        uint32_t rounding;
        spvd_id state = spvd_opaque_state(g, origin, descriptor, &rounding);
        const uint32_t *image = spvd_image_type(g->module, origin->object.type);
        if (state)
            words[SPVD_FIELD_STATE] = state;
        else if (image ? image[SPVD_IMAGE_DIM] == SpvDimBuffer
                       : spvd_kind_of(g->module, value) == SPVD_KIND_BUFFER)
            decline(g, user, value, "the descriptor is opaque, and is passed on without its size");
    }
    words[SPVD_FIELD_OFFSET] =
        spvd_use(g->rt, spvd_offset_of(g, origin, descriptor, 0, SPVD_MOST_BYTES));
}

static void pack_tensor(struct spvd_guard *g, const uint32_t *user, spvd_id layout, spvd_id *words,
                        uint32_t count)
{
    const spvd_id *shadow = spvd_tensor_shadow(g, layout);
    for (uint32_t i = 0; i < count; i++)
        words[i] = shadow ? shadow[i] : spvd_u32(g->b, 0);
    if (!shadow)
        decline(g, user, layout, "the tensor layout went through a composite or aliased memory");
}

/* Returns how many words there are. */
static uint32_t pack(struct spvd_guard *g, const uint32_t *user, spvd_id type, spvd_id value,
                     spvd_id *words)
{
    uint32_t count = words_of(g, type);
    if (count && spvd_kind_of(g->module, type) == SPVD_KIND_TENSOR) {
        pack_tensor(g, user, value, words, count);
    } else if (count) {
        const struct spvd_origin *origin = spvd_origin_of(g->analysis, value, user);
        pack_origin(g, user, value, origin, words);
        if (count > SPVD_FIELDS && origin->sampler)
            pack_origin(g, user, value, origin->sampler, words + SPVD_FIELDS);
        else if (count > SPVD_FIELDS)
            spvd_descriptor_pack(g, NULL, words + SPVD_FIELDS);
    }
    return count;
}

static void unpack(struct spvd_guard *g, spvd_id value, const spvd_id *words, uint32_t count)
{
    if (spvd_kind_of(g->module, value) == SPVD_KIND_TENSOR)
        spvd_tensor_set_shadow(g, value, words);
    else
        for (uint32_t part = 0; part < count / SPVD_FIELDS; part++)
            spvd_descriptor_unpack(g, SPVD_DESCRIPTOR_NAME(value, part),
                                   words + part * SPVD_FIELDS);
}

static uint64_t variable_name(spvd_id key, uint32_t count)
{
    return (uint64_t)count << 32 | key;
}

/* It starts as a descriptor that passes every check, or as a layout of nothing. */
static spvd_id variable_of(struct spvd_guard *g, spvd_id key, uint32_t count)
{
    struct spvd_builder *b = g->b;
    uint64_t name = variable_name(key, count);
    spvd_id variable = spvd_map_get(&shadows_of(g)->variables, name);
    if (variable)
        return variable;
    spvd_id type = spvd_type_words(b, count);
    spvd_id initial = spvd_constant(b, SpvOpConstantNull, type);
    if (count % SPVD_FIELDS == 0) {
        spvd_id words[MAX_WORDS];
        for (uint32_t at = 0; at < count; at += SPVD_FIELDS)
            spvd_descriptor_pack(g, NULL, words + at);
        initial = spvd_put_value(b, &b->sections[SPVD_SECTION_GLOBALS], SpvOpConstantComposite,
                                 type, words, count);
    }
    variable = spvd_variable(b, SpvStorageClassPrivate, type, initial, "spvd_shadow");
    return *spvd_map_at(g->context, &g->shadows->variables, name) = variable;
}

static void store_words(struct spvd_guard *g, spvd_id key, const spvd_id *words, uint32_t count)
{
    struct spvd_builder *b = g->b;
    spvd_id all =
        spvd_put_value(b, b->out, SpvOpCompositeConstruct, spvd_type_words(b, count), words, count);
    spvd_emit(b, SpvOpStore, variable_of(g, key, count), all);
}

static void load_words(struct spvd_guard *g, spvd_id key, spvd_id *words, uint32_t count)
{
    struct spvd_builder *b = g->b;
    spvd_id variable = variable_of(g, key, count);
    spvd_id all = spvd_value(b, SpvOpLoad, spvd_type_words(b, count), variable);
    for (uint32_t i = 0; i < count; i++)
        words[i] = spvd_extract(b, all, i);
}

static void send(struct spvd_guard *g, const uint32_t *user, spvd_id key, spvd_id value)
{
    spvd_id words[MAX_WORDS];
    uint32_t count = pack(g, user, spvd_type_of(g->module, value), value, words);
    if (count)
        store_words(g, key, words, count);
}

static void receive(struct spvd_guard *g, spvd_id key, spvd_id value)
{
    spvd_id words[MAX_WORDS] = { 0 };
    uint32_t count = words_of(g, spvd_type_of(g->module, value));
    if (!count)
        return;
    load_words(g, key, words, count);
    unpack(g, value, words, count);
}

/* Of a decode function's first parameter: it is an address by type, but points into the buffer that
 * the tensor load names. */
static void receive_block(struct spvd_guard *g, spvd_id pointer, spvd_id coordinates)
{
    struct spvd_builder *b = g->b;
    spvd_id words[MAX_WORDS];
    if (!spvd_checks_with(g, SPVD_NEEDS_DESCRIPTORS) || !spvd_block_needs_guards(g, pointer))
        return;
    load_words(g, b->function->id, words, MAX_WORDS);
    spvd_id further = spvd_tensor_block_offset(g, words + SPVD_FIELDS, coordinates);
    words[SPVD_FIELD_OFFSET] =
        spvd_add_bytes(b, words[SPVD_FIELD_OFFSET], further, SPVD_MOST_BYTES);
    struct spvd_descriptor *descriptor =
        spvd_descriptor_unpack(g, SPVD_DESCRIPTOR_NAME(pointer, SPVD_PART_MAIN), words);
    /* The tensor load has marked it. A driver copies this function for each element, so the code
     * that marks must stay out of it. */
    if (descriptor)
        descriptor->marked = spvd_here(g);
}

/* A function is walked before its callers. */
static bool receives_block(struct spvd_guard *g, spvd_id function)
{
    return function && spvd_map_get(&shadows_of(g)->variables, variable_name(function, MAX_WORDS));
}

static void send_tensor(struct spvd_guard *g, const uint32_t *load)
{
    spvd_id words[MAX_WORDS];
    spvd_id decoders[SPVD_MAX_CALLEES] = { 0 };
    spvd_callees_of(load, decoders);
    if (!receives_block(g, decoders[0]) && !receives_block(g, decoders[1]))
        return;
    spvd_cursor_before(g->b, load);
    if (!pack(g, load, spvd_type_of(g->module, load[3]), load[3], words))
        spvd_descriptor_pack(g, NULL, words);
    pack_tensor(g, load, load[5], words + SPVD_FIELDS, SPVD_MAX_TENSOR_WORDS);
    for (uint32_t i = 0; i < SPVD_MAX_CALLEES; i++)
        if (receives_block(g, decoders[i]))
            store_words(g, decoders[i], words, MAX_WORDS);
}

/* Or the function would hold the block of a plain call to the buffer of the last tensor load. */
static void send_no_tensor(struct spvd_guard *g, const uint32_t *call, spvd_id decoder)
{
    spvd_id words[MAX_WORDS];
    spvd_cursor_before(g->b, call);
    spvd_descriptor_pack(g, NULL, words);
    for (uint32_t i = SPVD_FIELDS; i < MAX_WORDS; i++)
        words[i] = spvd_u32(g->b, 0);
    store_words(g, decoder, words, MAX_WORDS);
    decline(g, call, decoder, "a tensor's decode function is called with a block of no tensor");
}

static void list_phi_inputs(struct spvd_guard *g)
{
    const struct spvd_module *module = g->module;
    struct spvd_shadows *shadows = shadows_of(g);
    if (!shadows->first_phi_inputs)
        shadows->first_phi_inputs = SPVD_NEW(g->context, uint32_t, module->blocks.count);
    for (uint32_t rpo = 0; rpo < g->cfg->count; rpo++) {
        const struct spvd_block *block = g->cfg->nodes[rpo].block;
        SPVD_EACH_INST (module, phi, block->start, block->body) {
            if (spvd_inst_op(phi) != SpvOpPhi || !words_of(g, phi[1]))
                continue;
            for (uint32_t word = 3; word + 1 < spvd_inst_words(phi); word += 2) {
                if (spvd_rpo_of(g->cfg, phi[word + 1]) == UINT32_MAX)
                    continue;
                uint32_t *first =
                    &shadows->first_phi_inputs[spvd_info(module, phi[word + 1])->slot];
                *SPVD_APPEND(g->context, shadows->phi_inputs) =
                    (struct phi_input){ phi, phi[word], *first };
                *first = shadows->phi_inputs.count;
            }
        }
    }
}

void spvd_shadows_enter_function(struct spvd_guard *g)
{
    const struct spvd_function *function = g->b->function;
    const uint32_t *first = spvd_next_parameter(g->module->words + function->start);
    for (const uint32_t *parameter = first; parameter; parameter = spvd_next_parameter(parameter))
        receive(g, parameter[2], parameter[2]);
    if (function->flags & SPVD_FUNCTION_DECODES && first && spvd_next_parameter(first))
        receive_block(g, first[2], spvd_next_parameter(first)[2]);
    if (function->flags & SPVD_FUNCTION_HAS_RESOURCE_PHI)
        list_phi_inputs(g);
}

void spvd_shadows_enter_block(struct spvd_guard *g)
{
    SPVD_EACH_INST (g->module, inst, g->b->block->start, g->b->block->body)
        if (spvd_inst_op(inst) == SpvOpPhi)
            receive(g, inst[2], inst[2]);
}

void spvd_shadows_leave_block(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    const uint32_t *terminator = g->module->words + b->block->terminator;
    if (spvd_inst_op(terminator) == SpvOpReturnValue &&
        words_of(g, spvd_type_of(g->module, terminator[1]))) {
        spvd_cursor_before(b, terminator);
        send(g, terminator, b->function->id, terminator[1]);
    }
    if (!(b->function->flags & SPVD_FUNCTION_HAS_RESOURCE_PHI))
        return;
    for (uint32_t at = g->shadows->first_phi_inputs[b->block - g->module->blocks.items]; at;) {
        struct phi_input input = g->shadows->phi_inputs.items[at - 1];
        spvd_cursor_to(b, b->block->tail);
        send(g, input.phi, input.phi[2], input.value);
        at = input.next;
    }
}

static void follow_call(struct spvd_guard *g, const uint32_t *call)
{
    /* A per-element function takes the row, the column and the element first. */
    bool is_plain = spvd_inst_op(call) == SpvOpFunctionCall;
    spvd_id callee = call[is_plain ? 3 : 4];
    const uint32_t *parameter = spvd_def(g->module, callee);
    if (receives_block(g, callee))
        send_no_tensor(g, call, callee);
    for (uint32_t word = is_plain ? 4 : 2;
         word < spvd_inst_words(call) && (parameter = spvd_next_parameter(parameter)); word++) {
        if ((!is_plain && word < 5) || !words_of(g, spvd_type_of(g->module, call[word])))
            continue;
        spvd_cursor_before(g->b, call);
        send(g, call, parameter[2], call[word]);
    }
    if (words_of(g, call[1])) {
        spvd_cursor_after(g->b, call);
        receive(g, callee, call[2]);
    }
}

static void follow_select(struct spvd_guard *g, const uint32_t *select)
{
    spvd_id yes[MAX_WORDS] = { 0 }, no[MAX_WORDS] = { 0 };
    spvd_cursor_before(g->b, select);
    uint32_t count = pack(g, select, select[1], select[4], yes);
    if (!pack(g, select, select[1], select[5], no))
        return;
    for (uint32_t i = 0; i < count; i++)
        yes[i] = yes[i] == no[i] ? yes[i] : spvd_select(g->b, select[3], yes[i], no[i]);
    unpack(g, select[2], yes, count);
}

void spvd_shadows_follow(struct spvd_guard *g, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    if (op == SpvOpSelect) {
        follow_select(g, inst);
    } else if (op == SPVD_OP_MATRIX_LOAD_TENSOR) {
        send_tensor(g, inst);
    } else if (op == SpvOpFunctionCall || op == SPVD_OP_MATRIX_PER_ELEMENT) {
        follow_call(g, inst);
    } else if ((op == SpvOpLoad || op == SpvOpStore) && !g->module->indirect_escapes) {
        spvd_cursor_before(g->b, inst);
        if (op == SpvOpLoad)
            receive(g, inst[3], inst[2]);
        else
            send(g, inst, inst[1], inst[2]);
    }
}
