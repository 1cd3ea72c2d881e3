/* The parts of a report that are lists, and so cannot be notes. They follow all the rest. */
#ifndef SPVD_LAYER_REPORT_APPENDIX_H
#define SPVD_LAYER_REPORT_APPENDIX_H

#include "client/layer/core/stacks.h"

#include <stddef.h>

/* Any of these may be NULL. All live as long as the process. */
struct appendix {
    const char *instructions; /* whole lines, of which the fault's starts with "> " */
    const struct stack *recorded;
    const struct stack *other_recorded; /* of the earlier command, where a barrier is missing */
    const struct stack *written;
    struct lifetime resource;
};

/* Each adds to what spvd_report_text() or spvd_report_json() has put in the buffer, whose whole
 * length is given, and works like snprintf. They need the reporter's lock. */
size_t appendix_add_text(const struct appendix *appendix, char *buffer, size_t size, size_t length);
size_t appendix_add_json(const struct appendix *appendix, char *buffer, size_t size, size_t length);

#endif
