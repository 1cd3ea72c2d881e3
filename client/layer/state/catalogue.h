/* Every descriptor that the driver has made for a descriptor buffer or a heap, by its bytes. See
 * <spvd/heaps.h>. An entry dies with the last resource that could be meant by those bytes. */
#ifndef SPVD_LAYER_STATE_CATALOGUE_H
#define SPVD_LAYER_STATE_CATALOGUE_H

#include "side_entries.h"

/* Room for about 786,000 live descriptors. */
enum { CATALOGUE_ORDER = 20 };

/* What a descriptor was made of. It is a null descriptor if that is all zeros but for its type. */
struct descriptor_source {
    VkDescriptorType type;
    struct resource *resource;   /* an image view, or the image of a view that is no object */
    const struct resource *view; /* the model of that view */
    struct resource *sampler;
    uint32_t lacked_traits; /* of a sampler that is no object */
    uint64_t address, size; /* of a buffer's bytes or a structure */
    VkFormat format;        /* of a texel buffer */
    bool is_unknown;        /* it names something, of which the layer knows nothing */
};

/* NULL if memory ran out. */
struct catalogue *catalogue_create(struct state *state);
/* Takes NULL. No resource may be left. */
void catalogue_destroy(struct catalogue *catalogue);

/* The rest need the state's lock. This gives 0 if there is no memory for it. */
uint64_t catalogue_address(struct catalogue *catalogue);
/* Its address, or 0. */
uint64_t catalogue_side_table(const struct catalogue *catalogue, enum side_table which);

void catalogue_add(struct catalogue *catalogue, const void *bytes, size_t size,
                   const struct descriptor_source *source);
/* An entry's buffer or view, and its sampler. Either may be NULL, as may the catalogue. */
struct resource *catalogue_resource(const struct catalogue *catalogue, uint32_t entry);
const struct resource *catalogue_sampler(const struct catalogue *catalogue, uint32_t entry);
/* They outlast the entry, until its number is used again. */
struct descriptor_stacks catalogue_stacks(const struct catalogue *catalogue, uint32_t entry);

#endif
