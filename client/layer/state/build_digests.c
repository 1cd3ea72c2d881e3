#include "build_digests.h"

#include <string.h>

void build_digests_create(struct resource *structure)
{
    const size_t size = BUILD_DIGESTS * sizeof(struct build_digest);
    struct block *block = heap_alloc(&structure->state->build_digests, size);
    if (block)
        memset(block->bytes, 0, size);
    structure->details.structure.digests = block;
}

static const struct block *digests_of(struct state *state, VkAccelerationStructureKHR handle)
{
    const struct resource *structure = FIND(state, OBJECT_ACCELERATION_STRUCTURE, handle);
    return structure ? structure->details.structure.digests : NULL;
}

uint64_t build_digests_address(struct state *state, VkAccelerationStructureKHR structure)
{
    const struct block *block = digests_of(state, structure);
    return block ? block->address : 0;
}

void build_digests_lose(struct state *state, VkAccelerationStructureKHR structure)
{
    const struct block *block = digests_of(state, structure);
    for (size_t i = 0; block && i < BUILD_DIGESTS; i++)
        ((struct build_digest *)(void *)block->bytes)[i].is_lost = true;
}
