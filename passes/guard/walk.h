/* What the walk calls in the rest of this folder. Checks need none of it. */
#ifndef SPVD_PASSES_GUARD_WALK_H
#define SPVD_PASSES_GUARD_WALK_H

#include "passes/guard/guard.h"

struct spvd_note;

/* faults.c */
/* spvd_expect, but for emitting the note. is_guarded promises it a branch that only a failure
 * takes. */
void spvd_fault_list(struct spvd_guard *g, struct spvd_site *site,
                     const struct spvd_operand values[SPVD_FAULT_VALUES], bool is_guarded,
                     struct spvd_note *out);
void spvd_faults_create(struct spvd_guard *g);
void spvd_faults_enter_block(struct spvd_guard *g);
void spvd_faults_leave_block(struct spvd_guard *g);
void spvd_faults_leave_function(struct spvd_guard *g);
/* Writes every record that is still owed. Emit it before each way out of the shader: as a call, or
 * in full once every site is listed. */
void spvd_call_finish(struct spvd_guard *g);
void spvd_emit_finish(struct spvd_guard *g);
spvd_id spvd_finish_function(struct spvd_guard *g);

/* hangs.c: reports what is owed in each round of a loop that may never end. */
void spvd_hangs_enter_block(struct spvd_guard *g);
void spvd_hangs_follow_call(struct spvd_guard *g, const uint32_t *inst);

/* rewrite.c: runs the access hooks, and emits the instruction under its guard. */
void spvd_guard_instruction(struct spvd_guard *g, const uint32_t *inst);
/* For an instruction that passes a sampled image on, and must share a block with it. */
void spvd_keep_handles_near(struct spvd_guard *g, const uint32_t *inst);

/* carriers.c */
void spvd_carry_into_function(struct spvd_guard *g);
void spvd_carry_into_block(struct spvd_guard *g);
void spvd_carry_out_of_block(struct spvd_guard *g);
/* Of a call, a select, a tensor load, or a load or store of a holder. */
void spvd_carry_through(struct spvd_guard *g, const uint32_t *inst);

/* push.c: with the root in push constants, a wider block stands in for the module's. */
void spvd_push_create(struct spvd_guard *g);
/* For a pointer to a whole block, or to a member that has become wider: the one in its place.
 * Otherwise 0. */
spvd_id spvd_push_stand_in(struct spvd_guard *g, spvd_id pointer);
/* For a chain or a copy whose operand at word points into push constants. */
void spvd_push_rewrite(struct spvd_guard *g, const uint32_t *inst, uint32_t word);
/* A load or memory copy through such a pointer: whether inst is one, and what is emitted for it. */
bool spvd_reads_wide_push(struct spvd_guard *g, const uint32_t *inst);
void spvd_push_load(struct spvd_guard *g, const uint32_t *inst, spvd_id result);
void spvd_push_copy_block(struct spvd_guard *g, const uint32_t *inst, spvd_id target);
/* Loads the root's address for an entry point, and gives the variable that holds it. */
spvd_id spvd_push_load_root(struct spvd_guard *g, spvd_id function, spvd_id *variable);

/* entry.c */
/* Whether the function of the current cfg can take the prologue and the reports itself. */
bool spvd_needs_no_wrapper(const struct spvd_guard *g, const struct spvd_function *function);
/* Has each chosen entry point start with the prologue. It comes last. */
void spvd_entries_complete(struct spvd_guard *g);

/* invocation.c: the stage and the invocation id, as a uvec4. Appends the inputs that it adds. */
spvd_id spvd_load_invocation(struct spvd_guard *g, const struct spvd_entry_point *entry,
                             struct spvd_words *inputs);

/* early_tests.c */
bool spvd_wants_early_tests(const struct spvd_guard *g, const struct spvd_entry_point *entry);

/* fast_loops.c: at the end of a block. If a counted loop follows, may run a bare copy of it. */
void spvd_add_fast_loop(struct spvd_guard *g);
/* After a block, whose code starts at that word: has such a loop go on from its copy. */
void spvd_resume_fast_loop(struct spvd_guard *g, uint32_t first_word);

#endif
