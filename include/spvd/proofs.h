/* Proofs on the host. A result that was requested with SPVD_REQUEST_SUMMARY says, for each site
 * with SPVD_SITE_PROVABLE, when it is safe: in terms of push and specialization constants, the
 * launch, and the states of descriptors. A command for which all of that holds may run the code of
 * SPVD_REQUEST_LEAVE_OUT_PROVABLE instead.
 *
 * A proof says nothing of later. Until the command has finished, the shim has to see that the
 * descriptors which it needs are not written, and that their resources live. */
#ifndef SPVD_PROOFS_H
#define SPVD_PROOFS_H

#include <spvd/shim.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Proving ---- */

/* The layout of VkSpecializationMapEntry. */
struct spvd_specialization {
    uint32_t id;
    uint32_t offset;
    size_t size;
};

/* One shader with its specialization constants. It remembers its latest answers, and so only one
 * thread may use it at a time. */
struct spvd_prover;

/* Copies what it needs. SPVD_ERROR_UNSUPPORTED if the table has no summary, or one that this
 * library cannot read. */
int spvd_prover_create(const struct spvd_site_table *table,
                       const struct spvd_specialization *constants, size_t constant_count,
                       const void *data, size_t data_size, struct spvd_prover **out);
/* Takes NULL. */
void spvd_prover_destroy(struct spvd_prover *prover);

/* What a command numbers its invocations by. */
enum spvd_launch_axis {
    SPVD_LAUNCH_GROUPS_X = 0,
    SPVD_LAUNCH_GROUPS_Y = 1,
    SPVD_LAUNCH_GROUPS_Z = 2,
    SPVD_LAUNCH_VERTICES = 3, /* by VertexIndex */
    SPVD_LAUNCH_INSTANCES = 4,
};
#define SPVD_LAUNCH_AXES 5

/* What the host knows of a command. All zeros is nothing. A proof for some vertices or instances is
 * one for any part of them too, but that is not so for groups. */
struct spvd_command_facts {
    uint32_t struct_size;
    uint32_t known_axes; /* a bit for each spvd_launch_axis */
    uint64_t known_push; /* a bit for each of the first 64 words that has been pushed */
    const void *push;    /* from offset 0, up to the last of those */
    uint32_t first[SPVD_LAUNCH_AXES], count[SPVD_LAUNCH_AXES];
    /* NULL, or like push: then each word may be anything from that of push to this one. */
    const void *push_most;
};
#define SPVD_COMMAND_FACTS(...) SPVD_SIZED(spvd_command_facts, __VA_ARGS__)

/* The descriptors from first to last of one binding must have at least that state. */
struct spvd_premise {
    uint32_t set, binding, first, last;
    uint32_t state;
    uint32_t variable;
    uint32_t site; /* the one that asks for the most */
};

/* The provable sites are safe if all of its premises hold. */
struct spvd_proof {
    uint64_t number; /* among its prover's: the same number means the same premises */
    const struct spvd_premise *premises;
    size_t premise_count;
};

/* NULL if no descriptors would make the command safe, as far as the summary can tell. The proof
 * lives until the prover's next use. */
const struct spvd_proof *spvd_prove(struct spvd_prover *prover,
                                    const struct spvd_command_facts *facts);
/* 1 if it holds in that set, which is the one that is bound at its number. Takes NULL. */
int spvd_premise_holds(const struct spvd_premise *premise, const struct spvd_set *set);
/* The facts that its answers depend on, as masks like known_push and known_axes. Commands that
 * agree in those get the same answer. */
uint64_t spvd_prover_push_words(const struct spvd_prover *prover);
uint32_t spvd_prover_axes(const struct spvd_prover *prover);

/* ---- The summary, in the site table's expressions and clauses ---- */

/* An expression is a word that one invocation computes, or a boolean as 0 or 1. Its operands are
 * the numbers of earlier rows, except for those that are called literals here. */
enum spvd_operator {
    SPVD_IS_ANY = 0,
    SPVD_IS_CONSTANT = 1,    /* a literal */
    SPVD_IS_SPECIALIZED = 2, /* literals: the id, the default, and 1 for a boolean */
    SPVD_IS_PUSHED = 3,      /* a literal: the number of the word */
    SPVD_IS_LAUNCH_ID = 4,   /* a literal: the spvd_launch_axis */
    SPVD_IS_LAUNCH_COUNT = 5,
    SPVD_IS_BELOW = 6,     /* some word that is less than the operand */
    SPVD_IS_SHRINKING = 7, /* some word from 0 to the operand, unless that is negative */
    /* How often a loop has gone back, which it does only while start + that * step is below its
     * limit, or at most the limit. The operands are the start, the step and the limit. */
    SPVD_IS_ROUND_BELOW = 8,
    SPVD_IS_ROUND_AT_MOST = 9,
    SPVD_IS_SIGNED_ROUND_BELOW = 10,
    SPVD_IS_SIGNED_ROUND_AT_MOST = 11,
    SPVD_IS_EITHER = 12, /* one of two values, by the way that the invocation came */
    SPVD_IS_WHEN = 13,   /* one such: a boolean that holds on that way, and the value */
    SPVD_IS_SUM = 14,
    SPVD_IS_DIFFERENCE = 15,
    SPVD_IS_TESTED_DIFFERENCE = 16, /* the third operand is SPVD_IS_LESS of the first two */
    SPVD_IS_PRODUCT = 17,
    SPVD_IS_HIGH_PRODUCT = 18,
    SPVD_IS_QUOTIENT = 19,
    SPVD_IS_SIGNED_QUOTIENT = 20,
    SPVD_IS_REMAINDER = 21,
    SPVD_IS_SIGNED_REMAINDER = 22,
    SPVD_IS_SHIFT_LEFT = 23,
    SPVD_IS_SHIFT_RIGHT = 24,
    SPVD_IS_SIGNED_SHIFT_RIGHT = 25,
    SPVD_IS_BIT_AND = 26,
    SPVD_IS_BIT_OR = 27,
    SPVD_IS_BIT_XOR = 28,
    SPVD_IS_MINIMUM = 29,
    SPVD_IS_SIGNED_MINIMUM = 30,
    SPVD_IS_MAXIMUM = 31,
    SPVD_IS_SIGNED_MAXIMUM = 32,
    SPVD_IS_CLAMP = 33,
    SPVD_IS_SIGNED_CLAMP = 34,
    SPVD_IS_LESS = 35,
    SPVD_IS_SIGNED_LESS = 36,
    SPVD_IS_EQUAL = 37,
    SPVD_IS_NOT = 38,
    SPVD_IS_AND = 39,
    SPVD_IS_OR = 40,
    /* The first operand plus the second, with a sign, times the third. It is all ones if that is
     * more than a word holds, or if the second is negative. */
    SPVD_IS_REACH = 41,
};
#define SPVD_OPERATORS 42
#define SPVD_MOST_EXPRESSION_DEPTH 96

struct spvd_expression {
    uint32_t kind; /* enum spvd_operator */
    uint32_t operands[3];
};

/* How many of its operands are expressions. */
SPVD_INLINE uint32_t spvd_operand_count(uint32_t kind)
{
    if (kind < SPVD_IS_BELOW)
        return 0;
    if (kind <= SPVD_IS_SHRINKING || kind == SPVD_IS_NOT)
        return 1;
    return kind <= SPVD_IS_SIGNED_ROUND_AT_MOST || kind == SPVD_IS_TESTED_DIFFERENCE ||
                   kind == SPVD_IS_CLAMP || kind == SPVD_IS_SIGNED_CLAMP || kind == SPVD_IS_REACH
               ? 3
               : 2;
}

enum spvd_clause_kind {
    /* The clauses up to the one that second numbers are reached only where first is true. */
    SPVD_CLAUSE_GIVEN = 1,
    SPVD_CLAUSE_INSIDE = 2, /* first is less than second, without a sign */
    /* The variable's descriptor at index first is live, and has second bytes or texels. */
    SPVD_CLAUSE_DESCRIPTOR = 3,
};

struct spvd_clause {
    uint32_t kind; /* enum spvd_clause_kind */
    uint32_t first, second;
    uint32_t variable;
    uint32_t site; /* one of its instruction's */
};

#ifdef __cplusplus
}
#endif

#endif
