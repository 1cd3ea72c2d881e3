#include "fetches.h"

#include "client/layer/report/unchecked.h"
#include "client/run/settings.h"
#include "common/macros.h"

#include <string.h>

struct fetches *fetches_edit(struct command_buffer *commands)
{
    if (settings.finds_hazards && !commands->fetches)
        commands->fetches = steps_allocate(commands, sizeof(struct fetches));
    if (commands->fetches)
        commands->fetches->published_for = NULL;
    return commands->fetches;
}

static struct spvd_vertex_input describe_input(struct command_buffer *commands,
                                               const struct vertex_layout *layout,
                                               uint32_t location)
{
    const struct fetches *fetches = commands->fetches;
    const struct vertex_attribute attribute = layout->attributes[location];
    const struct bound_buffer *bound = &fetches->vertices[attribute.binding];
    const struct resource *buffer =
        attribute.size ? FIND(commands->recorder->state, OBJECT_BUFFER, bound->handle) : NULL;
    if (!buffer || !buffer->place)
        return (struct spvd_vertex_input){ 0 };
    const struct region region = region_of_buffer(buffer, bound->offset, bound->size);
    const uint32_t stride =
        (layout->has_dynamic_strides ? &fetches->dynamic : layout)->strides[attribute.binding];
    const uint64_t first = MIN(region.first + attribute.offset, region.end);
    if (layout->rates[attribute.binding] == RATE_UNKNOWN || stride > UINT16_MAX) {
        count_unchecked(UNCHECKED_DETAILS,
                        "a vertex input has a divisor or a huge stride, and is not followed", 1);
        return (struct spvd_vertex_input){ 0 };
    }
    return (struct spvd_vertex_input){ first, (uint32_t)MIN(region.end - first, UINT32_MAX),
                                       (uint16_t)stride, attribute.size,
                                       layout->rates[attribute.binding] == RATE_INSTANCE };
}

static void publish(struct command_buffer *commands, const struct vertex_layout *layout)
{
    struct fetches *fetches = commands->fetches;
    struct spvd_vertex_input inputs[SPVD_VERTEX_LOCATIONS];
    uint64_t *handles = steps_allocate(commands, SPVD_VERTEX_LOCATIONS * sizeof(*handles));
    struct span span =
        recording_allocate(commands->recording, sizeof(inputs), SPVD_BLOCK_ALIGNMENT);
    fetches->published = handles && span.bytes ? span.address : 0;
    fetches->published_handles = handles;
    fetches->published_for = layout;
    if (!fetches->published)
        return;
    for (uint32_t i = 0; i < SPVD_VERTEX_LOCATIONS; i++) {
        inputs[i] = describe_input(commands, layout, i);
        handles[i] = KEY(fetches->vertices[layout->attributes[i].binding].handle);
    }
    memcpy(span.bytes, inputs, sizeof(inputs));
}

uint64_t fetches_publish(struct command_buffer *commands, const struct bind_point *point,
                         struct action *action)
{
    const struct fetches *fetches = commands->fetches;
    const struct vertex_layout *layout = point->executable->vertex_layout;
    if (!fetches || point != &commands->bindings.points[POINT_GRAPHICS])
        return 0;
    if (action->of_shader_objects || (layout && layout->is_dynamic))
        layout = &fetches->dynamic;
    if (!layout)
        return 0;
    if (fetches->published_for != layout)
        publish(commands, layout);
    action->vertex_buffers = fetches->published_handles;
    return fetches->published;
}

void fetches_read_indices(struct command_buffer *commands, uint32_t first, uint32_t count)
{
    const struct fetches *fetches = commands->fetches;
    if (!fetches)
        return;
    const struct bound_buffer *bound = &fetches->indices;
    const uint64_t skipped = MIN((uint64_t)first * fetches->index_size, bound->size);
    const uint64_t size = count == UINT32_MAX ? UINT64_MAX : (uint64_t)count * fetches->index_size;
    steps_touch_buffer(commands, bound->handle, bound->offset + skipped,
                       MIN(size, bound->size - skipped),
                       (struct usage){ STAGE(INDEX_INPUT), ACCESS(INDEX_READ),
                                       count == UINT32_MAX ? ACCESS_SOME_BYTES : 0 });
}
