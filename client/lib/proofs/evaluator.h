/* What each expression of a summary can be in one command, given the tests on the way to a site.
 *
 * A value is worked out when it is asked for. A test narrows what it compares, and what that was
 * computed from; every other value is then worked out anew, and can only shrink. Leaving the test's
 * reach puts the earlier values back. */
#ifndef SPVD_CLIENT_LIB_PROOFS_EVALUATOR_H
#define SPVD_CLIENT_LIB_PROOFS_EVALUATOR_H

#include "client/lib/proofs/words.h"
#include "common/buffer.h"

struct evaluator {
    const struct spvd_expression *expressions; /* without any that is specialized */
    const struct spvd_command_facts *facts;
    struct known_value *values;  /* one for each expression */
    struct spvd_buffer undo_log; /* what those were before */
    uint32_t epoch, last_epoch;  /* a value of another epoch may have missed a test */
    uint32_t steps_left;
    bool is_on_one_way; /* inside an SPVD_IS_WHEN */
};

/* Where to go back to. */
struct evaluator_mark {
    size_t undo_log_size;
    uint32_t epoch;
};

/* False if memory ran out. */
bool spvd_evaluator_start(struct evaluator *e, const struct spvd_expression *expressions,
                          uint32_t count, const struct spvd_command_facts *facts);
/* False if time or memory ran out on the way, and no answer counts. */
bool spvd_evaluator_finish(struct evaluator *e);

/* Of a push word that is known. */
struct words spvd_pushed_words(const struct spvd_command_facts *facts, uint32_t number);

/* None if no invocation comes here. */
struct words spvd_evaluate(struct evaluator *e, uint32_t number);
/* Takes a boolean for true, up to the next rewind. False if it cannot be. */
bool spvd_evaluator_assume(struct evaluator *e, uint32_t condition);
/* The same for any word of any expression. */
bool spvd_evaluator_assume_word(struct evaluator *e, uint32_t number, int64_t word);

static inline struct evaluator_mark spvd_evaluator_mark(const struct evaluator *e)
{
    return (struct evaluator_mark){ e->undo_log.size, e->epoch };
}

void spvd_evaluator_rewind(struct evaluator *e, struct evaluator_mark mark);

#endif
