/* Assembles modules, runs the passes on them in this process, and looks at what comes out. All of
 * the memory lives until the test ends. */
#ifndef SPVD_TESTS_PASSES_FIXTURE_H
#define SPVD_TESTS_PASSES_FIXTURE_H

#include <check.h>

#include "passes/passes.h"
#include "tests/support/support.h"

struct module {
    uint32_t *words;
    size_t size;
};

/* Additions to a compute shader `main`, which stores to `values.items[args.choice]` after its body.
 * %values is at set 0, binding 0; %args has its one member at offset 16. Both may be used, as may
 * %void, %action (a function's type), %bool, %true, %uint, %zero, %one, %to_item, and in the body
 * %choice. Numbers are valid names of ids too. */
struct parts {
    const char *imports; /* after the capabilities */
    const char *entry_points;
    const char *modes;
    const char *strings;
    const char *names;
    const char *decorations;
    const char *globals;
    const char *body;
    const char *functions;
};
#define SHADER(...) shader_of((struct parts){ __VA_ARGS__ })

struct module shader_of(struct parts parts);
struct module assemble(const char *text);
/* The pattern, which may be NULL, once for each N from first to last, up or down. In it '#' is N,
 * and '<' is N - 1. */
const char *count_out(const char *pattern, unsigned first, unsigned last);
#define REPEAT(pattern, count) count_out(pattern, 1, count)
const char *text_of(const char *format, ...) PRINTF_LIKE(1, 2);
/* Frees it when the test ends. */
void *keep(void *memory);

struct outcome {
    int status;
    struct spvd_error error;
    struct spvd_product product;
};

/* Without bindings in the request, the layout is read from the module. */
struct outcome run_in(struct spvd_arena *arena, struct module module, struct spvd_request request);
/* In an arena of 256 MiB, of its own. */
struct outcome run(struct module module, struct spvd_request request);
#define REQUEST(...) (*SPVD_REQUEST(__VA_ARGS__))
#define USUAL_REQUEST REQUEST(.passes = NULL)

/* The input and the output must both be valid. */
struct spvd_product instrument(struct module module, struct spvd_request request);
/* The message must match the extended regular expression. */
void expect_refusal(struct outcome outcome, int status, const char *pattern);
void expect_same(struct spvd_product a, struct spvd_product b);

/* Ids have the names that the module gives them. */
const char *disassemble(const uint32_t *code, size_t size);
/* The first instruction of that opcode, as a word offset. */
size_t find_op(struct module module, uint32_t op);
/* Every pass, between commas. */
const char *every_pass(void);

/* Adds a case, to which tests are then added, that frees the fixture's memory. */
TCase *add_case(Suite *suite, const char *name);

#endif
