/* A 32-bit constant whose value is known only after the code that uses it is built. */
#ifndef SPVD_PASSES_IR_LATE_H
#define SPVD_PASSES_IR_LATE_H

#include "passes/ir/builder.h"

struct spvd_late {
    spvd_id id;
    uint32_t at; /* in the builder's globals */
};

static inline struct spvd_late spvd_late_declare(struct spvd_builder *b)
{
    struct spvd_words *globals = &b->sections[SPVD_SECTION_GLOBALS];
    spvd_id id = spvd_put_value(b, globals, SpvOpConstant, b->u32, SPVD_WORDS(0));
    return (struct spvd_late){ id, globals->count - 1 };
}

static inline void spvd_late_set(struct spvd_builder *b, struct spvd_late late, uint32_t value)
{
    b->sections[SPVD_SECTION_GLOBALS].items[late.at] = value;
}

/* A private array of words, whose length is such a constant. */
static inline spvd_id spvd_late_array(struct spvd_builder *b, struct spvd_late *length,
                                      const char *name)
{
    *length = spvd_late_declare(b);
    spvd_id type = spvd_type_unique(b, SpvOpTypeArray, SPVD_WORDS(b->u32, length->id));
    return spvd_variable(b, SpvStorageClassPrivate, type, 0, name);
}

#endif
