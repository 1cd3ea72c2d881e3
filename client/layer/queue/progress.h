/* How far a submission has come, as far as its breadcrumbs show. This needs the work's lock. */
#ifndef SPVD_LAYER_QUEUE_PROGRESS_H
#define SPVD_LAYER_QUEUE_PROGRESS_H

#include "queue.h"

struct executed_action {
    const struct run *run;
    const struct action *action; /* NULL if there is none */
};

struct progress {
    uint64_t breadcrumbs_passed;
    struct executed_action last_finished;
    /* The actions between the last breadcrumb that it has passed and the next, or its own ends. */
    struct executed_action first_open, last_open;
    uint32_t open_count;
    bool is_exact; /* there is one, and no other command */
};

struct progress progress_of(const struct submission *submission);

#endif
