#include "passes/checks/hazard/queue.h"

#include "passes/runtime/command_state.h"

/* RADV would hold an array of up to 256 bytes in registers. */
#define CAPACITY 24u

/* Upper bounds on the accesses in the queue, had it been empty when the function began. */
struct function_fill {
    uint32_t most, at_return;
};

struct block_fill {
    uint32_t at_start;
    uint32_t queued_before; /* see queued */
};

struct queue {
    spvd_id items, count; /* private variables */
    uint32_t forms;
    uint32_t fill;   /* at the cursor */
    uint32_t queued; /* how many sites and calls that queue anything the walk has passed */
    struct function_fill *functions;
    struct block_fill *blocks; /* of the current function, by rpo */
};

static struct queue *queue_of(struct spvd_guard *g)
{
    return spvd_check_state(g, SPVD_CHECK_HAZARD, sizeof(struct queue));
}

static struct function_fill *fill_of(struct spvd_guard *g, spvd_id function)
{
    struct queue *queue = queue_of(g);
    if (!queue->functions)
        queue->functions = SPVD_NEW(g->context, struct function_fill, g->module->functions.count);
    return &queue->functions[spvd_function_index(g->module, function)];
}

static spvd_id item_at(struct spvd_builder *b, const struct queue *queue, spvd_id index)
{
    spvd_id type = spvd_type(b, SpvOpTypePointer, SpvStorageClassPrivate, b->uvec4);
    return spvd_value(b, SpvOpAccessChain, type, queue->items, index);
}

static void build_flush(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    const struct queue *queue = queue_of(rt->user);
    spvd_function_add(b, id, "spvd_mark_accesses", &b->void_type, 1, NULL);
    spvd_id count = spvd_value(b, SpvOpLoad, b->u32, queue->count), zero = spvd_u32(b, 0);
    spvd_emit(b, SpvOpStore, queue->count, zero);
    spvd_id is_on = spvd_not(b, spvd_address_is_null(b, SPVD_COMMAND_ADDRESS(rt, hazard)));
    is_on = spvd_and(b, is_on, spvd_not(b, spvd_is_off(rt, SPVD_CHECK_HAZARD)));
    struct spvd_if has_any =
        spvd_if_begin(b, spvd_and(b, is_on, spvd_test(b, SpvOpINotEqual, count, zero)), 0);
    struct spvd_loop loop = spvd_loop_begin(b, &zero, 1);
    spvd_id item = spvd_value(b, SpvOpLoad, b->uvec4, item_at(b, queue, loop.values[0])), words[4];
    for (uint32_t i = 0; i < 4; i++)
        words[i] = spvd_extract(b, item, i);
    spvd_mark_access(rt, (struct spvd_queued_access){ words[0], words[1], words[2], words[3] },
                     queue->forms);
    spvd_id next = spvd_math_k(b, SpvOpIAdd, loop.values[0], 1);
    spvd_loop_end(b, &loop, spvd_test(b, SpvOpULessThan, next, count), &next);
    spvd_if_end(b, &has_any);
    spvd_function_return(b, 0);
}

static void flush(struct spvd_guard *g)
{
    spvd_call(g->b, spvd_helper(g->rt, build_flush, 0));
    queue_of(g)->fill = 0;
}

/* For code that needs room for most accesses, and leaves some of them. */
static void make_room(struct spvd_guard *g, uint32_t most, uint32_t left)
{
    struct queue *queue = queue_of(g);
    struct function_fill *own = fill_of(g, g->b->function->id);
    if (queue->fill + most > CAPACITY)
        flush(g);
    own->most = MAX(own->most, queue->fill + most);
    queue->fill += left;
    queue->queued++;
}

void spvd_queue_access(struct spvd_guard *g, struct spvd_queued_access access,
                       enum spvd_note_form form, spvd_id runs)
{
    struct spvd_builder *b = g->b;
    struct queue *queue = queue_of(g);
    if (!queue->items) {
        spvd_id type = spvd_type(b, SpvOpTypeArray, b->uvec4, spvd_u32(b, CAPACITY));
        queue->items = spvd_variable(b, SpvStorageClassPrivate, type, 0, "spvd_accesses");
        queue->count =
            spvd_variable(b, SpvStorageClassPrivate, b->u32, spvd_u32(b, 0), "spvd_access_count");
    }
    queue->forms |= 1u << form;
    make_room(g, 1, 1);
    spvd_id count = spvd_value(b, SpvOpLoad, b->u32, queue->count);
    spvd_id item = spvd_value(b, SpvOpCompositeConstruct, b->uvec4, access.slot, access.offset,
                              access.detail, access.item);
    spvd_id index = spvd_math(b, SpvOpIAdd, count, spvd_hidden_zero(g->rt));
    spvd_emit(b, SpvOpStore, item_at(b, queue, index), item);
    spvd_id more = spvd_math_k(b, SpvOpIAdd, count, 1);
    spvd_emit(b, SpvOpStore, queue->count, runs ? spvd_select(b, runs, more, count) : more);
}

void spvd_queue_enter_block(struct spvd_guard *g)
{
    struct queue *queue = queue_of(g);
    if (g->rpo == 0)
        queue->blocks = SPVD_NEW(g->context, struct block_fill, g->cfg->count);
    queue->fill = queue->blocks[g->rpo].at_start;
    queue->blocks[g->rpo].queued_before = queue->queued;
}

/* A round of a loop ends with an empty queue, unless it has added nothing. A literal of a switch
 * that looks like a label only makes the bound worse. */
void spvd_queue_leave_block(struct spvd_guard *g)
{
    struct queue *queue = queue_of(g);
    const struct spvd_block *block = g->cfg->nodes[g->rpo].block;
    const uint32_t *terminator = g->module->words + block->terminator;
    const uint32_t header = g->cfg->nodes[g->rpo].loop;
    if (header && spvd_branches_to(g->cfg, g->rpo, header) &&
        queue->blocks[header].queued_before != queue->queued) {
        spvd_cursor_to(g->b, block->tail);
        flush(g);
    }
    for (uint32_t word = 1; word < spvd_inst_words(terminator); word++) {
        uint32_t rpo = spvd_rpo_of(g->cfg, terminator[word]);
        if (rpo > g->rpo && rpo < g->cfg->count)
            queue->blocks[rpo].at_start = MAX(queue->blocks[rpo].at_start, queue->fill);
    }
    struct function_fill *own = fill_of(g, g->b->function->id);
    if (spvd_inst_op(terminator) == SpvOpReturn || spvd_inst_op(terminator) == SpvOpReturnValue)
        own->at_return = MAX(own->at_return, queue->fill);
}

void spvd_queue_before_call(struct spvd_guard *g, const uint32_t *call)
{
    const struct function_fill *callee = fill_of(g, call[3]);
    if (!callee->most)
        return;
    spvd_cursor_before(g->b, call);
    make_room(g, callee->most, callee->at_return);
}

void spvd_queue_before_exit(struct spvd_guard *g)
{
    if (queue_of(g)->items)
        spvd_call(g->b, spvd_helper(g->rt, build_flush, 0));
}
