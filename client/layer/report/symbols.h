/* The names that `spvctl run` has for the frames of stacks. This needs the reporter's lock. */
#ifndef SPVD_LAYER_REPORT_SYMBOLS_H
#define SPVD_LAYER_REPORT_SYMBOLS_H

#include "client/layer/core/stacks.h"

/* What is not known is empty, or 0. */
struct symbol {
    const char *function, *file;
    unsigned long line;
};

/* Gives each function at a frame, from depth 0 for the innermost inlined one, and then false. There
 * is always one. A frame has the same names for as long as the process lives. */
bool symbol_at(const struct frame *frame, size_t depth, struct symbol *out);

#endif
