#include "passes/transforms/legalize/routes.h"

#include "passes/analysis/bytes.h"

#define MAX_ROUTES 64u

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
    return reference && reference->kind == SPVD_REFERENCE_CARRIER &&
           spvd_web_of(reference)->is_dynamic && !spvd_group_of(reference)->problem;
}

bool spvd_is_dissolved(struct spvd_reference *reference)
{
    if (!reference || spvd_group_of(reference)->problem)
        return false;
    for (const struct spvd_reference *link = reference; link->is_dynamic; link = link->base)
        if (link->picks && !link->folded)
            return true;
    return spvd_is_converted(reference->root);
}

static void join_webs(struct spvd_reference *left, struct spvd_reference *right)
{
    left = web_leader(left);
    right = web_leader(right);
    right->web_parent = left;
    left->web.is_dynamic |= right->web.is_dynamic;
    if (!left->web.problem)
        left->web.problem = right->web.problem;
}

static void join_groups(struct spvd_reference *left, struct spvd_reference *right)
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

static const struct spvd_route *add_route(struct spvd_trace *trace, struct spvd_route route)
{
    struct spvd_route *copy = SPVD_NEW(trace->module->context, struct spvd_route, 1);
    *copy = route;
    copy->tag = trace->routes.count;
    *SPVD_APPEND(trace->module->context, trace->routes) = copy;
    return copy;
}

const struct spvd_route *spvd_route_follow(struct spvd_trace *trace, const struct spvd_route *route,
                                           const struct spvd_move *moves, int count)
{
    for (int i = 0; i < count && route->variable; i++) {
        if (moves[i].kind == SPVD_MOVE_SIDEWAYS) {
            /* It is a change of the last index only if it steps as that array does. */
            if (!route->stride || route->stride != moves[i].stride)
                return NULL;
            continue;
        }
        if (route->step_count == SPVD_MAX_LINKS)
            return NULL;
        bool is_element = moves[i].kind == SPVD_MOVE_ELEMENT;
        uint32_t member = is_element ? SPVD_NO_MEMBER : moves[i].operand;
        uint32_t *tag = spvd_map_at(trace->module->context, &trace->route_tags,
                                    (uint64_t)route->tag << 32 | member);
        if (!*tag)
            *tag = add_route(trace,
                             (struct spvd_route){
                                 .outer = route,
                                 .variable = route->variable,
                                 .member = member,
                                 .stride = moves[i].stride,
                                 .step_count = route->step_count + 1,
                                 .index_count = route->index_count + is_element,
                             })
                       ->tag;
        route = trace->routes.items[*tag];
    }
    return route;
}

struct arrival {
    struct spvd_reference *root;
    const struct spvd_route *route;
};

struct search {
    struct spvd_trace *trace;
    SPVD_LIST(struct arrival) arrivals;
};

static void arrive(struct search *search, struct spvd_reference *root,
                   const struct spvd_route *route)
{
    struct spvd_context *context = search->trace->module->context;
    for (uint32_t i = 0; i < root->route_count; i++)
        if (root->routes[i] == route)
            return;
    bool is_carrier = root->kind == SPVD_REFERENCE_CARRIER;
    struct spvd_web *web = spvd_web_of(root);
    root->case_count += route->variable ? route->variable->array.count : 0;
    if (root->route_count == MAX_ROUTES || root->case_count > SPVD_MAX_CASES) {
        web->problem = "a pointer that is chosen at run time may point to too many places";
        return;
    }
    /* Only a module whose types do not agree can lose track of the descriptor's indices. */
    if (route->variable &&
        route->variable->dimensions - MIN(route->index_count, route->variable->dimensions) !=
            root->dimensions) {
        web->problem = "a pointer changes its type on the way";
        return;
    }
    if (!root->routes)
        root->routes = SPVD_NEW(context, const struct spvd_route *, is_carrier ? MAX_ROUTES : 1);
    root->routes[root->route_count++] = route;
    *SPVD_APPEND(context, search->arrivals) = (struct arrival){ root, route };
    if (!is_carrier)
        return;
    web->has_several_routes |= web->first_route && web->first_route != route;
    web->first_route = route;
    web->index_count = MAX(web->index_count, route->index_count);
}

static void spread(struct search *search, struct arrival arrival)
{
    struct spvd_trace *trace = search->trace;
    for (uint32_t i = arrival.root->first_flow; i; i = trace->flows.items[i - 1].next) {
        const struct spvd_flow *flow = &trace->flows.items[i - 1];
        struct spvd_reference *carrier = trace->by_id[flow->carrier];
        struct spvd_web *web = spvd_web_of(carrier);
        if (!web->is_dynamic || web->problem)
            continue;
        struct spvd_move moves[SPVD_MAX_LINKS];
        int count = spvd_moves_of(trace->module, trace->by_id[flow->value], moves);
        const struct spvd_route *route =
            count < 0 ? NULL : spvd_route_follow(trace, arrival.route, moves, count);
        if (route)
            arrive(search, carrier, route);
        else
            web->problem = "a pointer that was cast, or moved out of its array, is passed on";
    }
}

static void find_webs(struct spvd_trace *trace)
{
    for (uint32_t i = 0; i < trace->picks.count; i++) {
        struct spvd_reference *root = trace->picks.items[i]->root;
        root->web.is_dynamic |= root->kind == SPVD_REFERENCE_CARRIER;
    }
    for (uint32_t i = 0; i < trace->flows.count; i++) {
        struct spvd_reference *value = trace->by_id[trace->flows.items[i].value];
        struct spvd_reference *carrier = trace->by_id[trace->flows.items[i].carrier];
        /* A value has one carried form, so all that it reaches must agree on that form. */
        join_webs(carrier, value);
        if (value->root->kind == SPVD_REFERENCE_CARRIER)
            join_webs(carrier, value->root);
        spvd_web_of(carrier)->is_dynamic |= value->is_dynamic;
    }
}

static void find_groups(struct spvd_trace *trace)
{
    for (uint32_t i = 0; i < trace->references.count; i++) {
        struct spvd_reference *carrier = trace->references.items[i];
        if (carrier->kind == SPVD_REFERENCE_CARRIER && spvd_web_of(carrier)->is_dynamic)
            carrier->problem = spvd_web_of(carrier)->problem;
    }
    for (uint32_t i = 0; i < trace->flows.count; i++) {
        struct spvd_reference *carrier = trace->by_id[trace->flows.items[i].carrier];
        if (spvd_web_of(carrier)->is_dynamic)
            join_groups(trace->by_id[trace->flows.items[i].value], carrier);
    }
    for (uint32_t i = 0; i < trace->flows.count; i++) {
        struct spvd_reference *value = trace->by_id[trace->flows.items[i].value];
        if (!spvd_is_converted(trace->by_id[trace->flows.items[i].carrier]))
            continue;
        value->is_packed = true;
        for (; value && !value->is_carried; value = value->base)
            value->is_carried = true;
    }
}

void spvd_routes_find(struct spvd_trace *trace)
{
    find_webs(trace);
    struct search search = { .trace = trace };
    const struct spvd_route *nowhere = add_route(trace, (struct spvd_route){ 0 });
    for (uint32_t i = 0; i < trace->references.count; i++) {
        struct spvd_reference *root = trace->references.items[i];
        if (root->kind == SPVD_REFERENCE_VARIABLE)
            arrive(&search, root, add_route(trace, (struct spvd_route){ .variable = root }));
        else if (root->kind == SPVD_REFERENCE_NOTHING)
            arrive(&search, root, nowhere);
    }
    for (uint32_t i = 0; i < search.arrivals.count; i++)
        spread(&search, search.arrivals.items[i]);
    find_groups(trace);
}
