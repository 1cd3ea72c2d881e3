/* Over the corpus: the output of legalize is valid, its dynamic indices are exactly those that it
 * lists, and it adds no capability but Float16. The optimizer's transforms give valid output too.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/legalize/indices.h"

/* For arrays that the module leaves open, which would otherwise all be left whole. */
#define SHORT_COUNT 3

struct tally {
    const char *name;
    size_t changed, before, listed, failures;
};

static void complain(const struct corpus *corpus, struct tally *tally, const char *problem)
{
    printf("%s: %s: %s\n", corpus->path, tally->name, problem);
    tally->failures++;
}

static bool check_validity(struct corpus *corpus, struct tally *tally,
                           const struct spvd_product *out)
{
    struct spvd_error objection;
    tally->changed += !out->unchanged;
    if (out->unchanged) {
        if (out->code_size != corpus->code_size ||
            memcmp(out->code, corpus->code, out->code_size) != 0)
            complain(corpus, tally, "it is called unchanged, and differs");
    } else if (!validator_accepts(corpus->validator, out->code, out->code_size, &objection)) {
        complain(corpus, tally, objection.message);
        return false;
    }
    return true;
}

static bool is_listed(const struct spvd_site_table *sites, uint32_t id)
{
    const struct spvd_site *row;
    for (uint32_t i = 0; (row = spvd_unchecked_at(sites, i)); i++)
        if (row->result_id == id && row->checks == 0 && *spvd_site_string(sites, row->reason))
            return true;
    return false;
}

static void check_indices(struct corpus *corpus, struct tally *tally,
                          const struct spvd_product *out)
{
    size_t count;
    uint32_t *ids = dynamic_indices(out->code, out->code_size, &count);
    for (size_t i = 0; i < count; i++)
        if (!is_listed(out->sites, ids[i]))
            complain(corpus, tally, "a dynamic index remains, and is not listed");
    tally->listed += count;
    free(ids);
}

/* Whether the instruction's last operand ever has that value. */
static bool declares(const uint32_t *code, size_t size, SpvOp op, uint32_t value)
{
    EACH_INST (inst, code, size)
        if ((*inst & SpvOpCodeMask) == op && inst[(*inst >> SpvWordCountShift) - 1] == value)
            return true;
    return false;
}

/* The one capability that the pass may add, to a module that only stores its halves. */
static bool adds_float16(const struct corpus *corpus, const struct spvd_product *out)
{
    return declares(corpus->code, corpus->code_size, SpvOpTypeFloat, 16) &&
           !declares(corpus->code, corpus->code_size, SpvOpCapability, SpvCapabilityFloat16) &&
           declares(out->code, out->code_size, SpvOpCapability, SpvCapabilityFloat16);
}

static void check_legalize(struct corpus *corpus, struct tally *tally, struct spvd_request request,
                           size_t before)
{
    struct spvd_product out;
    struct spvd_error error;
    request.code = corpus->code;
    request.code_size = corpus->code_size;
    tally->before += before;
    if (spvd_passes_run(&request, 1, &corpus->arena, &out, &error) < 0) {
        complain(corpus, tally, error.message);
        return;
    }
    if (!check_validity(corpus, tally, &out))
        return;
    if (before)
        check_indices(corpus, tally, &out);
    if (strcmp(request.passes, "legalize") != 0)
        return;
    if (out.unchanged != (out.sites->unchecked.count >= before))
        complain(corpus, tally, "it changes a module with nothing to rewrite, or the reverse");
    const bool has_halves = adds_float16(corpus, &out);
    if (out.features != (has_halves ? SPVD_FEATURE_SHADER_FLOAT16 : 0) || out.sites->root_kind ||
        count_opcode(out.code, out.code_size, SpvOpCapability) !=
            count_opcode(corpus->code, corpus->code_size, SpvOpCapability) + has_halves)
        complain(corpus, tally, "it needs a root, a feature or a capability");
}

static struct spvd_binding *short_layout(struct corpus *corpus, size_t *count)
{
    struct spvd_product reflected;
    if (!corpus_instrument(corpus, *SPVD_REQUEST(.passes = ""), &reflected))
        test_fail("cannot read the layout");
    *count = reflected.sites->bindings.count;
    struct spvd_binding *bindings = test_alloc(*count + 1, sizeof(*bindings));
    for (uint32_t i = 0; i < *count; i++) {
        bindings[i] = *spvd_binding_at(reflected.sites, i);
        if (bindings[i].count == SPVD_REFLECTED_COUNT)
            bindings[i].count = SHORT_COUNT;
    }
    return bindings;
}

int main(void)
{
    struct tally tallies[] = {
        { .name = "legalize" },
        { .name = "legalize, short arrays" },
        { .name = "the checks and legalize, short arrays" },
        { .name = "amd-to-khr and dead-inputs" },
    };
    struct corpus corpus;
    for (corpus_open(&corpus); corpus_next(&corpus);) {
        size_t before = count_dynamic_indices(corpus.code, corpus.code_size);
        check_legalize(&corpus, &tallies[0],
                       *SPVD_REQUEST(.flags = SPVD_REQUEST_REFLECT_LAYOUT, .passes = "legalize"),
                       before);
        if (before) {
            struct spvd_request request = *SPVD_REQUEST(.passes = "legalize");
            struct spvd_binding *layout = short_layout(&corpus, &request.binding_count);
            request.bindings = layout;
            check_legalize(&corpus, &tallies[1], request, before);
            request.passes = CORPUS_FIVE_PASSES ",legalize";
            check_legalize(&corpus, &tallies[2], request, before);
            free(layout);
        }
        struct spvd_product out;
        if (corpus_instrument(&corpus, *SPVD_REQUEST(.passes = "amd-to-khr,dead-inputs"), &out))
            check_validity(&corpus, &tallies[3], &out);
        else
            tallies[3].failures++;
    }

    size_t failures = 0;
    printf("%zu valid modules\n", corpus.valid);
    for (size_t i = 0; i < ARRAY_LEN(tallies); i++) {
        const struct tally *tally = &tallies[i];
        printf("%s: %zu changed, %zu dynamic indices before, %zu after, %zu failures\n",
               tally->name, tally->changed, tally->before, tally->listed, tally->failures);
        failures += tally->failures;
    }
    corpus_close(&corpus);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
