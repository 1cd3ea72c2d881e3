/* Says how a descriptor differs from what an instruction needs. */
#ifndef SPVD_SHIM_TRAITS_H
#define SPVD_SHIM_TRAITS_H

#include <stddef.h>
#include <stdint.h>

/* Both are masks of enum spvd_trait. */
void shim_describe_mismatch(char *text, size_t size, uint32_t needed, uint32_t lacked);

#endif
