/* Descriptors in the program's own memory: a descriptor buffer, or heaps. */
#ifndef SPVD_TESTS_LAYER_MAPPED_H
#define SPVD_TESTS_LAYER_MAPPED_H

#include "app.h"

/* Where each part of that memory starts. The results' descriptor comes first. */
enum { INPUTS_AT = 1024, SAMPLER_AT = 2048, BLOCK_AT = 3072, TABLE_SIZE = 4096 };

struct mapped_descriptor {
    VkDescriptorType type;
    VkDeviceAddress address;
    VkDeviceSize size;
    struct image image;
    VkSampler sampler;
};

struct table {
    struct app *app;
    struct buffer memory;
    char bytes[TABLE_SIZE]; /* on their way there */
    VkDescriptorType type;  /* of the inputs */
    size_t stride;
    VkBuffer doomed_buffer; /* the last input's, or its image */
    VkImage doomed_image;
    /* Returns the descriptor's size. */
    size_t (*make)(struct table *table, const struct mapped_descriptor *descriptor, void *out);
};

/* ---- mapped.c ---- */

/* The first argument is the variant of layer-probe.comp, or "-". */
const char *table_variant(const struct app *app);
/* What the driver is told of a descriptor of that size. */
size_t stated_size(const struct app *app, size_t size, size_t wrong_size);
/* Makes the descriptors that it reads, and moves them to the memory as the arguments ask. */
void table_fill(struct table *table, VkBufferUsageFlags usage, VkAccessFlags2 reads);
/* The elements and words that are looked at. push sends the shader's three words. */
void table_look(struct table *table, void (*push)(struct table *table, const uint32_t words[3]));

#endif
