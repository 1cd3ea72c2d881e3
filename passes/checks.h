/* Each is defined in the file of its name. */
#ifndef SPVD_PASSES_CHECKS_H
#define SPVD_PASSES_CHECKS_H

#include "passes/pass.h"

extern const struct spvd_checker spvd_index_checker;
extern const struct spvd_checker spvd_bounds_checker;
extern const struct spvd_checker spvd_address_checker;
extern const struct spvd_checker spvd_printf_checker;
extern const struct spvd_checker spvd_track_checker;
extern const struct spvd_checker spvd_local_checker;
extern const struct spvd_checker spvd_image_checker;
extern const struct spvd_checker spvd_arith_checker;
extern const struct spvd_checker spvd_loop_checker;
extern const struct spvd_checker spvd_cover_checker;

#endif
