/* When shaders get new tables of address ranges, and when the old ones are freed. */
#ifndef SPVD_LAYER_QUEUE_RANGE_TABLES_H
#define SPVD_LAYER_QUEUE_RANGE_TABLES_H

#include "queue.h"

/* Call it before the host does anything that can let work start. */
void work_publish_ranges(struct work *work);
/* Needs the work's lock. */
void work_free_old_tables(struct work *work);

#endif
