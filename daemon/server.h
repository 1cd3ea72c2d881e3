/* The daemon as a whole. Everything but the store's tasks runs on the event loop's thread. */
#ifndef SPVD_DAEMON_SERVER_H
#define SPVD_DAEMON_SERVER_H

#include "config/config.h"

/* Serves until it is stopped. Returns an exit status. */
int server_run(const struct config *config);

#endif
