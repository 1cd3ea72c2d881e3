/* The numbers in a job of job.h. inspect.comp includes this too. */
#ifndef SPVD_LAYER_META_JOB_WORDS_H
#define SPVD_LAYER_META_JOB_WORDS_H

#define INSPECTOR_WIDTH 128
#define INSPECTOR_PUSH_OFFSET 120

/* What its entries are, and so its limits. */
#define JOB_DRAWS 0
#define JOB_INDEXED_DRAWS 1 /* the indices that are bound */
#define JOB_LAUNCHES 2      /* a struct launch_limits */
/* Their indices, or nothing if the stride is 0. The operand is their vertices, and the limits are
 * maxVertex, firstVertex, and a vertex's stride and size. */
#define JOB_TRIANGLES 3
#define JOB_BOXES 4
#define JOB_TRANSFORMS 5
#define JOB_INSTANCES 6
#define JOB_COPIES 7
#define JOB_IMAGE_COPIES 8
#define JOB_DEPTHS 9 /* the copy's width and height, and those of its rows and layers in memory */
/* The sums of a build, which it clears. The operand is the source's digests or 0, and digest the
 * target's. The limit is the hash of the build's description, or 0 if the sums tell nothing. */
#define JOB_DIGESTS 10

#define JOB_FORBIDS_FIRST_INSTANCE 0x1
#define JOB_IS_INVERTED 0x2   /* its condition */
#define JOB_GUARDS_COUNT 0x4  /* the one guarded word gets the count, or 0 after a fault */
#define JOB_GUARDS_ENTRY 0x8  /* they get the one entry, whose launch is at its end */
#define JOB_HAS_POINTERS 0x10 /* each entry is the address of the real one */
#define JOB_ALLOWS_ANY_REFERENCE 0x20
#define JOB_HAS_HALVES 0x40 /* for its vertices; without one of these three, none can be NaN */
#define JOB_HAS_FLOATS 0x80
#define JOB_HAS_DOUBLES 0x100
#define JOB_GUARDS_COPIES 0x200 /* they get every entry, and an empty one for each that is bad */

/* Of an entry. */
#define COPY_WORDS 6
#define IMAGE_COPY_WORDS 14
#define WORDS_OF_COPY(kind) ((kind) == JOB_COPIES ? COPY_WORDS : IMAGE_COPY_WORDS)

#define JOB_FINDINGS 6

/* Those up to FOUND_LAUNCH_TOTAL skip their command. */
#define FOUND_PAST_BUFFER 1
#define FOUND_DRAW_COUNT 2
#define FOUND_FIRST_INSTANCE 3
#define FOUND_LAUNCH_X 4
#define FOUND_LAUNCH_Y 5
#define FOUND_LAUNCH_Z 6
#define FOUND_LAUNCH_TOTAL 7
#define FOUND_PAST_INDICES 8
#define FOUND_BUILD_INDEX 9
#define FOUND_BUILD_BOX 10
#define FOUND_BUILD_TRANSFORM 11
#define FOUND_BUILD_REFERENCE 12
#define FOUND_COPY_SOURCE 13
#define FOUND_COPY_DESTINATION 14
#define FOUND_COPY_ALIGNMENT 15
#define FOUND_COPY_ROW_LENGTH 16
#define FOUND_COPY_IMAGE_HEIGHT 17
#define FOUND_DEPTH 18
#define FOUND_DEAD_ENTRY 19
#define FOUND_DEAD_VERTEX 20
#define FOUND_UPDATE_DESCRIPTION 21
#define FOUND_UPDATE_INDICES 22
#define FOUND_UPDATE_ACTIVITY 23
#define FOUND_NOTHING_TO_COMPARE 24 /* is counted, and not reported */

#endif
