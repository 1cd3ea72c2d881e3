/* Follows the first access forwards through the timeline, as far as each dependency carries it. */
#include "order.h"

#include "common/macros.h"

#include <string.h>

enum { MOST_STEPS = 1 << 16, MOST_CARRIERS = 64 };

/* What the first access has reached on one lane, each as the stages of the commands from here on.
 */
struct reach {
    uint64_t own;       /* its own stages, which a dependency can still take in */
    uint64_t ordered;   /* these run after it */
    uint64_t available; /* and these after its write has been made available */
    bool is_visible;    /* to the second access */
};

/* An event or a semaphore that has taken the first access in. */
struct carrier {
    const struct semaphore *semaphore;
    uint64_t event_or_previous;
    struct reach reach;
};

struct walk {
    const struct timeline *timeline;
    const struct placed_access *first, *second;
    const struct batch *batch; /* of the first */
    const struct region *where;
    struct reach lanes[LANES];
    struct carrier carriers[MOST_CARRIERS];
    uint32_t carrier_count, steps;
    bool has_new_carrier, is_lost;
};

static const struct reach finished = { 0, UINT64_MAX, UINT64_MAX, true };

static struct reach join(struct reach left, struct reach right)
{
    return (struct reach){ left.own | right.own, left.ordered | right.ordered,
                           left.available | right.available, left.is_visible || right.is_visible };
}

static bool is_taken_in(struct reach reach, uint64_t stages)
{
    return (reach.own | reach.ordered) & stages;
}

/* What one dependency adds. also is a stage that its second scope has beside its own. */
static struct reach carry(const struct walk *walk, struct reach from, const struct dependency *by,
                          uint64_t also)
{
    const struct access *first = &walk->first->access, *second = &walk->second->access;
    if (!is_taken_in(from, by->first.stages))
        return (struct reach){ 0 };
    struct reach to = { .ordered = by->second.stages | also };
    const bool covers = regions_overlap(&by->region, walk->where);
    const bool flushes = covers && by->first.accesses & first->types &&
                         (by->first.named & from.own || by->first.stages & from.ordered);
    if (flushes || from.available & by->first.stages) {
        to.available = to.ordered;
        to.is_visible =
            covers && by->second.named & second->stages && by->second.accesses & second->types;
    }
    return to;
}

/* The dependencies of one command do not chain with each other. */
static struct reach carry_all(const struct walk *walk, struct reach from, const struct step *step,
                              uint64_t also)
{
    struct reach to = { 0 };
    for (const struct dependency *each = step->dependencies; each; each = each->next)
        to = join(to, carry(walk, from, each, also));
    return to;
}

static struct carrier *find_carrier(struct walk *walk, const struct semaphore *semaphore,
                                    uint64_t event)
{
    for (struct carrier *each = walk->carriers; each < walk->carriers + walk->carrier_count; each++)
        if (each->semaphore == semaphore && (semaphore || each->event_or_previous == event))
            return each;
    return NULL;
}

static void add_carrier(struct walk *walk, struct carrier carrier)
{
    struct carrier *known = find_carrier(walk, carrier.semaphore, carrier.event_or_previous);
    if (!known && walk->carrier_count == MOST_CARRIERS) {
        walk->is_lost = true;
    } else if (!known) {
        walk->carriers[walk->carrier_count++] = carrier;
        walk->has_new_carrier = true;
    } else {
        const struct reach before = known->reach;
        known->reach = join(before, carrier.reach);
        walk->has_new_carrier |= carrier.event_or_previous < known->event_or_previous ||
                                 before.own != known->reach.own ||
                                 before.ordered != known->reach.ordered ||
                                 before.available != known->reach.available;
        known->event_or_previous = MIN(known->event_or_previous, carrier.event_or_previous);
    }
}

static void pass_semaphore(struct walk *walk, const struct semaphore_operation *operation,
                           uint64_t position)
{
    struct reach *lane = &walk->lanes[operation->batch->lane];
    const struct semaphore *semaphore = operation->semaphore;
    if (operation->is_signal) {
        if (is_taken_in(*lane, operation->stages) || walk->batch->completed_at <= position ||
            walk->first->position < operation->follows)
            add_carrier(walk, (struct carrier){ .semaphore = semaphore,
                                                .event_or_previous = operation->previous });
        return;
    }
    /* A signal that has not been seen may follow anything. */
    const struct carrier *carrier = find_carrier(walk, semaphore, 0);
    if ((carrier && carrier->event_or_previous < operation->value) ||
        operation->value > semaphore->signalled ||
        (semaphore->is_shared && walk->first->position < position))
        *lane = join(*lane, (struct reach){ 0, operation->stages, operation->stages,
                                            operation->stages & walk->second->access.stages });
}

static void set_event(struct walk *walk, const struct entry *entry, uint64_t position)
{
    const struct reach lane = walk->lanes[entry->batch->lane];
    uint64_t stages = 0;
    for (const struct dependency *each = entry->step->dependencies; each; each = each->next)
        stages |= each->first.stages;
    struct carrier carrier = { .event_or_previous = entry->step->event, .reach = finished };
    if (walk->batch->completed_at > position)
        carrier.reach = (struct reach){ lane.own & stages, lane.ordered & stages,
                                        lane.available & stages, false };
    if (is_taken_in(carrier.reach, UINT64_MAX))
        add_carrier(walk, carrier);
}

/* What the dependencies of a barrier or of a wait for an event start from. */
static struct reach reach_before(struct walk *walk, const struct entry *entry)
{
    if (entry->step->kind != STEP_WAIT_EVENT)
        return walk->lanes[entry->batch->lane];
    const struct carrier *carrier = find_carrier(walk, NULL, entry->step->event);
    return carrier ? carrier->reach : (struct reach){ 0 };
}

static void pass(struct walk *walk, const struct entry *entry, uint64_t position)
{
    struct reach *lane = &walk->lanes[entry->batch->lane];
    if (entry->operation)
        pass_semaphore(walk, entry->operation, position);
    else if (entry->step->kind == STEP_SET_EVENT)
        set_event(walk, entry, position);
    else if (entry->step->dependencies)
        *lane = join(*lane, carry_all(walk, reach_before(walk, entry), entry->step, 0));
}

/* A transition's write is available at once, and its own barrier says to whom it is visible. */
static void start(struct walk *walk, const struct entry *entry)
{
    const struct access *first = &walk->first->access;
    struct reach *lane = &walk->lanes[entry->batch->lane];
    lane->own = first->stages;
    if (!is_transition(first))
        return;
    lane->available |= TRANSITION_STAGE;
    for (const struct dependency *each = entry->step->dependencies; each; each = each->next) {
        struct dependency own = *each;
        own.first.stages = TRANSITION_STAGE;
        if (regions_overlap(&own.region, walk->where))
            *lane = join(*lane,
                         carry(walk, (struct reach){ 0, TRANSITION_STAGE, TRANSITION_STAGE, false },
                               &own, 0));
    }
}

/* A write that follows a write needs that one to be available, and not visible. */
static bool suffices(const struct walk *walk, struct reach reach)
{
    const struct access *first = &walk->first->access, *second = &walk->second->access;
    if (!(first->flags & ACCESS_WRITES))
        return reach.ordered & second->stages;
    return second->flags & ACCESS_WRITES ? reach.available & second->stages : reach.is_visible;
}

static bool has_arrived(struct walk *walk, const struct entry *entry)
{
    struct reach reach = walk->lanes[entry->batch->lane];
    if (is_transition(&walk->second->access))
        reach =
            join(reach, carry_all(walk, reach_before(walk, entry), entry->step, TRANSITION_STAGE));
    return suffices(walk, reach);
}

static bool walk_between(struct walk *walk, uint64_t from, uint64_t end)
{
    const uint64_t goal = walk->second->position;
    const struct reach *at_goal = &walk->lanes[timeline_at(walk->timeline, goal)->batch->lane];
    memset(walk->lanes, 0, sizeof(walk->lanes));
    walk->has_new_carrier = false;
    for (uint64_t position = from; position < end && !walk->is_lost; position++) {
        const struct entry *entry = timeline_at(walk->timeline, position);
        if (position == goal && has_arrived(walk, entry))
            return true;
        if (position == walk->first->position) {
            start(walk, entry);
        } else if (entry->operation || entry->step->dependencies ||
                   entry->step->kind == STEP_SET_EVENT) {
            pass(walk, entry, position);
            walk->is_lost |= ++walk->steps > MOST_STEPS;
        }
        if (position < goal && suffices(walk, *at_goal))
            return true;
    }
    return false;
}

static enum order order_from(const struct timeline *timeline, const struct placed_access *first,
                             const struct placed_access *second, const struct region *where)
{
    struct walk walk;
    walk.timeline = timeline;
    walk.first = first;
    walk.second = second;
    walk.batch = timeline_at(timeline, first->position)->batch;
    walk.where = where;
    walk.carrier_count = walk.steps = 0;
    walk.is_lost = false;
    if (walk_between(&walk, first->position, second->position + 1))
        return ORDERED;
    for (bool again = timeline->last_late_signal > timeline->first; again && !walk.is_lost;
         again = walk.has_new_carrier)
        if (walk_between(&walk, timeline->first, timeline->end))
            return ORDERED;
    return walk.is_lost ? TOO_FAR_APART : UNORDERED;
}

enum order order_of(const struct timeline *timeline, const struct placed_access *earlier,
                    const struct placed_access *later, const struct region *where)
{
    const struct batch *first = timeline_at(timeline, earlier->position)->batch;
    const struct batch *second = timeline_at(timeline, later->position)->batch;
    const bool share_lane = first->lane == second->lane;
    if (first->completed_at <= second->first || first->is_void || second->is_void ||
        (share_lane && is_transition(&earlier->access) && is_transition(&later->access)))
        return ORDERED;
    enum order order = order_from(timeline, earlier, later, where);
    return order == UNORDERED && !share_lane ? order_from(timeline, later, earlier, where) : order;
}
