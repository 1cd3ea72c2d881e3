/* The memory that inspect.comp reads and writes, where its structs have the same names. */
#ifndef SPVD_LAYER_META_JOB_H
#define SPVD_LAYER_META_JOB_H

#include "client/layer/vk/api.h"
#include "job_words.h"

struct job_finding {
    uint32_t fault; /* a FOUND_ number, which is written last; or 0 */
    uint32_t entry;
    uint32_t value, limit; /* or the halves of an address, or the bits of floats */
};

/* Some entries in the program's memory, to be held to the rules of their kind. */
struct job {
    uint64_t entries;
    uint64_t count;               /* of a word that has the number of entries, or 0 */
    uint64_t condition;           /* of a word on which the command depends, or 0 */
    uint64_t alarm;               /* of a word that any finding sets */
    uint64_t buffers, structures; /* of the spvd_range_head of those that are live */
    uint64_t operand;             /* an address, whose meaning goes by the kind */
    uint64_t digest;     /* of a struct build_digest that the entries are summed up in, or 0 */
    uint32_t entry_size; /* or 0; else each entry is read only if a live buffer holds that much */
    uint32_t geometry;   /* its number in its build */
    uint64_t reserved;
    uint32_t kind, flags;
    uint32_t most;   /* entries */
    uint32_t stride; /* in bytes */
    uint32_t limits[4];
    uint32_t available;  /* entries that their buffer holds */
    uint32_t most_draws; /* that the device allows */
    uint32_t faults;     /* a bit for each that is among the findings */
    uint32_t finding_count;
    struct job_finding findings[JOB_FINDINGS];
    uint32_t guarded[]; /* what the command reads in place of the program's own */
};

/* The work of one workgroup. */
struct job_part {
    uint64_t job;
    uint32_t number, count;
};

/* The host fills it in after the dispatch has been recorded. */
struct job_list {
    VkDispatchIndirectCommand groups;
    uint32_t part_count;
    uint64_t parts;
};

#endif
