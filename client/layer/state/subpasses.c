#include "subpasses.h"

#include "client/layer/vk/chain.h"
#include "client/layer/vk/formats.h"

#include <stdlib.h>
#include <string.h>

/* Beside those for colours: the two aspects of depth and stencil. */
enum { OTHER_USES = 2 };

/* The store of a read-only attachment changes no texel, though the specification calls it a write.
 */
bool attachment_use_judge(struct attachment_use *use, struct attachment_ops ops)
{
    use->writes = !layout_is_read_only(ops.layout, use->aspect) &&
                  (use->resolves || ops.load == VK_ATTACHMENT_LOAD_OP_CLEAR ||
                   ops.store != VK_ATTACHMENT_STORE_OP_NONE);
    use->is_unloaded = use->writes && !use->resolves && ops.load == VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    use->is_unstored = use->writes && ops.store == VK_ATTACHMENT_STORE_OP_DONT_CARE;
    return use->writes || ops.load == VK_ATTACHMENT_LOAD_OP_LOAD;
}

struct interval attachment_layers(uint32_t layer_count, uint32_t view_mask)
{
    if (!view_mask)
        return interval_of(0, layer_count);
    const uint32_t first = (uint32_t)__builtin_ctz(view_mask);
    return interval_of(first, (uint32_t)__builtin_ctzll(~(uint64_t)(view_mask >> first)));
}

/* The load takes place in the first subpass that refers to the attachment, and is a write unless it
 * keeps the contents. */
static void add_use(struct subpasses *out, struct attachment_use use, struct attachment_ops ops)
{
    use.is_first = true;
    for (uint32_t i = 0; i < out->use_count; i++)
        use.is_first &= out->uses[i].attachment != use.attachment ||
                        out->uses[i].aspect != use.aspect || out->uses[i].is_idle;
    use.is_idle = !attachment_use_judge(&use, ops);
    const bool overwrites =
        ops.load == VK_ATTACHMENT_LOAD_OP_CLEAR || ops.load == VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    use.always_writes = use.resolves || (use.writes && overwrites && use.is_first &&
                                         !transitions_precede(&out->transitions, use.subpass,
                                                              use.attachment, use.aspect));
    out->uses[out->use_count++] = use;
}

static bool make_room(struct subpasses *out, size_t uses, uint32_t dependencies,
                      uint32_t attachments, uint32_t subpasses)
{
    *out =
        (struct subpasses){ .uses = calloc(uses + 1, sizeof(*out->uses)),
                            .dependencies = calloc(dependencies + 1, sizeof(*out->dependencies)) };
    if (transitions_init(&out->transitions, attachments, subpasses) && out->uses &&
        out->dependencies)
        return true;
    subpasses_finish(out);
    return false;
}

static void add_dependency(struct subpasses *out, uint32_t from, uint32_t to, struct masks masks)
{
    const uint64_t writes =
        ACCESS(SHADER_STORAGE_WRITE) | VK_ACCESS_2_TRANSFORM_FEEDBACK_WRITE_BIT_EXT;
    const uint64_t reads =
        ACCESS(INDIRECT_COMMAND_READ) | VK_ACCESS_2_CONDITIONAL_RENDERING_READ_BIT_EXT;
    out->hands_on_arguments |=
        from != to && from != VK_SUBPASS_EXTERNAL && to != VK_SUBPASS_EXTERNAL &&
        accesses_named(masks.src_accesses) & writes && accesses_named(masks.dst_accesses) & reads;
    out->dependencies[out->dependency_count++] = (struct subpass_dependency){ from, to, masks };
}

static struct layout_pair layouts_of_reference(VkImageLayout layout, const void *chain)
{
    const VkAttachmentReferenceStencilLayout *stencil =
        chain_find(chain, VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_STENCIL_LAYOUT);
    return (struct layout_pair){ layout, stencil ? stencil->stencilLayout : layout };
}

static struct layout_pair outer_layouts(VkImageLayout layout, const void *chain, bool is_final)
{
    const VkAttachmentDescriptionStencilLayout *stencil =
        chain_find(chain, VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_STENCIL_LAYOUT);
    if (!stencil)
        return (struct layout_pair){ layout, layout };
    return (struct layout_pair){ layout, is_final ? stencil->stencilFinalLayout
                                                  : stencil->stencilInitialLayout };
}

static const void *chain_of(const void *structure)
{
    return ((const VkBaseInStructure *)structure)->pNext;
}

static const void *no_chain(const void *structure)
{
    (void)structure;
    return NULL;
}

/* The two versions of the create info differ only in their types, and the first has no chains. */
#define CHAIN_OF(structure)                                                                        \
    _Generic((structure), \
        const VkAttachmentDescription *: no_chain, \
        const VkAttachmentReference *: no_chain, \
        const VkSubpassDescription *: no_chain, \
        default: chain_of)(structure)
#define LAYOUTS_OF(reference) layouts_of_reference((reference)->layout, CHAIN_OF(reference))

#define ADD_USE(reference, own_aspect, load_op, store_op, is_resolve)                              \
    if ((reference)->attachment < info->attachmentCount &&                                         \
        format_aspects(info->pAttachments[(reference)->attachment].format) & (own_aspect))         \
    add_use(out,                                                                                   \
            (struct attachment_use){ .subpass = i,                                                 \
                                     .attachment = (reference)->attachment,                        \
                                     .view_mask = view_mask,                                       \
                                     .aspect = (own_aspect),                                       \
                                     .resolves = (is_resolve) },                                   \
            (struct attachment_ops){ info->pAttachments[(reference)->attachment].load_op,          \
                                     info->pAttachments[(reference)->attachment].store_op,         \
                                     (own_aspect) == VK_IMAGE_ASPECT_STENCIL_BIT                   \
                                         ? LAYOUTS_OF(reference).stencil                           \
                                         : (reference)->layout })

#define ADD_LAYOUTS(references, count)                                                             \
    for (uint32_t k = 0; (references) && k < (count); k++)                                         \
    transitions_refer(&out->transitions, i, view_mask, (references)[k].attachment,                 \
                      LAYOUTS_OF(&(references)[k]))

static void add_chained_layouts(struct subpasses *out, uint32_t i, uint32_t view_mask,
                                const void *chain)
{
    const VkSubpassDescriptionDepthStencilResolve *resolve =
        chain_find(chain, VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
    const VkFragmentShadingRateAttachmentInfoKHR *rate =
        chain_find(chain, VK_STRUCTURE_TYPE_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR);
    const VkAttachmentReference2 *resolved =
        resolve ? resolve->pDepthStencilResolveAttachment : NULL;
    const VkAttachmentReference2 *rates = rate ? rate->pFragmentShadingRateAttachment : NULL;
    out->resolves_depth |= resolved && resolved->attachment != VK_ATTACHMENT_UNUSED;
    ADD_LAYOUTS(resolved, 1);
    ADD_LAYOUTS(rates, 1);
}

#define READ_USES(mask_of_subpass)                                                                 \
    size_t uses = 0;                                                                               \
    for (uint32_t i = 0; i < info->subpassCount; i++)                                              \
        uses += 2 * (size_t)info->pSubpasses[i].colorAttachmentCount + OTHER_USES;                 \
    if (!make_room(out, uses, info->dependencyCount, info->attachmentCount, info->subpassCount))   \
        return;                                                                                    \
    for (uint32_t i = 0; i < info->attachmentCount; i++) {                                         \
        const __typeof__(*info->pAttachments) *each = &info->pAttachments[i];                      \
        transitions_describe(&out->transitions, i, each->format, each->flags,                      \
                             outer_layouts(each->initialLayout, CHAIN_OF(each), false),            \
                             outer_layouts(each->finalLayout, CHAIN_OF(each), true));              \
    }                                                                                              \
    for (uint32_t i = 0; i < info->subpassCount; i++) {                                            \
        const __typeof__(*info->pSubpasses) *subpass = &info->pSubpasses[i];                       \
        const uint32_t view_mask = (mask_of_subpass);                                              \
        ADD_LAYOUTS(subpass->pInputAttachments, subpass->inputAttachmentCount);                    \
        ADD_LAYOUTS(subpass->pColorAttachments, subpass->colorAttachmentCount);                    \
        ADD_LAYOUTS(subpass->pResolveAttachments, subpass->colorAttachmentCount);                  \
        ADD_LAYOUTS(subpass->pDepthStencilAttachment, 1);                                          \
        add_chained_layouts(out, i, view_mask, CHAIN_OF(subpass));                                 \
        for (uint32_t k = 0; k < subpass->colorAttachmentCount; k++) {                             \
            ADD_USE(&subpass->pColorAttachments[k], VK_IMAGE_ASPECT_COLOR_BIT, loadOp, storeOp,    \
                    false);                                                                        \
            if (subpass->pResolveAttachments) {                                                    \
                ADD_USE(&subpass->pResolveAttachments[k], VK_IMAGE_ASPECT_COLOR_BIT, loadOp,       \
                        storeOp, true);                                                            \
            }                                                                                      \
        }                                                                                          \
        if (subpass->pDepthStencilAttachment) {                                                    \
            ADD_USE(subpass->pDepthStencilAttachment, VK_IMAGE_ASPECT_DEPTH_BIT, loadOp, storeOp,  \
                    false);                                                                        \
            ADD_USE(subpass->pDepthStencilAttachment, VK_IMAGE_ASPECT_STENCIL_BIT, stencilLoadOp,  \
                    stencilStoreOp, false);                                                        \
        }                                                                                          \
    }

void subpasses_read(struct subpasses *out, const VkRenderPassCreateInfo *info)
{
    const VkRenderPassMultiviewCreateInfo *views =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    READ_USES(views && i < views->subpassCount ? views->pViewMasks[i] : 0)
    for (uint32_t i = 0; i < info->dependencyCount; i++) {
        const VkSubpassDependency *each = &info->pDependencies[i];
        add_dependency(out, each->srcSubpass, each->dstSubpass, MASKS_OF(each));
    }
}

void subpasses_read2(struct subpasses *out, const VkRenderPassCreateInfo2 *info)
{
    READ_USES(subpass->viewMask)
    for (uint32_t i = 0; i < info->dependencyCount; i++) {
        const VkSubpassDependency2 *each = &info->pDependencies[i];
        const VkMemoryBarrier2 *wide = chain_find(each->pNext, VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
        add_dependency(out, each->srcSubpass, each->dstSubpass,
                       wide ? MASKS_OF(wide) : MASKS_OF(each));
    }
}

void subpasses_finish(struct subpasses *subpasses)
{
    free(subpasses->uses);
    free(subpasses->dependencies);
    transitions_finish(&subpasses->transitions);
    *subpasses = (struct subpasses){ 0 };
}

void framebuffer_add(struct state *state, VkFramebuffer handle, const VkFramebufferCreateInfo *info)
{
    const uint32_t count =
        info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT ? 0 : info->attachmentCount;
    struct framebuffer *framebuffer =
        object_new(OBJECT_FRAMEBUFFER, sizeof(*framebuffer) + count * sizeof(VkImageView), NULL);
    if (!framebuffer)
        return;
    framebuffer->layers = info->layers;
    framebuffer->view_count = count;
    if (count)
        memcpy(framebuffer->views, info->pAttachments, count * sizeof(VkImageView));
    state_add(state, framebuffer, KEY(handle));
}

const VkImageView *framebuffer_views(const struct framebuffer *framebuffer,
                                     const VkRenderPassBeginInfo *info, uint32_t *count)
{
    const VkRenderPassAttachmentBeginInfo *given =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
    const bool are_given = given && given->attachmentCount > 0;
    *count = are_given ? given->attachmentCount : framebuffer->view_count;
    return are_given ? given->pAttachments : framebuffer->views;
}
