/* The memory that an instrumented shader reads and writes. shim.h fills and decodes it.
 *
 * All of it is reached by device address, is little-endian, and has no implicit padding on any
 * target. Every block starts on a multiple of SPVD_BLOCK_ALIGNMENT. Reserved words are zero. */
#ifndef SPVD_SHADER_H
#define SPVD_SHADER_H

#include <spvd/spvd.h>

/* libspvd exports the inline functions too, for other languages. */
#ifndef SPVD_INLINE
#define SPVD_INLINE static inline
#endif

#define SPVD_SHADER_LAYOUT_VERSION 1
/* Rises when shaders learn to read a word that was reserved. A shim that sets such a word needs a
 * site table of that revision or a later one. Revision 1 has range tables with a height, spare
 * fault slots, a command's state, a history, and print_at. */
#define SPVD_SHADER_LAYOUT_REVISION 1
#define SPVD_BLOCK_ALIGNMENT 16

/* SPVD_CHECK_INDEX, SPVD_CHECK_BOUNDS and so on: a bit for each row of checks.def. */
enum spvd_check {
#define SPVD_EACH_CHECK(name, enumerator, bit, groups, needs) enumerator = (bit),
#include <spvd/checks.def>
};

/* One for each command; spvd_root_write() fills it. The shader only reads it. */
struct spvd_root {
    uint64_t self;     /* its own address, so that the root itself can be the bound buffer */
    uint32_t command;  /* the host's name for the command, copied into every record */
    uint32_t disabled; /* enum spvd_check: these neither report nor guard */
    uint64_t output;   /* struct spvd_output */
    uint64_t ranges;   /* struct spvd_range_head; read only by the address check */
    uint64_t scratch;  /* SPVD_SCRATCH_SIZE bytes, zeroed once, on SPVD_SCRATCH_ALIGNMENT */
    uint64_t counters; /* struct spvd_counter_table, or 0; read only by coverage */
    /* How often a loop may go back to its start each time it is entered. 0 is no limit. */
    uint32_t loop_budget;
    uint32_t reserved;
    uint64_t command_state; /* struct spvd_command_state, or 0 */
    /* A state block for every set that has a binding in the request's layout. It may end after
     * the last such set: see SPVD_ROOT_SIZE. */
    uint64_t sets[SPVD_MAX_SETS];
};
#define SPVD_ROOT_SIZE(set_count) (offsetof(struct spvd_root, sets) + 8 * (size_t)(set_count))

/* A bit for each input of a fragment shader, at four times its location plus its component. */
#define SPVD_INPUT_WORDS 4
struct spvd_fragment_inputs {
    uint32_t used[SPVD_INPUT_WORDS];        /* on some way through the shader */
    uint32_t always_used[SPVD_INPUT_WORDS]; /* on every way */
};

#define SPVD_COLOUR_LOCATIONS 8

/* What only the host knows about a command. All zeros is like none. It grows at its end, where only
 * the checks that came with a field read it. */
struct spvd_command_state {
    uint64_t unwritten_push; /* a bit for each word of push constants that has not been pushed */
    /* 1 plus the ExecutionModel of the stage before the fragment shader, and what that shader's
     * site table says it uses. */
    uint32_t last_stage;
    /* A bit for each colour output that is certain to reach an attachment, at four times its
     * location plus its component. */
    uint32_t consumed_colours;
    struct spvd_fragment_inputs inputs;
    uint32_t half_colours;   /* those of them that are stored, unblended, as 16-bit floats */
    uint32_t consumes_depth; /* 1 if a fragment's depth is tested or written */
    /* A bit for each ExecutionModel whose position goes to another shader, and is not drawn. */
    uint32_t feeding_stages;
    uint32_t position;      /* of this execution among all commands, for `hazard` */
    uint64_t places;        /* for each set, the address of its places or 0; or 0 for all */
    uint64_t hazard;        /* struct spvd_hazard of hazard.h, or 0 */
    uint64_t vertex_inputs; /* see there too; or 0 */
    uint64_t written;       /* struct spvd_written of written.h, or 0 */
    uint64_t shadow_views;  /* see there too; or 0 */
    uint64_t limits;        /* struct spvd_command_limits, or 0 */
    /* As places, with a word for each entry: the spvd_trait bits that its descriptor lacks. */
    uint64_t lacked_traits;
};

/* What an instruction may need of a descriptor, for `mismatch`. */
enum spvd_trait {
    SPVD_TRAIT_IMAGE = 0x1,
    SPVD_TRAIT_TEXEL_BUFFER = 0x2,
    SPVD_TRAIT_BUFFER = 0x4,
    SPVD_TRAIT_KINDS = 0x7,
    SPVD_TRAIT_FIRST_VIEW = 0x8, /* shifted by a VkImageViewType */
    SPVD_TRAIT_VIEWS = 0x3f8,
    SPVD_TRAIT_ONE_SAMPLE = 0x400,
    SPVD_TRAIT_SEVERAL_SAMPLES = 0x800,
    SPVD_TRAIT_SAMPLES = 0xc00,
    SPVD_TRAIT_FLOATS = 0x1000,
    SPVD_TRAIT_SIGNED = 0x2000,
    SPVD_TRAIT_UNSIGNED = 0x4000,
    SPVD_TRAIT_NUMBERS = 0x7000,
    SPVD_TRAIT_ATOMICS = 0x8000,     /* of its format */
    SPVD_TRAIT_COMPARABLE = 0x10000, /* likewise, with a reference depth */
    /* Of a sampler: */
    SPVD_TRAIT_COMPARING = 0x20000,
    SPVD_TRAIT_NOT_COMPARING = 0x40000,
    SPVD_TRAIT_NORMALIZED = 0x80000,
    /* Of an acceleration structure: */
    SPVD_TRAIT_BUILT = 0x100000,
};

#define SPVD_VERTEX_LOCATIONS 32u

enum spvd_vertex_rate { SPVD_RATE_UNCHECKED, SPVD_RATE_VERTEX, SPVD_RATE_INSTANCE };

/* What `operand` and `draw` hold a command to. A zero forbids nothing. */
struct spvd_command_limits {
    uint32_t mesh_groups[3], all_mesh_groups; /* that a task shader may launch */
    uint32_t forbidden_ray_flags;             /* by the pipeline's flags */
    uint32_t lacks_task_shader;               /* 1 if so, and then nothing writes a payload */
    uint32_t reserved[2];
    /* By location. Only a vertex shader reads these, so for other stages they may be left off. */
    struct spvd_vertex_limit {
        uint32_t rate;  /* enum spvd_vertex_rate */
        uint32_t count; /* the least vertex or instance index that is past the bound range */
    } inputs[SPVD_VERTEX_LOCATIONS];
};

/* A set's places tell `race` and `hazard` which descriptors name the same memory. They are one
 * uint64_t for each 8 bytes of the set's state block, and that of a descriptor says where it
 * starts:
 *
 * - A buffer: in bytes. Where the memory has a device address, that is its place.
 * - An image or a texel buffer: in texels, numbered by x, y, z or layer, and then sample.
 *   The texels of one image have one upper word.
 *
 * Any numbers will do, if memory that differs has places that differ; but none from 2^62 up to
 * 2^63, where shaders put the descriptors of unknown place. */
#define SPVD_PLACE_UNKNOWN 0u /* it is taken to share its memory with no other descriptor */
#define SPVD_PLACE_NOWHERE 1u /* of a null descriptor */

/* Where `race` remembers the latest accesses. It needs no clearing, and the host never reads it, so
 * it belongs in the device's own memory. It holds 2^order / 8 accesses to shared memory, and as
 * many others. */
#define SPVD_HISTORY_SIZE(order) ((16ull << (order)) + 2048)
#define SPVD_LEAST_HISTORY_ORDER 12
#define SPVD_MOST_HISTORY_ORDER 27

/* A bad pointer is redirected: reads to the first half, which stays zero, writes to the second.
 * Shaders also keep there what they know of the bad values in their shared memory. */
#define SPVD_SCRATCH_SIZE 131072u
#define SPVD_SCRATCH_ALIGNMENT 256u

/* ---- A descriptor set's state block ----
 *
 * One spvd_binding_state for each binding of the set, in ascending order of binding number; then,
 * binding after binding, spvd_binding_entries() of spvd_descriptor_state. The block may end after
 * the real count of its last binding, though it keeps at least one entry for it. */

#define SPVD_NO_FALLBACK UINT32_MAX

struct spvd_binding_state {
    uint32_t count; /* descriptors allocated */
    /* The index of any usable descriptor, or SPVD_NO_FALLBACK. An invocation whose own is bad
     * samples this one and drops the value, which keeps its neighbours' derivatives defined. */
    uint32_t fallback;
};

/* States are ordered so that one comparison covers both liveness and size. */
#define SPVD_STATE_OUT_OF_RANGE 0u /* no descriptor has it: spvd_set_write() refuses it */
#define SPVD_STATE_UNWRITTEN 1u
#define SPVD_STATE_DESTROYED 2u
/* Passes every check: an image, a sampler, a null descriptor, or one the host cannot follow. */
#define SPVD_STATE_UNLIMITED UINT32_MAX
/* A null descriptor, for shaders that were all requested with SPVD_ROBUST_NULL_DESCRIPTORS. It
 * takes the place of an odd size that no buffer is likely to have. */
#define SPVD_STATE_NULL (UINT32_MAX - 2)

/* The state of a live buffer of that many bytes, or of a texel buffer of that many texels. A size
 * of 0, for one that is not known, passes every check, as does one from 4 GiB - 3 up.
 *
 * No buffer has 2^56 bytes. Such a size comes from VK_WHOLE_SIZE, perhaps less an offset or divided
 * by a texel's size, and gives SPVD_STATE_OUT_OF_RANGE. */
SPVD_INLINE uint32_t spvd_state_sized(uint64_t size)
{
    const uint64_t most = SPVD_STATE_UNLIMITED - SPVD_STATE_DESTROYED;
    if (size >> 56)
        return SPVD_STATE_OUT_OF_RANGE;
    if (size + SPVD_STATE_DESTROYED == SPVD_STATE_NULL)
        size++;
    return size == 0 || size >= most ? SPVD_STATE_UNLIMITED : (uint32_t)size + SPVD_STATE_DESTROYED;
}

/* The state for the offset and range of a VkDescriptorBufferInfo, where range may be VK_WHOLE_SIZE.
 * A dynamic offset has no part in it. SPVD_STATE_OUT_OF_RANGE if the range is empty, or does not
 * lie in a buffer of buffer_size bytes. */
SPVD_INLINE uint32_t spvd_state_buffer(uint64_t buffer_size, uint64_t offset, uint64_t range)
{
    const uint64_t rest = offset < buffer_size ? buffer_size - offset : 0;
    const uint64_t size = range == UINT64_MAX ? rest : range;
    return size == 0 || size > rest ? SPVD_STATE_OUT_OF_RANGE : spvd_state_sized(size);
}

struct spvd_descriptor_state {
    uint32_t state;
    /* Set by shaders, a bit for each variable that has used the descriptor. The invocation that
     * sets a bit logs an SPVD_LOG_USE record. Zero it to have the next use logged too. */
    uint32_t marks;
};

SPVD_INLINE uint32_t spvd_binding_entries(const struct spvd_binding *binding)
{
    return binding->type == SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK ? 1 : binding->count;
}

/* ---- Live address ranges ---- */

/* A level of indirection, so that one store swaps the table under recorded commands. Running work
 * may see that store, but reads tables through its caches: so give each table whole multiples of
 * SPVD_RANGE_TABLE_ALIGNMENT, aligned to that, and never change one that shaders can reach. */
struct spvd_range_head {
    uint64_t table; /* struct spvd_range_table */
    uint64_t reserved;
};
#define SPVD_RANGE_TABLE_ALIGNMENT 256

/* Followed by count of spvd_range_entry, in ascending order of start. The first start of all is 0,
 * so that a search always finds an entry. One table of height 0 can hold every range; a tree of
 * them is cheaper to change. */
struct spvd_range_table {
    uint32_t count;
    uint32_t height; /* above 0, each entry stands for a table whose height is one less */
    uint32_t reserved[2];
};

struct spvd_range_entry {
    uint64_t start; /* of a range, or of the first in a lower table */
    /* The greatest end of this range and all before it, since ranges overlap; or the address of
     * the lower table. */
    uint64_t reach;
};

/* ---- Coverage ---- */

/* Followed by slots of spvd_counter_entry. A shader looks for its id from the slot that the id's
 * low bits name, onwards and around, up to a free one. If it finds none, it counts nothing. */
struct spvd_counter_table {
    uint32_t slots; /* a power of two */
    uint32_t reserved[3];
};

struct spvd_counter_entry {
    uint64_t shader_id;
    uint64_t counters; /* the site table's counter_count of uint64_t; 0 while the slot is free */
};

/* ---- What shaders write ---- */

/* Followed by fault_slots of spvd_fault_record, then by log_words words of log. Apart from the
 * sizes, spare_start and the history it all starts as zero. */
struct spvd_output {
    uint32_t fault_slots; /* a power of two */
    uint32_t log_words;
    uint32_t faults;      /* slots taken, spare ones too */
    uint32_t log_used;    /* words asked for, which can pass log_words */
    uint32_t dropped;     /* records that did not fit */
    uint32_t log_dropped; /* those of them that were for the log */
    /* A fault that finds no slot goes to a second table, where all commands and descriptors share
     * one slot for each site and kind. So however often one site fails, another is reported. */
    uint32_t spare_slots; /* a power of two, or 0 */
    uint32_t spare_start; /* in words from the start of this struct; not before the log's end */
    /* `race` tells commands apart by serial plus the root's command, so no two executions that use
     * one history may have one sum. Start from a random number. With 0 the check is off, and that
     * is the only change which may be made while shaders run. */
    uint32_t serial;
    uint32_t history_order;
    uint64_t history; /* SPVD_HISTORY_SIZE(history_order) bytes */
    /* About how many accesses it had to forget too soon. The shim clears it. */
    uint32_t forgotten;
    /* Only an invocation whose id is one less in each word prints. A zero takes in any. */
    uint32_t print_at[3];
};

/* Which command, shader and invocation a record comes from. */
struct spvd_record_source {
    uint32_t command;
    uint32_t shader[2]; /* the site table's shader_id, low word first */
    uint32_t item;      /* a site; in an SPVD_LOG_USE record, a variable */
    uint32_t stage;     /* a SPIR-V ExecutionModel */
    /* compute, task, mesh   the global invocation id
     * vertex                vertex index, instance index, 0
     * tessellation control  invocation id, primitive id, 0
     * tessellation eval.    primitive id, and the bits of the floats u and v
     * geometry              primitive id, invocation id, 0
     * fragment              x and y of the pixel, 0
     * ray tracing           the launch id
     * A word that the shader could not read safely is SPVD_UNKNOWN_ID. */
    uint32_t invocation[3];
};
#define SPVD_UNKNOWN_ID UINT32_MAX

/* Indices into spvd_fault_record.values. The site's flags say which hold something. */
enum spvd_value {
    /* Of an access through a descriptor: */
    SPVD_VALUE_WHERE = 0,    /* an element's index, a byte offset or a texel */
    SPVD_VALUE_INDEX = 1,    /* into the descriptor array */
    SPVD_VALUE_STATE = 2,    /* always: SPVD_STATE_* or spvd_state_sized() */
    SPVD_VALUE_VARIABLE = 3, /* into the site table's variables */
    SPVD_VALUE_SIZE = 4,     /* bytes */
    SPVD_VALUE_COUNT = 5,    /* the array's length; inside a mapped one, the entry of heaps.h */
    /* Of an access through an address, beside SPVD_VALUE_SIZE: */
    SPVD_VALUE_ADDRESS_LOW = 0,
    SPVD_VALUE_ADDRESS_HIGH = 1,
    SPVD_VALUE_VERDICT = 2, /* enum spvd_address_verdict */
    SPVD_VALUE_RANGE = 3,   /* tells the buffers apart that it may have overrun */
    /* Of a local index, an image coordinate and arithmetic. The first two have the offending signed
     * number in SPVD_VALUE_WHERE, and an image also has a descriptor's index and variable. */
    SPVD_VALUE_WHAT = 2,  /* enum spvd_axis or enum spvd_arithmetic_fault */
    SPVD_VALUE_LIMIT = 5, /* the length or extent; of a loop, the budget */
    /* Of a value that was followed from its site to its use, beside SPVD_VALUE_WHAT: */
    SPVD_VALUE_OTHER_SITE = 3,
    /* Of a race, beside SPVD_VALUE_INDEX, SPVD_VALUE_WHAT and SPVD_VALUE_OTHER_SITE: the id of the
     * other invocation. */
    SPVD_VALUE_OTHER_X = 0,
    SPVD_VALUE_OTHER_Y = 4,
    SPVD_VALUE_OTHER_Z = 5,
    /* Of a NaN or an infinity: the bits of its maker's operands, as 32-bit floats. */
    SPVD_VALUE_FIRST_OPERAND = 0,
    SPVD_VALUE_SECOND_OPERAND = 1,
    SPVD_VALUE_THIRD_OPERAND = 4,
    SPVD_VALUE_HAS_OPERANDS = 5, /* 0 if they were lost */
};
#define SPVD_FAULT_VALUES 6

enum spvd_address_verdict {
    SPVD_ADDRESS_OUT_OF_RANGE = 1, /* wins where both hold */
    SPVD_ADDRESS_MISALIGNED = 2,
    SPVD_ADDRESS_NULL = 3, /* out of range, and the pointer that the access started from is null */
};

enum spvd_axis {
    SPVD_AXIS_X = 1,
    SPVD_AXIS_Y = 2,
    SPVD_AXIS_Z = 3,
    SPVD_AXIS_LAYER = 4, /* of a cube, the face plus six times the cube */
    SPVD_AXIS_LEVEL = 5,
    SPVD_AXIS_SAMPLE = 6,
};

enum spvd_arithmetic_fault {
    SPVD_ARITHMETIC_DIVISION_BY_ZERO = 1,
    SPVD_ARITHMETIC_DIVISION_OVERFLOW = 2,
    SPVD_ARITHMETIC_SHIFT = 3,
    SPVD_ARITHMETIC_CONVERSION = 4,
    SPVD_ARITHMETIC_POSITION = 5, /* NaN or infinity was written to one */
    SPVD_ARITHMETIC_COLOUR = 6,
    SPVD_ARITHMETIC_POWER = 7,
    SPVD_ARITHMETIC_ANGLE = 8,
    SPVD_ARITHMETIC_REMAINDER = 9,    /* of floats */
    SPVD_ARITHMETIC_NAN_OPERAND = 10, /* of a minimum, a maximum or a clamp */
};

enum spvd_operand_fault {
    SPVD_FALSE_ASSUMPTION = 1,
    SPVD_RAY_ORIGIN = 2,
    SPVD_RAY_DIRECTION = 3,
    SPVD_RAY_RANGE = 4,
    SPVD_RAY_FLAGS = 5,
    SPVD_RAY_TIME = 6,
    SPVD_HIT_KIND = 7,
    SPVD_MESH_VERTICES = 8,
    SPVD_MESH_PRIMITIVES = 9,
    SPVD_MESH_INDEX = 10,
    SPVD_TASK_LAUNCH = 11,
    SPVD_TASK_PAYLOAD = 12,
    SPVD_GATHER_COMPONENT = 13,
    SPVD_COOPERATIVE_START = 14,
    SPVD_COOPERATIVE_STRIDE = 15,
};

enum spvd_argument_fault {
    SPVD_ARGUMENTS_PAST_BUFFER = 1,
    SPVD_DRAW_COUNT = 2,
    SPVD_FIRST_INSTANCE = 3,
    SPVD_LAUNCH_X = 4,
    SPVD_LAUNCH_Y = 5,
    SPVD_LAUNCH_Z = 6,
    SPVD_LAUNCH_TOTAL = 7,
};

enum spvd_build_fault {
    SPVD_BUILD_INDEX = 1,
    SPVD_BUILD_BOX = 2,
    SPVD_BUILD_TRANSFORM = 3,
    SPVD_BUILD_REFERENCE = 4,
    SPVD_BUILD_ADDRESS = 5,
    SPVD_BUILD_UPDATE_GEOMETRY = 6,
    SPVD_BUILD_UPDATE_INDICES = 7,
    SPVD_BUILD_UPDATE_ACTIVITY = 8,
};

enum spvd_copy_fault {
    SPVD_COPY_SOURCE = 1,
    SPVD_COPY_DESTINATION = 2,
    SPVD_COPY_ALIGNMENT = 3,
    SPVD_COPY_ROW_LENGTH = 4,
    SPVD_COPY_IMAGE_HEIGHT = 5,
};

/* Where an array of fixed length lies in its buffer. */
enum spvd_member_place {
    SPVD_MEMBER_INNER = 1,
    SPVD_MEMBER_LAST = 2,
};

enum spvd_non_finite {
    SPVD_NON_FINITE_INFINITY = 1,
    SPVD_NON_FINITE_NAN = 2,
};

enum spvd_divergence {
    SPVD_DIVERGENT_BARRIER = 0,
    SPVD_NONUNIFORM_INDEX = 1,
    SPVD_INACTIVE_LANE = 2,
    SPVD_DERIVATIVE_EXCUSED = 3, /* the shader can terminate, or the image has one level */
    SPVD_DIVERGENT_DERIVATIVE = 4,
};

enum spvd_race {
    SPVD_RACE_SAME_VALUE = 2, /* both write it */
    SPVD_RACE_CONFLICT = 3,
};

enum spvd_hazard_kind {
    SPVD_READ_AFTER_WRITE = 1,
    SPVD_WRITE_AFTER_READ = 2,
    SPVD_WRITE_AFTER_WRITE = 3,
};

enum spvd_stall {
    SPVD_STALL_TIMEOUT = 1,
    SPVD_STALL_DEVICE_LOST = 2,
};

enum spvd_memory_kind {
    SPVD_MEMORY_LOCAL = 1,
    SPVD_MEMORY_SHARED = 2,
    SPVD_MEMORY_OUTPUT = 3,
    SPVD_MEMORY_OUTPUT_MAYBE_USED = 4,
    SPVD_MEMORY_PUSH_CONSTANT = 5,
    SPVD_MEMORY_FRAGMENT_OUTPUT = 6,
    SPVD_MEMORY_BUFFER = 7,
    SPVD_MEMORY_IMAGE = 8,
};

/* A slot of a hash table: faults of one command, shader, site and kind share it, unless they
 * overrun different buffers. */
struct spvd_fault_record {
    struct spvd_record_source source; /* of the invocation that took the slot, as are the values */
    uint32_t values[SPVD_FAULT_VALUES];
    uint32_t tag;   /* zero while the slot is free */
    uint32_t count; /* at least the invocations that failed, at most the failed accesses */
};

enum spvd_log_kind {
    SPVD_LOG_PRINTF = 1, /* then the arguments: two words a 64-bit component, else one */
    SPVD_LOG_USE = 2,    /* then the index into the descriptor array */
};

/* Records follow each other directly, and a zero head ends the log early. Skip a kind that you do
 * not know. */
struct spvd_log_record {
    uint32_t head; /* kind << 24 | the whole record's length in words */
    struct spvd_record_source source;
};
#define SPVD_LOG_KIND_SHIFT 24

#endif
