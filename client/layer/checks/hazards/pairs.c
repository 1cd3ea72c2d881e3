#include "pairs.h"

#include "client/layer/report/unchecked.h"
#include "common/macros.h"
#include "explain.h"
#include "touches.h"

#include <stdlib.h>

enum { MOST_COMPARED = 4096 }; /* in one list, with one access */

/* Those of shaders that have marks need not be compared with each other. */
enum list { WRITES, READS, MARKED_WRITES, MARKED_READS, LISTS };

struct owner {
    TAILQ_HEAD(access_list, placed_access) lists[LISTS]; /* each in the order of positions */
    uint32_t count;
};

static enum list list_of(const struct access *access)
{
    if (access->flags & ACCESS_IS_MARKED)
        return access->flags & ACCESS_WRITES ? MARKED_WRITES : MARKED_READS;
    return access->flags & ACCESS_WRITES ? WRITES : READS;
}

/* Whether the other access has all that this one may be touching, where that is in doubt. */
static bool is_sure_to_meet(const struct access *access, const struct access *other)
{
    const struct region *own = &access->region, *theirs = &other->region;
    if (access->flags & ACCESS_SOME_BYTES && !region_contains(theirs, own))
        return false;
    if (access->flags & ACCESS_SOME_LEVEL &&
        (other->flags & ACCESS_SOME_LEVEL ||
         !interval_contains(theirs->along[AXIS_LEVEL], own->along[AXIS_LEVEL])))
        return false;
    return !(access->flags & ACCESS_SOME_LAYER) ||
           (!(other->flags & ACCESS_SOME_LAYER) &&
            interval_contains(theirs->along[AXIS_LAYER], own->along[AXIS_LAYER]));
}

/* A barrier may cover only a part, so both ends are judged. Where the part that is touched is in
 * doubt, a barrier for any part will do. */
static enum order judge_ends(const struct pairs *pairs, struct hazard *hazard)
{
    const uint32_t doubts = ACCESS_SOME_BYTES | ACCESS_SOME_LEVEL | ACCESS_SOME_LAYER;
    const struct region *common = &hazard->common;
    const bool is_in_doubt = (hazard->earlier->access.flags | hazard->later->access.flags) & doubts;
    const bool is_small = common->end - common->first <= sizeof(uint32_t) &&
                          hazard->later->access.kind == OBJECT_BUFFER;
    hazard->where = is_in_doubt || is_small ? *common : region_corner(common, false);
    const enum order order =
        order_of(pairs->timeline, hazard->earlier, hazard->later, &hazard->where);
    if (order != ORDERED || is_in_doubt || is_small)
        return order;
    hazard->where = region_corner(common, true);
    return order_of(pairs->timeline, hazard->earlier, hazard->later, &hazard->where);
}

/* Whether a transition between subpasses and an attachment run in order, so that all they can lack
 * is an access, which the draws may never make. */
static bool depends_on_draws(const struct pairs *pairs, const struct hazard *hazard)
{
    const uint32_t both = ACCESS_IS_BETWEEN_SUBPASSES | ACCESS_DEPENDS_ON_DRAWS;
    if (((hazard->earlier->access.flags | hazard->later->access.flags) & both) != both)
        return false;
    struct placed_access reader = *hazard->earlier;
    reader.access.flags &= ~(uint32_t)ACCESS_WRITES;
    return order_of(pairs->timeline, &reader, hazard->later, &hazard->where) != UNORDERED;
}

/* Returns whether the two were reported. */
static bool judge_pair(const struct pairs *pairs, const struct placed_access *earlier,
                       const struct placed_access *later)
{
    const struct access *first = &earlier->access, *second = &later->access;
    const uint32_t flags = first->flags | second->flags;
    if (earlier->position == later->position || !regions_overlap(&first->region, &second->region) ||
        (flags & ACCESS_ONLY_MEETS_TRANSITION && !(flags & ACCESS_IS_BETWEEN_SUBPASSES)))
        return false;
    struct hazard hazard = {
        .earlier = earlier,
        .later = later,
        .common = regions_intersect(&first->region, &second->region),
        .is_warning = (first->flags & ACCESS_SOME_TEXELS && second->flags & ACCESS_IS_PARTIAL) ||
                      (second->flags & ACCESS_SOME_TEXELS && first->flags & ACCESS_IS_PARTIAL),
    };
    const enum order order = judge_ends(pairs, &hazard);
    if (order == UNORDERED && depends_on_draws(pairs, &hazard)) {
        count_unchecked(UNCHECKED_DETAILS,
                        "a subpass dependency leaves out an attachment's access, but whether the "
                        "draws make it is not known",
                        1);
        return false;
    }
    const bool is_fault =
        order == UNORDERED && is_sure_to_meet(first, second) && is_sure_to_meet(second, first);
    if (order == TOO_FAR_APART)
        count_unchecked(UNCHECKED_DETAILS,
                        "two commands lay too far apart to tell whether they are ordered", 1);
    else if (is_fault)
        hazard_report(pairs->state, pairs->messengers, pairs->timeline, &hazard);
    else if (order == UNORDERED)
        count_unchecked(UNCHECKED_DETAILS,
                        "two commands are not ordered, but which indices, levels or layers one "
                        "reads is not known",
                        1);
    return is_fault;
}

/* Returns the position of the latest write that has all of the access, or else since. What came
 * before that write has been compared with it, unless it is a render pass's last transition. */
static uint64_t compare_with_list(const struct pairs *pairs, const struct placed_access *seen,
                                  struct access_list *list, uint64_t since)
{
    const uint32_t doubts = ACCESS_SOME_LAYER | ACCESS_IS_MARKED;
    uint32_t compared = 0;
    for (const struct placed_access *each = TAILQ_LAST(list, access_list);
         each && each->position >= since; each = TAILQ_PREV(each, access_list, link)) {
        if (compared++ == MOST_COMPARED) {
            count_unchecked(UNCHECKED_DETAILS,
                            "a resource had too many accesses in flight to compare them all", 1);
            break;
        }
        if (!judge_pair(pairs, each, seen) && is_of_render_pass(&each->access))
            continue;
        if ((each->access.flags & (ACCESS_WRITES | doubts)) == ACCESS_WRITES &&
            each->position != seen->position &&
            region_contains(&each->access.region, &seen->access.region))
            return each->position;
    }
    return since;
}

static void compare_with_earlier(const struct pairs *pairs, struct owner *owner,
                                 const struct placed_access *seen)
{
    const enum list own = list_of(&seen->access);
    const uint64_t since = compare_with_list(pairs, seen, &owner->lists[WRITES], 0);
    if (seen->access.flags & ACCESS_WRITES)
        compare_with_list(pairs, seen, &owner->lists[READS], since);
    if (own == WRITES || own == READS)
        compare_with_list(pairs, seen, &owner->lists[MARKED_WRITES], since);
    if (own == WRITES)
        compare_with_list(pairs, seen, &owner->lists[MARKED_READS], since);
}

static struct owner *add_owner(struct pairs *pairs, uint64_t place)
{
    struct owner *owner = calloc(1, sizeof(*owner));
    if (!owner || !table_add(&pairs->owners, place, owner)) {
        free(owner);
        return NULL;
    }
    for (int i = 0; i < LISTS; i++)
        TAILQ_INIT(&owner->lists[i]);
    return owner;
}

/* Memory that runs out here only hides hazards. */
static void add(struct pairs *pairs, struct batch *batch, struct placed_access *seen)
{
    struct owner *owner = table_find(&pairs->owners, seen->access.owner);
    if (owner && !(seen->access.flags & ACCESS_ENDS))
        compare_with_earlier(pairs, owner, seen);
    if (seen->access.flags & ACCESS_STARTS ||
        !(owner || (owner = add_owner(pairs, seen->access.owner))))
        return;
    TAILQ_INSERT_TAIL(&owner->lists[list_of(&seen->access)], seen, link);
    owner->count++;
    seen->owner = owner;
    seen->next = batch->listed;
    batch->listed = seen;
}

/* A mark does not say which instruction left it. One that touched the resource in that way will do.
 */
static void find_site(struct pairs *pairs, struct placed_access *rival)
{
    struct owner *owner = table_find(&pairs->owners, rival->access.owner);
    const struct placed_access *each =
        owner ? TAILQ_LAST(&owner->lists[list_of(&rival->access)], access_list) : NULL;
    for (uint32_t i = 0; each && each->position >= rival->position && i < MOST_COMPARED;
         i++, each = TAILQ_PREV(each, access_list, link))
        if (each->position == rival->position && each->access.stages == rival->access.stages)
            rival->note = each->note;
}

static void judge_meeting(struct pairs *pairs, const struct placed_access *touch)
{
    struct placed_access rival;
    if (!touch_rival(pairs->timeline, touch, &rival))
        return;
    const struct placed_access *earlier = rival.position < touch->position ? &rival : touch;
    const struct placed_access *later = earlier == touch ? &rival : touch;
    if (order_of(pairs->timeline, earlier, later, &touch->access.region) == ORDERED)
        return;
    find_site(pairs, &rival);
    judge_pair(pairs, earlier, later);
}

/* Commands that run side by side may each meet the other. Both meetings are one fault, on the later
 * one's line, so the earlier one's waits until that line is known. */
static bool waits_for_rival(const struct pairs *pairs, const struct placed_access *touch,
                            uint64_t position)
{
    struct placed_access rival;
    return touch_rival(pairs->timeline, touch, &rival) && rival.position > position;
}

void pairs_judge(struct pairs *pairs, struct batch *batch)
{
    struct placed_access *waiting = NULL, **last_waiting = &waiting;
    for (uint64_t position = batch->first; position < batch->end; position++) {
        const struct step *step = timeline_at(pairs->timeline, position)->step;
        for (const struct access *each = step ? step->accesses : NULL; each; each = each->next) {
            struct placed_access *seen = spvd_arena_alloc(&batch->arena, 1, sizeof(*seen));
            if (!seen)
                continue;
            *seen = (struct placed_access){ .access = *each, .position = position };
            add(pairs, batch, seen);
        }
        for (struct placed_access *touch;
             (touch = batch->touches) && touch->position == position;) {
            batch->touches = touch->next;
            touch->next = NULL;
            if (touch->note->kind == SPVD_NOTE_TOUCH) {
                add(pairs, batch, touch);
            } else if (waits_for_rival(pairs, touch, position)) {
                *(waiting ? last_waiting : &waiting) = touch;
                last_waiting = &touch->next;
            } else {
                judge_meeting(pairs, touch);
            }
        }
        for (;
             waiting && (position + 1 == batch->end || !waits_for_rival(pairs, waiting, position));
             waiting = waiting->next)
            judge_meeting(pairs, waiting);
    }
}

void pairs_forget(struct pairs *pairs, struct batch *batch)
{
    for (struct placed_access *seen = batch->listed; seen; seen = seen->next) {
        TAILQ_REMOVE(&seen->owner->lists[list_of(&seen->access)], seen, link);
        if (--seen->owner->count == 0)
            free(table_take(&pairs->owners, seen->access.owner));
    }
    batch->listed = NULL;
}
