/* How the subpasses of a render pass use their attachments, and what orders them. Only `hazard`
 * keeps these, and framebuffers. */
#ifndef SPVD_LAYER_STATE_SUBPASSES_H
#define SPVD_LAYER_STATE_SUBPASSES_H

#include "accesses.h"

/* One aspect of one attachment. */
struct attachment_use {
    uint32_t subpass, attachment;
    uint32_t view_mask;
    VkImageAspectFlags aspect;
    bool writes, resolves;
    bool is_first; /* no earlier subpass has it */
};

struct attachment_ops {
    VkAttachmentLoadOp load;
    VkAttachmentStoreOp store;
    VkImageLayout layout;
};

/* Sets whether it writes, and returns false if it may leave the attachment alone. */
bool attachment_use_judge(struct attachment_use *use, struct attachment_ops ops);

struct subpass_dependency {
    uint32_t subpass; /* that waits, or VK_SUBPASS_EXTERNAL */
    struct masks masks;
};

struct subpasses {
    struct attachment_use *uses;
    struct subpass_dependency *dependencies;
    uint32_t use_count, dependency_count;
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

#endif
