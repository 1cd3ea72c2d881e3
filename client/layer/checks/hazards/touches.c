#include "touches.h"

#include "client/layer/report/unchecked.h"
#include "client/layer/state/catalogue.h"
#include "client/layer/state/sets.h"
#include "common/macros.h"

#include <stdlib.h>
#include <string.h>

static uint32_t field_of(uint32_t word, uint32_t shift, uint32_t bits)
{
    return word >> shift & ((1U << bits) - 1);
}

static enum spvd_note_form form_of(const struct spvd_access_note *note)
{
    return (enum spvd_note_form)field_of(note->source.item, SPVD_ITEM_FORM_SHIFT, 3);
}

static uint32_t layer_of(const struct spvd_access_note *note)
{
    return note->source.item >> SPVD_ITEM_LAYER_SHIFT;
}

static const struct action *action_at(const struct timeline *timeline, uint64_t position)
{
    const struct entry *entry = timeline_at(timeline, position);
    bool is_known = position >= timeline->first && position < timeline->end;
    return is_known && entry->step && entry->step->action != NO_ACTION
               ? &entry->run->recording->actions[entry->step->action]
               : NULL;
}

static void read_mark(struct access *access, uint32_t mark, const struct action *action)
{
    static const uint64_t stages[] = {
        STAGE(VERTEX_SHADER),
        STAGE(TESSELLATION_CONTROL_SHADER),
        STAGE(TESSELLATION_EVALUATION_SHADER),
        STAGE(GEOMETRY_SHADER),
        STAGE(FRAGMENT_SHADER),
        STAGE(COMPUTE_SHADER),
        [SPVD_MARK_TASK_STAGE] = VK_PIPELINE_STAGE_2_TASK_SHADER_BIT_EXT,
        [SPVD_MARK_MESH_STAGE] = VK_PIPELINE_STAGE_2_MESH_SHADER_BIT_EXT,
    };
    static const uint64_t types[] = {
        [SPVD_READS_STORAGE] = ACCESS(SHADER_STORAGE_READ),
        [SPVD_READS_UNIFORM] = ACCESS(UNIFORM_READ),
        [SPVD_READS_SAMPLED] = ACCESS(SHADER_SAMPLED_READ),
        [SPVD_READS_INPUT_ATTACHMENT] = ACCESS(INPUT_ATTACHMENT_READ),
        [SPVD_READS_VERTEX_INPUT] = ACCESS(VERTEX_ATTRIBUTE_READ),
        [SPVD_READS_IN_ORDER] = ACCESS(SHADER_STORAGE_READ),
        [SPVD_WRITES_STORAGE] = ACCESS(SHADER_STORAGE_WRITE),
        [SPVD_WRITES_IN_ORDER] = ACCESS(SHADER_STORAGE_WRITE),
    };
    const uint32_t use = field_of(mark, SPVD_MARK_USE_SHIFT, 3);
    access->types = types[use];
    access->stages = action->traces_rays ? VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR
                     : use == SPVD_READS_VERTEX_INPUT
                         ? STAGE(VERTEX_ATTRIBUTE_INPUT)
                         : stages[field_of(mark, SPVD_MARK_STAGE_SHIFT, 3)];
    access->flags &= ~(uint32_t)ACCESS_WRITES;
    access->flags |= use >= SPVD_WRITES_STORAGE ? ACCESS_WRITES : 0;
}

bool touch_rival(const struct timeline *timeline, const struct placed_access *touch,
                 struct placed_access *out)
{
    const struct spvd_access_note *note = touch->note;
    if (note->kind != SPVD_NOTE_MET_WRITER && note->kind != SPVD_NOTE_MET_READER)
        return false;
    const int32_t ahead =
        (int32_t)((note->other_mark >> SPVD_MARK_POSITION_SHIFT << SPVD_MARK_POSITION_SHIFT) -
                  (note->mark >> SPVD_MARK_POSITION_SHIFT << SPVD_MARK_POSITION_SHIFT));
    *out = (struct placed_access){
        .access = touch->access,
        .position = touch->position + (uint64_t)(int64_t)(ahead / (1 << SPVD_MARK_POSITION_SHIFT))
    };
    const struct action *action = action_at(timeline, out->position);
    if (action)
        read_mark(&out->access, note->other_mark, action);
    return action;
}

/* What a note's descriptor holds. */
struct held {
    struct resource *resource;      /* NULL if it is not known */
    const struct resource *sampler; /* likewise */
};

static struct held held_by(struct state *state, const struct action *action, uint32_t slot)
{
    const uint32_t number = slot >> SPVD_NOTE_SET_SHIFT;
    const struct set_snapshot *seen = number < action->set_count ? &action->sets[number] : NULL;
    const uint32_t entry = field_of(slot, 0, SPVD_NOTE_SET_SHIFT);
    if (action->uses_heaps || (seen && seen->interface && seen->interface->is_mapped))
        return (struct held){ catalogue_resource(state->catalogue, entry),
                              catalogue_sampler(state->catalogue, entry) };
    if (!seen || !seen->interface)
        return (struct held){ 0 };
    const uint32_t at = entry - seen->interface->binding_count;
    if (seen->pushed)
        return (struct held){ at < interface_count_descriptors(seen->interface, 0)
                                  ? FIND(state, seen->pushed[at].kind, seen->pushed[at].handle)
                                  : NULL,
                              NULL };
    const struct set *set = FIND(state, OBJECT_SET, seen->handle);
    if (!set || set->serial != seen->serial || at >= set->descriptor_count)
        return (struct held){ 0 };
    return (struct held){ set->descriptors[at].resource.resource,
                          set->descriptors[at].sampler.resource };
}

static struct resource *buffer_of(struct state *state, const struct action *action,
                                  const struct spvd_access_note *note)
{
    const uint64_t top = UINT64_C(1) << (SPVD_BYTE_PLACE_BITS - 1);
    switch (form_of(note)) {
    case SPVD_FORM_ADDRESS:
        return (struct resource *)ranges_overrun_buffer(&state->ranges, (note->place ^ top) - top);
    case SPVD_FORM_VERTEX_INPUT:
        return action->vertex_buffers
                   ? FIND(state, OBJECT_BUFFER,
                          action->vertex_buffers[note->slot % SPVD_VERTEX_LOCATIONS])
                   : NULL;
    default:
        return viewed_by(held_by(state, action, note->slot).resource);
    }
}

static bool locate_bytes(struct state *state, const struct action *action,
                         const struct spvd_access_note *note, struct access *out)
{
    const struct resource *buffer = buffer_of(state, action, note);
    if (!buffer || buffer->object.kind != OBJECT_BUFFER)
        return false;
    const struct region whole = region_of_buffer(buffer, 0, VK_WHOLE_SIZE);
    *out = access_to(buffer, region_at_place(note->place, note->detail), 0, 0, ACCESS_IS_MARKED);
    return region_contains(&whole, &out->region);
}

/* Narrows an interval to count elements from the one at index, or to its last ones. */
static void narrow(struct interval *interval, uint32_t index, uint32_t count)
{
    const uint32_t length = interval->end - interval->first;
    count = MIN(count, length);
    *interval = interval_of(interval->first + MIN(index, length - count), count);
}

/* SPVD_ANY_LEVEL if the sampler may mix two, or move it. */
static uint32_t level_of(const struct spvd_access_note *note, struct level_limits limits,
                         bool is_own)
{
    const uint32_t level = note->detail & SPVD_ANY_LEVEL;
    if (!(note->detail & SPVD_DETAIL_IS_ASKED_FOR) || level == SPVD_ANY_LEVEL)
        return level;
    const float taken = MAX(MIN((float)level, limits.most), limits.least);
    const bool is_sure = taken == (float)level || (is_own && taken >= 0 && taken < SPVD_ANY_LEVEL &&
                                                   taken == (float)(uint32_t)taken);
    return is_sure && !limits.has_bias ? (uint32_t)taken : SPVD_ANY_LEVEL;
}

static uint32_t narrow_to_level(struct state *state, struct held held,
                                const struct spvd_access_note *note, struct region *region)
{
    enum { FACES = 6 };
    struct interval *levels = &region->along[AXIS_LEVEL], *layers = &region->along[AXIS_LAYER];
    const uint32_t level = level_of(
        note, held.sampler ? held.sampler->details.levels : state->any_sampler, held.sampler);
    const uint32_t faces = note->detail & SPVD_DETAIL_IS_CUBE ? FACES : 1;
    if (level != SPVD_ANY_LEVEL)
        narrow(levels, level, 1);
    uint32_t flags = ACCESS_SOME_TEXELS | (levels->end - levels->first > 1 ? ACCESS_SOME_LEVEL : 0);
    if (held.resource->view_type == VK_IMAGE_VIEW_TYPE_3D)
        return flags;
    if (layer_of(note) != SPVD_ANY_LAYER)
        narrow(layers, layer_of(note) * faces, faces);
    return flags | (layers->end - layers->first > 1 ? ACCESS_SOME_LAYER : 0);
}

static uint32_t narrow_to_texel(const struct spvd_access_note *note, struct region *region)
{
    narrow(&region->along[AXIS_LEVEL], 0, 1);
    region->along[AXIS_COLUMN] = interval_of(field_of(note->detail, 0, SPVD_DETAIL_ROW_SHIFT), 1);
    region->along[AXIS_ROW] =
        interval_of(field_of(note->detail, SPVD_DETAIL_ROW_SHIFT, SPVD_DETAIL_ROW_SHIFT), 1);
    if (layer_of(note) == SPVD_ANY_LAYER)
        return ACCESS_IS_MARKED | ACCESS_SOME_LAYER;
    narrow(&region->along[AXIS_LAYER], layer_of(note), 1);
    return ACCESS_IS_MARKED;
}

static bool locate_texels(struct state *state, const struct action *action,
                          const struct spvd_access_note *note, struct access *out)
{
    const struct held held = held_by(state, action, note->slot);
    struct region region;
    if (!held.resource || held.resource->place != note->place ||
        !region_of_view(held.resource, &region))
        return false;
    const uint32_t flags = form_of(note) == SPVD_FORM_TEXEL
                               ? narrow_to_texel(note, &region)
                               : narrow_to_level(state, held, note, &region);
    *out = access_to(held.resource->parent.resource, region, 0, 0, flags);
    return true;
}

static bool is_worth_judging(const struct spvd_access_note *note)
{
    if (note->kind == SPVD_NOTE_FORGOT)
        count_unchecked(UNCHECKED_DETAILS,
                        "a command pushed out the mark of a recent one, with any hazard of it", 1);
    else if (note->kind == SPVD_NOTE_UNKNOWN_PLACE)
        count_unchecked(
            UNCHECKED_DETAILS,
            "a command used a descriptor whose memory is not known, with any hazard of it", 1);
    return note->kind < SPVD_NOTE_FORGOT;
}

static struct placed_access *read_note(struct state *state, const struct timeline *timeline,
                                       struct batch *batch, const struct spvd_access_note *note)
{
    const uint64_t position = batch->first + (uint32_t)(note->source.command - batch->first);
    const struct action *action = position < batch->end ? action_at(timeline, position) : NULL;
    if (!action || !is_worth_judging(note))
        return NULL;
    struct placed_access *touch = spvd_arena_zalloc(&batch->arena, 1, sizeof(*touch));
    const bool is_image = form_of(note) >= SPVD_FORM_TEXEL;
    if (!touch || !(is_image ? locate_texels : locate_bytes)(state, action, note, &touch->access)) {
        count_unchecked(UNCHECKED_DETAILS, "a resource was gone before its hazards could be judged",
                        1);
        return NULL;
    }
    touch->position = position;
    touch->note = note;
    read_mark(&touch->access, note->mark, action);
    return touch;
}

static int compare_notes(const void *left_note, const void *right_note)
{
    const struct spvd_access_note *left = left_note, *right = right_note;
    const int64_t differences[] = {
        (int32_t)(left->source.command - right->source.command),
        (int64_t)left->slot - right->slot,
        (int64_t)layer_of(left) - layer_of(right),
        (int64_t)left->source.item - right->source.item,
    };
    for (size_t i = 0; i < ARRAY_LEN(differences); i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

/* A 3D image has its last texel in another slice. */
static bool shares_layer(const struct placed_access *left, const struct placed_access *right,
                         bool is_3d)
{
    return right && left->position == right->position && left->note->slot == right->note->slot &&
           (is_3d || layer_of(left->note) == layer_of(right->note));
}

/* A command that writes the first texel of a layer and the last is taken to write it all. */
static void find_whole_layers(struct state *state, struct placed_access *touches)
{
    for (struct placed_access *first = touches, *end; first; first = end) {
        const struct resource *image = first->access.kind == OBJECT_IMAGE
                                           ? FIND(state, OBJECT_IMAGE, first->access.handle)
                                           : NULL;
        uint32_t corners = 0;
        for (end = first; shares_layer(first, end, image && image->details.dimensions.is_3d);
             end = end->next)
            corners |= form_of(end->note) == SPVD_FORM_TEXEL && end->access.flags & ACCESS_WRITES
                           ? end->note->detail
                           : 0;
        for (struct placed_access *each = first;
             corners & SPVD_DETAIL_IS_FIRST && corners & SPVD_DETAIL_IS_LAST && each != end;
             each = each->next)
            each->access.flags &= ~(uint32_t)ACCESS_IS_PARTIAL;
    }
}

bool touches_read(struct state *state, const struct timeline *timeline, struct batch *batch)
{
    uint32_t left;
    memcpy(&left, batch->notes->bytes, sizeof(left));
    uint32_t count = MIN(left, batch->note_capacity);
    struct spvd_access_note *notes = spvd_arena_alloc(&batch->arena, count + 1, sizeof(*notes));
    count = notes ? count : 0;
    if (count < left)
        count_unchecked(UNCHECKED_DETAILS,
                        "a shader found no room to note an access, with any hazard of it",
                        left - count);
    if (count == 0)
        return left == 0;
    memcpy(notes, batch->notes->bytes + sizeof(*notes), count * sizeof(*notes));
    qsort(notes, count, sizeof(*notes), compare_notes);

    struct placed_access **link = &batch->touches;
    pthread_mutex_lock(&state->lock);
    for (uint32_t i = 0; i < count; i++)
        if ((*link = read_note(state, timeline, batch, &notes[i])))
            link = &(*link)->next;
    find_whole_layers(state, batch->touches);
    pthread_mutex_unlock(&state->lock);
    return count == left;
}
