/* How the subpasses of a render pass use their attachments, and what orders them. Only `hazard`,
 * `uninit` and `draw` keep these, and framebuffers. */
#ifndef SPVD_LAYER_STATE_SUBPASSES_H
#define SPVD_LAYER_STATE_SUBPASSES_H

#include "accesses.h"
#include "transitions.h"

/* One aspect of one attachment. */
struct attachment_use {
    uint32_t subpass, attachment;
    uint32_t view_mask;
    VkImageAspectFlags aspect;
    bool writes, resolves;
    bool is_unloaded, is_unstored; /* its load or its store leaves it undefined */
    bool is_first;                 /* no earlier subpass has it, unless idly */
    bool is_idle;                  /* it may leave the attachment alone */
    bool always_writes;            /* in this subpass, whatever is drawn */
};

struct attachment_ops {
    VkAttachmentLoadOp load;
    VkAttachmentStoreOp store;
    VkImageLayout layout;
};

/* Sets what it writes and discards, and returns false if it may leave the attachment alone. */
bool attachment_use_judge(struct attachment_use *use, struct attachment_ops ops);

/* The layers of its view that are drawn to: of the views in a mask, those up to its first gap. */
struct interval attachment_layers(uint32_t layer_count, uint32_t view_mask);

struct subpass_dependency {
    uint32_t from, to; /* either may be VK_SUBPASS_EXTERNAL */
    struct masks masks;
};

struct subpasses {
    struct attachment_use *uses;
    struct subpass_dependency *dependencies;
    struct transitions transitions;
    uint32_t use_count, dependency_count;
    bool resolves_depth;     /* or stencil, which is not among the uses */
    bool hands_on_arguments; /* a subpass may write the indirect arguments of a later one */
};

/* These leave it empty if memory ran out. */
void subpasses_read(struct subpasses *out, const VkRenderPassCreateInfo *info);
void subpasses_read2(struct subpasses *out, const VkRenderPassCreateInfo2 *info);
void subpasses_finish(struct subpasses *subpasses);

struct framebuffer {
    struct object object;
    uint32_t layers, view_count;
    VkImageView views[];
};
void framebuffer_add(struct state *state, VkFramebuffer handle,
                     const VkFramebufferCreateInfo *info);
/* Its own, or those that an instance gives it. */
const VkImageView *framebuffer_views(const struct framebuffer *framebuffer,
                                     const VkRenderPassBeginInfo *info, uint32_t *count);

#endif
