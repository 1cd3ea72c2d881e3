/* SPIRV-Tools' validator. It may hang or crash, so only workers run it. */
#ifndef SPVD_DAEMON_VALIDATOR_H
#define SPVD_DAEMON_VALIDATOR_H

#include <spvd/spvd.h>

#include "common/buffer.h"

struct validator;

/* Of the library that this process has loaded. */
const char *validator_version(void);

/* For the newest Vulkan that it knows, with every device feature assumed. */
struct validator *validator_create(void);
/* Takes NULL. */
void validator_destroy(struct validator *validator);
bool validator_accepts(struct validator *validator, const uint32_t *code, size_t size,
                       struct spvd_error *objection);
/* Appends a line for each instruction, and zeros up to the end of a word. Returns a status. */
int validator_disassemble(struct validator *validator, const uint32_t *code, size_t size,
                          struct spvd_buffer *out, struct spvd_error *error);

#endif
