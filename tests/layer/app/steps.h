/* A stream of commands, each written NAME:NUMBER:..., and labelled with its index. */
#ifndef SPVD_TESTS_LAYER_STEPS_H
#define SPVD_TESTS_LAYER_STEPS_H

#include <string.h>

#include "app.h"

enum { MOST_NUMBERS = 8 };

struct stream {
    struct app *app;
    VkEvent event;
    VkSemaphore timeline;
    VkQueue queue;
    VkCommandBuffer commands, primary, submitted;
    char name[32];
    uint32_t n[MOST_NUMBERS];
};

static inline bool is_step(const struct stream *stream, const char *name)
{
    return strcmp(stream->name, name) == 0;
}

/* Takes the steps, and waits for them. It knows barriers, events and submissions itself. record
 * gets each step first, and returns whether it knows it. */
void take_steps(struct stream *stream, char *const *steps, bool (*record)(struct stream *stream));

#endif
