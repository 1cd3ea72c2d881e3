/* A module as text, with the word offsets by which reports name its instructions. */
#ifndef SPVD_CLIENT_CTL_DISASSEMBLY_H
#define SPVD_CLIENT_CTL_DISASSEMBLY_H

#include "client/ctl/ctl.h"

/* Returns an exit status, and has said why. */
int ctl_print_disassembly(struct ctl *ctl, struct spvd_bytes module);

#endif
