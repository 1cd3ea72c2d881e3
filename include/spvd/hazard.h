/* The memory that a shader uses under `hazard`, by the rules of shader.h. Shaders only note what
 * they touch. To judge the notes takes every barrier of the program, and so a layer. */
#ifndef SPVD_HAZARD_H
#define SPVD_HAZARD_H

#include <spvd/shader.h>

/* For the commands of one submission. spvd_command_state.hazard points to it. */
struct spvd_hazard {
    /* SPVD_MARKS_SIZE(marks_order) bytes of the device's own memory, which need no clearing. For
     * each word or texel they have the last command that read it, and the last that wrote it. */
    uint64_t marks;
    uint32_t marks_order;
    uint32_t horizon; /* the marks of commands before this position are of no interest */
    /* In ascending order: the places where a transfer or a barrier starts or ends. A command leaves
     * a note for each stretch between two of them that it touches. */
    uint64_t edges;
    uint32_t edge_count;
    uint32_t salt;  /* tells the marks from those of another process */
    uint64_t notes; /* a uint32_t that counts them, and from sizeof(spvd_access_note) on, they */
    uint32_t note_capacity;
    uint32_t reserved;
};

#define SPVD_NOTED_SIZE (4u << 20) /* at the start of the marks: which notes have been left */
#define SPVD_MARKS_SIZE(order) ((16ull << (order)) + SPVD_NOTED_SIZE)

/* Of the place of a byte only these bits count. */
#define SPVD_BYTE_PLACE_BITS 57
/* An edge in an image has the upper word of its place, and a column or else this plus a row. */
#define SPVD_ROW_EDGES 0x40000000u

/* Where the vertex input at a location is fetched. spvd_command_state.vertex_inputs points to
 * SPVD_VERTEX_LOCATIONS of these. */
struct spvd_vertex_input {
    uint64_t place; /* for the index 0 */
    uint32_t limit; /* the bytes that are bound from there on, or 0 if it is not known */
    uint16_t stride;
    uint8_t size;
    uint8_t is_by_instance;
};

enum spvd_use_of_memory {
    SPVD_READS_STORAGE,
    SPVD_READS_UNIFORM,
    SPVD_READS_SAMPLED,
    SPVD_READS_INPUT_ATTACHMENT,
    SPVD_READS_VERTEX_INPUT,
    SPVD_READS_IN_ORDER, /* an atomic, or an access that the shader itself may have ordered */
    SPVD_WRITES_STORAGE,
    SPVD_WRITES_IN_ORDER,
};

/* A mark has, from its lowest bit up: a bit for each byte of its word, an enum spvd_use_of_memory,
 * a stage, and the low bits of its command's position. The stage is an ExecutionModel, with
 * GLCompute for ray tracing too, or one of these two. */
#define SPVD_MARK_USE_SHIFT 4
#define SPVD_MARK_STAGE_SHIFT 7
#define SPVD_MARK_POSITION_SHIFT 10
enum { SPVD_MARK_TASK_STAGE = 6, SPVD_MARK_MESH_STAGE = 7 };

enum spvd_note_form {
    SPVD_FORM_BUFFER,
    SPVD_FORM_ADDRESS,
    SPVD_FORM_TEXEL_BUFFER,
    SPVD_FORM_VERTEX_INPUT,
    SPVD_FORM_TEXEL, /* of an image */
    SPVD_FORM_LEVEL, /* some texels that are not known */
};

/* A note's item has its site, an enum spvd_note_form, its use, and a layer or slice of the view. */
#define SPVD_ITEM_FORM_SHIFT 15
#define SPVD_ITEM_USE_SHIFT 18
#define SPVD_ITEM_LAYER_SHIFT 21
#define SPVD_ANY_LAYER 2047u

/* The detail of a texel: its column and row, and whether it is the first or last of its layer. */
#define SPVD_DETAIL_ROW_SHIFT 15
#define SPVD_DETAIL_IS_FIRST 0x40000000u
#define SPVD_DETAIL_IS_LAST 0x80000000u
/* That of a level: one of the view's, and these. */
#define SPVD_ANY_LEVEL 0xffu
#define SPVD_DETAIL_IS_ASKED_FOR 0x100u /* a sampler may make another of it */
#define SPVD_DETAIL_IS_CUBE 0x200u      /* the layer counts cubes */

enum spvd_note_kind {
    SPVD_NOTE_TOUCH,
    SPVD_NOTE_MET_WRITER, /* another command has touched that place too, and one of them writes */
    SPVD_NOTE_MET_READER,
    SPVD_NOTE_FORGOT,        /* another place's mark had to go */
    SPVD_NOTE_UNKNOWN_PLACE, /* see SPVD_PLACE_UNKNOWN */
};

struct spvd_access_note {
    struct spvd_record_source source; /* its command is the position */
    uint64_t place;                   /* of a byte, or else of the view */
    uint32_t slot;   /* the set times 2^SPVD_NOTE_SET_SHIFT, plus the entry in its state block */
    uint32_t detail; /* of bytes: how many */
    uint32_t mark, other_mark;
    uint32_t kind; /* enum spvd_note_kind */
    uint32_t reserved;
};
#define SPVD_NOTE_SET_SHIFT 27

#endif
