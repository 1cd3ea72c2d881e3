/* From one record to one report. Each returns false, and reports nothing, if the record does not
 * fit a known site table. */
#ifndef SPVD_SHIM_DECODE_H
#define SPVD_SHIM_DECODE_H

#include <spvd/shim.h>
#include <stdbool.h>

bool shim_decode_fault(const struct spvd_decoder *decoder, const struct spvd_fault_record *record,
                       bool merged);

/* words are those after the record's head and source. These return how many reports they made,
 * since a printf may come with a warning. */
int shim_decode_use(const struct spvd_decoder *decoder, const struct spvd_record_source *source,
                    const uint32_t *words, uint32_t word_count);
int shim_decode_printf(const struct spvd_decoder *decoder, const struct spvd_record_source *source,
                       const uint32_t *words, uint32_t word_count);

#endif
