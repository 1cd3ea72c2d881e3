/* The process's two outputs. Any thread may write to them, under any of the layer's locks. Give
 * whole lines, a report at a time, so that those of several processes do not mix. */
#ifndef SPVD_LAYER_REPORT_SINK_H
#define SPVD_LAYER_REPORT_SINK_H

#include <stdbool.h>
#include <stddef.h>

/* To standard error. */
void sink_text(const char *text, size_t size);

/* To the report file, if there is one. */
void sink_json(const char *json, size_t size);
bool sink_has_json(void);

#endif
