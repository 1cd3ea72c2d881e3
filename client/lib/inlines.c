/* The exported copies of the headers' inline functions. */
#include <spvd/spvd.h>

uint32_t spvd_state_sized(uint64_t size);
uint32_t spvd_state_buffer(uint64_t buffer_size, uint64_t offset, uint64_t range);
uint32_t spvd_binding_entries(const struct spvd_binding *binding);
uint32_t spvd_operand_count(uint32_t kind);

#define SPVD_INLINE
#include <spvd/proofs.h>
