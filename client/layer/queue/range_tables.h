/* When shaders get new tables of address ranges, and when old tables and shadows are freed. */
#ifndef SPVD_LAYER_QUEUE_RANGE_TABLES_H
#define SPVD_LAYER_QUEUE_RANGE_TABLES_H

#include "queue.h"

/* Call it before the host does anything that can let work start. */
void work_publish_ranges(struct work *work);
/* These need the work's lock. The second calls Vulkan, and returns whether any is left. */
void work_free_old_tables(struct work *work);
bool work_free_old_shadows(struct work *work);

#endif
