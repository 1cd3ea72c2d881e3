#include <spvd/shim.h>
#include <stdbool.h>
#include <stdlib.h>

#include "common/macros.h"

/* These keep a block under 2 GiB, and so within a 32-bit size_t. */
#define MAX_ENTRIES (1u << 27)
#define MAX_BINDINGS (1u << 20)
#define NOT_A_CANDIDATE (SPVD_NO_FALLBACK - 1)

struct element_state {
    uint32_t state;
    uint32_t next_candidate;
};

struct binding_state {
    struct spvd_binding layout;
    uint32_t count;
    uint32_t first_entry;
    /* The top of a stack that holds every usable descriptor. Others stay on it until they surface,
     * which makes a write cost constant time on average. */
    uint32_t fallback;
};

struct spvd_set {
    struct spvd_binding_state *memory;
    struct element_state *descriptors;
    uint32_t entry_count;
    uint32_t binding_count;
    struct binding_state bindings[];
};

static int compare_bindings(const void *a, const void *b)
{
    uint32_t left = ((const struct binding_state *)a)->layout.binding;
    uint32_t right = ((const struct binding_state *)b)->layout.binding;
    return (left > right) - (left < right);
}

static struct binding_state *find_binding(const struct spvd_set *set, uint32_t number,
                                          uint32_t index)
{
    if (!set)
        return NULL;
    struct binding_state key = { .layout.binding = number };
    struct binding_state *binding =
        bsearch(&key, set->bindings, set->binding_count, sizeof(key), compare_bindings);
    return binding && index < binding->count ? binding : NULL;
}

static int lay_out_bindings(struct spvd_set *set, uint32_t variable_count)
{
    qsort(set->bindings, set->binding_count, sizeof(*set->bindings), compare_bindings);
    for (uint32_t i = 0; i < set->binding_count; i++) {
        struct binding_state *binding = &set->bindings[i];
        if (i > 0 && compare_bindings(binding - 1, binding) == 0)
            return SPVD_ERROR_ARGUMENT;

        uint32_t entries = spvd_binding_entries(&binding->layout);
        if (binding->layout.flags & SPVD_BINDING_VARIABLE_COUNT)
            binding->layout.count = MIN(binding->layout.count, variable_count);
        binding->count = spvd_binding_entries(&binding->layout);
        if (i + 1 == set->binding_count)
            entries = MAX(binding->count, 1);
        if (entries > MAX_ENTRIES - set->entry_count)
            return SPVD_ERROR_LIMIT;

        binding->first_entry = set->entry_count;
        binding->fallback = SPVD_NO_FALLBACK;
        set->entry_count += entries;
    }
    return SPVD_OK;
}

static void start_descriptors(struct spvd_set *set)
{
    for (uint32_t i = 0; i < set->entry_count; i++)
        set->descriptors[i] = (struct element_state){ SPVD_STATE_UNWRITTEN, NOT_A_CANDIDATE };

    for (uint32_t i = 0; i < set->binding_count; i++) {
        const struct binding_state *binding = &set->bindings[i];
        const struct spvd_binding *layout = &binding->layout;
        if (layout->type == SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK)
            spvd_set_write(set, layout->binding, 0, spvd_state_sized(layout->count));
        else if (layout->flags & SPVD_BINDING_OPAQUE)
            for (uint32_t index = 0; index < binding->count; index++)
                set->descriptors[binding->first_entry + index].state = SPVD_STATE_UNLIMITED;
    }
}

int spvd_set_create(const struct spvd_binding *bindings, size_t binding_count, uint32_t set_index,
                    uint32_t variable_count, struct spvd_set **out)
{
    if (!out || (!bindings && binding_count > 0))
        return SPVD_ERROR_ARGUMENT;
    size_t own_count = 0;
    for (size_t i = 0; i < binding_count; i++)
        own_count += bindings[i].set == set_index;
    if (own_count > MAX_BINDINGS)
        return SPVD_ERROR_LIMIT;

    struct spvd_set *set = calloc(1, sizeof(*set) + own_count * sizeof(*set->bindings));
    if (!set)
        return SPVD_ERROR_MEMORY;
    for (size_t i = 0; i < binding_count; i++)
        if (bindings[i].set == set_index)
            set->bindings[set->binding_count++].layout = bindings[i];

    int status = lay_out_bindings(set, variable_count);
    if (status < 0)
        goto fail;
    set->descriptors = malloc(MAX(set->entry_count, 1) * sizeof(*set->descriptors));
    if (!set->descriptors) {
        status = SPVD_ERROR_MEMORY;
        goto fail;
    }
    start_descriptors(set);
    *out = set;
    return SPVD_OK;
fail:
    spvd_set_destroy(set);
    return status;
}

void spvd_set_destroy(struct spvd_set *set)
{
    if (set)
        free(set->descriptors);
    free(set);
}

size_t spvd_set_size(const struct spvd_set *set)
{
    return set->binding_count * sizeof(struct spvd_binding_state) +
           set->entry_count * sizeof(struct spvd_descriptor_state);
}

static struct spvd_descriptor_state *attached_entries(const struct spvd_set *set)
{
    return (struct spvd_descriptor_state *)(set->memory + set->binding_count);
}

void spvd_set_attach(struct spvd_set *set, void *memory)
{
    set->memory = memory;
    if (!memory)
        return;
    for (uint32_t i = 0; i < set->binding_count; i++) {
        const struct binding_state *binding = &set->bindings[i];
        set->memory[i] = (struct spvd_binding_state){ binding->count, binding->fallback };
    }
    struct spvd_descriptor_state *entries = attached_entries(set);
    for (uint32_t i = 0; i < set->entry_count; i++)
        entries[i] = (struct spvd_descriptor_state){ .state = set->descriptors[i].state };
}

static bool is_usable(const struct element_state *descriptor)
{
    return descriptor->state > SPVD_STATE_DESTROYED;
}

/* A mutable descriptor may be of another type than the access, and an opaque one may be garbage. */
static bool may_have_fallback(const struct spvd_binding *layout)
{
    return layout->type != SPVD_DESCRIPTOR_MUTABLE && !(layout->flags & SPVD_BINDING_OPAQUE);
}

static void update_fallback(struct binding_state *binding, struct element_state *descriptors,
                            uint32_t index)
{
    if (is_usable(&descriptors[index]) && descriptors[index].next_candidate == NOT_A_CANDIDATE) {
        descriptors[index].next_candidate = binding->fallback;
        binding->fallback = index;
    }
    while (binding->fallback != SPVD_NO_FALLBACK && !is_usable(&descriptors[binding->fallback])) {
        struct element_state *top = &descriptors[binding->fallback];
        binding->fallback = top->next_candidate;
        top->next_candidate = NOT_A_CANDIDATE;
    }
}

int spvd_set_write(struct spvd_set *set, uint32_t binding_number, uint32_t index, uint32_t state)
{
    struct binding_state *binding = find_binding(set, binding_number, index);
    if (!binding)
        return SPVD_ERROR_ARGUMENT;
    /* The old state would hide the mistake from a caller that ignores the status. */
    bool is_refused = state == SPVD_STATE_OUT_OF_RANGE;
    if (is_refused)
        state = SPVD_STATE_UNWRITTEN;

    struct element_state *descriptors = set->descriptors + binding->first_entry;
    uint32_t old_fallback = binding->fallback;
    descriptors[index].state = state;
    if (may_have_fallback(&binding->layout))
        update_fallback(binding, descriptors, index);

    if (set->memory) {
        attached_entries(set)[binding->first_entry + index] =
            (struct spvd_descriptor_state){ .state = state };
        if (binding->fallback != old_fallback)
            set->memory[binding - set->bindings].fallback = binding->fallback;
    }
    return is_refused ? SPVD_ERROR_ARGUMENT : SPVD_OK;
}

uint32_t spvd_set_read(const struct spvd_set *set, uint32_t binding_number, uint32_t index)
{
    const struct binding_state *binding = find_binding(set, binding_number, index);
    return binding ? set->descriptors[binding->first_entry + index].state : SPVD_STATE_OUT_OF_RANGE;
}
