/* Warns of bad printf formats when their shader is made, since they may never run in a test. */
#ifndef SPVD_LAYER_SHADERS_PRINTF_FORMATS_H
#define SPVD_LAYER_SHADERS_PRINTF_FORMATS_H

#include "client/layer/report/reporter.h"

/* shader has the module and the stage, as its findings will. */
void report_bad_formats(struct messengers *messengers, const struct finding *shader,
                        const struct spvd_site_table *table);

#endif
