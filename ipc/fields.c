#include "ipc/fields.h"

#include <msgpack/pack.h>
#include <msgpack/unpack_define.h>
#include <string.h>

#define MAX_FIELDS 255

struct value {
    enum { OTHER, NUMBER, BYTES } kind;
    uint64_t number; /* of bytes, their count */
    const void *data;
};

static struct value field_value(const struct spvd_field *field, const void *object)
{
    const void *member = (const char *)object + field->offset;
    if (field->kind == SPVD_FIELD_BYTES) {
        const struct spvd_bytes *bytes = member;
        return (struct value){ BYTES, bytes->size, bytes->data };
    }
    if (field->kind == SPVD_FIELD_U32)
        return (struct value){ NUMBER, *(const uint32_t *)member, NULL };
    return (struct value){ NUMBER, *(const uint64_t *)member, NULL };
}

static int append(void *buffer, const char *data, size_t size)
{
    return spvd_buffer_append(buffer, data, size) ? 0 : -1;
}

void spvd_fields_pack(const struct spvd_field *fields, size_t count, const void *object,
                      struct spvd_buffer *out, struct spvd_bytes *tail)
{
    size_t present = 0;
    for (size_t i = 0; i < count; i++)
        present += field_value(&fields[i], object).number != 0;
    if (tail)
        *tail = (struct spvd_bytes){ 0 };

    msgpack_packer packer;
    msgpack_packer_init(&packer, out, append);
    msgpack_pack_map(&packer, present);
    for (size_t i = 0; i < count; i++) {
        struct value value = field_value(&fields[i], object);
        if (value.number == 0)
            continue;
        msgpack_pack_uint32(&packer, fields[i].tag);
        if (value.kind == NUMBER) {
            msgpack_pack_uint64(&packer, value.number);
            continue;
        }
        msgpack_pack_bin(&packer, (size_t)value.number);
        if (tail && i == count - 1)
            *tail = (struct spvd_bytes){ value.data, (size_t)value.number };
        else
            spvd_buffer_append(out, value.data, (size_t)value.number);
    }
}

/* msgpack-c's usual unpacker allocates for whatever count a container claims. Its parser is a
 * template, though, and with the callbacks below it builds no tree and needs no library. */

struct reader {
    const struct spvd_field *fields;
    size_t count;
    void *object;
    bool in_map;
    int unknown;
};

static int yield(struct value *out, struct value value)
{
    *out = value;
    return 0;
}

static int on_map(struct reader *reader, size_t count, struct value *out)
{
    if (reader->in_map || count > MAX_FIELDS)
        return -1;
    reader->in_map = true;
    return yield(out, (struct value){ 0 });
}

static int set_field(const struct spvd_field *field, void *object, struct value value)
{
    void *member = (char *)object + field->offset;
    if (field->kind == SPVD_FIELD_BYTES && value.kind == BYTES)
        *(struct spvd_bytes *)member = (struct spvd_bytes){ value.data, (size_t)value.number };
    else if (field->kind == SPVD_FIELD_U64 && value.kind == NUMBER)
        *(uint64_t *)member = value.number;
    else if (field->kind == SPVD_FIELD_U32 && value.kind == NUMBER && value.number <= UINT32_MAX)
        *(uint32_t *)member = (uint32_t)value.number;
    else
        return -1;
    return 0;
}

static int on_map_item(struct reader *reader, struct value *map, struct value key,
                       struct value value)
{
    (void)map;
    if (key.kind != NUMBER)
        return -1;
    for (size_t i = 0; i < reader->count; i++)
        if (reader->fields[i].tag == key.number)
            return set_field(&reader->fields[i], reader->object, value);
    reader->unknown++;
    return 0;
}

#define ON_NUMBER(name)                                                                            \
    static int on##name(struct reader *reader, uint64_t number, struct value *out)                 \
    {                                                                                              \
        (void)reader;                                                                              \
        return yield(out, (struct value){ NUMBER, number, NULL });                                 \
    }
#define ON_BYTES(name, kind)                                                                       \
    static int on##name(struct reader *reader, const char *base, const char *data, size_t size,    \
                        struct value *out)                                                         \
    {                                                                                              \
        (void)reader, (void)base;                                                                  \
        return yield(out, (struct value){ kind, size, data });                                     \
    }
#define ON_OTHER_NUMBER(name, type)                                                                \
    static int on##name(struct reader *reader, type number, struct value *out)                     \
    {                                                                                              \
        (void)reader, (void)number;                                                                \
        return yield(out, (struct value){ 0 });                                                    \
    }
#define ON_CONSTANT(name)                                                                          \
    static int on##name(struct reader *reader, struct value *out)                                  \
    {                                                                                              \
        (void)reader;                                                                              \
        return yield(out, (struct value){ 0 });                                                    \
    }

ON_NUMBER(_uint8)
ON_NUMBER(_uint16)
ON_NUMBER(_uint32)
ON_NUMBER(_uint64)
ON_OTHER_NUMBER(_int8, int8_t)
ON_OTHER_NUMBER(_int16, int16_t)
ON_OTHER_NUMBER(_int32, int32_t)
ON_OTHER_NUMBER(_int64, int64_t)
ON_OTHER_NUMBER(_float, float)
ON_OTHER_NUMBER(_double, double)
ON_CONSTANT(_nil)
ON_CONSTANT(_true)
ON_CONSTANT(_false)
ON_BYTES(_bin, BYTES)
ON_BYTES(_str, BYTES)
ON_BYTES(_ext, OTHER)

static struct value on_root(struct reader *reader)
{
    (void)reader;
    return (struct value){ 0 };
}

static int on_array(struct reader *reader, size_t count, struct value *out)
{
    (void)reader, (void)count, (void)out;
    return -1;
}

static int on_array_item(struct reader *reader, struct value *array, struct value item)
{
    (void)reader, (void)array, (void)item;
    return -1;
}

#define msgpack_unpack_struct(name) struct parser##name
#define msgpack_unpack_func(type, name) static inline type parser##name
#define msgpack_unpack_callback(name) on##name
#define msgpack_unpack_object struct value
#define msgpack_unpack_user struct reader
#define MSGPACK_UNPACK_PARSE_ERROR (-1)
#define MSGPACK_UNPACK_NOMEM_ERROR (-2)
#include <msgpack/unpack_template.h>

int spvd_fields_unpack(const struct spvd_field *fields, size_t count, struct spvd_bytes packed,
                       void *object)
{
    if (packed.size == 0)
        return -1;
    struct parser_context parser;
    parser.user = (struct reader){ .fields = fields, .count = count, .object = object };
    parser_init(&parser);
    size_t used = 0;
    if (parser_execute(&parser, packed.data, packed.size, &used) != 1 || used != packed.size ||
        !parser.user.in_map)
        return -1;
    return parser.user.unknown;
}
