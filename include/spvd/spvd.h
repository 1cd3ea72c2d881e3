/* libspvd: one call that returns an instrumented SPIR-V module, or has it made for later.
 *
 * The library is made to live inside other people's programs. It starts no thread or process,
 * prints nothing, leaves signals alone, never aborts, and puts a deadline on every call.
 *
 * Structs that begin with struct_size only ever grow at the end, and zero means the default. */
#ifndef SPVD_SPVD_H
#define SPVD_SPVD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SPVD_API_VERSION 1
#define SPVD_DEFAULT_PASSES "address,bounds,index,printf"
#define SPVD_DEFAULT_UNROLL_BUDGET 64
#define SPVD_DEFAULT_ARRAY_LIMIT 32
#define SPVD_KEY_SIZE 16

/* A request beyond one of these is SPVD_ERROR_LIMIT. */
#define SPVD_MAX_CODE_SIZE ((size_t)64 << 20)
#define SPVD_MAX_BINDINGS 65536
#define SPVD_MAX_TAGS 65536 /* that a client has yet to give back */

/* A pointer to a struct with its struct_size and the given fields set. In C it lives until the end
 * of the block. C++20 has no such literal, so there it lives until the thread next evaluates the
 * same expression, and the fields must come in the struct's order. */
#ifdef __cplusplus
#define SPVD_SIZED(type, ...)                                                                      \
    ([](const type &value) {                                                                       \
        static thread_local type kept;                                                             \
        return &(kept = value);                                                                    \
    }(type{ .struct_size = sizeof(type), __VA_ARGS__ }))
#else
#define SPVD_SIZED(type, ...) (&(struct type){ .struct_size = sizeof(struct type), __VA_ARGS__ })
#endif

/* The release of the library that is loaded, as "MAJOR.MINOR.PATCH". */
const char *spvd_version(void);

/* Functions that return int return one of these. Treat a negative value you do not know as a
 * failure. */
enum spvd_status {
    SPVD_OK = 0,
    SPVD_ERROR_ARGUMENT = -1,    /* a wrong call, such as an unknown pass */
    SPVD_ERROR_MEMORY = -2,      /* out of memory in this process */
    SPVD_ERROR_NO_DAEMON = -3,   /* nothing listens on the socket */
    SPVD_ERROR_TIMEOUT = -4,     /* the call's deadline passed, or the daemon hangs */
    SPVD_ERROR_CONNECTION = -5,  /* the daemon went away, or its reply made no sense */
    SPVD_ERROR_PERMISSION = -6,  /* the other end belongs to another user */
    SPVD_ERROR_UNSUPPORTED = -7, /* a version, field or flag that the other side does not know */
    SPVD_ERROR_MODULE = -8,      /* not a Vulkan SPIR-V module, or no such entry point */
    SPVD_ERROR_LAYOUT = -9,      /* the layout or the root's place does not fit the module */
    SPVD_ERROR_INVALID = -10,    /* strict validation refused the module */
    SPVD_ERROR_LIMIT = -11,      /* beyond a stated limit of size, time or memory */
    SPVD_ERROR_INTERNAL = -12,   /* a fault in spvd itself */
    SPVD_ERROR_PENDING = -13,    /* under SPVD_REQUEST_NO_WAIT: its job is queued, so ask later */
};

/* A short phrase for a status; never NULL. */
const char *spvd_status_string(int status);

/* The cause and the location of a failure, for people. Every call takes NULL in its place. */
struct spvd_error {
    char message[1024];
};

/* ---- The descriptor layout ---- */

/* The values of VkDescriptorType. */
enum spvd_descriptor_type {
    SPVD_DESCRIPTOR_SAMPLER = 0,
    SPVD_DESCRIPTOR_COMBINED_IMAGE_SAMPLER = 1,
    SPVD_DESCRIPTOR_SAMPLED_IMAGE = 2,
    SPVD_DESCRIPTOR_STORAGE_IMAGE = 3,
    SPVD_DESCRIPTOR_UNIFORM_TEXEL_BUFFER = 4,
    SPVD_DESCRIPTOR_STORAGE_TEXEL_BUFFER = 5,
    SPVD_DESCRIPTOR_UNIFORM_BUFFER = 6,
    SPVD_DESCRIPTOR_STORAGE_BUFFER = 7,
    SPVD_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC = 8,
    SPVD_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC = 9,
    SPVD_DESCRIPTOR_INPUT_ATTACHMENT = 10,
    SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK = 1000138000,
    SPVD_DESCRIPTOR_ACCELERATION_STRUCTURE = 1000150000,
    SPVD_DESCRIPTOR_ACCELERATION_STRUCTURE_NV = 1000165000,
    SPVD_DESCRIPTOR_MUTABLE = 1000351000, /* fits a variable of any type */
};

/* The low 16 bits are those of VkDescriptorBindingFlags. */
enum spvd_binding_flag {
    SPVD_BINDING_UPDATE_AFTER_BIND = 0x1,
    SPVD_BINDING_UPDATE_UNUSED_WHILE_PENDING = 0x2,
    SPVD_BINDING_PARTIALLY_BOUND = 0x4,
    /* count is an upper bound; the set's state block holds the real one. */
    SPVD_BINDING_VARIABLE_COUNT = 0x8,
    /* The host cannot see the descriptors, as in a descriptor buffer: the shader asks the device
     * for buffer sizes. */
    SPVD_BINDING_OPAQUE = 0x10000,
};

/* A layout is an array of these, in any order. A set with no binding is absent. */
struct spvd_binding {
    uint32_t set;
    uint32_t binding;
    uint32_t type;        /* enum spvd_descriptor_type */
    uint32_t count;       /* descriptors; bytes for an inline uniform block */
    uint32_t flags;       /* enum spvd_binding_flag */
    uint32_t reserved[3]; /* zero */
};

#define SPVD_MAX_SETS 32
/* The upper bound that a layout read from a module gives an array of unknown length. */
#define SPVD_REFLECTED_COUNT 65536

/* ---- Descriptors that lie in the program's own memory: see heaps.h ---- */

/* The values of VkDescriptorMappingSourceEXT, and two more. */
enum spvd_mapping_source {
    SPVD_FROM_HEAP = 0,
    SPVD_FROM_PUSH_INDEX = 1,
    SPVD_FROM_INDIRECT_INDEX = 2,
    SPVD_FROM_INDIRECT_INDEX_ARRAY = 3,
    SPVD_FROM_HEAP_DATA = 4,
    SPVD_FROM_PUSH_DATA = 5,
    SPVD_FROM_PUSH_ADDRESS = 6,
    SPVD_FROM_INDIRECT_ADDRESS = 7,
    SPVD_FROM_RECORD_INDEX = 8,
    SPVD_FROM_RECORD_DATA = 9,
    SPVD_FROM_RECORD_ADDRESS = 10,
    SPVD_FROM_PIPELINE = 0x100, /* an embedded sampler, which is always there */
    SPVD_FROM_UNKNOWN = 0x101,  /* its accesses are listed as unchecked */
};

/* The way to a descriptor. It lies in its heap at heap_offset + index * index_stride + element *
 * array_stride, where the source gives the index. */
struct spvd_heap_path {
    uint32_t source; /* enum spvd_mapping_source */
    uint32_t heap;   /* which of the root's, below SPVD_MAX_SETS */
    uint32_t heap_offset, index_stride, array_stride;
    uint32_t data_offset;             /* in push data, or in the shader record */
    uint32_t address_offset;          /* from the address that lies there */
    uint16_t index_shift, index_bits; /* the index's part of its word; 0 bits are all 32 */
};

/* For the variables of those bindings whose VkSpirvResourceTypeFlagsEXT is in resource_mask. */
struct spvd_mapping {
    uint32_t set, first_binding, binding_count, resource_mask;
    struct spvd_heap_path resource;
    /* Of a sampler. Where a combined image sampler is two descriptors, it is of that half. */
    struct spvd_heap_path sampler;
};

/* The types of descriptor, up to input attachments by their own number. */
#define SPVD_ACCELERATION_STRUCTURE_CLASS 11
#define SPVD_DESCRIPTOR_CLASSES 12
#define SPVD_MOST_DESCRIPTOR_BYTES 256

/* ---- A request ---- */

/* Where the shader finds the address of its struct spvd_root (see shader.h). */
enum spvd_root_kind {
    /* As SPVD_ROOT_DESCRIPTOR, at binding 0 of the set after the last one that the layout or the
     * module names. The site table says which that was. */
    SPVD_ROOT_NEXT_SET = 0,
    SPVD_ROOT_DESCRIPTOR =
        1, /* the first 8 bytes of the storage buffer at root_set, root_binding */
    SPVD_ROOT_PUSH_CONSTANT = 2, /* the 8 push-constant bytes at root_offset, a multiple of 4 */
    /* For descriptor heaps, where a shader has mappings and no layout: the 8 bytes of push data at
       root_offset, a multiple of 8. The shim maps the uniform buffer at root_set, root_binding to
       the start of push data, and that at the next binding to the start of the shader record. */
    SPVD_ROOT_PUSH_DATA = 3,
};

/* The kinds of resource that the device or pipeline accesses robustly. An access beyond their end
 * is reported as robust, and left as written. */
enum spvd_robustness {
    SPVD_ROBUST_UNIFORM_BUFFERS = 0x1,
    SPVD_ROBUST_STORAGE_BUFFERS = 0x2,
    SPVD_ROBUST_UNIFORM_TEXEL_BUFFERS = 0x4,
    SPVD_ROBUST_STORAGE_TEXEL_BUFFERS = 0x8,
    SPVD_ROBUST_IMAGES = 0x10,
    /* cooperativeMatrixRobustBufferAccess: the bits for buffers then cover matrices too. */
    SPVD_ROBUST_COOPERATIVE_MATRICES = 0x20,
    /* nullDescriptor: a descriptor may have SPVD_STATE_NULL, which has nothing in bounds where the
     * other bits make an access robust, and passes elsewhere. */
    SPVD_ROBUST_NULL_DESCRIPTORS = 0x40,
};

enum spvd_validation {
    /* A result is delivered with a warning if its input is itself invalid, or if the validator has
     * not finished within a quarter of the call's time. */
    SPVD_VALIDATE_ON = 0,
    SPVD_VALIDATE_STRICT = 1, /* only what the validator accepts is delivered */
    SPVD_VALIDATE_OFF = 2,
};

enum spvd_request_flag {
    /* Read the layout from the module; bindings must then be empty. */
    SPVD_REQUEST_REFLECT_LAYOUT = 0x1,
    /* Add EarlyFragmentTests where that cannot change the picture. Ask for it only when
     * alpha-to-coverage is off. */
    SPVD_REQUEST_EARLY_FRAGMENT_TESTS = 0x2,
    /* The result's code is its disassembly instead: a line an instruction, and then zeros. */
    SPVD_REQUEST_DISASSEMBLE = 0x4,
    /* Write no report at the start of a loop's round. It is for a driver that ends long loops by
     * itself, which cannot hang, and may count the rounds of added loops against the program's. */
    SPVD_REQUEST_NO_HANG_REPORTS = 0x8,
    /* Add EarlyFragmentTests to a shader that discards too. It is for a draw that writes no depth
     * or stencil, and that no query counts. The shader id and the site table stay the same. */
    SPVD_REQUEST_EARLY_DESPITE_DISCARD = 0x10,
    /* For a draw that writes no colour: a fragment shader ends by zeroing its outputs, so that a
     * driver leaves out what only they need. The shader id and the site table stay the same. */
    SPVD_REQUEST_ZERO_OUTPUTS = 0x20,
    /* Guard, but write no record. Passes that do nothing else, such as printf, are left out. */
    SPVD_REQUEST_NO_REPORTS = 0x40,
    /* The driver runs every loop to its end, as lavapipe before 25 does not. Added code may then
     * use more loops, and is shorter and faster. */
    SPVD_REQUEST_WHOLE_LOOPS = 0x80,
    /* Run no pass, whatever passes says: for a layout read from the module, or a validation. */
    SPVD_REQUEST_NO_PASSES = 0x100,
    /* Return the result if it is cached, and otherwise queue its job and return SPVD_ERROR_PENDING.
     * The job runs whatever becomes of the caller. Not a part of the key. */
    SPVD_REQUEST_NO_WAIT = 0x200,
    /* A root that disables index or bounds also has state blocks in which every descriptor is
     * unlimited, and heaps without an address. The code then need not apply those switches to most
     * states, and is faster. */
    SPVD_REQUEST_OFF_BY_STATES = 0x400,
    /* The driver is slow to compile, as those for a CPU are. Reads then get no unguarded copies. */
    SPVD_REQUEST_SLOW_COMPILER = 0x800,
    /* The device is used at Vulkan 1.1 or later, and has basic and ballot subgroup operations in
     * the stages of the chosen entry points. `diverge` needs them, and may make the result
     * SPIR-V 1.3. */
    SPVD_REQUEST_SUBGROUP_BALLOTS = 0x2000,
    /* Likewise for arithmetic ones, which `nan` needs for cooperative matrices. */
    SPVD_REQUEST_SUBGROUP_ARITHMETIC = 0x4000,
    /* The driver takes the index into an array of uniform buffers from a subgroup's first
     * invocation, even an inactive one, as Mesa 22's lavapipe does. A guard can leave that
     * invocation another value, so checked code picks the buffer with a switch. */
    SPVD_REQUEST_SWITCH_UNIFORM_ARRAYS = 0x8000,
    /* With SPVD_ROOT_PUSH_DATA: the root has both heaps, numbered as in heaps.h, and the live
     * address ranges; descriptor_sizes is given even without mappings. What a shader takes straight
     * from a heap is then checked too, as is the address of an indirect mapping. */
    SPVD_REQUEST_BOUND_HEAPS = 0x10000,
    /* Add the summary of proofs.h to the site table. The code and the shader id stay the same. */
    SPVD_REQUEST_SUMMARY = 0x20000,
    /* Leave out the checks of the sites that this summary covers. The table has only the others. */
    SPVD_REQUEST_LEAVE_OUT_PROVABLE = 0x40000,
};

struct spvd_request {
    uint32_t struct_size;
    uint32_t flags;   /* enum spvd_request_flag */
    const void *code; /* any alignment, either byte order */
    size_t code_size; /* bytes */
    const struct spvd_binding *bindings;
    size_t binding_count;
    /* At least one name, between commas or spaces, in any order and letter case. NULL is
     * SPVD_DEFAULT_PASSES. */
    const char *passes;
    const char *entry_point; /* NULL instruments every entry point */
    uint32_t entry_stages;   /* VkShaderStageFlags that narrow the entry points; 0 is any */
    uint32_t robustness;     /* enum spvd_robustness */
    uint32_t root_kind;      /* enum spvd_root_kind */
    uint32_t root_set;
    uint32_t root_binding;
    uint32_t root_offset;
    uint32_t validation; /* enum spvd_validation */
    /* For the whole call. 0 is the client's, and at most 250 under SPVD_REQUEST_NO_WAIT. Not a part
     * of the key. */
    uint32_t timeout_ms;
    /* Of the pass `legalize`: */
    uint32_t unroll_budget; /* the most copies of an instruction; 1 leaves loops rolled */
    uint32_t array_limit;   /* the longest array that it rewrites */
    /* Unless it is 0, spvd_client_next_finished() gives it back once for each call that returned
     * SPVD_ERROR_PENDING. Not a part of the key. */
    uint64_t tag;
    /* A set with a mapping lies in a descriptor buffer, unless root_kind is SPVD_ROOT_PUSH_DATA. */
    const struct spvd_mapping *mappings;
    size_t mapping_count;
    /* With mappings or bound heaps: the bytes of each of the SPVD_DESCRIPTOR_CLASSES, a multiple
     * of 4. Where a combined image sampler has 0, it is two descriptors. */
    const uint32_t *descriptor_sizes;
    /* What the address of a uniform or a storage buffer must be a multiple of, where it is mapped
     * without a descriptor: a power of two, or 0. */
    uint32_t uniform_alignment, storage_alignment;
};
#define SPVD_REQUEST(...) SPVD_SIZED(spvd_request, __VA_ARGS__)

/* ---- A client ---- */

struct spvd_client;

struct spvd_client_options {
    uint32_t struct_size;
    uint32_t timeout_ms;     /* for each call; 0 is 60 seconds */
    const char *socket_path; /* NULL is $SPVD_SOCKET, else the user's default */
};
#define SPVD_CLIENT_OPTIONS(...) SPVD_SIZED(spvd_client_options, __VA_ARGS__)

/* Connects on first use, and again after a fork or a daemon's restart. options may be NULL. */
int spvd_client_create(const struct spvd_client_options *options, struct spvd_client **out,
                       struct spvd_error *error);
/* No call may be running on it. Results outlive it. Takes NULL. */
void spvd_client_destroy(struct spvd_client *client);

/* For an event loop: a descriptor that is readable when spvd_client_next_finished() has work to do,
 * or a status. It stays the same through a daemon's restart, and is the client's: only wait on it.
 * A forked child has to ask for its own. */
int spvd_client_fd(struct spvd_client *client, struct spvd_error *error);
/* The tag of a pending request whose job has ended, or 0 if there is none now. Repeat that request
 * to get its result or its failure; every tag also comes back if the daemon dies. Never waits.
 */
uint64_t spvd_client_next_finished(struct spvd_client *client);

/* ---- A result ---- */

struct spvd_result;
struct spvd_site_table;

enum spvd_result_flag {
    SPVD_RESULT_CACHED = 0x1,    /* no job was run for this call */
    SPVD_RESULT_VALIDATED = 0x2, /* the validator accepted the code */
    SPVD_RESULT_UNCHANGED = 0x4, /* the passes had nothing to do: the code needs no root */
    SPVD_RESULT_HOT = 0x8,       /* cached, and read from shared memory without the daemon */
    SPVD_RESULT_JOINED = 0x10,   /* cached, though it waited for the job of an identical request */
    /* A fragment shader is tested late only because it now writes records.
     * SPVD_REQUEST_EARLY_DESPITE_DISCARD would make its tests early. */
    SPVD_RESULT_LATE_TESTS = 0x20,
    /* The original writes no memory, does not print, and has no transform feedback. */
    SPVD_RESULT_REPEATABLE = 0x40,
    SPVD_RESULT_DISCARDS = 0x80, /* the original may discard, or demote an invocation */
    /* Under SPVD_ROOT_PUSH_DATA: it may itself read the bytes at root_offset, or later ones. It
       then comes back unchanged. */
    SPVD_RESULT_READS_ROOT_BYTES = 0x100,
};

/* Device features that the code needs beyond those that the original needs. */
enum spvd_feature {
    SPVD_FEATURE_BUFFER_DEVICE_ADDRESS = 0x1,
    SPVD_FEATURE_VERTEX_PIPELINE_STORES_AND_ATOMICS = 0x2,
    SPVD_FEATURE_FRAGMENT_STORES_AND_ATOMICS = 0x4,
    SPVD_FEATURE_SHADER_FLOAT16 = 0x8,
};

/* Any number of threads may call at once on one client. *out is written only on success. */
int spvd_instrument(struct spvd_client *client, const struct spvd_request *request,
                    struct spvd_result **out, struct spvd_error *error);

/* What these return lives as long as the result. */
const uint32_t *spvd_result_code(const struct spvd_result *result);
size_t spvd_result_code_size(const struct spvd_result *result);                    /* bytes */
const struct spvd_site_table *spvd_result_sites(const struct spvd_result *result); /* never NULL */
uint32_t spvd_result_flags(const struct spvd_result *result);      /* enum spvd_result_flag */
uint64_t spvd_result_features(const struct spvd_result *result);   /* enum spvd_feature */
const uint8_t *spvd_result_key(const struct spvd_result *result);  /* SPVD_KEY_SIZE bytes */
const char *spvd_result_warning(const struct spvd_result *result); /* NULL without one */
/* Takes NULL. */
void spvd_result_free(struct spvd_result *result);

#ifdef __cplusplus
}
#endif

#endif
