/* Descriptors in a heap or a descriptor buffer. The program moves their bytes as it likes, so a
 * shader knows one by those bytes alone: it looks their hash up in a catalogue of all the
 * descriptors that the driver has made. The rules of shader.h hold here too. */
#ifndef SPVD_HEAPS_H
#define SPVD_HEAPS_H

#include <spvd/shader.h>

#ifdef __cplusplus
extern "C" {
#endif

/* These lie directly before the root, the first last, so that heap N is at the root's address less
 * SPVD_HEAPS_SIZE(N + 1). The root's state block for each set that has a mapping is the catalogue.
 * Under SPVD_ROOT_PUSH_DATA only set 0 has one. */
struct spvd_heap {
    uint64_t address; /* of the heap, or of a set in its descriptor buffer. 0 passes every check. */
    uint32_t size;    /* the bytes from there on */
    uint32_t catalogue_order; /* even where the address is 0 */
};
#define SPVD_HEAPS_SIZE(count) (sizeof(struct spvd_heap) * (size_t)(count))

/* Under SPVD_REQUEST_BOUND_HEAPS. What a shader takes straight from one is reported with
 * SPVD_NO_SET for its set, and this for its binding. */
enum { SPVD_RESOURCE_HEAP = 0, SPVD_SAMPLER_HEAP = 1 };
#define SPVD_NO_SET UINT32_MAX

/* A record's SPVD_VALUE_COUNT is the count of elements for an index that is past them, and else the
 * descriptor's entry, or one of these. */
enum spvd_mapping_fault {
    SPVD_MISALIGNED_DESCRIPTOR = 0x7ffffff0,
    SPVD_MISALIGNED_BUFFER,
    SPVD_MISALIGNED_INDIRECTION,
    SPVD_DEAD_INDIRECTION, /* the address in push data is in no live buffer */
};

/* A catalogue is a spvd_descriptor_state for each entry, and then a spvd_catalogue_key for each. */
#define SPVD_CATALOGUE_TAIL 256u
#define SPVD_CATALOGUE_ENTRIES(order) ((1u << (order)) + SPVD_CATALOGUE_TAIL)
#define SPVD_CATALOGUE_SIZE(order) (16 * (size_t)SPVD_CATALOGUE_ENTRIES(order))
#define SPVD_LEAST_CATALOGUE_ORDER 4
#define SPVD_MOST_CATALOGUE_ORDER 24

enum {
    /* Its state is that of bytes which are not in the catalogue, and of another type's. */
    SPVD_ENTRY_ABSENT = 0,
    SPVD_ENTRY_UNKNOWN = 1, /* for what has no descriptor, or no heap */
    SPVD_FIRST_ENTRY = 2,
};

/* A search starts at SPVD_FIRST_ENTRY plus the top bits of the tag, and ends at a tag of 0 or
 * within SPVD_CATALOGUE_TAIL entries. */
struct spvd_catalogue_key {
    uint32_t tag;     /* the hash of the descriptor's words, or 1 in place of 0 */
    uint32_t classes; /* a bit for each that may use it; all of them for a null descriptor */
};
#define SPVD_CATALOGUE_SEED 0x2545f491u

/* The host's side. The caller locks. */
struct spvd_catalogue;

/* Clears SPVD_CATALOGUE_SIZE(order) bytes at memory, which it writes from then on and never reads.
 * About 3/4 of 2^order descriptors can be live at once. */
int spvd_catalogue_create(uint32_t order, void *memory, struct spvd_catalogue **out);
/* Takes NULL. */
void spvd_catalogue_destroy(struct spvd_catalogue *catalogue);

enum spvd_catalogue_outcome {
    SPVD_CATALOGUED_NEW = 0,   /* the entry may have been that of a descriptor which was retired */
    SPVD_CATALOGUED_AGAIN = 1, /* a live descriptor has these bytes, and gets the greater state */
    /* The entry stands for other bytes too, or has been pinned. It passes every check for good. */
    SPVD_CATALOGUED_UNSURE = 2,
};

/* Call it with the bytes that the driver has written. type is an enum spvd_descriptor_type, and
 * SPVD_DESCRIPTOR_MUTABLE for a null descriptor. Returns an outcome, or a status: after
 * SPVD_ERROR_LIMIT the catalogue is as spvd_catalogue_give_up() leaves it. */
int spvd_catalogue_add(struct spvd_catalogue *catalogue, const void *bytes, size_t size,
                       uint32_t type, uint32_t state, uint32_t *entry);
/* Its resource has been destroyed. */
void spvd_catalogue_retire(struct spvd_catalogue *catalogue, uint32_t entry);
/* For an entry whose bytes stand for several resources. */
void spvd_catalogue_pin(struct spvd_catalogue *catalogue, uint32_t entry);
/* For when descriptors may exist that it lacks. From then on, bytes that it does not know pass. */
void spvd_catalogue_give_up(struct spvd_catalogue *catalogue);

#ifdef __cplusplus
}
#endif

#endif
