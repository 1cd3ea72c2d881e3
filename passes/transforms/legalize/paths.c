#include "passes/transforms/legalize/paths.h"

#include "passes/analysis/bytes.h"

#define MAX_PATHS 64u

static struct spvd_reference *web_leader(struct spvd_reference *reference)
{
    while (reference->web_parent != reference)
        reference = reference->web_parent = reference->web_parent->web_parent;
    return reference;
}

struct spvd_web *spvd_web_of(struct spvd_reference *reference)
{
    return &web_leader(reference)->web;
}

struct spvd_reference *spvd_group_of(struct spvd_reference *reference)
{
    reference = reference->root;
    while (reference->group_parent != reference)
        reference = reference->group_parent = reference->group_parent->group_parent;
    return reference;
}

bool spvd_is_converted(struct spvd_reference *reference)
{
    return reference && reference->kind == SPVD_REFERENCE_JOIN &&
           spvd_web_of(reference)->is_dynamic && !spvd_group_of(reference)->problem;
}

bool spvd_is_rematerialized(struct spvd_reference *reference)
{
    if (!reference || spvd_group_of(reference)->problem)
        return false;
    for (const struct spvd_reference *link = reference; link->is_dynamic; link = link->base)
        if (link->is_indexed && !link->folded)
            return true;
    return spvd_is_converted(reference->root);
}

static void unite_webs(struct spvd_reference *left, struct spvd_reference *right)
{
    left = web_leader(left);
    right = web_leader(right);
    right->web_parent = left;
    left->web.is_dynamic |= right->web.is_dynamic;
    if (!left->web.problem)
        left->web.problem = right->web.problem;
}

static void unite_groups(struct spvd_reference *left, struct spvd_reference *right)
{
    left = spvd_group_of(left);
    right = spvd_group_of(right);
    if (left->problem)
        right->group_parent = left;
    else
        left->group_parent = right;
}

uint32_t spvd_descriptor_indices(const struct spvd_reference *link, uint32_t *first_word)
{
    *first_word = spvd_chain_index_word(link->inst);
    return link->base->dimensions - link->dimensions;
}

static bool only_renames(const struct spvd_reference *link)
{
    uint32_t op = spvd_inst_op(link->inst);
    return (op == SpvOpCopyObject || op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain) &&
           spvd_inst_words(link->inst) == 4 && link->inst[1] == link->base->inst[1];
}

uint32_t spvd_links_of(const struct spvd_reference *reference,
                       const struct spvd_reference *links[SPVD_MAX_LINKS])
{
    uint32_t count = 0;
    for (const struct spvd_reference *link = reference; link->base; link = link->base)
        count += !only_renames(link);
    uint32_t left = count;
    for (const struct spvd_reference *link = reference; link->base; link = link->base)
        if (!only_renames(link))
            links[--left] = link;
    return count;
}

static bool add_move(struct spvd_move *moves, int *count, struct spvd_move move)
{
    if (*count == (int)SPVD_MAX_LINKS)
        return false;
    moves[(*count)++] = move;
    return true;
}

static bool add_chain(const struct spvd_module *module, const struct spvd_reference *chain,
                      struct spvd_move *moves, int *count)
{
    const uint32_t *inst = chain->inst;
    spvd_id pointer = chain->base->inst[1];
    uint32_t word = spvd_chain_index_word(inst);
    int64_t value;
    if (spvd_chain_element(module, inst) &&
        !add_move(
            moves, count,
            (struct spvd_move){ SPVD_MOVE_SIDEWAYS, inst[4], spvd_array_stride(module, pointer) }))
        return false;

    for (spvd_id type = spvd_pointee(module, pointer); word < spvd_inst_words(inst); word++) {
        const uint32_t *def = spvd_def(module, type);
        struct spvd_move move = { SPVD_MOVE_ELEMENT, inst[word], spvd_array_stride(module, type) };
        type = spvd_inst_word(def, 2);
        if (spvd_inst_op(def) == SpvOpTypeStruct) {
            if (!spvd_constant_value(module, inst[word], &value) ||
                (uint64_t)value >= spvd_inst_words(def) - 2)
                return false;
            move = (struct spvd_move){ SPVD_MOVE_MEMBER, (uint32_t)value, 0 };
            type = def[2 + value];
        }
        if (!add_move(moves, count, move))
            return false;
    }
    return true;
}

int spvd_moves_of(const struct spvd_module *module, const struct spvd_reference *reference,
                  struct spvd_move moves[SPVD_MAX_LINKS])
{
    const struct spvd_reference *links[SPVD_MAX_LINKS];
    uint32_t link_count = spvd_links_of(reference, links);
    int count = 0;
    for (uint32_t i = 0; i < link_count; i++) {
        uint32_t op = spvd_inst_op(links[i]->inst);
        bool is_typed_chain = op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain ||
                              op == SpvOpPtrAccessChain || op == SpvOpInBoundsPtrAccessChain;
        if (op != SpvOpLoad && (!is_typed_chain || !add_chain(module, links[i], moves, &count)))
            return -1;
    }
    return count;
}

static const struct spvd_path *add_path(struct spvd_trace *trace, struct spvd_path path)
{
    struct spvd_path *copy = SPVD_NEW(trace->module->context, struct spvd_path, 1);
    *copy = path;
    copy->tag = trace->paths.count;
    *SPVD_APPEND(trace->module->context, trace->paths) = copy;
    return copy;
}

const struct spvd_path *spvd_path_follow(struct spvd_trace *trace, const struct spvd_path *path,
                                         const struct spvd_move *moves, int count)
{
    for (int i = 0; i < count && path->variable; i++) {
        if (moves[i].kind == SPVD_MOVE_SIDEWAYS) {
            /* It is a change of the last index only if it steps as that array does. */
            if (!path->stride || path->stride != moves[i].stride)
                return NULL;
            continue;
        }
        if (path->step_count == SPVD_MAX_LINKS)
            return NULL;
        bool is_element = moves[i].kind == SPVD_MOVE_ELEMENT;
        uint32_t member = is_element ? SPVD_NO_MEMBER : moves[i].operand;
        uint32_t *tag = spvd_map_at(trace->module->context, &trace->path_tags,
                                    (uint64_t)path->tag << 32 | member);
        if (!*tag)
            *tag = add_path(trace,
                            (struct spvd_path){
                                .outer = path,
                                .variable = path->variable,
                                .member = member,
                                .stride = moves[i].stride,
                                .step_count = path->step_count + 1,
                                .index_count = path->index_count + is_element,
                            })
                       ->tag;
        path = trace->paths.items[*tag];
    }
    return path;
}

struct arrival {
    struct spvd_reference *root;
    const struct spvd_path *path;
};

struct search {
    struct spvd_trace *trace;
    SPVD_LIST(struct arrival) arrivals;
};

static void arrive(struct search *search, struct spvd_reference *root, const struct spvd_path *path)
{
    struct spvd_context *context = search->trace->module->context;
    for (uint32_t i = 0; i < root->path_count; i++)
        if (root->paths[i] == path)
            return;
    bool is_join = root->kind == SPVD_REFERENCE_JOIN;
    struct spvd_web *web = spvd_web_of(root);
    root->case_count += path->variable ? path->variable->array.count : 0;
    if (root->path_count == MAX_PATHS || root->case_count > SPVD_MAX_CASES) {
        web->problem = "a pointer that is chosen at run time may point to too many places";
        return;
    }
    /* Only a module whose types do not agree can lose track of the descriptor's indices. */
    if (path->variable &&
        path->variable->dimensions - MIN(path->index_count, path->variable->dimensions) !=
            root->dimensions) {
        web->problem = "a pointer changes its type on the way";
        return;
    }
    if (!root->paths)
        root->paths = SPVD_NEW(context, const struct spvd_path *, is_join ? MAX_PATHS : 1);
    root->paths[root->path_count++] = path;
    *SPVD_APPEND(context, search->arrivals) = (struct arrival){ root, path };
    if (!is_join)
        return;
    web->has_several_paths |= web->first_path && web->first_path != path;
    web->first_path = path;
    web->index_count = MAX(web->index_count, path->index_count);
}

static void spread(struct search *search, struct arrival arrival)
{
    struct spvd_trace *trace = search->trace;
    for (uint32_t i = arrival.root->first_flow; i; i = trace->flows.items[i - 1].next) {
        const struct spvd_join_input *flow = &trace->flows.items[i - 1];
        struct spvd_reference *join = trace->by_id[flow->join];
        struct spvd_web *web = spvd_web_of(join);
        if (!web->is_dynamic || web->problem)
            continue;
        struct spvd_move moves[SPVD_MAX_LINKS];
        int count = spvd_moves_of(trace->module, trace->by_id[flow->value], moves);
        const struct spvd_path *path =
            count < 0 ? NULL : spvd_path_follow(trace, arrival.path, moves, count);
        if (path)
            arrive(search, join, path);
        else
            web->problem = "a pointer that was cast, or moved out of its array, is passed on";
    }
}

static void find_webs(struct spvd_trace *trace)
{
    for (uint32_t i = 0; i < trace->dynamic_chains.count; i++) {
        struct spvd_reference *root = trace->dynamic_chains.items[i]->root;
        root->web.is_dynamic |= root->kind == SPVD_REFERENCE_JOIN;
    }
    for (uint32_t i = 0; i < trace->flows.count; i++) {
        struct spvd_reference *value = trace->by_id[trace->flows.items[i].value];
        struct spvd_reference *join = trace->by_id[trace->flows.items[i].join];
        /* A value has one encoding, so all that it reaches must agree on that form. */
        unite_webs(join, value);
        if (value->root->kind == SPVD_REFERENCE_JOIN)
            unite_webs(join, value->root);
        spvd_web_of(join)->is_dynamic |= value->is_dynamic;
    }
}

static void find_groups(struct spvd_trace *trace)
{
    for (uint32_t i = 0; i < trace->references.count; i++) {
        struct spvd_reference *join = trace->references.items[i];
        if (join->kind == SPVD_REFERENCE_JOIN && spvd_web_of(join)->is_dynamic)
            join->problem = spvd_web_of(join)->problem;
    }
    for (uint32_t i = 0; i < trace->flows.count; i++) {
        struct spvd_reference *join = trace->by_id[trace->flows.items[i].join];
        if (spvd_web_of(join)->is_dynamic)
            unite_groups(trace->by_id[trace->flows.items[i].value], join);
    }
    for (uint32_t i = 0; i < trace->flows.count; i++) {
        struct spvd_reference *value = trace->by_id[trace->flows.items[i].value];
        if (!spvd_is_converted(trace->by_id[trace->flows.items[i].join]))
            continue;
        value->is_encoded = true;
        for (; value && !value->reaches_join; value = value->base)
            value->reaches_join = true;
    }
}

void spvd_paths_find(struct spvd_trace *trace)
{
    find_webs(trace);
    struct search search = { .trace = trace };
    const struct spvd_path *nowhere = add_path(trace, (struct spvd_path){ 0 });
    for (uint32_t i = 0; i < trace->references.count; i++) {
        struct spvd_reference *root = trace->references.items[i];
        if (root->kind == SPVD_REFERENCE_VARIABLE)
            arrive(&search, root, add_path(trace, (struct spvd_path){ .variable = root }));
        else if (root->kind == SPVD_REFERENCE_NOTHING)
            arrive(&search, root, nowhere);
    }
    for (uint32_t i = 0; i < search.arrivals.count; i++)
        spread(&search, search.arrivals.items[i]);
    find_groups(trace);
}
