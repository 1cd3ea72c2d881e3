#include "passes/analysis/sync.h"

#include "passes/analysis/calls.h"
#include "passes/analysis/cfg.h"

enum direction { FORWARDS, BACKWARDS };

/* What may have happened on the way to a place or, going backwards, may happen after it. A set has
 * a bit for each class of memory. */
#define ALL_CLASSES ((1u << SPVD_MEMORY_CLASSES) - 1)
#define FENCED_IN_SUBGROUP(set) (set) /* since the last barrier */
#define FENCED_IN_WORKGROUP(set) ((set) << 3)
#define HANDED_IN_WORKGROUP(set) ((set) << 6) /* acquired, or released */
#define HANDED_TO_ALL(set) ((set) << 9)
#define ATOMIC_IN_WORKGROUP 0x1000u /* one that reads, or one that writes */
#define ATOMIC_FOR_ALL 0x2000u
#define LOCKED 0x4000u

struct edge {
    uint32_t to, next;
};

/* The code from one instruction that synchronizes, or from a block's start, up to the next. */
struct node {
    const uint32_t *inst; /* or NULL */
    uint32_t facts[2];    /* that arrive, by direction: at the instruction, and at the node's end */
    uint32_t first_edges[2];
    uint64_t phases, own_phase; /* that arrive, and that it starts or 0 */
    bool leads_to_barrier;      /* a fence, with no access between it and a workgroup's barrier */
};

struct spvd_sync {
    const struct spvd_module *module;
    /* There is one for each block, then one for each function's exit, and then the others. */
    SPVD_LIST(struct node) nodes;
    SPVD_LIST(struct edge) edges;
    struct spvd_map own_nodes, nodes_before; /* by word: of what synchronizes, and of accesses */
    bool *synchronizes;                      /* by function, or one that it calls does */
    uint32_t anywhere[2];                    /* all the facts, by direction */
};

/* A scope or semantics that is specialized may be any. */
static uint32_t constant_or(const struct spvd_module *module, spvd_id id, uint32_t any)
{
    int64_t value;
    return spvd_constant_value(module, id, &value) ? (uint32_t)value : any;
}

static enum spvd_reach reach_of(const struct spvd_module *module, spvd_id id)
{
    uint32_t scope = constant_or(module, id, SpvScopeDevice);
    return scope == SpvScopeInvocation  ? SPVD_REACHES_NONE
           : scope == SpvScopeSubgroup  ? SPVD_REACHES_SUBGROUP
           : scope == SpvScopeWorkgroup ? SPVD_REACHES_WORKGROUP
                                        : SPVD_REACHES_ALL;
}

#define ACQUIRES_AND_RELEASES                                                                      \
    (SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask)
#define ANY_ORDERING                                                                               \
    (ACQUIRES_AND_RELEASES | SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask)
#define ORDERS(way)                                                                                \
    (ACQUIRES_AND_RELEASES |                                                                       \
     ((way) == FORWARDS ? SpvMemorySemanticsAcquireMask : SpvMemorySemanticsReleaseMask))

/* The classes that semantics name, if they have one of those orderings. */
static uint32_t classes_of(const struct spvd_module *module, spvd_id id, uint32_t orderings,
                           bool is_fence)
{
    uint32_t semantics = constant_or(module, id, UINT32_MAX);
    /* Older compilers give a fence no ordering at all. */
    bool is_old = is_fence && !spvd_has_vulkan_model(module) && !(semantics & ANY_ORDERING);
    if (!(semantics & orderings) && !is_old)
        return 0;
    return (semantics & SpvMemorySemanticsWorkgroupMemoryMask ? 1u << SPVD_IN_SHARED : 0) |
           (semantics & SpvMemorySemanticsUniformMemoryMask ? 1u << SPVD_IN_BUFFERS : 0) |
           (semantics & SpvMemorySemanticsImageMemoryMask ? 1u << SPVD_IN_IMAGES : 0);
}

/* scope points to the memory scope, which the semantics follow. */
static uint32_t hand_over(const struct spvd_module *module, uint32_t atomics, const uint32_t *scope,
                          enum direction way, bool is_fence)
{
    uint32_t set = classes_of(module, scope[1], ORDERS(way), is_fence);
    enum spvd_reach reach = reach_of(module, scope[0]);
    return (reach && atomics & ATOMIC_IN_WORKGROUP ? HANDED_IN_WORKGROUP(set) : 0) |
           (reach == SPVD_REACHES_ALL && atomics & ATOMIC_FOR_ALL
                ? HANDED_TO_ALL(set & ~(1u << SPVD_IN_SHARED))
                : 0);
}

static uint32_t pass_fence(const struct spvd_module *module, uint32_t facts, const uint32_t *scope,
                           enum direction way)
{
    uint32_t set = classes_of(module, scope[1], ANY_ORDERING, true);
    enum spvd_reach reach = reach_of(module, scope[0]);
    return facts | hand_over(module, facts, scope, way, true) |
           (reach >= SPVD_REACHES_SUBGROUP ? FENCED_IN_SUBGROUP(set) : 0) |
           (reach >= SPVD_REACHES_WORKGROUP ? FENCED_IN_WORKGROUP(set) : 0);
}

/* The fences that count for a barrier, its own too. Before the Vulkan model, a workgroup's barrier
 * always orders its shared memory. */
static uint32_t fences_of(const struct spvd_module *module, const struct node *barrier)
{
    const uint32_t shared = spvd_has_vulkan_model(module) ? 0 : 1u << SPVD_IN_SHARED;
    uint32_t fences = pass_fence(module, barrier->facts[FORWARDS], barrier->inst + 2, FORWARDS);
    return reach_of(module, barrier->inst[1]) >= SPVD_REACHES_WORKGROUP
               ? fences | FENCED_IN_WORKGROUP(shared)
               : fences & ~FENCED_IN_WORKGROUP(ALL_CLASSES);
}

/* Going forwards the fences are still being found, and more of them must not mean fewer facts. So
 * there only the barrier's own end a hand-over. */
static uint32_t pass_barrier(const struct spvd_module *module, uint32_t facts,
                             const struct node *barrier, enum direction way)
{
    const uint32_t *inst = barrier->inst;
    uint32_t fences = fences_of(module, way == FORWARDS ? &(struct node){ .inst = inst } : barrier);
    uint32_t ordered = fences / FENCED_IN_WORKGROUP(1) & ALL_CLASSES;
    uint32_t spent = reach_of(module, inst[1]) >= SPVD_REACHES_WORKGROUP
                         ? FENCED_IN_SUBGROUP(ALL_CLASSES) | FENCED_IN_WORKGROUP(ALL_CLASSES)
                         : FENCED_IN_SUBGROUP(ALL_CLASSES);
    return pass_fence(module, facts, inst + 2, way) & ~(spent | HANDED_IN_WORKGROUP(ordered));
}

static uint32_t pass_atomic(const struct spvd_module *module, uint32_t facts, const uint32_t *inst,
                            enum direction way)
{
    uint32_t op = spvd_inst_op(inst);
    const uint32_t *pointer = inst + spvd_op_info(op)->result_at + 1;
    if (op == (way == FORWARDS ? SpvOpAtomicStore : SpvOpAtomicLoad))
        return facts;
    bool is_shared =
        spvd_storage_class(module, spvd_type_of(module, *pointer)) == SpvStorageClassWorkgroup;
    uint32_t own = ATOMIC_IN_WORKGROUP | (is_shared ? 0 : ATOMIC_FOR_ALL);
    uint32_t handed = hand_over(module, own, pointer + 1, way, false);
    /* A comparison that fails has semantics of its own. */
    if (op == SpvOpAtomicCompareExchange)
        handed |= hand_over(module, own, (const uint32_t[]){ pointer[1], pointer[3] }, way, false);
    return facts | own | handed;
}

static bool synchronizes(const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    const struct spvd_op_info *info = spvd_op_info(op);
    return op == SpvOpControlBarrier || op == SpvOpMemoryBarrier ||
           op == SpvOpBeginInvocationInterlockEXT || op == SpvOpEndInvocationInterlockEXT ||
           (info->flags & SPVD_OP_ATOMIC && spvd_inst_words(inst) > info->result_at + 3u);
}

/* The facts that leave a node. */
static uint32_t pass_node(const struct spvd_sync *sync, const struct node *node, enum direction way)
{
    uint32_t facts = node->facts[way];
    switch (node->inst ? spvd_inst_op(node->inst) : SpvOpNop) {
    case SpvOpNop:
        return facts;
    case SpvOpControlBarrier:
        return pass_barrier(sync->module, facts, node, way);
    case SpvOpMemoryBarrier:
        /* The barrier orders more in its workgroup than any hand-over could. */
        return facts | (pass_fence(sync->module, facts, node->inst + 1, way) &
                        ~(node->leads_to_barrier ? HANDED_IN_WORKGROUP(ALL_CLASSES) : 0));
    case SpvOpBeginInvocationInterlockEXT:
        return facts | LOCKED;
    case SpvOpEndInvocationInterlockEXT:
        return facts & ~LOCKED;
    default:
        return pass_atomic(sync->module, facts, node->inst, way);
    }
}

static void add_edge(struct spvd_sync *sync, uint32_t from, uint32_t to, enum direction way)
{
    uint32_t *first = &sync->nodes.items[way == FORWARDS ? from : to].first_edges[way];
    *SPVD_APPEND(sync->module->context, sync->edges) =
        (struct edge){ way == FORWARDS ? to : from, *first };
    *first = sync->edges.count - 1;
}

static void connect(struct spvd_sync *sync, uint32_t from, uint32_t to)
{
    add_edge(sync, from, to, FORWARDS);
    add_edge(sync, from, to, BACKWARDS);
}

static uint32_t add_node(struct spvd_sync *sync, const uint32_t *inst)
{
    *SPVD_APPEND(sync->module->context, sync->nodes) = (struct node){ .inst = inst };
    return sync->nodes.count - 1;
}

/* A function that does not synchronize learns the facts of its callers, but takes none from one to
 * another. Returns the node after the call. */
static uint32_t add_call(struct spvd_sync *sync, uint32_t before,
                         const struct spvd_function *callee)
{
    const struct spvd_module *module = sync->module;
    uint32_t index = spvd_function_index(module, callee->id), exit = module->blocks.count + index;
    if (!sync->synchronizes[index]) {
        add_edge(sync, before, callee->first_block, FORWARDS);
        uint32_t after = add_node(sync, NULL);
        add_edge(sync, exit, after, BACKWARDS);
        connect(sync, before, after);
        return after;
    }
    connect(sync, before, callee->first_block);
    connect(sync, exit, add_node(sync, NULL));
    return sync->nodes.count - 1;
}

/* Returns its last node. */
static uint32_t add_block(struct spvd_sync *sync, uint32_t function, const struct spvd_block *block)
{
    const struct spvd_module *module = sync->module;
    uint32_t last = (uint32_t)(block - module->blocks.items), first_fence = sync->nodes.count;
    SPVD_EACH_INST (module, inst, block->body, block->tail) {
        uint32_t op = spvd_inst_op(inst), word = spvd_inst_offset(module, inst);
        const struct spvd_function *callee =
            op == SpvOpFunctionCall ? spvd_function_of(module, inst[3]) : NULL;
        if (spvd_op_info(op)->op_class == SPVD_CLASS_ACCESS || op == SpvOpExtInst)
            *spvd_map_at(module->context, &sync->nodes_before, word) = last;
        if (callee && callee->block_count) {
            sync->synchronizes[function] |=
                sync->synchronizes[spvd_function_index(module, callee->id)];
            last = add_call(sync, last, callee);
        } else if (synchronizes(inst)) {
            sync->synchronizes[function] = true;
            connect(sync, last, add_node(sync, inst));
            last = *spvd_map_at(module->context, &sync->own_nodes, word) = sync->nodes.count - 1;
        }
        if (op == SpvOpControlBarrier && reach_of(module, inst[1]) >= SPVD_REACHES_WORKGROUP)
            for (; first_fence < last; first_fence++)
                sync->nodes.items[first_fence].leads_to_barrier = true;
        if (callee || op == SpvOpControlBarrier || spvd_op_info(op)->op_class == SPVD_CLASS_ACCESS)
            first_fence = sync->nodes.count;
    }
    return last;
}

static void add_function(struct spvd_analysis *analysis, uint32_t index)
{
    const struct spvd_module *module = analysis->module;
    const struct spvd_cfg *cfg = spvd_cfg_of(analysis, &module->functions.items[index]);
    for (const struct spvd_node *at = cfg->nodes; at < cfg->nodes + cfg->count; at++) {
        uint32_t last = add_block(analysis->sync, index, at->block);
        uint32_t op = spvd_inst_op(module->words + at->block->terminator);
        if (op == SpvOpReturn || op == SpvOpReturnValue)
            connect(analysis->sync, last, module->blocks.count + index);
        for (uint32_t i = 0; i < at->successor_count; i++)
            connect(analysis->sync, last,
                    (uint32_t)(cfg->nodes[at->successors[i]].block - module->blocks.items));
    }
}

/* A node is looked at again only for a fact that is new to it. */
static void spread(struct spvd_sync *sync, enum direction way)
{
    SPVD_LIST(uint32_t) work = { 0 };
    for (uint32_t i = 0; i < sync->nodes.count; i++)
        if (sync->nodes.items[i].inst)
            *SPVD_APPEND(sync->module->context, work) = i;
    while (work.count) {
        const struct node *from = &sync->nodes.items[work.items[--work.count]];
        uint32_t facts = pass_node(sync, from, way);
        sync->anywhere[way] |= facts;
        for (uint32_t at = from->first_edges[way]; at; at = sync->edges.items[at].next) {
            uint32_t to = sync->edges.items[at].to;
            if (facts & ~sync->nodes.items[to].facts[way])
                *SPVD_APPEND(sync->module->context, work) = to;
            sync->nodes.items[to].facts[way] |= facts;
        }
    }
}

static uint64_t phases_after(const struct node *node)
{
    return node->own_phase ? node->own_phase : node->phases;
}

/* The start has the first bit. Barriers beyond the bits share them, which only joins phases. */
static void spread_phases(struct spvd_sync *sync)
{
    const struct spvd_module *module = sync->module;
    SPVD_LIST(uint32_t) work = { 0 };
    for (uint32_t i = 0, barriers = 0; i < sync->nodes.count; i++) {
        struct node *node = &sync->nodes.items[i];
        if (!node->inst || spvd_inst_op(node->inst) != SpvOpControlBarrier ||
            !(fences_of(module, node) & FENCED_IN_WORKGROUP(1u << SPVD_IN_SHARED)))
            continue;
        node->own_phase = UINT64_C(1) << ++barriers % 64;
        *SPVD_APPEND(module->context, work) = i;
    }
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const struct spvd_function *entry =
            spvd_function_of(module, module->entry_points.items[i].function);
        if (!entry || !entry->block_count)
            continue;
        sync->nodes.items[entry->first_block].phases = 1;
        *SPVD_APPEND(module->context, work) = entry->first_block;
    }
    while (work.count) {
        const struct node *from = &sync->nodes.items[work.items[--work.count]];
        for (uint32_t at = from->first_edges[FORWARDS]; at; at = sync->edges.items[at].next) {
            struct node *to = &sync->nodes.items[sync->edges.items[at].to];
            if (phases_after(from) & ~to->phases)
                *SPVD_APPEND(module->context, work) = sync->edges.items[at].to;
            to->phases |= phases_after(from);
        }
    }
}

static const struct spvd_sync *sync_of(struct spvd_analysis *analysis)
{
    const struct spvd_module *module = analysis->module;
    if (analysis->sync)
        return analysis->sync;
    struct spvd_sync *sync = analysis->sync = SPVD_NEW(module->context, struct spvd_sync, 1);
    const struct spvd_calls *calls = spvd_calls_of(analysis);
    sync->module = module;
    sync->synchronizes = SPVD_NEW(module->context, bool, module->functions.count);
    *SPVD_APPEND(module->context, sync->edges) = (struct edge){ 0 };
    while (sync->nodes.count < module->blocks.count + module->functions.count)
        add_node(sync, NULL);
    for (uint32_t i = 0; i < calls->order_count; i++)
        if (calls->reached[calls->order[i]])
            add_function(analysis, calls->order[i]);
    spread(sync, FORWARDS);
    spread(sync, BACKWARDS);
    spread_phases(sync);
    return sync;
}

enum spvd_reach spvd_barrier_reach(struct spvd_analysis *analysis, const uint32_t *barrier,
                                   enum spvd_memory_class memory)
{
    const struct spvd_sync *sync = sync_of(analysis);
    uint32_t at = spvd_map_get(&sync->own_nodes, spvd_inst_offset(sync->module, barrier));
    uint32_t fences = at ? fences_of(sync->module, &sync->nodes.items[at]) : 0;
    return fences & FENCED_IN_WORKGROUP(1u << memory)  ? SPVD_REACHES_WORKGROUP
           : fences & FENCED_IN_SUBGROUP(1u << memory) ? SPVD_REACHES_SUBGROUP
                                                       : SPVD_REACHES_NONE;
}

bool spvd_may_have_acquired(struct spvd_analysis *analysis, const uint32_t *inst,
                            enum spvd_memory_class memory)
{
    if (!synchronizes(inst))
        return false;
    const struct spvd_sync *sync = sync_of(analysis);
    const uint32_t handed = HANDED_IN_WORKGROUP(1u << memory) | HANDED_TO_ALL(1u << memory);
    uint32_t at = spvd_map_get(&sync->own_nodes, spvd_inst_offset(sync->module, inst));
    struct node node = sync->nodes.items[at];
    /* A barrier passes on what any of its invocations has acquired. */
    if (spvd_inst_op(inst) != SpvOpControlBarrier)
        node.facts[FORWARDS] &= ~handed;
    return at && sync->anywhere[BACKWARDS] & handed && pass_node(sync, &node, FORWARDS) & handed;
}

/* One invocation may hand over to another of its workgroup, and that one to all. */
static enum spvd_reach reach_of_facts(const struct spvd_sync *sync, uint32_t facts,
                                      enum direction way, uint32_t set)
{
    if (facts & HANDED_TO_ALL(set))
        return SPVD_REACHES_ALL;
    if (!(facts & HANDED_IN_WORKGROUP(set)))
        return SPVD_REACHES_NONE;
    return sync->anywhere[way] & HANDED_TO_ALL(set) ? SPVD_REACHES_ALL : SPVD_REACHES_WORKGROUP;
}

struct spvd_order spvd_order_at(struct spvd_analysis *analysis, const uint32_t *access,
                                enum spvd_memory_class memory)
{
    const struct spvd_sync *sync = sync_of(analysis);
    const struct node *node =
        &sync->nodes
             .items[spvd_map_get(&sync->nodes_before, spvd_inst_offset(sync->module, access))];
    uint32_t before = pass_node(sync, node, FORWARDS), after = node->facts[BACKWARDS];
    return (struct spvd_order){ reach_of_facts(sync, before, FORWARDS, 1u << memory),
                                reach_of_facts(sync, after, BACKWARDS, 1u << memory),
                                before & LOCKED };
}

uint64_t spvd_phases_at(struct spvd_analysis *analysis, const uint32_t *access)
{
    const struct spvd_sync *sync = sync_of(analysis);
    const uint32_t at = spvd_map_get(&sync->nodes_before, spvd_inst_offset(sync->module, access));
    return phases_after(&sync->nodes.items[at]);
}
