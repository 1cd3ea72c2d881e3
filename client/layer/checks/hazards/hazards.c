#include "hazards.h"

#include "client/layer/report/unchecked.h"
#include "common/macros.h"
#include "touches.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Of the work that the host has not waited for, no more is remembered. */
    MOST_ENTRIES = 1 << 18,
    MOST_BATCHES = 256,

    LEAST_NOTES = 2047,
    NOTES_A_COMMAND = 16,
    MOST_NOTES_A_BATCH = (1 << 21) - 1,
    MOST_EXTRA_ORDER = 8,
};

struct hazards *hazards_create(struct state *state, struct heap *outputs, uint32_t salt)
{
    struct hazards *hazards = calloc(1, sizeof(*hazards));
    if (!hazards)
        return NULL;
    timeline_init(&hazards->timeline);
    hazards->pairs =
        (struct pairs){ .state = state, .timeline = &hazards->timeline, .owners = TABLE_INIT };
    hazards->outputs = outputs;
    hazards->salt = salt;
    return hazards;
}

static void drop_oldest(struct hazards *hazards)
{
    struct batch *oldest = TAILQ_FIRST(&hazards->timeline.batches);
    if (hazards->last_judged == oldest)
        hazards->last_judged = NULL;
    pairs_forget(&hazards->pairs, oldest);
    timeline_drop_oldest(&hazards->timeline);
}

void hazards_destroy(struct hazards *hazards)
{
    if (!hazards)
        return;
    while (hazards->timeline.batch_count > 0)
        drop_oldest(hazards);
    timeline_finish(&hazards->timeline);
    table_finish(&hazards->pairs.owners, NULL);
    free(hazards);
}

static struct spvd_command_state *state_at(const struct entry *entry)
{
    return entry->step && entry->step->action != NO_ACTION
               ? entry->run->recording->actions[entry->step->action].state
               : NULL;
}

/* In one store, since the shaders of an earlier run may be reading it. */
static void point_to(struct spvd_command_state *state, uint64_t hazard)
{
    atomic_store_explicit((_Atomic uint64_t *)(void *)&state->hazard, hazard, memory_order_release);
}

bool hazards_survey(struct hazards *hazards, struct batch *batch)
{
    uint64_t commands = 0;
    for (uint64_t position = batch->first; position < batch->end; position++) {
        const struct entry *entry = timeline_at(&hazards->timeline, position);
        if (entry->step)
            edges_add_step(&hazards->edges, entry->step);
        commands += state_at(entry) != NULL;
    }
    for (struct kept_run *kept = batch->runs; kept; kept = kept->next) {
        kept->is_noting = kept->run.recording->checks & SPVD_CHECK_HAZARD;
        kept->run.recording->noting_runs += kept->is_noting;
    }
    const uint64_t wanted = (LEAST_NOTES + NOTES_A_COMMAND * commands) << hazards->extra_order;
    batch->note_capacity = (uint32_t)MIN(wanted, MOST_NOTES_A_BATCH);
    return commands > 0;
}

static uint64_t horizon_of(const struct timeline *timeline)
{
    uint64_t horizon = timeline->end;
    for (int lane = 0; lane < LANES; lane++)
        if (!TAILQ_EMPTY(&timeline->running[lane]))
            horizon = MIN(horizon, TAILQ_FIRST(&timeline->running[lane])->first);
    return horizon;
}

/* Returns the address of its struct spvd_hazard, or 0 if memory ran out. */
static uint64_t publish(struct hazards *hazards, struct batch *batch, uint64_t marks,
                        uint32_t marks_order)
{
    const struct edges *edges = &hazards->edges;
    edges_merge(&hazards->edges);
    const size_t edges_size = edges->known_count * sizeof(*edges->known);
    batch->context =
        heap_alloc(&hazards->pairs.state->inputs,
                   align_up(sizeof(struct spvd_hazard) + edges_size, LARGEST_ALIGNMENT));
    batch->notes =
        heap_alloc(hazards->outputs, (batch->note_capacity + 1) * sizeof(struct spvd_access_note));
    if (batch->notes)
        memset(batch->notes->bytes, 0, sizeof(uint32_t));
    if (!batch->context || !batch->notes)
        return 0;
    const struct spvd_hazard hazard = {
        .marks = marks,
        .marks_order = marks_order,
        .horizon = (uint32_t)horizon_of(&hazards->timeline),
        .edges = batch->context->address + sizeof(hazard),
        .edge_count = edges->known_count,
        .salt = hazards->salt,
        .notes = batch->notes->address,
        .note_capacity = batch->note_capacity,
    };
    memcpy(batch->context->bytes, &hazard, sizeof(hazard));
    memcpy(batch->context->bytes + sizeof(hazard), edges->known, edges_size);
    return batch->context->address;
}

/* Two runs of one recording would have one position, so neither goes on leaving notes. */
void hazards_start(struct hazards *hazards, struct batch *batch, uint64_t marks,
                   uint32_t marks_order)
{
    const uint64_t hazard = marks ? publish(hazards, batch, marks, marks_order) : 0;
    uint64_t without_room = 0, overlapping = 0;
    for (uint64_t position = batch->first; position < batch->end; position++) {
        const struct entry *entry = timeline_at(&hazards->timeline, position);
        struct spvd_command_state *state = state_at(entry);
        if (!state)
            continue;
        const bool is_alone = entry->run->recording->noting_runs == 1;
        if (is_alone)
            state->position = (uint32_t)position;
        point_to(state, is_alone ? hazard : 0);
        overlapping += !is_alone;
        without_room += !hazard;
    }
    if (without_room)
        count_unchecked(UNCHECKED_COMMANDS, "the device has no room to look for hazards",
                        without_room);
    if (overlapping)
        count_unchecked(UNCHECKED_DETAILS,
                        "a command ran twice at once, and its shaders' hazards were not looked for",
                        overlapping);
}

void hazards_finish(struct hazards *hazards, struct batch *batch)
{
    if (batch->notes && !touches_read(hazards->pairs.state, &hazards->timeline, batch))
        hazards->extra_order = MIN(hazards->extra_order + 1, MOST_EXTRA_ORDER);
    heap_free(&hazards->pairs.state->inputs, batch->context);
    heap_free(hazards->outputs, batch->notes);
    batch->context = batch->notes = NULL;
    for (struct kept_run *kept = batch->runs; kept; kept = kept->next)
        kept->run.recording->noting_runs -= kept->is_noting;
    batch->is_ready = true;
}

static struct batch *next_to_judge(const struct hazards *hazards)
{
    return hazards->last_judged ? TAILQ_NEXT(hazards->last_judged, link)
                                : TAILQ_FIRST(&hazards->timeline.batches);
}

static void drop_what_is_done(struct hazards *hazards)
{
    const struct timeline *timeline = &hazards->timeline;
    const struct batch *next = next_to_judge(hazards);
    const uint64_t unjudged = next ? next->first : timeline->end;
    for (const struct batch *oldest;
         hazards->last_judged && (oldest = TAILQ_FIRST(&timeline->batches)); drop_oldest(hazards)) {
        if (oldest->completed_at <= unjudged)
            continue;
        if (timeline->batch_count <= MOST_BATCHES &&
            timeline->end - timeline->first <= MOST_ENTRIES)
            return;
        if (oldest->listed)
            count_unchecked(
                UNCHECKED_DETAILS,
                "a submission that nobody waited for was forgotten, with any hazard of it", 1);
    }
}

void hazards_judge(struct hazards *hazards, struct messengers *messengers)
{
    hazards->pairs.messengers = messengers;
    for (struct batch *batch; (batch = next_to_judge(hazards)) && batch->is_ready;) {
        if (hazards->timeline.has_gap)
            count_unchecked(UNCHECKED_COMMANDS, "there was no memory to follow their barriers",
                            batch->end - batch->first);
        else if (messengers && !batch->is_void)
            pairs_judge(&hazards->pairs, batch);
        hazards->last_judged = batch;
    }
    drop_what_is_done(hazards);
}
