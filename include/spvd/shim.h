/* What a layer or driver needs to use a result: filling the memory that shaders read, and decoding
 * what they write. None of it talks to the daemon or to Vulkan, and none of it locks.
 *
 * Memory that shaders read is only ever written here, so it may be write-combined. A struct that
 * begins with struct_size may grow at its end; the others never change. */
#ifndef SPVD_SHIM_H
#define SPVD_SHIM_H

#include <spvd/sites.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Descriptor sets ---- */

/* The host's copy of one set's state block. */
struct spvd_set;

/* Takes the bindings of the layout whose set number is set. variable_count applies to those with
 * SPVD_BINDING_VARIABLE_COUNT. Descriptors start unwritten, except that opaque ones pass every
 * check and an inline uniform block has its size. */
int spvd_set_create(const struct spvd_binding *bindings, size_t binding_count, uint32_t set,
                    uint32_t variable_count, struct spvd_set **out);
/* Takes NULL. */
void spvd_set_destroy(struct spvd_set *set);

size_t spvd_set_size(const struct spvd_set *set);
/* Writes the whole block to spvd_set_size() bytes, with no marks, and from then on each change.
 * NULL detaches it. */
void spvd_set_attach(struct spvd_set *set, void *memory);

/* Gives a descriptor a state, and clears its marks: one of SPVD_STATE_*, or from
 * spvd_state_buffer() or spvd_state_sized(). SPVD_ERROR_ARGUMENT if there is no such descriptor, or
 * if the state is SPVD_STATE_OUT_OF_RANGE. That leaves the descriptor unwritten, so that its uses
 * are reported. */
int spvd_set_write(struct spvd_set *set, uint32_t binding, uint32_t index, uint32_t state);
/* SPVD_STATE_OUT_OF_RANGE if there is no such descriptor. */
uint32_t spvd_set_read(const struct spvd_set *set, uint32_t binding, uint32_t index);

/* ---- Address ranges ---- */

struct spvd_range {
    uint64_t address;
    uint64_t size;
};

size_t spvd_range_table_size(size_t range_count);
/* Sorts ranges in place, and writes their table to spvd_range_table_size() bytes. */
void spvd_range_table_write(struct spvd_range *ranges, size_t range_count, void *memory);

/* ---- The root ---- */

/* What goes into one command's struct spvd_root, which describes the fields of the same names. */
struct spvd_root_info {
    uint32_t struct_size;
    uint32_t command;
    uint32_t disabled;
    uint32_t loop_budget;
    /* Device addresses. ranges may be 0 unless a shader was made with the pass `address`. With
     * counters at 0, nothing is counted. */
    uint64_t self;
    uint64_t output;
    uint64_t ranges;
    uint64_t scratch;
    uint64_t counters;
    const uint64_t *sets; /* by set number; 0 for a set that has no binding */
    size_t set_count;
    /* These say which addresses are needed: the layout that the requests gave, and the site table
     * of each instrumented shader that the command runs. */
    const struct spvd_binding *bindings;
    size_t binding_count;
    const struct spvd_site_table *const *tables;
    size_t table_count;
    /* After version 0.1: the device address of a struct spvd_command_state, or 0. */
    uint64_t command_state;
};
#define SPVD_ROOT_INFO(...) SPVD_SIZED(spvd_root_info, __VA_ARGS__)

/* Writes SPVD_ROOT_SIZE(set_count) of the size bytes at memory. If an address that the shaders need
 * is missing, or any is misaligned, it writes nothing and returns SPVD_ERROR_ARGUMENT. A check that
 * is disabled still needs its addresses. */
int spvd_root_write(const struct spvd_root_info *info, void *memory, size_t size,
                    struct spvd_error *error);

/* ---- Records ---- */

/* Divides size bytes between faults and the log, and clears them. fault_slots is rounded up to a
 * power of two; 0 takes a share of size, and adds spare slots. */
int spvd_output_init(void *memory, size_t size, uint32_t fault_slots);

/* SPVD_REPORT_BUFFER_BOUNDS, SPVD_REPORT_PRINTF and so on: see checks.def. */
enum spvd_report_kind {
#define SPVD_EACH_KIND(enumerator, number, name, severity, ...) enumerator = (number),
#include <spvd/checks.def>
};

/* An error is what the specification leaves undefined. What it defines is at most a warning. */
enum spvd_severity {
    SPVD_SEVERITY_NONE = 0, /* a printf or a use */
    SPVD_SEVERITY_WARNING = 1,
    SPVD_SEVERITY_ERROR = 2,
};

/* A decoded record. Fields that its kind does not use are zero. */
struct spvd_report {
    uint32_t struct_size;
    uint32_t kind; /* enum spvd_report_kind */
    uint64_t count;
    uint64_t shader_id;
    int64_t offset; /* the first byte, the texel, a local index or an image coordinate */
    uint64_t limit; /* descriptors, bytes, texels, elements, or a loop's budget */
    uint64_t address;
    uint32_t command;
    uint32_t stage; /* a SPIR-V ExecutionModel */
    uint32_t invocation[3];
    uint32_t access; /* enum spvd_access_kind */
    uint32_t set;
    uint32_t binding;
    uint32_t index;
    uint32_t size;
    uint32_t alignment;
    uint32_t robust; /* 1 if the access was left as written */
    const struct spvd_site_table *table;
    const struct spvd_site *site;         /* may be NULL; of a use, any one that fits */
    const struct spvd_variable *variable; /* NULL where no descriptor is involved */
    const char *text; /* of a printf or an assertion; of a bad format or a mismatch, its flaw */
    uint32_t what;    /* by kind, such as enum spvd_axis or enum spvd_arithmetic_fault */
    uint32_t ended;   /* 1 if a loop was ended, and not only reported */
    /* enum spvd_severity. The decoder sets it, and a shim may change it. In a report that a shim
     * makes, zero stands for what the decoder would have set. */
    uint32_t severity;
    uint32_t pid;          /* for a shim to fill in; the decoder leaves it zero */
    uint32_t null_pointer; /* 1 if the address is a null pointer's, plus any offset and indices */
    uint32_t path_index_count;
    int32_t path_indices[SPVD_PATH_INDICES]; /* for the last [] of the site's path, last first */
    /* 1 if the fault took a spare slot, so that its count may take in other commands and other
     * descriptors than the ones that it names. */
    uint32_t merged;
    uint32_t entry; /* in the catalogue, of a mapped descriptor that is known; or 0 */
    /* The number, plus 1, of the site where a value got out or was used, or of a race's other
     * access. */
    uint32_t other_site;
    uint32_t operand_count; /* of the instruction that made a NaN or an infinity, where known */
    float operands[4];
    uint32_t other_invocation[3]; /* of a race */
    uint32_t padding;
};

struct spvd_decoder {
    uint32_t struct_size;
    uint32_t reserved;
    void *user;
    /* NULL for a shader that is not known. Its records count as dropped, as do those of a check
     * that is newer than this library. */
    const struct spvd_site_table *(*find_table)(void *user, uint64_t shader_id, uint32_t command);
    /* The report and its text live until this returns. */
    void (*report)(void *user, const struct spvd_report *report);
};

/* Reports the faults, then the log in the order written, then what was dropped; and clears what it
 * read, at a cost that follows what was written. No shader may be writing. It trusts nothing in
 * the memory, which a wild shader can reach. Returns the number of reports, or a status. */
int spvd_output_drain(void *memory, size_t size, const struct spvd_decoder *decoder);

/* ---- Reports as text ---- */

/* What only the shim knows about a report, such as the draw's number or a buffer's name. */
struct spvd_note {
    const char *name; /* a JSON key; underscores become spaces in text */
    const char *value;
};

const char *spvd_report_kind_name(uint32_t kind); /* "buffer-bounds" */
const char *spvd_stage_name(uint32_t stage);      /* "compute" */
/* 1 if reports of that kind are errors by default. One of them may yet be a warning. */
int spvd_report_is_fault(uint32_t kind);

/* Both work like snprintf, end with a newline, and let no control character of the shader's or a
 * note's through, but for the newlines of a printf as text. Text reads like a compiler's
 * diagnostic; JSON is one object on one line. Fields beyond the report's struct_size are taken as
 * zero. */
size_t spvd_report_text(const struct spvd_report *report, const struct spvd_note *notes,
                        size_t note_count, char *buffer, size_t size);
size_t spvd_report_json(const struct spvd_report *report, const struct spvd_note *notes,
                        size_t note_count, char *buffer, size_t size);

#ifdef __cplusplus
}
#endif

#endif
