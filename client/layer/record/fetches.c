#include "fetches.h"

#include "client/layer/report/unchecked.h"
#include "client/run/settings.h"
#include "common/macros.h"

struct fetches *fetches_edit(struct command_buffer *commands)
{
    if ((settings.finds_hazards || settings.checks_draws) && !commands->fetches)
        commands->fetches = command_buffer_allocate(commands, sizeof(struct fetches));
    if (commands->fetches)
        commands->fetches->places.layout = commands->fetches->limits.layout = NULL;
    return commands->fetches;
}

/* NULL if the action fetches no vertices. */
static const struct vertex_layout *layout_in_use(const struct command_buffer *commands,
                                                 const struct bind_point *point,
                                                 const struct action *action)
{
    const struct vertex_layout *layout = point->executable->vertex_layout;
    if (!commands->fetches || point != &commands->bindings.points[POINT_GRAPHICS])
        return NULL;
    return action->of_shader_objects || (layout && layout->is_dynamic) ? &commands->fetches->dynamic
                                                                       : layout;
}

static uint32_t stride_of(const struct fetches *fetches, const struct vertex_layout *layout,
                          uint32_t binding)
{
    return (layout->has_dynamic_strides ? &fetches->dynamic : layout)->strides[binding];
}

static void publish(struct command_buffer *commands, struct published_inputs *out,
                    const struct vertex_layout *layout, const void *table, size_t size)
{
    uint64_t *handles = command_buffer_allocate(commands, SPVD_VERTEX_LOCATIONS * sizeof(*handles));
    *out = (struct published_inputs){ layout, command_buffer_publish(commands, table, size).address,
                                      handles, 0 };
    for (uint32_t i = 0; handles && i < SPVD_VERTEX_LOCATIONS; i++) {
        const struct bound_buffer *bound =
            &commands->fetches->vertices[layout->attributes[i].binding];
        handles[i] = KEY(bound->range.handle);
        out->null_inputs |= (uint32_t)bound->is_null << i;
    }
}

static struct spvd_vertex_input place_of_input(struct command_buffer *commands,
                                               const struct vertex_layout *layout,
                                               uint32_t location)
{
    const struct vertex_attribute attribute = layout->attributes[location];
    const struct buffer_range *bound = &commands->fetches->vertices[attribute.binding].range;
    const struct resource *buffer =
        attribute.size ? FIND(commands->recorder->state, OBJECT_BUFFER, bound->handle) : NULL;
    if (!buffer || !buffer->place)
        return (struct spvd_vertex_input){ 0 };
    const struct region region = region_of_buffer(buffer, bound->offset, bound->size);
    const uint32_t stride = stride_of(commands->fetches, layout, attribute.binding);
    const uint64_t first = MIN(region.first + attribute.offset, region.end);
    if (layout->divisors[attribute.binding] != 1 || stride > UINT16_MAX) {
        count_unchecked(UNCHECKED_DETAILS,
                        "a vertex input has a divisor or a huge stride, and is not followed", 1);
        return (struct spvd_vertex_input){ 0 };
    }
    return (struct spvd_vertex_input){ first, (uint32_t)MIN(region.end - first, UINT32_MAX),
                                       (uint16_t)stride, attribute.size,
                                       layout->rates[attribute.binding] == SPVD_RATE_INSTANCE };
}

uint64_t fetches_publish(struct command_buffer *commands, const struct bind_point *point,
                         struct action *action)
{
    const struct vertex_layout *layout = layout_in_use(commands, point, action);
    if (!layout)
        return 0;
    struct published_inputs *published = &commands->fetches->places;
    if (published->layout != layout) {
        struct spvd_vertex_input inputs[SPVD_VERTEX_LOCATIONS];
        for (uint32_t i = 0; i < SPVD_VERTEX_LOCATIONS; i++)
            inputs[i] = place_of_input(commands, layout, i);
        publish(commands, published, layout, inputs, sizeof(inputs));
    }
    action->vertex_buffers = published->handles;
    return published->address;
}

/* An instance fetches the element first + (instance - first) / divisor. An indirect draw's first
 * instance is taken for 0, which allows the most. */
static uint64_t instances_within(const struct command_buffer *commands, uint64_t elements,
                                 uint32_t divisor)
{
    const struct arguments *arguments = &commands->arguments;
    if (arguments->is_indirect && commands->bindings.target.gpu->rules.allows_first_instance)
        count_unchecked(
            UNCHECKED_DETAILS,
            "an indirect draw's inputs with a divisor are bounded as if from instance 0", 1);
    const uint64_t first = MIN(arguments->first_instance, elements);
    return first < elements && divisor == 0 ? UINT32_MAX : first + (elements - first) * divisor;
}

static struct spvd_vertex_limit limit_of_input(const struct command_buffer *commands,
                                               const struct vertex_layout *layout,
                                               uint32_t location)
{
    const struct vertex_attribute attribute = layout->attributes[location];
    const struct bound_buffer *bound = &commands->fetches->vertices[attribute.binding];
    const uint32_t stride = stride_of(commands->fetches, layout, attribute.binding);
    if (!attribute.size || stride == 0 || !bound_buffer_is_known(bound))
        return (struct spvd_vertex_limit){ SPVD_RATE_UNCHECKED, 0 };
    uint64_t count =
        buffer_range_entries(&bound->range, (uint64_t)attribute.offset + attribute.size, stride);
    if (layout->divisors[attribute.binding] != 1)
        count = instances_within(commands, count, layout->divisors[attribute.binding]);
    return (struct spvd_vertex_limit){ layout->rates[attribute.binding],
                                       (uint32_t)MIN(count, UINT32_MAX) };
}

uint64_t fetches_publish_limits(struct command_buffer *commands, const struct bind_point *point,
                                struct action *action)
{
    const struct vertex_layout *layout = layout_in_use(commands, point, action);
    if (!layout)
        return 0;
    struct published_inputs *published = &commands->fetches->limits;
    if (published->layout != layout) {
        struct spvd_command_limits limits = { .all_mesh_groups = 0 };
        bool depends_on_draw = false;
        for (uint32_t i = 0; i < SPVD_VERTEX_LOCATIONS; i++) {
            limits.inputs[i] = limit_of_input(commands, layout, i);
            depends_on_draw |=
                limits.inputs[i].rate && layout->divisors[layout->attributes[i].binding] != 1;
        }
        publish(commands, published, layout, &limits, sizeof(limits));
        published->layout = depends_on_draw ? NULL : layout;
    }
    const uint32_t robustness = bind_point_stages(point).vertex_robustness;
    const bool is_robust = robustness == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT
                               ? commands->bindings.target.gpu->rules.has_robust_vertices
                               : robustness != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT;
    action->vertex_buffers = published->handles;
    action->robust_inputs = is_robust ? UINT32_MAX : published->null_inputs;
    return published->address;
}
