/* A module as its own words, with flat tables beside them. An instruction is a pointer to its first
 * word, and has every operand that the grammar requires. Nothing else about it is trusted. */
#ifndef SPVD_PASSES_IR_MODULE_H
#define SPVD_PASSES_IR_MODULE_H

#include "passes/ir/context.h"
#include "passes/ir/opcodes.h"

typedef uint32_t spvd_id;

#define SPVD_HEADER_WORDS 5u
#define SPVD_MAX_ID_BOUND 0x3fffffu /* the specification's universal limit */
#define SPVD_MAX_INST_WORDS 0xffffu
#define SPVD_SPIRV_VERSION(major, minor) ((major) << 16 | (minor) << 8)
#define SPVD_NO_MEMBER UINT32_MAX
#define SPVD_PRINTF_IMPORT "NonSemantic.DebugPrintf"

/* What a type is, as far as checks care. A value has its type's kind. */
enum spvd_kind {
    SPVD_KIND_UNDEFINED,
    SPVD_KIND_PLAIN,
    SPVD_KIND_LOCAL,    /* a pointer to memory that no descriptor or address reaches */
    SPVD_KIND_PUSH,     /* a pointer into push constants */
    SPVD_KIND_TENSOR,   /* a tensor layout */
    SPVD_KIND_INDIRECT, /* a local pointer to a tensor layout, or to a kind that has a descriptor */
    SPVD_KIND_ADDRESS,
    /* These have a descriptor: */
    SPVD_KIND_BUFFER,
    SPVD_KIND_HANDLE_POINTER, /* also a texel pointer */
    SPVD_KIND_HANDLE,         /* an image, a sampler or an acceleration structure */
};

enum spvd_id_flag {
    SPVD_ID_NON_UNIFORM = 0x1,
    SPVD_ID_RELAXED = 0x2,
    SPVD_ID_BLOCK = 0x4,
    SPVD_ID_BUFFER_BLOCK = 0x8,
    /* A type that is, contains or points to an 8- or 16-bit one that may only be stored. */
    SPVD_ID_STORAGE_ONLY = 0x20,
    SPVD_ID_FORWARD_POINTER = 0x40,
    SPVD_ID_HOLDS_ADDRESS = 0x10, /* a type that is or contains a device address */
};

enum spvd_set_kind {
    SPVD_SET_UNKNOWN,
    SPVD_SET_GLSL,
    SPVD_SET_DEBUG_INFO,
    SPVD_SET_NON_SEMANTIC,
};

struct spvd_id_info {
    uint32_t def;         /* the word where it is defined, or 0 */
    uint32_t annotations; /* the head of its list of annotations, or 0 */
    uint32_t slot;        /* of a label, function or type: its index. Of an import: its uses. */
    uint8_t kind : 5;
    uint8_t set : 3; /* of an import: enum spvd_set_kind */
    uint8_t flags;
    uint16_t own_annotations; /* those of no member, which come first */
};

/* A name or a decoration. Those that come through a decoration group have an entry of their own. */
struct spvd_annotation {
    uint32_t at;
    uint32_t member;
    uint32_t next;
};

/* The numbers are word offsets into the module. */
struct spvd_block {
    spvd_id label;
    uint32_t start;
    uint32_t body; /* after the phis, or in a function's first block the variables */
    uint32_t tail; /* the merge instruction, or without one the terminator */
    uint32_t terminator;
    uint32_t end;
    uint32_t accesses; /* an estimate of its sites */
    bool syncs;        /* it holds a barrier, or a call that may come to one */
    bool terminates;   /* the invocation's side effects may end here */
};

struct spvd_call {
    spvd_id callee;
    uint32_t block;
    uint32_t at;
};

enum spvd_function_flag {
    /* These spread to callers. */
    SPVD_FUNCTION_TERMINATES = 0x1,
    SPVD_FUNCTION_WRITES = 0x2,
    SPVD_FUNCTION_SYNCS = 0x20,
    /* These do not. */
    SPVD_FUNCTION_HAS_RESOURCE_PHI = 0x4,
    SPVD_FUNCTION_DECODES = 0x8, /* a tensor load calls it for each element */
    SPVD_FUNCTION_HAS_LOOP = 0x10,
    /* A matrix instruction calls it, any number of times. This spreads to its callees. */
    SPVD_FUNCTION_IS_CALLBACK = 0x40,
};

struct spvd_function {
    spvd_id id;
    uint32_t start, end;
    uint32_t first_block, block_count;
    uint32_t first_call, call_count;
    uint32_t flags;
};

struct spvd_entry_point {
    const uint32_t *inst;
    uint32_t model;
    spvd_id function;
    const char *name;
    uint32_t interface_at; /* the word of inst where the interface list starts */
};

enum spvd_module_section {
    SPVD_SECTION_CAPABILITIES,
    SPVD_SECTION_EXTENSIONS,
    SPVD_SECTION_IMPORTS,
    SPVD_SECTION_ENTRY_POINTS, /* with the memory model */
    SPVD_SECTION_MODES,
    SPVD_SECTION_NAMES, /* with strings and sources */
    SPVD_SECTION_ANNOTATIONS,
    SPVD_SECTION_GLOBALS,
    SPVD_SECTION_COUNT,
};

struct spvd_module {
    struct spvd_context *context;
    const uint32_t *words;
    uint32_t word_count;
    uint32_t version;
    uint32_t bound;
    struct spvd_id_info *ids;
    uint32_t section_ends[SPVD_SECTION_COUNT];
    uint32_t memory_model_at;
    uint32_t accesses; /* an estimate of its sites */

    SPVD_LIST(struct spvd_annotation) annotations;
    SPVD_LIST(struct spvd_entry_point) entry_points;
    SPVD_LIST(struct spvd_function) functions;
    SPVD_LIST(struct spvd_block) blocks;
    SPVD_LIST(struct spvd_call) calls;
    SPVD_LIST(spvd_id) types;     /* in the order declared */
    SPVD_LIST(spvd_id) variables; /* outside functions */
    SPVD_LIST(uint32_t) sources;  /* where instructions carry source text */

    spvd_id glsl_import, debug_import; /* GLSL.std.450, NonSemantic.Shader.DebugInfo */
    bool has_float16, has_int8, has_int16, has_int64; /* capabilities */
    bool is_graph;                                    /* of tensor operations: it has no shader */
    bool indirect_escapes; /* an SPVD_KIND_INDIRECT is more than loaded and stored */
    bool has_volatile_member;
    bool reshapes_tensors; /* a tensor view does more than permute */
};

/* Takes either byte order and any alignment. Fails on what is not a Vulkan shader. */
struct spvd_module *spvd_module_read(struct spvd_context *context, const void *code, size_t size);

static inline uint32_t spvd_inst_op(const uint32_t *inst)
{
    return inst[0] & SpvOpCodeMask;
}

static inline uint32_t spvd_inst_words(const uint32_t *inst)
{
    return inst[0] >> SpvWordCountShift;
}

/* An optional operand: 0 past the end. */
static inline uint32_t spvd_inst_word(const uint32_t *inst, uint32_t word)
{
    return word < spvd_inst_words(inst) ? inst[word] : 0;
}

static inline spvd_id spvd_inst_result(const uint32_t *inst)
{
    uint32_t at = spvd_op_info(spvd_inst_op(inst))->result_at;
    return at ? inst[at] : 0;
}

static inline uint32_t spvd_inst_offset(const struct spvd_module *module, const uint32_t *inst)
{
    return (uint32_t)(inst - module->words);
}

/* Ids out of range share the entry of id 0, which defines nothing. */
static inline struct spvd_id_info *spvd_info(const struct spvd_module *module, spvd_id id)
{
    return &module->ids[id < module->bound ? id : 0];
}

static inline enum spvd_kind spvd_kind_of(const struct spvd_module *module, spvd_id id)
{
    return (enum spvd_kind)spvd_info(module, id)->kind;
}

static inline bool spvd_kind_has_descriptor(enum spvd_kind kind)
{
    return kind >= SPVD_KIND_BUFFER;
}

extern const uint32_t spvd_no_inst[16];

/* For an id that nothing defines: an OpNop followed by zeros, so callers need no test. */
static inline const uint32_t *spvd_def(const struct spvd_module *module, spvd_id id)
{
    uint32_t at = spvd_info(module, id)->def;
    return at ? module->words + at : spvd_no_inst;
}

static inline uint32_t spvd_def_op(const struct spvd_module *module, spvd_id id)
{
    return spvd_inst_op(spvd_def(module, id));
}

static inline spvd_id spvd_type_of(const struct spvd_module *module, spvd_id id)
{
    const uint32_t *def = spvd_def(module, id);
    return spvd_op_info(spvd_inst_op(def))->result_at == 2 ? def[1] : 0;
}

static inline bool spvd_is_array(const uint32_t *type)
{
    return spvd_inst_op(type) == SpvOpTypeArray || spvd_inst_op(type) == SpvOpTypeRuntimeArray;
}

/* Every instruction in [first, end), given as word offsets. */
#define SPVD_EACH_INST(module, inst, first, end)                                                   \
    for (const uint32_t *(inst) = (module)->words + (first); (inst) < (module)->words + (end);     \
         (inst) += spvd_inst_words(inst))

/* The string that starts at that word; empty if it is absent or does not end. */
const char *spvd_inst_string(const uint32_t *inst, uint32_t word);
/* The text of an OpString, or the empty string. */
const char *spvd_string_of(const struct spvd_module *module, spvd_id id);
const char *spvd_name_of(const struct spvd_module *module, spvd_id id);

/* An annotation's decoration, or UINT32_MAX for a name; and its first operand, or 0. */
uint32_t spvd_decoration_of(const struct spvd_module *module,
                            const struct spvd_annotation *annotation, uint32_t *value);
/* member is SPVD_NO_MEMBER for the id itself. value may be NULL. */
bool spvd_find_decoration(const struct spvd_module *module, spvd_id id, uint32_t member,
                          uint32_t decoration, uint32_t *value);
/* Whether an id or any of its members is that built-in. */
bool spvd_has_built_in(const struct spvd_module *module, spvd_id id, uint32_t built_in);

/* An integer or boolean constant that no specialization changes, sign-extended as an index is. */
bool spvd_constant_value(const struct spvd_module *module, spvd_id id, int64_t *value);
/* The same for an array's length, which is never negative. */
bool spvd_constant_length(const struct spvd_module *module, spvd_id id, int64_t *length);
bool spvd_is_constant(const struct spvd_module *module, spvd_id id); /* specialized or not */

/* False only for a constant, scalar or vector, with no component from least to most. */
bool spvd_may_lie_in(const struct spvd_module *module, spvd_id id, int64_t least, int64_t most);

bool spvd_has_capability(const struct spvd_module *module, uint32_t capability);
/* The instruction, or NULL. */
const uint32_t *spvd_find_extension(const struct spvd_module *module, const char *name);

/* Of a pointer type. An untyped pointer has no pointee; what is no pointer has neither. */
spvd_id spvd_pointee(const struct spvd_module *module, spvd_id type);
uint32_t spvd_storage_class(const struct spvd_module *module, spvd_id type);
/* The type that a variable holds, be its pointer typed or not. */
spvd_id spvd_variable_type(const struct spvd_module *module, spvd_id variable);
/* What an OpCopyMemory copies; 0 if both pointers are untyped. */
spvd_id spvd_copied_type(const struct spvd_module *module, const uint32_t *copy);
/* The declaration of a scalar type, or of a vector's component, and how many there are. */
const uint32_t *spvd_scalar_of(const struct spvd_module *module, spvd_id type, uint32_t *count);
uint32_t spvd_scalar_bits(const struct spvd_module *module, spvd_id type); /* 1 to 64 */
/* NULL if the id is no function. */
struct spvd_function *spvd_function_of(const struct spvd_module *module, spvd_id id);

/* The word after the memory operands that start at word, and their Aligned literal or 0. */
uint32_t spvd_skip_memory_operands(const uint32_t *inst, uint32_t word, uint32_t *alignment);

/* The optional operands of a tensor load or store; 0 where absent. */
struct spvd_tensor_operands {
    spvd_id view, decoder, vector_decoder;
    bool has_unknown; /* there are others, newer than this code */
};
struct spvd_tensor_operands spvd_tensor_operands(const uint32_t *inst);

#define SPVD_MAX_CALLEES 2
/* The functions that an instruction calls, as a cooperative matrix's may. Returns how many. */
uint32_t spvd_callees_of(const uint32_t *inst, spvd_id callees[SPVD_MAX_CALLEES]);

/* The parameter after an OpFunction or after another parameter; else NULL. */
const uint32_t *spvd_next_parameter(const uint32_t *inst);
/* Of a per-element operation's function: the parameter that takes the element, or NULL. */
const uint32_t *spvd_element_parameter(const struct spvd_module *module, const uint32_t *inst);

/* The word that holds an access chain's base, and that of its first index into the base. */
uint32_t spvd_chain_base_word(const uint32_t *chain);
uint32_t spvd_chain_index_word(const uint32_t *chain);
/* The operand of a chain's pointer arithmetic; 0 if it has none, or adds a constant zero. */
spvd_id spvd_chain_element(const struct spvd_module *module, const uint32_t *chain);
/* A pointer, or the base of its chains. is_fixed, if given, says that no index varies. */
spvd_id spvd_base_of(const struct spvd_module *module, spvd_id pointer, bool *is_fixed);

static inline bool spvd_has_vulkan_model(const struct spvd_module *module)
{
    return module->words[module->memory_model_at + 2] == SpvMemoryModelVulkan;
}

/* By the set, since a linked module may import one several times. */
static inline bool spvd_is_glsl(const struct spvd_module *module, const uint32_t *inst)
{
    return spvd_inst_op(inst) == SpvOpExtInst && spvd_info(module, inst[3])->set == SPVD_SET_GLSL;
}

/* Which instruction of NonSemantic.Shader.DebugInfo it is, or UINT32_MAX. */
static inline uint32_t spvd_debug_op(const struct spvd_module *module, const uint32_t *inst)
{
    bool is_extended = spvd_op_info(spvd_inst_op(inst))->op_class == SPVD_CLASS_EXTENDED;
    return is_extended && spvd_info(module, inst[3])->set == SPVD_SET_DEBUG_INFO ? inst[4]
                                                                                 : UINT32_MAX;
}
#define spvd_is_debug_info(module, inst) (spvd_debug_op(module, inst) != UINT32_MAX)

/* The OpLine or DebugLine in force after an instruction, given the one before it. */
const uint32_t *spvd_line_after(const struct spvd_module *module, const uint32_t *inst,
                                const uint32_t *line);

#endif
