#include "client/lib/proofs/summary.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/macros.h"

static void *copy_rows(const struct spvd_site_table *table, struct spvd_section section,
                       size_t row_size)
{
    char *rows = calloc(section.count, row_size);
    for (uint32_t i = 0; rows && i < section.count; i++)
        memcpy(rows + i * row_size,
               (const char *)table + section.offset + (size_t)i * section.stride, row_size);
    return rows;
}

static bool note_input(struct summary *summary, const struct spvd_expression *expression)
{
    const uint32_t which = expression->operands[0];
    if (expression->kind == SPVD_IS_PUSHED) {
        summary->used_push |= UINT64_C(1) << which % 64;
        return which < 64;
    }
    if (expression->kind == SPVD_IS_LAUNCH_ID || expression->kind == SPVD_IS_LAUNCH_COUNT) {
        summary->used_axes |= 1u << which % SPVD_LAUNCH_AXES;
        return which < SPVD_LAUNCH_AXES;
    }
    return expression->kind < SPVD_OPERATORS;
}

/* The evaluator recurses as deep as an expression is. */
static bool check_expressions(struct summary *summary, uint32_t *depths)
{
    for (uint32_t i = 0; i < summary->expression_count; i++) {
        const struct spvd_expression *expression = &summary->expressions[i];
        for (uint32_t k = 0; k < spvd_operand_count(expression->kind); k++) {
            if (expression->operands[k] >= i)
                return false;
            depths[i] = MAX(depths[i], depths[expression->operands[k]] + 1);
        }
        if (!note_input(summary, expression) || depths[i] > SPVD_MOST_EXPRESSION_DEPTH)
            return false;
    }
    return true;
}

static bool is_group(const struct spvd_expression *expression)
{
    return expression->kind == SPVD_IS_LAUNCH_ID && expression->operands[0] <= SPVD_LAUNCH_GROUPS_Z;
}

/* A loop's limit follows from a group's number, or better from a part of that. is_needed has a word
 * for each expression. */
static uint32_t find_share(const struct summary *summary, uint32_t *is_needed)
{
    uint32_t whole = 0, part = 0;
    memset(is_needed, 0, summary->expression_count * sizeof(*is_needed));
    for (uint32_t i = summary->expression_count; i-- > 0;) {
        const struct spvd_expression *each = &summary->expressions[i];
        if (each->kind >= SPVD_IS_ROUND_BELOW && each->kind <= SPVD_IS_SIGNED_ROUND_AT_MOST)
            is_needed[each->operands[2]] = true;
        if (!is_needed[i])
            continue;
        for (uint32_t k = 0; k < spvd_operand_count(each->kind); k++)
            is_needed[each->operands[k]] = true;
        if (is_group(each))
            whole = i + 1;
        else if ((each->kind == SPVD_IS_QUOTIENT || each->kind == SPVD_IS_REMAINDER) &&
                 is_group(&summary->expressions[each->operands[0]]))
            part = i + 1;
    }
    return part ? part : whole;
}

/* numbers has, for each variable, that of its premise from 1. */
static bool check_clauses(struct summary *summary, const struct spvd_site_table *table,
                          uint32_t *numbers)
{
    for (uint32_t i = 0; i < summary->clause_count; i++) {
        struct spvd_clause *clause = &summary->clauses[i];
        const bool is_given = clause->kind == SPVD_CLAUSE_GIVEN;
        if (clause->kind < SPVD_CLAUSE_GIVEN || clause->kind > SPVD_CLAUSE_DESCRIPTOR ||
            clause->first >= summary->expression_count ||
            (is_given ? clause->second <= i || clause->second > summary->clause_count
                      : clause->second >= summary->expression_count))
            return false;
        if (clause->kind != SPVD_CLAUSE_DESCRIPTOR)
            continue;
        const struct spvd_variable *variable = spvd_variable_at(table, clause->variable);
        if (!variable || variable->set >= SPVD_MAX_SETS || !spvd_site_at(table, clause->site))
            return false;
        if (!numbers[clause->variable]) {
            summary->premises[summary->premise_count] = (struct spvd_premise){
                .set = variable->set, .binding = variable->binding, .variable = clause->variable
            };
            numbers[clause->variable] = ++summary->premise_count;
        }
        clause->variable = numbers[clause->variable] - 1;
    }
    return true;
}

int spvd_summary_read(struct summary *summary, const struct spvd_site_table *table)
{
    if (table->header_size < offsetof(struct spvd_site_table, clauses) + sizeof(table->clauses) ||
        table->expressions.count == 0 || table->clauses.count == 0)
        return SPVD_ERROR_UNSUPPORTED;
    *summary = (struct summary){
        .expressions = copy_rows(table, table->expressions, sizeof(*summary->expressions)),
        .clauses = copy_rows(table, table->clauses, sizeof(*summary->clauses)),
        .premises = calloc((size_t)table->variables.count + 1, sizeof(*summary->premises)),
        .expression_count = table->expressions.count,
        .clause_count = table->clauses.count,
    };
    uint32_t *scratch =
        calloc((size_t)table->expressions.count + table->variables.count, sizeof(*scratch));
    int status = SPVD_ERROR_MEMORY;
    if (summary->expressions && summary->clauses && summary->premises && scratch)
        status = check_expressions(summary, scratch) &&
                         check_clauses(summary, table, scratch + table->expressions.count)
                     ? SPVD_OK
                     : SPVD_ERROR_UNSUPPORTED;
    if (status == SPVD_OK)
        summary->share = find_share(summary, scratch);
    free(scratch);
    return status;
}

void spvd_summary_free(struct summary *summary)
{
    free(summary->expressions);
    free(summary->clauses);
    free(summary->premises);
}

/* What Vulkan forbids, such as an entry of another size or two for one id, leaves it unknown. */
static struct spvd_expression specialize(const uint32_t literals[3],
                                         const struct spvd_specialization *constants,
                                         size_t constant_count, const char *data, size_t data_size)
{
    uint32_t value = literals[1];
    bool is_given = false;
    for (size_t i = 0; i < constant_count; i++) {
        const struct spvd_specialization *entry = &constants[i];
        if (entry->id != literals[0])
            continue;
        if (is_given || entry->size != sizeof(value) ||
            (uint64_t)entry->offset + sizeof(value) > data_size)
            return (struct spvd_expression){ .kind = SPVD_IS_ANY };
        memcpy(&value, data + entry->offset, sizeof(value));
        is_given = true;
    }
    if (literals[2] && value > 1)
        return (struct spvd_expression){ .kind = SPVD_IS_ANY };
    return (struct spvd_expression){ SPVD_IS_CONSTANT, { value } };
}

void spvd_summary_specialize(struct summary *summary, const struct spvd_specialization *constants,
                             size_t constant_count, const void *data, size_t data_size)
{
    for (uint32_t i = 0; i < summary->expression_count; i++) {
        struct spvd_expression *expression = &summary->expressions[i];
        if (expression->kind == SPVD_IS_SPECIALIZED)
            *expression =
                specialize(expression->operands, constants, constant_count, data, data_size);
    }
}
