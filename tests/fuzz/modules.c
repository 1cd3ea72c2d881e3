/* A module, through the passes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/macros.h"
#include "passes/passes.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/modules.h"
#include "tests/support/heap_request.h"
#include "tests/support/pass_names.h"

#define ARENA_LIMIT ((size_t)24 << 20)

struct choice {
    uint32_t bits;
};

static uint32_t take(struct choice *choice, unsigned bit_count)
{
    uint32_t value = choice->bits & ((1u << bit_count) - 1);
    choice->bits >>= bit_count;
    return value;
}

static int run(const struct spvd_request *request, struct spvd_arena *arena,
               struct spvd_product *out)
{
    struct spvd_error error = { "" };
    int status = spvd_passes_run(request, 1, arena, out, &error);
    fuzz_require_explained(status, &error);
    REQUIRE(status != SPVD_ERROR_INTERNAL);
    if (status == SPVD_OK) {
        REQUIRE(spvd_site_table_check(out->sites, out->sites->size) == SPVD_OK);
        REQUIRE(out->code_size % sizeof(uint32_t) == 0);
        REQUIRE(!out->unchanged || out->code_size == request->code_size);
        free(fuzz_copy(out->code, out->code_size));
    }
    return status;
}

/* The module's own layout, with each binding changed in one of eight ways. */
static void vary_layout(struct spvd_request *request, struct spvd_arena *arena, uint32_t ways)
{
    struct spvd_request reflection = *request;
    reflection.passes = "";
    struct spvd_product product;
    if (run(&reflection, arena, &product) != SPVD_OK)
        return;
    const uint32_t count = product.sites->bindings.count;
    struct spvd_binding *bindings = spvd_arena_alloc(arena, count, sizeof(*bindings));
    if (!bindings)
        return;
    for (uint32_t i = 0; i < count; i++) {
        bindings[i] = *spvd_binding_at(product.sites, i);
        const uint32_t way = ways >> 3 * (i % 4) & 7;
        bindings[i].flags ^=
            (way == 1 ? SPVD_BINDING_OPAQUE : 0) | (way == 2 ? SPVD_BINDING_VARIABLE_COUNT : 0);
        bindings[i].count = way == 3 ? 0 : way == 4 ? 2 : bindings[i].count + (way == 5);
        bindings[i].type = way == 6   ? SPVD_DESCRIPTOR_MUTABLE
                           : way == 7 ? SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK
                                      : bindings[i].type;
    }
    request->flags &= ~(uint32_t)SPVD_REQUEST_REFLECT_LAYOUT;
    request->bindings = bindings;
    request->binding_count = count;
}

static void choose_options(struct spvd_request *request, struct choice *choice)
{
    static const uint32_t draw_flags[] = {
        0,
        SPVD_REQUEST_WHOLE_LOOPS | SPVD_REQUEST_SUBGROUP_BALLOTS | SPVD_REQUEST_SUBGROUP_ARITHMETIC,
        SPVD_REQUEST_NO_REPORTS | SPVD_REQUEST_WHOLE_LOOPS,
        SPVD_REQUEST_EARLY_DESPITE_DISCARD | SPVD_REQUEST_ZERO_OUTPUTS
    };
    static const uint32_t offsets[] = { 248, 120, 4, 0 }, budgets[] = { 0, 1, 3, 4096 };
    request->flags |= take(choice, 1) ? SPVD_REQUEST_EARLY_FRAGMENT_TESTS : 0;
    request->flags |= draw_flags[take(choice, 2)];
    request->robustness = take(choice, 7);
    request->root_kind = take(choice, 2);
    request->root_offset = offsets[take(choice, 2)];
    request->root_set = request->root_offset % SPVD_MAX_SETS;
    request->entry_point = take(choice, 1) ? "main" : NULL;
    request->unroll_budget = budgets[take(choice, 2)];
    request->array_limit = budgets[take(choice, 2)];
}

/* The same request gives the same bytes, wherever the arena lies. */
static void require_repeatable(const struct spvd_request *request, const struct spvd_product *first)
{
    struct spvd_arena arena = { .limit = ARENA_LIMIT };
    struct spvd_product second;
    REQUIRE(run(request, &arena, &second) == SPVD_OK);
    REQUIRE(fuzz_same((struct spvd_bytes){ first->code, first->code_size },
                      (struct spvd_bytes){ second.code, second.code_size }));
    REQUIRE(fuzz_same((struct spvd_bytes){ first->sites, first->sites->size },
                      (struct spvd_bytes){ second.sites, second.sites->size }));
    spvd_arena_free(&arena);
}

/* Few lists of passes have a summary, so it gets a request of its own. */
static void try_proofs(const uint8_t *data, size_t size, struct spvd_arena *arena)
{
    const uint32_t flag = size / 4 % 4 ? SPVD_REQUEST_SUMMARY : SPVD_REQUEST_LEAVE_OUT_PROVABLE;
    struct spvd_product product;
    if (run(SPVD_REQUEST(.flags = SPVD_REQUEST_REFLECT_LAYOUT | flag, .code = data,
                         .code_size = size, .passes = SPVD_DEFAULT_PASSES ",local"),
            arena, &product) == SPVD_OK)
        fuzz_prove(product.sites, data, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint32_t header[OMITTED_PASSES_WORD + 1] = { 0 };
    if (size >= sizeof(header))
        memcpy(header, data, sizeof(header));
    char passes[512] = "";
    for (unsigned i = 0; i < ARRAY_LEN(pass_names); i++)
        if (!(header[OMITTED_PASSES_WORD] >> i & 1))
            snprintf(passes + strlen(passes), sizeof(passes) - strlen(passes), "%s,",
                     pass_names[i]);

    struct spvd_request request = *SPVD_REQUEST(.flags = SPVD_REQUEST_REFLECT_LAYOUT, .code = data,
                                                .code_size = size, .passes = passes);
    struct choice choice = { header[OPTIONS_WORD] };
    struct spvd_arena arena = { .limit = ARENA_LIMIT };
    choose_options(&request, &choice);
    const bool twice = take(&choice, 3) == 7;
    if (request.root_kind == SPVD_ROOT_PUSH_DATA)
        map_to_heaps(&request);
    else if (take(&choice, 1))
        vary_layout(&request, &arena, choice.bits);

    struct spvd_product product;
    if (run(&request, &arena, &product) == SPVD_OK && twice)
        require_repeatable(&request, &product);
    spvd_arena_reset(&arena);
    try_proofs(data, size, &arena);
    spvd_arena_free(&arena);
    return 0;
}
