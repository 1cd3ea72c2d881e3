/* The numbers in a job of job.h. inspect.comp includes this too. */
#ifndef SPVD_LAYER_META_JOB_WORDS_H
#define SPVD_LAYER_META_JOB_WORDS_H

#define INSPECTOR_WIDTH 128
#define INSPECTOR_PUSH_OFFSET 120

/* What its entries are, and so its limits. */
#define JOB_DRAWS 0
#define JOB_INDEXED_DRAWS 1 /* the indices that are bound */
#define JOB_LAUNCHES 2      /* a struct launch_limits */
#define JOB_INDICES 3       /* maxVertex, firstVertex */
#define JOB_BOXES 4
#define JOB_TRANSFORMS 5
#define JOB_INSTANCES 6
#define JOB_COPIES 7
#define JOB_IMAGE_COPIES 8
#define JOB_DEPTHS 9 /* the copy's width and height, and those of its rows and layers in memory */

#define JOB_FORBIDS_FIRST_INSTANCE 0x1
#define JOB_IS_INVERTED 0x2   /* its condition */
#define JOB_GUARDS_COUNT 0x4  /* the one guarded word gets the count, or 0 after a fault */
#define JOB_GUARDS_ENTRY 0x8  /* they get the one entry, whose launch is at its end */
#define JOB_HAS_POINTERS 0x10 /* each entry is the address of the real one */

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

#endif
