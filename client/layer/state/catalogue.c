#include "catalogue.h"

#include "buffer_ranges.h"
#include "client/layer/report/unchecked.h"
#include "client/layer/vk/formats.h"
#include "common/macros.h"
#include "views.h"

#include <spvd/heaps.h>
#include <stdlib.h>

struct entry {
    struct use resource, sampler;
    /* The entry's own, which rests on its resource without being among the users. Or NULL. */
    struct resource *view;
    uint64_t address;
    uint32_t number, state, lacked_traits;
};

struct catalogue {
    struct descriptor_owner owner, sampler_owner;
    struct state *state;
    bool was_needed;
    struct spvd_catalogue *keys; /* NULL until then, and if memory ran out */
    struct block *block, *side_tables[SIDE_TABLES];
    struct descriptor_stacks *stacks; /* by entry under --stacks, or NULL */
    struct entry *entries[SPVD_CATALOGUE_ENTRIES(CATALOGUE_ORDER)];
};

static void publish(const struct catalogue *catalogue, const struct entry *entry)
{
    const struct resource *resource = entry->view ? entry->view : entry->resource.resource;
    const uint64_t offset =
        resource && resource->object.kind == OBJECT_BUFFER ? entry->address - resource->address : 0;
    const uint64_t place = resource ? place_after(resource->place, offset) : SPVD_PLACE_UNKNOWN;
    side_tables_write(catalogue->side_tables, entry->number,
                      &(struct side_entry){ resource, place, entry->state, entry->lacked_traits });
}

static void rest_on(struct entry *entry, struct resource *resource)
{
    use_point_at(&entry->resource, resource);
    if (entry->view)
        entry->view->parent.resource = resource;
    if (entry->view && entry->address && resource)
        entry->view->details.texels.offset = entry->address - resource->address;
}

static void remove_entry(struct catalogue *catalogue, uint32_t number)
{
    struct entry *entry = catalogue->entries[number];
    if (!entry)
        return;
    use_point_at(&entry->resource, NULL);
    use_point_at(&entry->sampler, NULL);
    free(entry->view);
    free(entry);
    catalogue->entries[number] = NULL;
}

static void lose(struct catalogue *catalogue, struct entry *entry)
{
    struct resource *heir = buffer_holding(catalogue->state, entry->address);
    if (heir) {
        rest_on(entry, heir);
        publish(catalogue, entry);
    } else {
        if (catalogue->stacks)
            catalogue->stacks[entry->number].resource = catalogue->state->ending;
        spvd_catalogue_retire(catalogue->keys, entry->number);
        remove_entry(catalogue, entry->number);
    }
}

static bool lose_resource(const struct use *use)
{
    lose(CONTAINER_OF(use->owner, struct catalogue, owner),
         CONTAINER_OF(use, struct entry, resource));
    return false;
}

static bool lose_sampler(const struct use *use)
{
    lose(CONTAINER_OF(use->owner, struct catalogue, sampler_owner),
         CONTAINER_OF(use, struct entry, sampler));
    return false;
}

static void publish_null(const struct catalogue *catalogue, uint32_t number)
{
    side_tables_write(catalogue->side_tables, number,
                      &(struct side_entry){ .place = SPVD_PLACE_NOWHERE });
    if (catalogue->stacks)
        catalogue->stacks[number] = (struct descriptor_stacks){ 0 };
}

struct catalogue *catalogue_create(struct state *state)
{
    struct catalogue *catalogue = calloc(1, sizeof(*catalogue));
    if (!catalogue)
        return NULL;
    catalogue->owner.lose = lose_resource;
    catalogue->sampler_owner.lose = lose_sampler;
    catalogue->state = state;
    return catalogue;
}

/* Many programs enable the extensions and never use them, so the memory waits for the first use.
 * There is no second try, as the catalogue would then lack the descriptors in between. */
static bool provide_memory(struct catalogue *catalogue)
{
    if (catalogue->was_needed)
        return catalogue->keys;
    struct state *state = catalogue->state;
    catalogue->was_needed = true;
    catalogue->block = heap_alloc(&state->inputs, SPVD_CATALOGUE_SIZE(CATALOGUE_ORDER));
    if (!catalogue->block ||
        spvd_catalogue_create(CATALOGUE_ORDER, catalogue->block->bytes, &catalogue->keys) < 0) {
        heap_free(&state->inputs, catalogue->block);
        count_unchecked(UNCHECKED_DETAILS, "there was no memory for the catalogue of descriptors",
                        1);
        return false;
    }
    side_tables_create(state, catalogue->side_tables, ARRAY_LEN(catalogue->entries));
    if (settings.shows_stacks)
        catalogue->stacks = calloc(ARRAY_LEN(catalogue->entries), sizeof(*catalogue->stacks));
    publish_null(catalogue, SPVD_ENTRY_ABSENT);
    return true;
}

void catalogue_destroy(struct catalogue *catalogue)
{
    for (uint32_t i = 0; catalogue && catalogue->keys && i < ARRAY_LEN(catalogue->entries); i++)
        remove_entry(catalogue, i);
    spvd_catalogue_destroy(catalogue ? catalogue->keys : NULL);
    free(catalogue ? catalogue->stacks : NULL);
    free(catalogue);
}

uint64_t catalogue_address(struct catalogue *catalogue)
{
    return provide_memory(catalogue) ? catalogue->block->address : 0;
}

uint64_t catalogue_side_table(const struct catalogue *catalogue, enum side_table which)
{
    return catalogue->side_tables[which] ? catalogue->side_tables[which]->address : 0;
}

/* From now on those bytes pass every check. */
static void pin(struct catalogue *catalogue, uint32_t number, const char *reason)
{
    count_unchecked(UNCHECKED_DETAILS, reason, 1);
    spvd_catalogue_pin(catalogue->keys, number);
    remove_entry(catalogue, number);
    side_tables_write(catalogue->side_tables, number,
                      &(struct side_entry){ .place = SPVD_PLACE_UNKNOWN });
}

/* False if memory ran out. */
static bool take_view(struct entry *entry, const struct resource *model)
{
    if (!(entry->view = calloc(1, sizeof(*entry->view))))
        return false;
    resource_take_model(entry->view, model);
    entry->view->object.kind = model->object.kind;
    return true;
}

static bool start_entry(struct catalogue *catalogue, uint32_t number, uint32_t state,
                        const struct descriptor_source *source)
{
    struct entry *entry = catalogue->entries[number] = calloc(1, sizeof(*entry));
    if (!entry)
        return false;
    *entry = (struct entry){ .resource.owner = &catalogue->owner,
                             .sampler.owner = &catalogue->sampler_owner,
                             .address = source->address,
                             .number = number,
                             .state = state };
    struct resource *buffer = buffer_holding(catalogue->state, source->address), texels;
    const struct resource *view = source->view;
    if (buffer && source->format) {
        texels = buffer_view_model(buffer, source->format, source->address - buffer->address,
                                   source->size);
        view = &texels;
    }
    if (view && !take_view(entry, view))
        return false;
    rest_on(entry, buffer ? buffer : source->resource);
    use_point_at(&entry->sampler, source->sampler);
    if (catalogue->stacks)
        catalogue->stacks[number] =
            (struct descriptor_stacks){ stack_capture(),
                                        lifetime_of(entry->resource.resource
                                                        ? viewed_by(entry->resource.resource)
                                                        : source->sampler) };
    entry->lacked_traits =
        traits_lacked_by(view ? view : source->resource, source->sampler) | source->lacked_traits;
    publish(catalogue, entry);
    return true;
}

/* A driver may give equal bytes to several views of an image, or to several samplers. The entry
 * then outlives them, and lacks only what they all lack. False if they cannot be merged. */
static bool merge_entry(struct catalogue *catalogue, struct entry *entry, uint32_t state,
                        const struct descriptor_source *source)
{
    struct resource *known = entry->resource.resource;
    if (entry->address != source->address ||
        (!entry->address && viewed_by(known) != viewed_by(source->resource)))
        return false;
    if (!entry->address && !entry->view && known != source->resource) {
        if (!take_view(entry, known))
            return false;
        rest_on(entry, viewed_by(known));
    }
    if (entry->sampler.resource != source->sampler)
        use_point_at(&entry->sampler, NULL);
    const struct entry before = *entry;
    entry->state = MAX(entry->state, state);
    if (!entry->address)
        entry->lacked_traits &=
            traits_lacked_by(source->view ? source->view : source->resource, source->sampler) |
            source->lacked_traits;
    if (entry->state != before.state || entry->lacked_traits != before.lacked_traits)
        publish(catalogue, entry);
    return true;
}

static uint32_t state_of(const struct descriptor_source *source)
{
    const uint32_t unit = source->format ? format_texel_size(source->format) : 1;
    return descriptor_state_of(source->address && unit ? source->size / unit : 0);
}

void catalogue_add(struct catalogue *catalogue, const void *bytes, size_t size,
                   const struct descriptor_source *source)
{
    static const char ambiguous[] =
        "a descriptor's bytes stand for several resources, or for one that is not known";
    if (!provide_memory(catalogue))
        return;
    const bool is_null = !source->resource && !source->sampler && !source->lacked_traits &&
                         !source->address && !source->is_unknown;
    const uint32_t state = is_null ? gpu_null_state(catalogue->state->gpu) : state_of(source);
    uint32_t number;
    const int outcome = spvd_catalogue_add(
        catalogue->keys, bytes, size, is_null ? SPVD_DESCRIPTOR_MUTABLE : (uint32_t)source->type,
        state, &number);
    if (outcome == SPVD_ERROR_LIMIT) {
        count_unchecked(UNCHECKED_DETAILS,
                        "there are too many descriptors, so any bytes may pass for one", 1);
        side_tables_write(catalogue->side_tables, SPVD_ENTRY_ABSENT,
                          &(struct side_entry){ .place = SPVD_PLACE_UNKNOWN });
    }
    if (outcome < 0)
        return;
    struct entry *entry = catalogue->entries[number];
    if (outcome == SPVD_CATALOGUED_UNSURE || source->is_unknown ||
        (outcome == SPVD_CATALOGUED_AGAIN && is_null != !entry))
        pin(catalogue, number, ambiguous);
    else if (is_null)
        publish_null(catalogue, number);
    else if (!(entry ? merge_entry(catalogue, entry, state, source)
                     : start_entry(catalogue, number, state, source)))
        pin(catalogue, number, entry ? ambiguous : "the layer ran out of memory");
}

static const struct entry *entry_at(const struct catalogue *catalogue, uint32_t number)
{
    return catalogue && number < ARRAY_LEN(catalogue->entries) ? catalogue->entries[number] : NULL;
}

struct resource *catalogue_resource(const struct catalogue *catalogue, uint32_t entry)
{
    const struct entry *found = entry_at(catalogue, entry);
    return !found ? NULL : found->view ? found->view : found->resource.resource;
}

struct descriptor_stacks catalogue_stacks(const struct catalogue *catalogue, uint32_t entry)
{
    return catalogue && catalogue->stacks && entry < ARRAY_LEN(catalogue->entries)
               ? catalogue->stacks[entry]
               : (struct descriptor_stacks){ 0 };
}

const struct resource *catalogue_sampler(const struct catalogue *catalogue, uint32_t entry)
{
    const struct entry *found = entry_at(catalogue, entry);
    return found ? found->sampler.resource : NULL;
}
