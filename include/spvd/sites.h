/* The site table: what a module checks, what it leaves unchecked and why. With it, records decode
 * without a SPIR-V parser.
 *
 * It is one flat, little-endian block that holds no pointer and may be copied or stored. Its header
 * and rows only ever grow at the end, so reach rows through the functions here. A table from an
 * older daemon lacks the later fields: see that header_size or the section's stride covers one. */
#ifndef SPVD_SITES_H
#define SPVD_SITES_H

#include <spvd/shader.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SPVD_SITE_TABLE_MAGIC 0x54535053u /* "SPST" */
#define SPVD_SITE_TABLE_VERSION 1
#define SPVD_NO_VARIABLE UINT32_MAX

/* A byte offset into the strings. 0 is the empty string. They are the module's own bytes: escape
 * them before they reach a terminal. */
typedef uint32_t spvd_string;

struct spvd_section {
    uint32_t offset; /* bytes from the start of the table, a multiple of 4 */
    uint32_t count;
    uint32_t stride; /* bytes a row */
};

struct spvd_site_table {
    uint32_t magic;
    uint32_t version;
    uint32_t header_size;
    uint32_t size;      /* of the whole table, in bytes */
    uint64_t shader_id; /* what the code writes into its records */
    uint32_t shader_layout_version;
    uint32_t checks;    /* enum spvd_check: those asked for */
    uint32_t root_kind; /* enum spvd_root_kind, but never the next set; 0 if it needs none */
    uint32_t root_set;
    uint32_t root_binding;
    uint32_t root_offset;
    uint32_t counter_count; /* for coverage, one a block */
    uint32_t shader_layout_revision;
    struct spvd_section sites;     /* struct spvd_site */
    struct spvd_section unchecked; /* struct spvd_site */
    struct spvd_section variables; /* struct spvd_variable */
    struct spvd_section bindings;  /* struct spvd_binding: a layout read from the module */
    struct spvd_section details;   /* uint32_t */
    struct spvd_section strings;   /* char; the first and the last are zero */
    /* After version 0.1: */
    struct spvd_fragment_inputs inputs; /* of a lone fragment entry point, under `uninit` */
    /* The summary of proofs.h, under SPVD_REQUEST_SUMMARY. */
    struct spvd_section expressions; /* struct spvd_expression */
    struct spvd_section clauses;     /* struct spvd_clause */
};

enum spvd_access_kind {
    SPVD_ACCESS_NONE = 0, /* a printf, arithmetic, a loop or a block */
    SPVD_ACCESS_READ = 1, /* also a sample, a query or a trace */
    SPVD_ACCESS_WRITE = 2,
    SPVD_ACCESS_ATOMIC = 3,
};

enum spvd_site_flag {
    /* Bit N says that a record's values[N] was computed at run time and replaces the table's. */
    SPVD_SITE_HAS_WHERE = 1 << SPVD_VALUE_WHERE,
    SPVD_SITE_HAS_INDEX = 1 << SPVD_VALUE_INDEX,
    SPVD_SITE_HAS_STATE = 1 << SPVD_VALUE_STATE,
    SPVD_SITE_HAS_VARIABLE = 1 << SPVD_VALUE_VARIABLE,
    SPVD_SITE_HAS_SIZE = 1 << SPVD_VALUE_SIZE,
    SPVD_SITE_HAS_COUNT = 1 << SPVD_VALUE_COUNT,
    /* WHERE is the one run-time index, a signed number: the access starts at offset + WHERE * its
       stride. Otherwise WHERE is that start itself, and saturates below 4 GiB. */
    SPVD_SITE_WHERE_IS_INDEX = 0x100,
    SPVD_SITE_TEXEL = 0x200,  /* WHERE is a signed texel index, and the state counts texels */
    SPVD_SITE_ROBUST = 0x400, /* an access beyond the end is left as written */
    /* The size came from the device, which counts whole elements: see rounding. */
    SPVD_SITE_LIMIT_ROUNDED = 0x800,
    SPVD_SITE_LOOP_ENDS = 0x1000, /* a loop over its budget is ended, not only reported */
    SPVD_SITE_MEMBER = 0x2000,    /* of `local`: the array lies in a buffer */
    SPVD_SITE_SHARED = 0x4000,    /* of `race`: the access is to shared memory, */
    SPVD_SITE_IMAGE = 0x1000000,  /* or to an image, and else to a buffer */
    /* An index has 64 bits. One that does not fit in 32 is recorded as -1 or INT32_MIN. */
    SPVD_SITE_WIDE_INDEX = 0x8000,
    SPVD_SITE_PROVABLE = 0x2000000, /* the summary says when it is safe */
    /* Of a printf: it makes a fault, whose values are its arguments if those all fit. */
    SPVD_SITE_ASSERTION = 0x40000000,
};

/* Bit SHIFT + N of a site's flags says that values[N] holds a signed run-time index of its path
 * instead. The highest such value belongs in the last [], the next in the one before it. */
#define SPVD_SITE_PATH_INDEX_SHIFT 16
#define SPVD_PATH_INDICES 2

/* One resource or pointer that one instruction uses, or one other thing that is checked. Some
 * checks give fields a meaning of their own:
 *
 * - local: One index. index says which [] of path it is, from 0, unless it is a constant, which is
 *   then in offset. size is the length, unless the record has it. Under SPVD_SITE_MEMBER, variable
 *   is its buffer.
 * - nan: An instruction that may make a NaN or an infinity, or one by which that may get out. size
 *   is the count of operands that a record may have.
 * - uninit: A read, or an instruction that may use what it gives. For an output that nothing wrote,
 *   the instruction at which the shader first ends or emits a vertex.
 * - loop: The instruction is the loop's OpLoopMerge.
 * - cover: One source line of a block, or the block itself where it has none. index is the block's
 *   counter, offset the count of the module's instructions before it, size that of its own.
 *   The first site with a line in a file has in format that file's embedded text, if there is any:
 *   each line where #line puts it, and unknown ones empty. */
struct spvd_site {
    uint32_t checks;      /* enum spvd_check: those made, or in the unchecked list those not made */
    uint32_t access;      /* enum spvd_access_kind */
    uint32_t flags;       /* enum spvd_site_flag */
    uint32_t word_offset; /* of the instruction, in the original module */
    uint32_t result_id;   /* 0 if the instruction has none */
    spvd_string opcode;   /* "OpLoad" */
    spvd_string function;
    spvd_string file;
    uint32_t line; /* 0 without debug info */
    uint32_t column;
    spvd_string source; /* the text of that line, where the module carries it */
    uint32_t variable;  /* or SPVD_NO_VARIABLE */
    uint32_t index;     /* into the descriptor array */
    /* What follows the variable and its descriptor index, with [] for each run-time index, such as
     * ".p[].vel". Of an address: the same, starting with the pointer's path or else its type. */
    spvd_string path;
    uint32_t offset;    /* bytes, with every run-time index at zero */
    uint32_t size;      /* bytes from the first touched to the last */
    uint32_t alignment; /* that an address must have */
    uint32_t rounding;  /* bytes by which the state of an opaque buffer may be too large */
    /* Details. Of an access: the stride of each [] in path, or none if offsets do not map to the
     * path. Of a printf: an SPVD_ARGUMENT for each argument. */
    uint32_t first_detail;
    uint32_t detail_count;
    spvd_string format; /* of a printf; under nan, the built-in function; see also cover */
    spvd_string reason; /* in the unchecked list */
};

enum spvd_scalar_kind {
    SPVD_SCALAR_NONE = 0, /* of an argument: not printable, and absent from the record */
    SPVD_SCALAR_FLOAT = 1,
    SPVD_SCALAR_SIGNED = 2,
    SPVD_SCALAR_UNSIGNED = 3,
    SPVD_SCALAR_BOOL = 4,    /* 32 bits, 0 or 1 */
    SPVD_SCALAR_POINTER = 5, /* 64 bits */
};

/* bits is the width in the shader. A narrower component is widened to 32 bits in the record, as
 * its kind would have it: a half becomes a float. A wider one comes low word first. */
#define SPVD_ARGUMENT(kind, bits, components) ((kind) | (bits) << 8 | (components) << 16)
#define SPVD_ARGUMENT_KIND(argument) ((argument)&0xffu)
#define SPVD_ARGUMENT_BITS(argument) ((argument) >> 8 & 0xffu)
#define SPVD_ARGUMENT_COMPONENTS(argument) ((argument) >> 16 & 0xffu)

#define SPVD_NO_VIEW_TYPE UINT32_MAX

/* A variable bound to descriptors. Several may share a binding. */
struct spvd_variable {
    uint32_t id;
    spvd_string name; /* empty for a block without an instance name, such as a cbuffer */
    uint32_t set;
    uint32_t binding;
    uint32_t type;       /* enum spvd_descriptor_type that it asks for */
    uint32_t arrayed;    /* 1 if it is an array of descriptors */
    uint32_t count;      /* the lesser of its own length and the layout's */
    uint32_t view_type;  /* the VkImageViewType of an image, or SPVD_NO_VIEW_TYPE */
    uint32_t texel_kind; /* enum spvd_scalar_kind of its texels, if it is sure */
    uint32_t mark;       /* its bit in spvd_descriptor_state.marks */
    /* After version 0.1: */
    uint32_t multisampled; /* 1 for such an image */
    uint32_t is_mapped;    /* 1 if the request has a mapping for it */
};

/* SPVD_OK if size bytes, aligned to 8, are a table whose every offset stays inside it. A result's
 * table has passed this. */
int spvd_site_table_check(const void *bytes, size_t size);

/* These return NULL past the end. */
const struct spvd_site *spvd_site_at(const struct spvd_site_table *table, uint32_t index);
const struct spvd_site *spvd_unchecked_at(const struct spvd_site_table *table, uint32_t index);
const struct spvd_variable *spvd_variable_at(const struct spvd_site_table *table, uint32_t index);
const struct spvd_binding *spvd_binding_at(const struct spvd_site_table *table, uint32_t index);
/* site->detail_count words, or NULL if they are not all in the table. */
const uint32_t *spvd_site_details(const struct spvd_site_table *table,
                                  const struct spvd_site *site);
/* Never NULL: a bad offset gives the empty string. */
const char *spvd_site_string(const struct spvd_site_table *table, spvd_string string);

#ifdef __cplusplus
}
#endif

#endif
