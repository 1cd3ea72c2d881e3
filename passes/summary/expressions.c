#include "passes/summary/expressions.h"

struct spvd_row_traits {
    uint8_t depth;
    bool is_foreseeable;
};

void spvd_expression_rows_create(struct spvd_expression_rows *rows, struct spvd_graph *graph)
{
    *rows = (struct spvd_expression_rows){
        .graph = graph, .by_symbol = SPVD_NEW(graph->context, uint32_t, graph->symbols.count)
    };
}

static struct spvd_row_traits traits_of(const struct spvd_expression_rows *rows,
                                        const struct spvd_expression *row)
{
    bool are[3] = { true, true, true };
    uint8_t depth = 0;
    for (uint32_t i = 0; i < spvd_operand_count(row->kind); i++) {
        are[i] = rows->traits.items[row->operands[i]].is_foreseeable;
        depth = MAX(depth, rows->traits.items[row->operands[i]].depth + 1);
    }
    switch (row->kind) {
    case SPVD_IS_BIT_AND:
    case SPVD_IS_MINIMUM:
        return (struct spvd_row_traits){ depth, are[0] || are[1] };
    case SPVD_IS_WHEN:
    case SPVD_IS_REMAINDER:
    case SPVD_IS_CLAMP:
    case SPVD_IS_SIGNED_CLAMP:
        return (struct spvd_row_traits){ depth, are[1] && are[2] };
    default:
        return (struct spvd_row_traits){ depth,
                                         row->kind != SPVD_IS_ANY && are[0] && are[1] && are[2] };
    }
}

static uint64_t key_of(const struct spvd_expression *row)
{
    return spvd_text_key((struct spvd_text){ (const char *)row, sizeof(*row) });
}

/* Returns its number from 1, or 0. */
static uint32_t find(const struct spvd_expression_rows *rows, struct spvd_expression row)
{
    const uint32_t number = spvd_map_get(&rows->by_content, key_of(&row));
    return number && memcmp(&rows->rows.items[number - 1], &row, sizeof(row)) == 0 ? number : 0;
}

/* Two loops with equal limits are not in the same round, and two unknown words are not equal. */
static bool follows_from_operands(uint32_t kind)
{
    return kind != SPVD_IS_ANY && (kind < SPVD_IS_BELOW || kind > SPVD_IS_EITHER);
}

static uint32_t intern(struct spvd_expression_rows *rows, struct spvd_expression row)
{
    struct spvd_context *context = rows->graph->context;
    const struct spvd_row_traits traits = traits_of(rows, &row);
    if (traits.depth > SPVD_MOST_EXPRESSION_DEPTH)
        return intern(rows, (struct spvd_expression){ .kind = SPVD_IS_ANY });
    const uint32_t known = find(rows, row);
    if (known)
        return known - 1;
    *SPVD_APPEND(context, rows->rows) = row;
    *SPVD_APPEND(context, rows->traits) = traits;
    if (follows_from_operands(row.kind))
        *spvd_map_at(context, &rows->by_content, key_of(&row)) = rows->rows.count;
    return rows->rows.count - 1;
}

static bool is_constant(const struct spvd_expression_rows *rows, uint32_t row, uint32_t value)
{
    return rows->rows.items[row].kind == SPVD_IS_CONSTANT &&
           rows->rows.items[row].operands[0] == value;
}

/* Ranges lose how two operands hang together, so the two common ways that they do are spelt out:
 * a - a / b * b, and a - b after a test of which is less. */
static struct spvd_expression relate(const struct spvd_expression_rows *rows, uint32_t a,
                                     uint32_t b)
{
    const struct spvd_expression *all = rows->rows.items;
    for (int i = 0; all[b].kind == SPVD_IS_PRODUCT && i < 2; i++) {
        const struct spvd_expression *quotient = &all[all[b].operands[i]];
        const uint32_t factor = all[b].operands[!i];
        if ((quotient->kind == SPVD_IS_QUOTIENT || quotient->kind == SPVD_IS_SIGNED_QUOTIENT) &&
            quotient->operands[0] == a && quotient->operands[1] == factor)
            return (struct spvd_expression){ quotient->kind == SPVD_IS_QUOTIENT
                                                 ? SPVD_IS_REMAINDER
                                                 : SPVD_IS_SIGNED_REMAINDER,
                                             { a, factor } };
    }
    const uint32_t test = find(rows, (struct spvd_expression){ SPVD_IS_LESS, { a, b } });
    return test ? (struct spvd_expression){ SPVD_IS_TESTED_DIFFERENCE, { a, b, test - 1 } }
                : (struct spvd_expression){ SPVD_IS_DIFFERENCE, { a, b } };
}

static uint32_t simplify(struct spvd_expression_rows *rows, struct spvd_expression row)
{
    const uint32_t a = row.operands[0], b = row.operands[1];
    if (row.kind == SPVD_IS_SUM || row.kind == SPVD_IS_PRODUCT) {
        const uint32_t neutral = row.kind == SPVD_IS_PRODUCT;
        if (is_constant(rows, a, neutral) || is_constant(rows, b, neutral))
            return is_constant(rows, a, neutral) ? b : a;
        row = (struct spvd_expression){ row.kind, { MIN(a, b), MAX(a, b) } };
    } else if (row.kind == SPVD_IS_DIFFERENCE) {
        row = relate(rows, a, b);
    } else if (row.kind == SPVD_IS_NOT && rows->rows.items[a].kind == SPVD_IS_NOT) {
        return rows->rows.items[a].operands[0];
    } else if ((row.kind == SPVD_IS_SHIFT_LEFT || row.kind == SPVD_IS_SHIFT_RIGHT) &&
               rows->rows.items[b].kind == SPVD_IS_CONSTANT &&
               rows->rows.items[b].operands[0] < 32) {
        const uint32_t power =
            intern(rows, (struct spvd_expression){ SPVD_IS_CONSTANT,
                                                   { 1u << rows->rows.items[b].operands[0] } });
        const uint32_t kind = row.kind == SPVD_IS_SHIFT_LEFT ? SPVD_IS_PRODUCT : SPVD_IS_QUOTIENT;
        return simplify(rows, (struct spvd_expression){ kind, { a, power } });
    }
    return intern(rows, row);
}

static uint32_t resolve(struct spvd_expression_rows *rows, spvd_symbol symbol, uint32_t depth)
{
    const struct spvd_expression *symbols = rows->graph->symbols.items;
    while (symbols[symbol].kind >= SPVD_IS_COPY)
        symbol = symbols[symbol].operands[0];
    if (rows->by_symbol[symbol])
        return rows->by_symbol[symbol] - 1;
    struct spvd_expression row = symbols[symbol];
    if (!symbol || depth > 2 * SPVD_MOST_EXPRESSION_DEPTH)
        return intern(rows, (struct spvd_expression){ .kind = SPVD_IS_ANY });
    const spvd_symbol limit = row.kind == SPVD_IS_ANY ? row.operands[0] : 0;
    for (uint32_t i = 0; i < spvd_operand_count(row.kind); i++)
        row.operands[i] = resolve(rows, row.operands[i], depth + 1);
    const uint32_t number =
        simplify(rows, limit ? (struct spvd_expression){ .kind = SPVD_IS_ANY } : row);
    rows->by_symbol[symbol] = number + 1;
    if (limit) {
        const uint32_t limit_row = resolve(rows, limit, depth + 1);
        rows->traits.items[number].is_foreseeable = rows->traits.items[limit_row].is_foreseeable;
    }
    return number;
}

uint32_t spvd_expression_row(struct spvd_expression_rows *rows, spvd_symbol symbol)
{
    return resolve(rows, symbol, 0);
}

bool spvd_host_may_bound(struct spvd_expression_rows *rows, spvd_symbol symbol)
{
    const uint32_t row = resolve(rows, symbol, 0);
    return rows->traits.items[row].is_foreseeable;
}
