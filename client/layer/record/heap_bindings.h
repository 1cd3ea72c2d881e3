/* The descriptor heaps and the push data that the program wants. They share one state among all
 * bind points, which ends whenever a set is bound or a constant is pushed. */
#ifndef SPVD_LAYER_RECORD_HEAP_BINDINGS_H
#define SPVD_LAYER_RECORD_HEAP_BINDINGS_H

#include "push_constants.h"

struct heap_bindings {
    bool are_wanted;       /* the program's last command about descriptors was one of heaps */
    bool lacks_heaps;      /* the driver does, after a command of the layer's */
    bool lacks_data;       /* likewise */
    bool lacks_root_bytes; /* only a shader without a root needs those back */
    uint32_t bound;        /* a bit for each heap that this command buffer has bound itself */
    uint32_t data_end;
    uint64_t written; /* as push_words() makes it */
    /* They outlast that end, as they do in most drivers. */
    VkBindHeapInfoEXT heaps[HEAP_COUNT];
    char *data; /* from the first push on */
};

void heap_bindings_reset(struct heap_bindings *bindings);
/* For a command of the program's that ends the state. */
void heap_bindings_end(struct heap_bindings *bindings);
/* For one of the layer's. */
static inline void heap_bindings_lose(struct heap_bindings *bindings)
{
    bindings->lacks_heaps = bindings->lacks_data = bindings->are_wanted;
}

/* info may be NULL. */
void heap_bindings_record(struct heap_bindings *bindings, uint32_t which,
                          const VkBindHeapInfoEXT *info, bool is_inherited);
/* False if memory ran out. */
bool heap_bindings_record_data(struct heap_bindings *bindings, const struct gpu *gpu,
                               const VkPushDataInfoEXT *info);

static inline bool heap_bindings_fill_root_bytes(const struct heap_bindings *bindings,
                                                 const struct gpu *gpu)
{
    return bindings->data_end > gpu->heaps.root_offset;
}

/* A push of the layer's own. */
void heap_bindings_emit(struct heap_bindings *bindings, const struct command_target *target,
                        uint32_t offset, uint64_t address);
void heap_bindings_flush(struct heap_bindings *bindings, const struct command_target *target,
                         bool needs_root_bytes);

#endif
