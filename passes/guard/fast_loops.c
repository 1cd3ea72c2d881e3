#include "passes/guard/walk.h"

void spvd_add_fast_loop(struct spvd_guard *g)
{
    (void)g;
}
