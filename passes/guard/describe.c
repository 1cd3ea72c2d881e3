#include "passes/guard/describe.h"

#include <inttypes.h>
#include <stdio.h>

#include "passes/analysis/names.h"

#define MAX_PATH 512u
/* How many instructions a pointer is followed back through. */
#define MAX_TRACE 24u

struct path {
    char text[MAX_PATH];
    size_t length;
    bool has_name;
    bool is_closed;       /* it is full, or the source has nothing like the steps that follow */
    bool is_pointer;      /* it names a pointer, and not yet what that points to */
    uint32_t index_count; /* of [] in the text */
    spvd_id last_indices[SPVD_PATH_INDICES]; /* the last one first; 0 where it is not known */
};

static void restart(struct path *path)
{
    path->length = path->index_count = 0;
    path->has_name = path->is_closed = path->is_pointer = false;
    memset(path->last_indices, 0, sizeof(path->last_indices));
}

static void put_text(struct path *path, struct spvd_text text)
{
    path->is_closed |= text.length > MAX_PATH - path->length;
    if (path->is_closed)
        return;
    memcpy(path->text + path->length, text.start, text.length);
    path->length += text.length;
}

static void put(struct path *path, const char *text)
{
    put_text(path, (struct spvd_text){ text, strnlen(text, MAX_PATH + 1) });
}

static void put_name(struct path *path, struct spvd_text name)
{
    /* A report would take such brackets for an index. */
    path->is_closed |= memmem(name.start, name.length, "[]", 2) != NULL;
    put_text(path, name);
    path->has_name |= name.length && !path->is_closed;
}

static struct spvd_text bounded(const char *name)
{
    return (struct spvd_text){ name, strnlen(name, MAX_PATH / 2) };
}

static void put_number(struct path *path, const char *before, int64_t number, const char *after)
{
    char text[32];
    snprintf(text, sizeof(text), "%s%" PRId64 "%s", before, number, after);
    put(path, text);
    path->is_pointer = false;
}

static void put_run_time_index(struct path *path, spvd_id index)
{
    put(path, "[]");
    if (path->is_closed)
        return;
    memmove(path->last_indices + 1, path->last_indices, sizeof(path->last_indices) - sizeof(index));
    path->last_indices[0] = index;
    path->index_count++;
    path->is_pointer = false;
}

static void put_step(const struct spvd_module *module, struct path *path,
                     const struct spvd_step *step)
{
    if (!step->member) {
        if (step->index)
            put_run_time_index(path, step->index);
        else
            put_number(path, "[", step->value, "]");
        return;
    }
    const char *name = step->member->name;
    enum spvd_wrapper wrapper =
        step->is_only_member ? spvd_wrapper_of(module, step->container, name) : SPVD_WRAPPER_NONE;
    if (wrapper != SPVD_WRAPPER_NONE) {
        path->is_closed |= wrapper == SPVD_WRAPPER_REINDEXED;
    } else if (name && *name) {
        put(path, ".");
        put_name(path, bounded(name));
        path->is_pointer = false;
    } else {
        put_number(path, ".", step->value, "");
    }
}

static void dereference(struct path *path)
{
    if (path->is_pointer)
        put_number(path, "[", 0, "]");
}

/* ---- Where a pointer came from ---- */

/* GLSL adds to a pointer as an integer. Returns that addition or subtraction, or NULL. */
static const uint32_t *pointer_arithmetic(const struct spvd_module *module, const uint32_t *cast)
{
    const uint32_t *sum = spvd_def(module, spvd_inst_word(cast, 3));
    if (spvd_inst_op(cast) != SpvOpConvertUToPtr ||
        (spvd_inst_op(sum) != SpvOpIAdd && spvd_inst_op(sum) != SpvOpISub))
        return NULL;
    const uint32_t *number = spvd_def(module, sum[3]);
    return spvd_inst_op(number) == SpvOpConvertPtrToU && spvd_type_of(module, number[3]) == cast[1]
               ? sum
               : NULL;
}

spvd_id spvd_base_pointer(const struct spvd_module *module, spvd_id pointer)
{
    const uint32_t *sum;
    for (uint32_t i = 0;
         i < MAX_TRACE && (sum = pointer_arithmetic(module, spvd_def(module, pointer))); i++)
        pointer = spvd_def(module, sum[3])[3];
    return pointer;
}

/* The i of pointer + i * size, before it was widened; or 0. */
static spvd_id index_of_sum(const struct spvd_module *module, const uint32_t *sum)
{
    const uint32_t *product = spvd_def(module, sum[4]);
    if (spvd_inst_op(sum) != SpvOpIAdd || spvd_inst_op(product) != SpvOpIMul ||
        !spvd_is_constant(module, product[4]))
        return 0;
    const uint32_t *def = spvd_def(module, product[3]);
    for (uint32_t i = 0; i < MAX_TRACE && spvd_inst_op(def) == SpvOpBitcast; i++)
        def = spvd_def(module, def[3]);
    bool is_widened = spvd_inst_op(def) == SpvOpSConvert || spvd_inst_op(def) == SpvOpUConvert;
    return is_widened && spvd_scalar_bits(module, spvd_type_of(module, def[3])) == 32 &&
                   spvd_def_op(module, spvd_type_of(module, def[3])) == SpvOpTypeInt
               ? def[3]
               : 0;
}

/* The operand whose path an instruction continues, or 0. */
static spvd_id traced_operand(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    const uint32_t *sum = pointer_arithmetic(module, inst);
    if (sum)
        return spvd_def(module, sum[3])[3];
    if (spvd_op_info(op)->op_class == SPVD_CLASS_CHAIN && op != SPVD_OP_RAW_CHAIN)
        return inst[spvd_chain_base_word(inst)];
    return op == SpvOpLoad || op == SpvOpCompositeExtract || op == SpvOpCopyObject ||
                   op == SpvOpCopyLogical || op == SpvOpBitcast || op == SpvOpConvertUToPtr
               ? inst[3]
               : 0;
}

/* Returns the type that the step leads to. */
static spvd_id put_step_into(struct spvd_guard *g, struct path *path, spvd_id type, spvd_id index,
                             int64_t value)
{
    struct spvd_step step = { .container = type, .index = index, .value = value };
    const uint32_t *def = spvd_def(g->module, type);
    bool is_struct = spvd_inst_op(def) == SpvOpTypeStruct;
    if (index && spvd_constant_value(g->module, index, &step.value))
        step.index = 0;
    if (is_struct) {
        const struct spvd_struct_layout *layout = spvd_struct_layout(g->analysis, type);
        if (step.index || (uint64_t)step.value >= layout->member_count)
            return 0;
        step.member = &layout->members[step.value];
        step.is_only_member = layout->member_count == 1;
    }
    put_step(g->module, path, &step);
    return is_struct ? step.member->object.type : spvd_inst_word(def, 2);
}

static void put_chain(struct spvd_guard *g, struct path *path, const uint32_t *chain)
{
    const struct spvd_module *module = g->module;
    uint32_t base_word = spvd_chain_base_word(chain), word = spvd_chain_index_word(chain);
    spvd_id type = base_word == 3 ? spvd_pointee(module, spvd_type_of(module, chain[3])) : chain[3];
    if (spvd_chain_element(module, chain))
        put_step_into(g, path, 0, chain[base_word + 1], 0);
    for (; word < spvd_inst_words(chain) && !path->is_closed; word++)
        type = put_step_into(g, path, type, chain[word], 0);
}

static struct spvd_text pointee_name(const struct spvd_module *module, spvd_id pointer)
{
    return spvd_source_type_name(module, spvd_pointee(module, spvd_type_of(module, pointer)));
}

/* Turns the path into Type(path), as GLSL writes a conversion. */
static void put_cast(const struct spvd_module *module, struct path *path, const uint32_t *cast)
{
    struct spvd_text to = pointee_name(module, cast[2]), from = pointee_name(module, cast[3]);
    if (!to.length || !path->has_name ||
        (to.length == from.length && memcmp(to.start, from.start, to.length) == 0))
        return;
    const struct path operand = *path;
    size_t dot = operand.text[0] == '.';
    path->length = 0;
    put_name(path, to);
    put(path, "(");
    put_text(path, (struct spvd_text){ operand.text + dot, operand.length - dot });
    put(path, ")");
}

static void put_instruction(struct spvd_guard *g, struct path *path, const uint32_t *inst)
{
    const struct spvd_module *module = g->module;
    uint32_t op = spvd_inst_op(inst);
    const uint32_t *sum = pointer_arithmetic(module, inst);
    if (sum) {
        put_run_time_index(path, index_of_sum(module, sum));
    } else if (op == SpvOpBitcast || op == SpvOpConvertUToPtr) {
        put_cast(module, path, inst);
    } else if (op == SpvOpLoad) {
        dereference(path);
    } else if (op == SpvOpCompositeExtract) {
        spvd_id type = spvd_type_of(module, inst[3]);
        for (uint32_t word = 4; word < spvd_inst_words(inst) && !path->is_closed; word++)
            type = put_step_into(g, path, type, 0, inst[word]);
    } else if (op != SpvOpCopyObject && op != SpvOpCopyLogical) {
        put_chain(g, path, inst);
    }
}

/* The path has come to this value. A pointer that has no name goes by its type's. */
static void arrive(const struct spvd_module *module, struct path *path, spvd_id value)
{
    const uint32_t *def = spvd_def(module, value);
    if (spvd_kind_of(module, value) != SPVD_KIND_ADDRESS ||
        spvd_op_info(spvd_inst_op(def))->op_class == SPVD_CLASS_CHAIN)
        return;
    if (path->has_name && !path->is_closed) {
        path->is_pointer |=
            spvd_inst_op(def) != SpvOpCopyObject && !pointer_arithmetic(module, def);
        return;
    }
    restart(path);
    put_name(path, pointee_name(module, value));
}

static void put_pointer(struct spvd_guard *g, struct path *path, spvd_id value)
{
    const struct spvd_module *module = g->module;
    const uint32_t *trace[MAX_TRACE];
    uint32_t count = 0;
    for (spvd_id operand; count < MAX_TRACE && !*spvd_name_of(module, value) &&
                          (operand = traced_operand(module, spvd_def(module, value)));
         value = operand)
        trace[count++] = spvd_def(module, value);

    put_name(path, bounded(spvd_source_name(module, value)));
    arrive(module, path, value);
    while (count--) {
        put_instruction(g, path, trace[count]);
        arrive(module, path, trace[count][2]);
    }
}

/* ---- Sites ---- */

static bool is_wide(const struct spvd_module *module, spvd_id index)
{
    return spvd_scalar_bits(module, spvd_type_of(module, index)) > 32;
}

static void describe(struct spvd_guard *g, const struct spvd_origin *origin, struct spvd_site *site,
                     struct path *path)
{
    bool is_resource = origin->kind == SPVD_ORIGIN_RESOURCE;
    restart(path);
    if (origin->resource)
        site->variable = origin->resource->number;
    if (origin->kind == SPVD_ORIGIN_UNKNOWN || origin->kind == SPVD_ORIGIN_DYNAMIC)
        return;

    const struct spvd_step *steps[SPVD_MAX_STEPS];
    uint32_t count = 0;
    for (const struct spvd_step *step = origin->steps; step; step = step->outer)
        steps[count++] = step;
    if (is_resource)
        path->has_name = g->sites->variables.items[site->variable].name != 0;
    else if (origin->kind == SPVD_ORIGIN_ADDRESS)
        put_pointer(g, path, origin->root);
    else
        put_name(path, bounded(spvd_source_name(g->module, origin->root)));

    site->first_detail = g->sites->details.count;
    while (count--) {
        const struct spvd_step *step = steps[count];
        put_step(g->module, path, step);
        if (step->index && is_resource)
            *SPVD_APPEND(g->context, g->sites->details) = step->stride;
        if (step->index && is_wide(g->module, step->index))
            site->flags |= SPVD_SITE_WIDE_INDEX;
    }
    dereference(path);
    site->detail_count = g->sites->details.count - site->first_detail;
    if (path->has_name)
        site->path = spvd_sites_text(g->sites, (struct spvd_text){ path->text, path->length });
}

void spvd_site_describe(struct spvd_guard *g, const struct spvd_origin *origin,
                        struct spvd_site *site)
{
    struct path path;
    describe(g, origin, site, &path);
}

/* An offset gives away one index, once the others are known: an index that overruns an inner array
 * looks just like the next element of the outer one. So the record carries the others, in values
 * that its check leaves free. That costs a module without names nothing. */
static void record_indices(struct spvd_guard *g, struct spvd_probe *probe, const struct path *path)
{
    struct spvd_site *site = &probe->site;
    uint32_t wanted = path->index_count - (path->index_count == site->detail_count);
    for (uint32_t i = 0, recorded = 0; i < SPVD_PATH_INDICES && recorded < wanted; i++) {
        spvd_id index = path->last_indices[recorded];
        enum spvd_value value = spvd_path_index_value(i);
        if (!index || is_wide(g->module, index))
            return;
        if (probe->values[value].kind != SPVD_OPERAND_CONSTANT)
            continue;
        probe->values[value] = spvd_index_operand(g->rt, index);
        site->flags |= 1u << (SPVD_SITE_PATH_INDEX_SHIFT + value);
        recorded++;
    }
}

void spvd_probe_describe(struct spvd_guard *g, struct spvd_probe *probe)
{
    struct path path;
    struct spvd_site *site = &probe->site;
    describe(g, probe->access->origin, site, &path);
    /* The offset then holds more than the path says. */
    if (probe->access->displacement)
        site->detail_count = 0;
    /* Even a site that never faults must not pass for a use of element 0. */
    if (probe->descriptor && probe->values[SPVD_VALUE_INDEX].kind != SPVD_OPERAND_CONSTANT)
        site->flags |= SPVD_SITE_HAS_INDEX;
    if (site->path && path.index_count &&
        site->checks &
            (spvd_checks_with(g, SPVD_NEEDS_SIZES) | spvd_checks_with(g, SPVD_NEEDS_RANGES)))
        record_indices(g, probe, &path);
}

void spvd_path_indices(struct spvd_guard *g, const struct spvd_origin *origin,
                       spvd_id indices[SPVD_PATH_INDICES])
{
    struct path path;
    describe(g, origin, &(struct spvd_site){ 0 }, &path);
    for (uint32_t i = 0; i < SPVD_PATH_INDICES; i++)
        indices[i] =
            path.has_name && !is_wide(g->module, path.last_indices[i]) ? path.last_indices[i] : 0;
}
