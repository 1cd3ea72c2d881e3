/* Builds a changed module beside the original. Ids are never renumbered, and untouched runs of
 * words are copied. Code is appended at one cursor, which only moves forward through a block. */
#ifndef SPVD_PASSES_IR_BUILDER_H
#define SPVD_PASSES_IR_BUILDER_H

#include <string.h>

#include "passes/ir/module.h"

struct spvd_words {
    uint32_t *items;
    uint32_t count, capacity;
};

struct spvd_span {
    uint32_t start, end;
};

/* A rewritten or added function, as spans of the builder's code, locals and hoisted. */
struct spvd_body {
    struct spvd_span code, locals, hoisted;
    uint32_t locals_at, hoisted_at; /* where in code the other two go */
};

/* Replaces the original instruction at a word outside functions. */
struct spvd_edit {
    uint32_t at;
    struct spvd_span with; /* in replacements */
};

struct spvd_builder {
    struct spvd_context *context;
    const struct spvd_module *module;
    spvd_id next_id;
    spvd_id void_type, bool_type, u32, uvec2, uvec4, private_u32;
    uint64_t features; /* enum spvd_feature */
    uint32_t version;  /* of the output */

    struct spvd_words *out; /* where spvd_emit appends */
    struct spvd_words code;
    struct spvd_words locals;  /* variables of the current function */
    struct spvd_words hoisted; /* straight code that runs at its start */
    struct spvd_words sections[SPVD_SECTION_COUNT];
    struct spvd_words replacements;
    struct spvd_words interface; /* added variables, apart from inputs */
    SPVD_LIST(struct spvd_edit) edits;
    bool *forgotten;          /* by id, or NULL: see spvd_forget */
    struct spvd_body *bodies; /* by the original function's index; empty if untouched */
    SPVD_LIST(struct spvd_body) added;

    struct spvd_map interned;
    spvd_id small_constants[64];
    spvd_id glsl_import;
    struct spvd_words function_types; /* the added ones, whole */

    /* The function and block under the cursor. Neither is set in an added function. */
    struct spvd_body body;
    uint32_t body_number; /* from 1, over all functions */
    const struct spvd_function *function;
    const struct spvd_block *block;
    spvd_id label;   /* of the sub-block that is being written */
    uint32_t copied; /* the original words before this one are done */
    const uint32_t *line,
        *scope; /* the debug instructions in force, for new sub-blocks to repeat */
    spvd_id terminator_operands[3];   /* each that is set replaces that of the block's terminator */
    spvd_id *last_labels;             /* by block: the sub-block that ends it */
    SPVD_LIST(struct spvd_span) phis; /* copied ones, in code */
};

struct spvd_builder *spvd_builder_create(const struct spvd_module *module);
/* The finished module, in the arena. */
const uint32_t *spvd_builder_finish(struct spvd_builder *b, size_t *size);

/* ---- Words ---- */

/* Turns a list of words into the two arguments that pass it. */
#define SPVD_WORDS(...)                                                                            \
    (const uint32_t[]){ __VA_ARGS__ }, (uint32_t)(sizeof((const uint32_t[]){ __VA_ARGS__ }) / 4)

static inline spvd_id spvd_new_id(struct spvd_builder *b)
{
    return b->next_id++;
}

static inline uint32_t *spvd_extend(struct spvd_builder *b, struct spvd_words *words,
                                    uint32_t count)
{
    SPVD_RESERVE(b->context, *words, count);
    words->count += count;
    return words->items + words->count - count;
}

/* Appends an instruction's first word and leaves room for its operands. The pointer holds until
 * the next append to the same words. */
static inline uint32_t *spvd_start_inst(struct spvd_builder *b, struct spvd_words *words,
                                        uint32_t op, uint32_t operand_count)
{
    if (operand_count >= SPVD_MAX_INST_WORDS)
        spvd_fail(b->context, SPVD_ERROR_LIMIT, "%s would have too many operands",
                  spvd_op_name(op));
    uint32_t *inst = spvd_extend(b, words, operand_count + 1);
    inst[0] = (operand_count + 1) << SpvWordCountShift | op;
    return inst;
}

static inline void spvd_put(struct spvd_builder *b, struct spvd_words *words, uint32_t op,
                            const uint32_t *operands, uint32_t count)
{
    memcpy(spvd_start_inst(b, words, op, count) + 1, operands, (size_t)count * 4);
}

static inline spvd_id spvd_put_value(struct spvd_builder *b, struct spvd_words *words, uint32_t op,
                                     spvd_id type, const uint32_t *operands, uint32_t count)
{
    uint32_t *inst = spvd_start_inst(b, words, op, count + 2);
    inst[1] = type;
    inst[2] = spvd_new_id(b);
    memcpy(inst + 3, operands, (size_t)count * 4);
    return inst[2];
}

/* At the cursor: an instruction without a result, and one with. */
#define spvd_emit(b, op, ...) spvd_put(b, (b)->out, op, SPVD_WORDS(__VA_ARGS__))
#define spvd_value(b, op, type, ...) spvd_put_value(b, (b)->out, op, type, SPVD_WORDS(__VA_ARGS__))

/* A copy of an instruction at the cursor, to be changed before anything else is emitted. */
static inline uint32_t *spvd_emit_copy(struct spvd_builder *b, const uint32_t *inst)
{
    uint32_t words = spvd_inst_words(inst);
    return memcpy(spvd_extend(b, b->out, words), inst, (size_t)words * 4);
}

/* ---- Declarations (builder.c) ---- */

/* A type with those two operands, or as many of them as it takes, made once. */
spvd_id spvd_type(struct spvd_builder *b, uint32_t op, uint32_t first, uint32_t second);
/* The scalar itself for a count of one. */
spvd_id spvd_type_vector(struct spvd_builder *b, spvd_id scalar, uint32_t count);
spvd_id spvd_type_words(struct spvd_builder *b, uint32_t count); /* an array of u32 */
/* types starts with the result's. */
spvd_id spvd_type_function(struct spvd_builder *b, const spvd_id *types, uint32_t count);
/* A type that is never shared, such as a struct. */
spvd_id spvd_type_unique(struct spvd_builder *b, uint32_t op, const uint32_t *operands,
                         uint32_t count);

spvd_id spvd_intern_u32(struct spvd_builder *b, uint32_t value);
static inline spvd_id spvd_u32(struct spvd_builder *b, uint32_t value)
{
    if (value < ARRAY_LEN(b->small_constants) && b->small_constants[value])
        return b->small_constants[value];
    return spvd_intern_u32(b, value);
}
/* Of one of the module's scalar types, or of a 32-bit one: the low bits of bits. */
spvd_id spvd_number(struct spvd_builder *b, spvd_id type, uint64_t bits);
/* OpConstantNull, OpConstantTrue, OpConstantFalse or OpUndef. */
spvd_id spvd_constant(struct spvd_builder *b, uint32_t op, spvd_id type);

/* A named variable; of the current function for Function storage. initializer may be 0. */
spvd_id spvd_variable(struct spvd_builder *b, uint32_t storage_class, spvd_id type,
                      spvd_id initializer, const char *name);
void spvd_name(struct spvd_builder *b, spvd_id id, const char *name);
#define spvd_decorate(b, ...)                                                                      \
    spvd_put(b, &(b)->sections[SPVD_SECTION_ANNOTATIONS], SpvOpDecorate, SPVD_WORDS(__VA_ARGS__))
#define spvd_decorate_member(b, ...)                                                               \
    spvd_put(b, &(b)->sections[SPVD_SECTION_ANNOTATIONS], SpvOpMemberDecorate,                     \
             SPVD_WORDS(__VA_ARGS__))
/* Gives a copy the decorations of its original. */
void spvd_decorate_as(struct spvd_builder *b, spvd_id copy, spvd_id original,
                      bool with_non_uniform);
/* Gives a new value the NonUniform and RelaxedPrecision of an original one. */
void spvd_inherit(struct spvd_builder *b, spvd_id id, spvd_id original);

void spvd_require_capability(struct spvd_builder *b, uint32_t capability);
/* A GroupNonUniform capability, and the version that has it. */
void spvd_require_subgroups(struct spvd_builder *b, uint32_t capability);
void spvd_require_float16(struct spvd_builder *b); /* the capability and its feature */
/* Call it once for a name. */
void spvd_require_extension(struct spvd_builder *b, const char *name);
spvd_id spvd_glsl_import(struct spvd_builder *b);

/* Outside functions: replaces an instruction with that many words, which the caller fills in. */
uint32_t *spvd_replace_global(struct spvd_builder *b, const uint32_t *inst, uint32_t words);
/* Removes the names and decorations of an id that the output no longer defines. */
void spvd_forget(struct spvd_builder *b, spvd_id id);

/* ---- Unsigned arithmetic at the cursor ---- */

static inline spvd_id spvd_math(struct spvd_builder *b, uint32_t op, spvd_id left, spvd_id right)
{
    return spvd_value(b, op, b->u32, left, right);
}

static inline spvd_id spvd_math_k(struct spvd_builder *b, uint32_t op, spvd_id left, uint32_t right)
{
    return spvd_math(b, op, left, spvd_u32(b, right));
}

static inline spvd_id spvd_test(struct spvd_builder *b, uint32_t op, spvd_id left, spvd_id right)
{
    return spvd_value(b, op, b->bool_type, left, right);
}

static inline spvd_id spvd_test_k(struct spvd_builder *b, uint32_t op, spvd_id left, uint32_t right)
{
    return spvd_test(b, op, left, spvd_u32(b, right));
}

/* Either may be 0, which stands for true. */
static inline spvd_id spvd_and(struct spvd_builder *b, spvd_id left, spvd_id right)
{
    return left && right && left != right ? spvd_test(b, SpvOpLogicalAnd, left, right)
           : left                         ? left
                                          : right;
}

/* Either may be 0, which stands for false. */
static inline spvd_id spvd_or(struct spvd_builder *b, spvd_id left, spvd_id right)
{
    return left && right ? spvd_test(b, SpvOpLogicalOr, left, right) : left ? left : right;
}

/* Whether a word has any of them. */
static inline spvd_id spvd_has_bits(struct spvd_builder *b, spvd_id word, uint32_t bits)
{
    return spvd_test_k(b, SpvOpINotEqual, spvd_math_k(b, SpvOpBitwiseAnd, word, bits), 0);
}

static inline spvd_id spvd_not(struct spvd_builder *b, spvd_id condition)
{
    return spvd_value(b, SpvOpLogicalNot, b->bool_type, condition);
}

static inline spvd_id spvd_select(struct spvd_builder *b, spvd_id condition, spvd_id yes,
                                  spvd_id no)
{
    return spvd_value(b, SpvOpSelect, b->u32, condition, yes, no);
}

static inline spvd_id spvd_extract(struct spvd_builder *b, spvd_id composite, uint32_t index)
{
    return spvd_value(b, SpvOpCompositeExtract, b->u32, composite, index);
}

/* A function of GLSL.std.450 on two words, such as GLSLstd450UMin. */
static inline spvd_id spvd_glsl(struct spvd_builder *b, uint32_t function, spvd_id left,
                                spvd_id right)
{
    return spvd_value(b, SpvOpExtInst, b->u32, spvd_glsl_import(b), function, left, right);
}

static inline spvd_id spvd_min(struct spvd_builder *b, spvd_id left, spvd_id right)
{
    return spvd_glsl(b, GLSLstd450UMin, left, right);
}

/* A hash of both. For one key, no two words give the same. */
static inline spvd_id spvd_mix(struct spvd_builder *b, spvd_id key, spvd_id more)
{
    key = spvd_math_k(b, SpvOpIMul, spvd_math(b, SpvOpIAdd, key, more), 0x9e3779b1u);
    return spvd_math(b, SpvOpBitwiseXor, key, spvd_math_k(b, SpvOpShiftRightLogical, key, 15));
}

static inline spvd_id spvd_bit_field(struct spvd_builder *b, spvd_id word, uint32_t shift,
                                     uint32_t width)
{
    spvd_id first = spvd_u32(b, shift);
    return spvd_value(b, SpvOpBitFieldUExtract, b->u32, word, first, spvd_u32(b, width));
}

/* An original integer of any width as a 32-bit index, where negative ones are large. One that
 * does not fit becomes the largest of its sign. */
spvd_id spvd_index_value(struct spvd_builder *b, spvd_id value);
/* The same for an array's length, which is never negative. */
spvd_id spvd_length_value(struct spvd_builder *b, spvd_id length);
/* OpIAddCarry, OpISubBorrow, or a multiplication that is extended. Returns the low word. */
spvd_id spvd_wide_math(struct spvd_builder *b, uint32_t op, spvd_id left, spvd_id right,
                       spvd_id *high);

/* One of at most 32 constants: that whose bit, the only one that is set, is in which. */
spvd_id spvd_constant_by_bit(struct spvd_builder *b, spvd_id which, const uint32_t *words,
                             uint32_t count);

/* ---- Values of the module's own types (values.c). A result of 0 gets a new id. ---- */

struct spvd_scalar {
    spvd_id id, type;
    uint32_t bits;
};
/* A component of an original vector, or an original scalar itself. */
struct spvd_scalar spvd_component(struct spvd_builder *b, spvd_id value, uint32_t index);
/* The same as an index, and as a float of at least 32 bits. */
spvd_id spvd_index_component(struct spvd_builder *b, spvd_id value, uint32_t index);
struct spvd_scalar spvd_float_component(struct spvd_builder *b, spvd_id value, spvd_id type,
                                        uint32_t index);
/* A constant of the type of such a float. */
spvd_id spvd_float(struct spvd_builder *b, struct spvd_scalar like, double value);

/* Where sums of bytes saturate: one more is still below SPVD_STATE_UNLIMITED. */
#define SPVD_MOST_BYTES (UINT32_MAX - 2)

/* These give at most ceiling, and right must be no more than it. A left of 0 is absent. */
spvd_id spvd_add_bytes(struct spvd_builder *b, spvd_id left, spvd_id right, uint32_t ceiling);
spvd_id spvd_scale_bytes(struct spvd_builder *b, spvd_id count, uint32_t stride, uint32_t ceiling);
spvd_id spvd_multiply_bytes(struct spvd_builder *b, spvd_id left, spvd_id right);

/* For any type that holds no address. */
spvd_id spvd_zero(struct spvd_builder *b, spvd_id type);
/* Whether spvd_select_typed takes the type, and its count of components. */
bool spvd_can_select(const struct spvd_module *module, spvd_id type, uint32_t *count);
spvd_id spvd_select_typed(struct spvd_builder *b, spvd_id result, spvd_id type, uint32_t count,
                          spvd_id condition, spvd_id yes, spvd_id no);
/* The 32-bit form of a narrower scalar or vector. */
spvd_id spvd_wide_type(struct spvd_builder *b, spvd_id type);
/* To another width, as a float, signed or unsigned according to the type like. */
spvd_id spvd_convert(struct spvd_builder *b, spvd_id result, spvd_id type, spvd_id value,
                     spvd_id like);

/* Between a device address and a uvec2. A pointer to a type that may only be stored cannot be cast,
 * and so has bits only in a module with 64-bit integers. */
bool spvd_has_address_bits(const struct spvd_module *module, spvd_id type);
spvd_id spvd_address_bits(struct spvd_builder *b, spvd_id pointer, spvd_id type);
spvd_id spvd_address_from_bits(struct spvd_builder *b, spvd_id type, spvd_id bits);

/* ---- Functions, blocks and control flow (flow.c) ---- */

/* To rewrite a function: enter it, then enter and leave each block, with every block after those
 * that dominate it, then leave it. Entering a block puts the cursor after its phis. */
void spvd_function_enter(struct spvd_builder *b, const struct spvd_function *function);
void spvd_block_enter(struct spvd_builder *b, const struct spvd_block *block);
void spvd_block_leave(struct spvd_builder *b);
void spvd_function_leave(struct spvd_builder *b);

/* For a function that was rewritten, and has nothing hoisted: the straight code that is emitted
 * between these two goes to its start. */
void spvd_hoist_begin(struct spvd_builder *b, const struct spvd_function *function);
void spvd_hoist_end(struct spvd_builder *b, const struct spvd_function *function);

static inline void spvd_cursor_to(struct spvd_builder *b, uint32_t at)
{
    if (at <= b->copied)
        return;
    uint32_t count = at - b->copied;
    memcpy(spvd_extend(b, &b->code, count), b->module->words + b->copied, (size_t)count * 4);
    b->copied = at;
}

static inline void spvd_cursor_before(struct spvd_builder *b, const uint32_t *inst)
{
    spvd_cursor_to(b, spvd_inst_offset(b->module, inst));
}

static inline void spvd_cursor_after(struct spvd_builder *b, const uint32_t *inst)
{
    spvd_cursor_to(b, spvd_inst_offset(b->module, inst) + spvd_inst_words(inst));
}

/* Puts the cursor before an instruction of the block, out of order, and copies nothing. */
static inline void spvd_cursor_jump(struct spvd_builder *b, const uint32_t *inst)
{
    b->copied = spvd_inst_offset(b->module, inst);
}

/* Leaves the instruction out, and puts the cursor in its place. */
static inline void spvd_drop(struct spvd_builder *b, const uint32_t *inst)
{
    spvd_cursor_before(b, inst);
    b->copied = spvd_inst_offset(b->module, inst) + spvd_inst_words(inst);
}

/* Added branches split an original block into sub-blocks. Whether the cursor has left the first. */
static inline bool spvd_block_is_split(const struct spvd_builder *b)
{
    return b->block && b->label != b->block->label;
}

/* Tells the builder of an OpLine or an extended instruction that the walk has come to. Returns
 * whether it is debug info. */
bool spvd_follow_debug_info(struct spvd_builder *b, const uint32_t *inst);

/* Starts an added function. types starts with the result's; parameters gets the others' ids. */
void spvd_function_add(struct spvd_builder *b, spvd_id id, const char *name, const spvd_id *types,
                       uint32_t count, spvd_id *parameters);
/* Returns the value, or nothing for 0, and ends it. */
void spvd_function_return(struct spvd_builder *b, spvd_id value);

struct spvd_if {
    spvd_id merge;
    spvd_id then_end, else_end; /* the sub-blocks that reach the merge */
    uint32_t else_word, phi_at; /* in code */
};
/* control is a SelectionControl. These work in any block, loop headers too. */
struct spvd_if spvd_if_begin(struct spvd_builder *b, spvd_id condition, uint32_t control);
void spvd_else(struct spvd_builder *b, struct spvd_if *branch);
void spvd_if_end(struct spvd_builder *b, struct spvd_if *branch);
/* Only directly after spvd_if_end, or after another phi. A result of 0 gets a new id. */
spvd_id spvd_if_phi(struct spvd_builder *b, struct spvd_if *branch, spvd_id result, spvd_id type,
                    spvd_id yes, spvd_id no);

/* Returns the value, or nothing for 0. */
void spvd_return_if(struct spvd_builder *b, spvd_id condition, spvd_id value);

/* A do-while loop, never unrolled, that carries words from one round to the next. */
struct spvd_loop {
    spvd_id header, latch, merge;
    uint32_t count;
    spvd_id values[5];
    uint32_t next_words[5], control_word; /* in code */
};
struct spvd_loop spvd_loop_begin(struct spvd_builder *b, const spvd_id *initial, uint32_t count);
/* For a loop whose rounds the driver can count. */
static inline void spvd_loop_unroll(struct spvd_builder *b, const struct spvd_loop *loop)
{
    b->code.items[loop->control_word] = SpvLoopControlUnrollMask;
}
void spvd_loop_break_if(struct spvd_builder *b, const struct spvd_loop *loop, spvd_id condition);
void spvd_loop_end(struct spvd_builder *b, const struct spvd_loop *loop, spvd_id again,
                   const spvd_id *next);

/* For other control flow. The first makes the current sub-block fit to end in a merge instruction
 * of its own, and the second starts a new one. */
void spvd_prepare_branch(struct spvd_builder *b);
void spvd_label(struct spvd_builder *b, spvd_id label);
/* Lines and scopes end with their block. This comes after a new sub-block's phis. */
void spvd_repeat_debug_info(struct spvd_builder *b);

#endif
