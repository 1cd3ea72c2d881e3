#include "fragment_outputs.h"

#include "client/layer/state/resources.h"
#include "client/layer/vk/chain.h"

static VkFormat format_of(struct state *state, const VkRenderingAttachmentInfo *attachment)
{
    const struct resource *view = attachment && attachment->imageView
                                      ? FIND(state, OBJECT_IMAGE_VIEW, attachment->imageView)
                                      : NULL;
    return view ? view->format : VK_FORMAT_UNDEFINED;
}

void fragment_outputs_begin(struct fragment_outputs *outputs, struct state *state,
                            const VkRenderingInfo *info)
{
    outputs->rendering = (struct attachments){
        .has_depth = format_as_attachment(format_of(state, info->pDepthAttachment)).has_depth,
    };
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
        attachments_add_colour(&outputs->rendering, i,
                               format_of(state, &info->pColorAttachments[i]));
    outputs->has_locations = false;
}

void fragment_outputs_inherit(struct fragment_outputs *outputs,
                              const VkCommandBufferInheritanceInfo *info)
{
    const VkCommandBufferInheritanceRenderingInfo *formats =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    if (info->renderPass || !formats)
        return;
    outputs->rendering.has_depth = format_as_attachment(formats->depthAttachmentFormat).has_depth;
    for (uint32_t i = 0; i < formats->colorAttachmentCount; i++)
        attachments_add_colour(&outputs->rendering, i, formats->pColorAttachmentFormats[i]);
    fragment_outputs_locate(
        outputs, chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO));
}

void fragment_outputs_locate(struct fragment_outputs *outputs,
                             const VkRenderingAttachmentLocationInfo *info)
{
    outputs->has_locations = info && info->pColorAttachmentLocations;
    for (uint32_t i = 0; outputs->has_locations && i < SPVD_COLOUR_LOCATIONS; i++)
        outputs->locations[i] = i < info->colorAttachmentCount ? info->pColorAttachmentLocations[i]
                                                               : VK_ATTACHMENT_UNUSED;
}

static uint32_t by_location(const struct fragment_outputs *outputs, uint32_t colours)
{
    uint32_t moved = 0;
    for (uint32_t i = 0; i < SPVD_COLOUR_LOCATIONS; i++)
        moved |= colours_at(outputs->locations[i], colours >> 4 * i);
    return moved;
}

/* A test that always passes, and writes nothing, does not look at the depth. */
static bool looks_at_depth(struct draw_traits own, uint32_t dynamic_traits)
{
    uint32_t traits = own.fixed | (own.dynamic & dynamic_traits);
    return traits & TESTS_DEPTH && (traits & WRITES_DEPTH || !(traits & DEFEATS_PROBE));
}

void fragment_outputs_describe(const struct fragment_outputs *outputs,
                               const struct executable *owner, uint32_t dynamic_traits,
                               struct spvd_command_state *state)
{
    const struct colour_state *own = &owner->colours;
    const struct attachments *present = own->has_subpass ? &own->made_for : &outputs->rendering;
    uint32_t now[COLOUR_PIECES];
    for (uint32_t i = 0; i < COLOUR_PIECES; i++)
        now[i] = own->dynamic >> i & 1 ? outputs->colours[i] : own->fixed[i];
    uint32_t dropped = now[COLOURS_DISABLED] | now[COLOURS_UNDER_LOGIC_OP] |
                       now[COLOURS_SET_TO_ONE] |
                       (now[COLOURS_BLENDED] & now[COLOURS_IGNORED_IF_BLENDED]);
    uint32_t consumed =
        own->made_for.colours & present->colours & now[COLOURS_IN_WRITE_MASK] & ~dropped;
    /* A blend may bring a great colour back into range. */
    uint32_t halves = consumed & present->halves & ~now[COLOURS_BLENDED];
    bool is_moved = !own->has_subpass && outputs->has_locations;
    state->consumed_colours = is_moved ? by_location(outputs, consumed) : consumed;
    state->half_colours = is_moved ? by_location(outputs, halves) : halves;
    state->consumes_depth = own->made_for.has_depth && present->has_depth &&
                            looks_at_depth(owner->variants.traits, dynamic_traits);
}
