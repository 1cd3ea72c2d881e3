/* Proves, as a command is recorded, that its provable checks would find nothing. */
#ifndef SPVD_LAYER_RECORD_PROOFS_H
#define SPVD_LAYER_RECORD_PROOFS_H

#include "commands.h"

/* If it returns true, the command buffer's recording relies on the descriptors from now on. */
bool command_prove(struct command_buffer *commands, enum point point, struct provers *provers,
                   const char *name);

#endif
