/* The memory that a shader uses under `unwritten`, by the rules of shader.h: a shadow of each
 * buffer and image, which says what has been written. Shaders mark their own stores there. Every
 * other write has to be marked too, and that takes a layer. */
#ifndef SPVD_WRITTEN_H
#define SPVD_WRITTEN_H

#include <spvd/shader.h>

/* It has a word for each word of a buffer, or for each layer of each level of an image. A word that
 * is the tag plus some of SPVD_ALL_WRITTEN says which of four bytes are written. Any other says
 * that none is, so new memory needs no clearing. */
struct spvd_shadow_memory {
    uint64_t words;
    /* A multiple of 16, greater than any before it. With 0 all is taken for written. */
    uint32_t tag;
    uint32_t word_count;
};
#define SPVD_ALL_WRITTEN 0xfu
#define SPVD_TAG_IS_FOR_STORES 0x10u /* shaders can write the resource */

/* spvd_command_state.written points to it. Shadows are numbered from its start, in their own size.
 */
struct spvd_written {
    struct spvd_shadow_memory unknown, none; /* zeros */
    /* After a write that nobody could mark, the shadows up to these tags count as all written: any;
     * and by the next two, those that are for stores. Shaders raise the third to the newest. */
    uint32_t excused, excused_by_host, excused_by_shaders, newest_tag;
    /* A top spvd_range_table of the buffers that have a shadow and a device address. In place of
     * its reach, each has its shadow's number, and above that its size. */
    uint64_t ranges;
    uint32_t sure_levels; /* every sampler takes a level below this one as it is asked for */
    uint32_t reserved;
};
#define SPVD_SHADOW_UNKNOWN 0u /* of a descriptor that may name any resource */
#define SPVD_SHADOW_NONE 1u

/* The part of a shadow that a descriptor names. spvd_command_state.shadow_views has the address of
 * these for each set, one for each 8 bytes of the set's state block. */
struct spvd_shadow_view {
    uint32_t shadow;
    uint32_t first; /* a byte of a buffer, or a word of an image's shadow */
    /* A buffer's first byte after the range, below 2^31. An image's count of levels, or 0 if reads
     * are not to be judged; plus its layers times 2^SPVD_VIEW_LAYERS_SHIFT, which are 0 in 3D. */
    uint32_t extent;
    uint32_t stride; /* the bytes of a texel buffer's texel; the words of an image's level */
};
#define SPVD_VIEW_LAYERS_SHIFT 8

#endif
