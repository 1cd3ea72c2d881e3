/* A pointer or image that is chosen at run time travels as integers: the tag of its path, if there
 * is a choice of paths, and the path's indices. So no function is copied, and a function that is
 * given an element out of range still runs. */
#include "passes/transforms/legalize/rewriter.h"

#define MAX_FIELDS (SPVD_MAX_LINKS + 1)

static uint32_t field_count(const struct spvd_web *web)
{
    return MAX(web->has_several_paths + web->index_count, 1);
}

spvd_id spvd_encoded_type(struct spvd_rewriter *r, struct spvd_reference *reference)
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
    fields[0] = spvd_u32(b, web->has_several_paths && root->path_count ? root->paths[0]->tag : 0);
    for (uint32_t i = 1; i < count; i++)
        fields[i] = spvd_u32(b, 0);
    if (count == 1)
        return fields[0];
    return spvd_put_value(b, &b->sections[SPVD_SECTION_GLOBALS], SpvOpConstantComposite,
                          spvd_encoded_type(r, root), fields, count);
}

spvd_id spvd_encoded_id(struct spvd_rewriter *r, spvd_id value)
{
    struct spvd_reference *reference = spvd_reference_of(r->trace, value);
    if (!reference || reference->kind == SPVD_REFERENCE_JOIN)
        return value;
    if (!reference->encoded_id)
        reference->encoded_id = reference->kind == SPVD_REFERENCE_DERIVED
                                    ? spvd_new_id(r->b)
                                    : constant_form(r, reference);
    return reference->encoded_id;
}

static spvd_id field_of(struct spvd_builder *b, const struct spvd_web *web, spvd_id value,
                        uint32_t field)
{
    return field_count(web) == 1 ? value : spvd_extract(b, value, field);
}

struct spvd_encoding spvd_decode_join(struct spvd_rewriter *r, struct spvd_reference *join)
{
    const struct spvd_web *web = spvd_web_of(join);
    struct spvd_encoding encoding = { 0 };
    if (join->path_count > 1)
        encoding.tag = field_of(r->b, web, join->id, 0);
    for (uint32_t i = 0; i < web->index_count; i++)
        encoding.indices[i] = field_of(r->b, web, join->id, web->has_several_paths + i);
    return encoding;
}

static spvd_id tag_after(struct spvd_rewriter *r, const struct spvd_reference *root, spvd_id tag,
                         const struct spvd_move *moves, int count)
{
    struct spvd_builder *b = r->b;
    spvd_id result = spvd_u32(b, 0);
    for (uint32_t i = 0; i < root->path_count; i++) {
        const struct spvd_path *after = spvd_path_follow(r->trace, root->paths[i], moves, count);
        spvd_id next = spvd_u32(b, after ? after->tag : 0);
        result =
            i ? spvd_select(b, spvd_test_k(b, SpvOpIEqual, tag, root->paths[i]->tag), next, result)
              : next;
    }
    return result;
}

static void define_form(struct spvd_rewriter *r, struct spvd_reference *reference, spvd_id id,
                        const spvd_id *fields)
{
    uint32_t count = field_count(spvd_web_of(reference));
    spvd_id type = spvd_encoded_type(r, reference);
    uint32_t *inst = spvd_start_inst(
        r->b, r->b->out, count == 1 ? SpvOpCopyObject : SpvOpCompositeConstruct, count + 2);
    inst[1] = type;
    inst[2] = id;
    memcpy(inst + 3, fields, count * sizeof(*fields));
}

void spvd_encode(struct spvd_rewriter *r, struct spvd_reference *reference)
{
    struct spvd_builder *b = r->b;
    const struct spvd_web *web = spvd_web_of(reference);
    struct spvd_encoding encoding = { 0 };
    if (reference->root->kind == SPVD_REFERENCE_JOIN)
        encoding = spvd_decode_join(r, reference->root);

    struct spvd_move moves[SPVD_MAX_LINKS];
    int count = spvd_moves_of(r->module, reference, moves);
    for (int i = 0; i < count; i++) {
        if (moves[i].kind == SPVD_MOVE_ELEMENT) {
            memmove(encoding.indices + 1, encoding.indices,
                    sizeof(encoding.indices) - sizeof(spvd_id));
            encoding.indices[0] = spvd_index_value(b, moves[i].operand);
        } else if (moves[i].kind == SPVD_MOVE_SIDEWAYS && encoding.indices[0]) {
            encoding.indices[0] =
                spvd_math(b, SpvOpIAdd, encoding.indices[0], spvd_index_value(b, moves[i].operand));
        }
    }

    spvd_id fields[MAX_FIELDS] = { spvd_u32(b, 0) };
    if (web->has_several_paths)
        fields[0] = tag_after(r, reference->root, encoding.tag, moves, count);
    for (uint32_t i = 0; i < web->index_count; i++)
        fields[web->has_several_paths + i] =
            encoding.indices[i] ? encoding.indices[i] : spvd_u32(b, 0);
    define_form(r, reference, spvd_encoded_id(r, reference->id), fields);
}

/* Field by field, since only SPIR-V 1.4 selects whole structs. */
void spvd_encode_select(struct spvd_rewriter *r, const uint32_t *select)
{
    struct spvd_reference *join = spvd_reference_of(r->trace, select[2]);
    const struct spvd_web *web = spvd_web_of(join);
    spvd_id fields[MAX_FIELDS];
    for (uint32_t i = 0; i < field_count(web); i++) {
        spvd_id yes = field_of(r->b, web, spvd_encoded_id(r, select[4]), i);
        spvd_id no = field_of(r->b, web, spvd_encoded_id(r, select[5]), i);
        fields[i] = spvd_select(r->b, select[3], yes, no);
    }
    define_form(r, join, select[2], fields);
}
