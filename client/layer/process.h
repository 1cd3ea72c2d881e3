/* The layer's start and end in a process. It stays loaded from the first instance until exit. */
#ifndef SPVD_LAYER_PROCESS_H
#define SPVD_LAYER_PROCESS_H

#include <pthread.h>
#include <stdbool.h>

void process_start(void);

/* Call it once a driver has made a device, so that at exit the layer runs before that driver. */
void process_watch_exit(void);

/* For use at exit, when the owner of a lock may never let go. Gives up after a second. */
bool lock_soon(pthread_mutex_t *lock);

/* Collects from the devices that the program has leaked, whose memory goes with the driver. */
struct instance;
void process_leave_instance(struct instance *instance);

#endif
