/* A pointer or image that is chosen at run time travels as integers: the tag of its route, if there
 * is a choice of routes, and the route's indices. So no function is copied, and a function that is
 * given an element out of range still runs. */
#include "passes/transforms/legalize/rewriter.h"

#define MAX_FIELDS (SPVD_MAX_LINKS + 1)

static uint32_t field_count(const struct spvd_web *web)
{
    return MAX(web->has_several_routes + web->index_count, 1);
}

spvd_id spvd_carried_type(struct spvd_rewriter *r, struct spvd_reference *reference)
{
    struct spvd_web *web = spvd_web_of(reference);
    if (!web->type) {
        spvd_id fields[MAX_FIELDS];
        uint32_t count = field_count(web);
        for (uint32_t i = 0; i < count; i++)
            fields[i] = r->b->u32;
        web->type = count == 1 ? r->b->u32 : spvd_type_unique(r->b, SpvOpTypeStruct, fields, count);
    }
    return web->type;
}

/* For a variable or a null pointer, which has no index yet. */
static spvd_id constant_form(struct spvd_rewriter *r, struct spvd_reference *root)
{
    struct spvd_builder *b = r->b;
    const struct spvd_web *web = spvd_web_of(root);
    spvd_id fields[MAX_FIELDS];
    uint32_t count = field_count(web);
    fields[0] =
        spvd_u32(b, web->has_several_routes && root->route_count ? root->routes[0]->tag : 0);
    for (uint32_t i = 1; i < count; i++)
        fields[i] = spvd_u32(b, 0);
    if (count == 1)
        return fields[0];
    return spvd_put_value(b, &b->sections[SPVD_SECTION_GLOBALS], SpvOpConstantComposite,
                          spvd_carried_type(r, root), fields, count);
}

spvd_id spvd_carried_id(struct spvd_rewriter *r, spvd_id value)
{
    struct spvd_reference *reference = spvd_reference_of(r->trace, value);
    if (!reference || reference->kind == SPVD_REFERENCE_CARRIER)
        return value;
    if (!reference->packed)
        reference->packed = reference->kind == SPVD_REFERENCE_DERIVED ? spvd_new_id(r->b)
                                                                      : constant_form(r, reference);
    return reference->packed;
}

static spvd_id field_of(struct spvd_builder *b, const struct spvd_web *web, spvd_id value,
                        uint32_t field)
{
    return field_count(web) == 1 ? value : spvd_extract(b, value, field);
}

struct spvd_carried spvd_carried_unpack(struct spvd_rewriter *r, struct spvd_reference *carrier)
{
    const struct spvd_web *web = spvd_web_of(carrier);
    struct spvd_carried carried = { 0 };
    if (carrier->route_count > 1)
        carried.tag = field_of(r->b, web, carrier->id, 0);
    for (uint32_t i = 0; i < web->index_count; i++)
        carried.indices[i] = field_of(r->b, web, carrier->id, web->has_several_routes + i);
    return carried;
}

static spvd_id tag_after(struct spvd_rewriter *r, const struct spvd_reference *root, spvd_id tag,
                         const struct spvd_move *moves, int count)
{
    struct spvd_builder *b = r->b;
    spvd_id result = spvd_u32(b, 0);
    for (uint32_t i = 0; i < root->route_count; i++) {
        const struct spvd_route *after = spvd_route_follow(r->trace, root->routes[i], moves, count);
        spvd_id next = spvd_u32(b, after ? after->tag : 0);
        result =
            i ? spvd_select(b, spvd_test_k(b, SpvOpIEqual, tag, root->routes[i]->tag), next, result)
              : next;
    }
    return result;
}

static void define_form(struct spvd_rewriter *r, struct spvd_reference *reference, spvd_id id,
                        const spvd_id *fields)
{
    uint32_t count = field_count(spvd_web_of(reference));
    spvd_id type = spvd_carried_type(r, reference);
    uint32_t *inst = spvd_start_inst(
        r->b, r->b->out, count == 1 ? SpvOpCopyObject : SpvOpCompositeConstruct, count + 2);
    inst[1] = type;
    inst[2] = id;
    memcpy(inst + 3, fields, count * sizeof(*fields));
}

void spvd_carried_pack(struct spvd_rewriter *r, struct spvd_reference *reference)
{
    struct spvd_builder *b = r->b;
    const struct spvd_web *web = spvd_web_of(reference);
    struct spvd_carried carried = { 0 };
    if (reference->root->kind == SPVD_REFERENCE_CARRIER)
        carried = spvd_carried_unpack(r, reference->root);

    struct spvd_move moves[SPVD_MAX_LINKS];
    int count = spvd_moves_of(r->module, reference, moves);
    for (int i = 0; i < count; i++) {
        if (moves[i].kind == SPVD_MOVE_ELEMENT) {
            memmove(carried.indices + 1, carried.indices,
                    sizeof(carried.indices) - sizeof(spvd_id));
            carried.indices[0] = spvd_index_value(b, moves[i].operand);
        } else if (moves[i].kind == SPVD_MOVE_SIDEWAYS && carried.indices[0]) {
            carried.indices[0] =
                spvd_math(b, SpvOpIAdd, carried.indices[0], spvd_index_value(b, moves[i].operand));
        }
    }

    spvd_id fields[MAX_FIELDS] = { spvd_u32(b, 0) };
    if (web->has_several_routes)
        fields[0] = tag_after(r, reference->root, carried.tag, moves, count);
    for (uint32_t i = 0; i < web->index_count; i++)
        fields[web->has_several_routes + i] =
            carried.indices[i] ? carried.indices[i] : spvd_u32(b, 0);
    define_form(r, reference, spvd_carried_id(r, reference->id), fields);
}

/* Field by field, since only SPIR-V 1.4 selects whole structs. */
void spvd_carried_select(struct spvd_rewriter *r, const uint32_t *select)
{
    struct spvd_reference *carrier = spvd_reference_of(r->trace, select[2]);
    const struct spvd_web *web = spvd_web_of(carrier);
    spvd_id fields[MAX_FIELDS];
    for (uint32_t i = 0; i < field_count(web); i++) {
        spvd_id yes = field_of(r->b, web, spvd_carried_id(r, select[4]), i);
        spvd_id no = field_of(r->b, web, spvd_carried_id(r, select[5]), i);
        fields[i] = spvd_select(r->b, select[3], yes, no);
    }
    define_form(r, carrier, select[2], fields);
}
