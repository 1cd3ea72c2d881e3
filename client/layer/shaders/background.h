/* Under a budget: the thread that makes checked variants while the program goes on. It has the
 * program's own priority, so that it gets on when the machine is busy too. */
#ifndef SPVD_LAYER_SHADERS_BACKGROUND_H
#define SPVD_LAYER_SHADERS_BACKGROUND_H

#include "recipes.h"

/* Has its variant made, unless that was asked for before. */
void background_queue(struct recipe *recipe);
/* Once this returns, the thread has nothing more to do with it. */
void background_withdraw(struct recipe *recipe);
/* The same for every recipe of a device. */
void background_withdraw_all(const struct instrumenter *instrumenter);
/* For the exit of the process: waits for the compilation in hand, and begins no other. */
void background_finish(void);

#endif
