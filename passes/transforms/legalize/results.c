#include "passes/transforms/legalize/results.h"

#define MAX_PARTS 64u
#define MAX_ADDRESSES 4096

bool spvd_result_is_full(const struct spvd_module *module, spvd_id type)
{
    uint32_t op = spvd_def_op(module, type);
    return !(spvd_info(module, type)->flags & SPVD_ID_STORAGE_ONLY) || op < SpvOpTypeInt ||
           op > SpvOpTypeMatrix;
}

static bool holds_address(const struct spvd_module *module, spvd_id type)
{
    return spvd_info(module, type)->flags & SPVD_ID_HOLDS_ADDRESS;
}

/* The types within one that hold an address, itself among them, in the order declared. */
struct address_types {
    spvd_id types[MAX_PARTS];
    uint32_t count;
};

static bool add_part(const struct spvd_module *module, struct address_types *parts, spvd_id type)
{
    uint32_t at = 0;
    while (at < parts->count &&
           spvd_info(module, parts->types[at])->def < spvd_info(module, type)->def)
        at++;
    if (!holds_address(module, type) || (at < parts->count && parts->types[at] == type))
        return true;
    if (parts->count == MAX_PARTS)
        return false;
    memmove(parts->types + at + 1, parts->types + at, (parts->count++ - at) * sizeof(spvd_id));
    parts->types[at] = type;
    return true;
}

/* Of a struct or an array; 0 for an address, and -1 for too many or an unknown number. */
static int64_t member_count(const struct spvd_module *module, const uint32_t *type)
{
    int64_t length;
    if (spvd_kind_of(module, type[1]) == SPVD_KIND_ADDRESS)
        return 0;
    if (spvd_inst_op(type) == SpvOpTypeStruct)
        return spvd_inst_words(type) - 2;
    bool is_known = spvd_inst_op(type) == SpvOpTypeArray &&
                    spvd_constant_length(module, type[3], &length) && length <= MAX_ADDRESSES;
    return is_known ? length : -1;
}

static spvd_id member_type(const uint32_t *type, int64_t member)
{
    return type[spvd_inst_op(type) == SpvOpTypeStruct ? 2 + member : 2];
}

static bool find_parts(const struct spvd_module *module, spvd_id type, struct address_types *parts)
{
    parts->count = 0;
    add_part(module, parts, type);
    /* From the last declared, since members come before what holds them. */
    for (uint32_t done = 0; done < parts->count; done++) {
        const uint32_t *def = spvd_def(module, parts->types[parts->count - 1 - done]);
        int64_t count = member_count(module, def);
        if (count < 0)
            return false;
        for (int64_t i = 0; i < count; i++)
            if (!add_part(module, parts, member_type(def, i)))
                return false;
    }
    return true;
}

static bool casts_pairs_to_addresses(const struct spvd_module *module)
{
    return module->version >= SPVD_SPIRV_VERSION(1, 5) ||
           spvd_find_extension(module, "SPV_KHR_physical_storage_buffer");
}

bool spvd_result_can_merge(const struct spvd_module *module, spvd_id type)
{
    struct address_types parts;
    if (holds_address(module, type))
        return find_parts(module, type, &parts) &&
               (casts_pairs_to_addresses(module) || module->has_int64);
    return spvd_def_op(module, type) != SpvOpTypeMatrix || spvd_result_is_full(module, type);
}

static spvd_id zero_address(struct spvd_builder *b, spvd_id type)
{
    bool by_pair = casts_pairs_to_addresses(b->module);
    spvd_id integer = by_pair ? b->uvec2 : spvd_type(b, SpvOpTypeInt, 64, 0);
    return spvd_value(b, by_pair ? SpvOpBitcast : SpvOpConvertUToPtr, type,
                      spvd_constant(b, SpvOpConstantNull, integer));
}

spvd_id spvd_result_zero(struct spvd_builder *b, spvd_id type)
{
    const struct spvd_module *module = b->module;
    struct address_types parts;
    if (!holds_address(module, type) || !find_parts(module, type, &parts))
        return spvd_constant(b, SpvOpConstantNull, type);

    spvd_id zeros[MAX_PARTS], zero = 0;
    for (uint32_t i = 0; i < parts.count; i++) {
        const uint32_t *def = spvd_def(module, parts.types[i]);
        uint32_t count = (uint32_t)MAX(member_count(module, def), 0);
        spvd_id *members = SPVD_NEW(b->context, spvd_id, count);
        for (uint32_t member = 0; member < count; member++) {
            uint32_t part = 0;
            while (part < i && parts.types[part] != member_type(def, member))
                part++;
            members[member] = part < i
                                  ? zeros[part]
                                  : spvd_constant(b, SpvOpConstantNull, member_type(def, member));
        }
        zero = zeros[i] = count ? spvd_put_value(b, b->out, SpvOpCompositeConstruct, parts.types[i],
                                                 members, count)
                                : zero_address(b, parts.types[i]);
    }
    return zero;
}
