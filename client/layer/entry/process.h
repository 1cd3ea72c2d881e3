/* The layer's start and end in a process. It stays loaded from the first instance until exit. */
#ifndef SPVD_LAYER_ENTRY_PROCESS_H
#define SPVD_LAYER_ENTRY_PROCESS_H

void process_start(void);

/* Collects from the devices that the program has leaked, whose memory goes with the driver. */
struct instance;
void process_leave_instance(struct instance *instance);

#endif
