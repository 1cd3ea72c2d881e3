#ifndef SPVD_LAYER_ENTRY_EXIT_H
#define SPVD_LAYER_ENTRY_EXIT_H

/* If this is the main thread, has the layer's waits at exit come before every exit handler. As
 * handlers themselves they come after those that a driver adds later, as LLVM does while it
 * compiles, and would then give the driver's threads time to run into what those destroyed. */
void exit_prepare(void);

#endif
