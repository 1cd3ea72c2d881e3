/* Names the passes and orders them. */
#include <stdio.h>
#include <string.h>

#include "passes/checks.h"
#include "passes/passes.h"

static const struct spvd_pass table[] = {
    { "amd-to-khr", SPVD_BEFORE_CHECKS, false, NULL, spvd_amd_to_khr },
    { "dead-inputs", SPVD_BEFORE_CHECKS, false, NULL, spvd_dead_inputs },
    /* Before index, whose test it makes needless where it has one of its own. */
    { "bounds", SPVD_CHECKS, true, &spvd_bounds_checker, NULL },
    { "index", SPVD_CHECKS, true, &spvd_index_checker, NULL },
    { "address", SPVD_CHECKS, true, &spvd_address_checker, NULL },
    { "printf", SPVD_CHECKS, true, &spvd_printf_checker, NULL },
    { "track", SPVD_CHECKS, false, &spvd_track_checker, NULL },
    { "local", SPVD_CHECKS, true, &spvd_local_checker, NULL },
    { "image", SPVD_CHECKS, true, &spvd_image_checker, NULL },
    { "arith", SPVD_CHECKS, true, &spvd_arith_checker, NULL },
    { "cover", SPVD_CHECKS, false, &spvd_cover_checker, NULL },
    { "loop", SPVD_CHECKS, true, &spvd_loop_checker, NULL },
    { "legalize", SPVD_AFTER_CHECKS, false, NULL, spvd_legalize },
};

const char *spvd_passes_name(size_t index)
{
    return index < ARRAY_LEN(table) ? table[index].name : NULL;
}

static bool is_named(const char *name, const char *start, size_t length)
{
    return strncmp(name, start, length) == 0 && name[length] == 0;
}

static _Noreturn void refuse(struct spvd_context *context, const char *start, size_t length)
{
    char names[256] = "all";
    for (size_t i = 0; i < ARRAY_LEN(table); i++) {
        size_t used = strlen(names);
        snprintf(names + used, sizeof(names) - used, ", %s", table[i].name);
    }
    spvd_fail(context, SPVD_ERROR_ARGUMENT, "unknown pass '%.*s'; the passes are %s",
              (int)MIN(length, 64), start, names);
}

struct spvd_selection spvd_passes_select(struct spvd_context *context, const char *list)
{
    _Static_assert(ARRAY_LEN(table) <= SPVD_MAX_PASSES, "a bit for each pass");
    uint32_t chosen = 0;
    for (const char *at = list ? list : SPVD_DEFAULT_PASSES; *at;) {
        size_t length = strcspn(at, ", ");
        bool is_all = is_named("all", at, length);
        uint32_t named = 0;
        for (size_t i = 0; i < ARRAY_LEN(table); i++)
            if (is_all ? table[i].in_all : is_named(table[i].name, at, length))
                named |= 1u << i;
        if (length && !named)
            refuse(context, at, length);
        chosen |= named;
        at += MAX(length, 1);
    }

    struct spvd_selection selection = { 0 };
    for (size_t i = 0; i < ARRAY_LEN(table); i++)
        if (chosen >> i & 1)
            selection.passes[selection.count++] = &table[i];
    return selection;
}
