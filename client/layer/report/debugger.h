/* --break: stopping in a debugger. */
#ifndef SPVD_LAYER_REPORT_DEBUGGER_H
#define SPVD_LAYER_REPORT_DEBUGGER_H

/* Call it once an error has been printed. Under --break, the first call raises SIGTRAP. */
void debugger_break_once(void);

#endif
