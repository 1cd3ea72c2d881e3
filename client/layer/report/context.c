#include "context.h"

#include <inttypes.h>
#include <stdio.h>

void context_clear(struct context *context)
{
    context->note_count = context->object_count = context->label_count = 0;
    context->appendix = (struct appendix){ 0 };
}

char *context_add_note(struct context *context, const char *name)
{
    size_t at = context->note_count++;
    context->notes[at] = (struct spvd_note){ name, context->values[at] };
    return context->values[at];
}

void context_add_module(struct context *context, const struct finding *finding)
{
    if (*finding->module_name)
        snprintf(context_add_note(context, "module"), NOTE_SIZE, "%s", finding->module_name);
    snprintf(context_add_note(context, "hash"), NOTE_SIZE, "%016" PRIx64, finding->module_hash);
}
