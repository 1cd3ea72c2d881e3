/* Finds the access paths, such as buffers[].items[], that each pointer or image chosen at run time
 * may hold, and groups the references that must be rewritten together. */
#ifndef SPVD_PASSES_TRANSFORMS_LEGALIZE_PATHS_H
#define SPVD_PASSES_TRANSFORMS_LEGALIZE_PATHS_H

#include "passes/transforms/legalize/references.h"

/* The references from just after the root to this one. Returns how many. */
uint32_t spvd_links_of(const struct spvd_reference *reference,
                       const struct spvd_reference *links[SPVD_MAX_LINKS]);
/* How many of a link's indices choose a descriptor, and the word of the first. */
uint32_t spvd_descriptor_indices(const struct spvd_reference *link, uint32_t *first_word);

enum spvd_move_kind { SPVD_MOVE_MEMBER, SPVD_MOVE_ELEMENT, SPVD_MOVE_SIDEWAYS };

/* One index of an access chain. SIDEWAYS is pointer arithmetic. */
struct spvd_move {
    enum spvd_move_kind kind;
    uint32_t operand; /* a member's number, else an id */
    uint32_t stride;
};

/* The moves from a reference's root to it. Returns how many, or -1 if paths cannot say them. */
int spvd_moves_of(const struct spvd_module *module, const struct spvd_reference *reference,
                  struct spvd_move moves[SPVD_MAX_LINKS]);
/* NULL if there is no such path. */
const struct spvd_path *spvd_path_follow(struct spvd_trace *trace, const struct spvd_path *path,
                                         const struct spvd_move *moves, int count);
/* Unites the webs and groups, and finds the paths that reach each join. */
void spvd_paths_find(struct spvd_trace *trace);

struct spvd_web *spvd_web_of(struct spvd_reference *reference);
/* Its problem says why the reference is left as written. */
struct spvd_reference *spvd_group_of(struct spvd_reference *reference);
/* Whether a join holds integers in the output. */
bool spvd_is_converted(struct spvd_reference *reference);
/* Whether the output lacks this pointer or handle, so that each use must rebuild it. */
bool spvd_is_rematerialized(struct spvd_reference *reference);

#endif
