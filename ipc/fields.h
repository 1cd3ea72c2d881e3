/* Structs to and from flat msgpack maps, by a table. Zero and empty fields are left out, so a new
 * field changes no old encoding. */
#ifndef SPVD_IPC_FIELDS_H
#define SPVD_IPC_FIELDS_H

#include "common/buffer.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structs are sent as they lie in memory");

enum spvd_field_kind { SPVD_FIELD_U32, SPVD_FIELD_U64, SPVD_FIELD_BYTES /* struct spvd_bytes */ };

struct spvd_field {
    uint32_t tag; /* the key in the map: never reuse one */
    enum spvd_field_kind kind;
    size_t offset;
};

/* Appends the map to out. Given a tail, the contents of the table's last field, which must be
 * bytes, are not copied but returned there, for the caller to send after out. */
void spvd_fields_pack(const struct spvd_field *fields, size_t count, const void *object,
                      struct spvd_buffer *out, struct spvd_bytes *tail);

/* Sets the fields that are present; bytes point into packed, at any alignment. Allocates nothing.
 * Returns how many tags the table lacks, or -1 unless packed is exactly one such map. */
int spvd_fields_unpack(const struct spvd_field *fields, size_t count, struct spvd_bytes packed,
                       void *object);

#endif
