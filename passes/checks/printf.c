/* printf: each DebugPrintf becomes a record of its values. The format stays in the site table. */
#include "passes/checks/assertion.h"
#include "passes/guard/sites.h"
#include "passes/runtime/memory.h"
#include "passes/runtime/records.h"

#define DEBUG_PRINTF 1u
#define FIRST_ARGUMENT_WORD 6u

static bool imports(const uint32_t *inst, const char *start, size_t length)
{
    return spvd_inst_op(inst) == SpvOpExtInstImport &&
           strncmp(spvd_inst_string(inst, 2), start, length) == 0;
}

static void add_pair(struct spvd_builder *b, struct spvd_words *words, spvd_id pair)
{
    for (uint32_t i = 0; i < 2; i++)
        *spvd_extend(b, words, 1) = spvd_extract(b, pair, i);
}

/* Appends an argument's words, and returns its SPVD_ARGUMENT. */
static uint32_t add_argument(struct spvd_builder *b, struct spvd_words *words, spvd_id value)
{
    const struct spvd_module *module = b->module;
    uint32_t count;
    const uint32_t *scalar = spvd_scalar_of(module, spvd_type_of(module, value), &count);
    uint32_t op = spvd_inst_op(scalar);
    if (spvd_kind_of(module, value) == SPVD_KIND_ADDRESS &&
        spvd_has_address_bits(module, scalar[1])) {
        add_pair(b, words, spvd_address_bits(b, value, scalar[1]));
        return SPVD_ARGUMENT(SPVD_SCALAR_POINTER, 64u, 1u);
    }
    if ((op != SpvOpTypeBool && op != SpvOpTypeInt && op != SpvOpTypeFloat) || count == 0 ||
        count > 4)
        return SPVD_SCALAR_NONE;
    uint32_t bits = op == SpvOpTypeBool ? 32 : MIN(scalar[2], 64);
    uint32_t kind = op == SpvOpTypeBool    ? SPVD_SCALAR_BOOL
                    : op == SpvOpTypeFloat ? SPVD_SCALAR_FLOAT
                    : scalar[3]            ? SPVD_SCALAR_SIGNED
                                           : SPVD_SCALAR_UNSIGNED;

    /* As a whole, since a type that may only be stored cannot be taken apart. */
    spvd_id component = scalar[1];
    if (bits < 32) {
        component = spvd_wide_type(b, component);
        value = spvd_convert(b, 0, spvd_type_vector(b, component, count), value, scalar[1]);
    }
    for (uint32_t i = 0; i < count; i++) {
        spvd_id word =
            count == 1 ? value : spvd_value(b, SpvOpCompositeExtract, component, value, i);
        if (op == SpvOpTypeBool)
            word = spvd_select(b, word, spvd_u32(b, 1), spvd_u32(b, 0));
        else if (bits <= 32 && component != b->u32)
            word = spvd_value(b, SpvOpBitcast, b->u32, word);
        if (bits == 64)
            add_pair(b, words, spvd_value(b, SpvOpBitcast, b->uvec2, word));
        else
            *spvd_extend(b, words, 1) = word;
    }
    return SPVD_ARGUMENT(kind, bits, count);
}

static void build_print(struct spvd_runtime *rt, spvd_id id, uint32_t count)
{
    struct spvd_builder *b = rt->b;
    const spvd_id types[] = { b->void_type, b->u32, count ? spvd_type_words(b, count) : 0 };
    spvd_id parameters[2];
    spvd_function_add(b, id, "spvd_print", types, count ? 3 : 2, parameters);
    struct spvd_if wanted = spvd_if_begin(b, spvd_not(b, spvd_is_off(rt, SPVD_CHECK_PRINTF)),
                                          SpvSelectionControlDontFlattenMask);
    struct spvd_if chosen =
        spvd_if_begin(b, spvd_invocation_may_print(rt), SpvSelectionControlDontFlattenMask);
    spvd_id *words = SPVD_NEW(rt->context, spvd_id, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = spvd_extract(b, parameters[1], i);
    spvd_write_log_here(rt, SPVD_LOG_PRINTF, parameters[0], words, count);
    spvd_if_end(b, &chosen);
    spvd_if_end(b, &wanted);
    spvd_function_return(b, 0);
}

static void record_printf(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_builder *b = g->b;
    if (spvd_is_glsl(g->module, inst) || inst[4] != DEBUG_PRINTF ||
        !imports(spvd_def(g->module, inst[3]), SPVD_PRINTF_IMPORT, sizeof(SPVD_PRINTF_IMPORT)))
        return;
    struct spvd_site site = spvd_site_of(g, inst, SPVD_CHECK_PRINTF);
    site.format = spvd_sites_quote(g->sites, spvd_string_of(g->module, spvd_inst_word(inst, 5)));
    if (spvd_inst_words(inst) > FIRST_ARGUMENT_WORD + SPVD_MAX_LOG_WORDS / 8) {
        spvd_sites_decline(g->sites, site, "it has more than 512 arguments");
        return;
    }
    spvd_drop(b, inst);
    spvd_forget(b, inst[2]);
    spvd_info(g->module, inst[3])->slot--;
    if (spvd_is_assertion_mark(g->module, inst))
        return;
    site.flags |= spvd_is_assertion(g->module, inst) ? SPVD_SITE_ASSERTION : 0;

    struct spvd_words *words = spvd_check_state(g, SPVD_CHECK_PRINTF, sizeof(*words));
    words->count = 0;
    site.first_detail = g->sites->details.count;
    for (uint32_t word = FIRST_ARGUMENT_WORD; word < spvd_inst_words(inst);
         word++, site.detail_count++) {
        uint32_t argument = add_argument(b, words, inst[word]);
        *SPVD_APPEND(g->context, g->sites->details) = argument;
    }
    uint32_t count = words->count;
    spvd_id number = spvd_u32(b, spvd_site_add(g, &site));
    if (site.flags & SPVD_SITE_ASSERTION) {
        spvd_report_assertion(g, number, words);
        return;
    }
    spvd_id operands[] = { spvd_helper(g->rt, build_print, count), number, 0 };
    if (count)
        operands[2] = spvd_put_value(b, b->out, SpvOpCompositeConstruct, spvd_type_words(b, count),
                                     words->items, count);
    spvd_put_value(b, b->out, SpvOpFunctionCall, b->void_type, operands, count ? 3 : 2);
}

/* Without them, the module needs no non-semantic support from the device. */
static void remove_import(struct spvd_guard *g)
{
    const struct spvd_module *module = g->module;
    const char prefix[] = "NonSemantic.";
    bool others_stay = false;
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_EXTENSIONS],
                    module->section_ends[SPVD_SECTION_IMPORTS]) {
        if (imports(inst, SPVD_PRINTF_IMPORT, sizeof(SPVD_PRINTF_IMPORT)) &&
            spvd_info(module, inst[1])->slot == 0) {
            spvd_replace_global(g->b, inst, 0);
            spvd_forget(g->b, inst[1]);
        } else {
            others_stay |= imports(inst, prefix, sizeof(prefix) - 1);
        }
    }
    const uint32_t *extension = spvd_find_extension(module, "SPV_KHR_non_semantic_info");
    if (extension && !others_stay)
        spvd_replace_global(g->b, extension, 0);
}

const struct spvd_hooks spvd_printf_hooks = {
    .classes = SPVD_CLASS_BIT(EXTENDED),
    .instruction = record_printf,
    .tidy = remove_import,
};
