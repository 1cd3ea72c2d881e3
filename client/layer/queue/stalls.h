/* `stalled`: work that is known to have started, and gets no further. These need the work's lock.
 */
#ifndef SPVD_LAYER_QUEUE_STALLS_H
#define SPVD_LAYER_QUEUE_STALLS_H

#include "queue.h"

/* Call it at each of the watcher's close looks, once finished work has been retired. */
void stalls_look(struct work *work);
/* Call it for each submission as it is retired, finished or not. */
void stalls_see_end(const struct submission *submission);

#endif
