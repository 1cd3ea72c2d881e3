/* No shape of module costs stack, or memory out of proportion to its size. A fuzzer's inputs are
 * too small to show either. Built as a benchmark too, for the growth in time that it prints. */
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#include "common/clock.h"
#include "tests/unit/passes_fixture.h"

#define SMALL 500u
#define GROWTH 16u
/* Between the 16 of linear cost and the 256 of quadratic, with room for lists that double. */
#define MAX_MEMORY_GROWTH 48u
#define STACK_SIZE ((size_t)512 << 10)

#define STORE "%p# = OpAccessChain %to_item %values %zero %choice\n OpStore %p# %one\n"
#define FUNCTION "%f# = OpFunction %void None %action\n %l# = OpLabel\n"
#define END "OpReturn\n OpFunctionEnd\n"
#define REAL "%real = OpTypeFloat 32\n %to_real = OpTypePointer Function %real\n"
#define FIRST_REAL "%x0 = OpConvertUToF %real %choice\n"
#define STORE_REAL                                                                                 \
    "%bits# = OpBitcast %uint %x#\n %p# = OpAccessChain %to_item %values %zero %one\n OpStore "    \
    "%p# %bits#\n"
#define BUFFERS_DECORATED "OpDecorate %buffers DescriptorSet 1\n OpDecorate %buffers Binding 0\n"
#define BUFFERS                                                                                    \
    "%four = OpConstant %uint 4\n %Four = OpTypeArray %Values %four\n"                             \
    "%to_Four = OpTypePointer StorageBuffer %Four\n"                                               \
    "%buffers = OpVariable %to_Four StorageBuffer\n"

/* The text is first, each for 1 to N, last for N, closing for N down to 1, and end. */
struct run {
    const char *first, *each, *last, *closing, *end;
};

static const struct shape {
    const char *name;
    struct run imports, strings, names, decorations, globals, body, functions;
} shapes[] = {
    { "accesses in a row", .body = { .each = STORE } },
    { "calls within calls", .body = { .first = "%c0 = OpFunctionCall %void %f0" },
      .functions = { .each = "%f< = OpFunction %void None %action\n %l< = OpLabel\n"
                             "%c# = OpFunctionCall %void %f#\n" END,
                     .last = FUNCTION END } },
    { "a pointer passed down", .globals = { .first = "%taker = OpTypeFunction %void %to_Values" },
      .body = { .first = "%c0 = OpFunctionCall %void %f0 %values" },
      .functions = { .each = "%f< = OpFunction %void None %taker\n"
                             "%a< = OpFunctionParameter %to_Values\n %l< = OpLabel\n"
                             "%c# = OpFunctionCall %void %f# %a<\n" END,
                     .last =
                         "%f# = OpFunction %void None %taker\n"
                         "%a# = OpFunctionParameter %to_Values\n %l# = OpLabel\n"
                         "%p = OpAccessChain %to_item %a# %zero %one\n OpStore %p %one\n" END } },
    { "many functions", .body = { .each = "%c# = OpFunctionCall %void %f#\n" },
      .functions = { .each = FUNCTION "%p# = OpAccessChain %to_item %values %zero %one\n"
                                      "OpStore %p# %one\n" END } },
    { "copies of a pointer",
      .body = { .first = "%p0 = OpAccessChain %to_item %values %zero %choice\n",
                "%p# = OpCopyObject %to_item %p<\n OpStore %p# %one\n" } },
    { "selects of a pointer",
      .body = { .first = "%p0 = OpAccessChain %to_item %values %zero %choice\n",
                "%p# = OpSelect %to_item %true %p< %p0\n OpStore %p# %one\n" } },
    { "copies of the push block",
      .body = { .first = "%p0 = OpCopyObject %to_Args %args\n",
                "%p# = OpCopyObject %to_Args %p<\n %v# = OpLoad %Args %p#\n" } },
    { "a long sum as an index",
      .body = { .first = "%i0 = OpCopyObject %uint %choice\n",
                "%i# = OpIAdd %uint %i< %i<\n %p# = OpAccessChain %to_item %values %zero %i#\n"
                "OpStore %p# %one\n" } },
    { "a long sum as a descriptor index", .decorations = { .first = BUFFERS_DECORATED },
      .globals = { .first = BUFFERS },
      .body = { .first = "%i0 = OpCopyObject %uint %choice\n",
                "%i# = OpIAdd %uint %i< %one\n"
                "%p# = OpAccessChain %to_item %buffers %i# %zero %one\n OpStore %p# %one\n" } },
    { "ifs in a row",
      .body = { .each = "OpSelectionMerge %m# None\n OpBranchConditional %true %t# %m#\n"
                        "%t# = OpLabel\n" STORE "OpBranch %m#\n %m# = OpLabel\n" } },
    { "early returns",
      .body = { .each = "OpSelectionMerge %m# None\n OpBranchConditional %true %t# %m#\n"
                        "%t# = OpLabel\n OpReturn\n %m# = OpLabel\n" STORE } },
    { "loops in a row", .decorations = { .first = BUFFERS_DECORATED },
      .globals = { .first = BUFFERS },
      .body = { .first = "OpBranch %m0\n %m0 = OpLabel\n",
                "OpBranch %h#\n %h# = OpLabel\n %i# = OpPhi %uint %zero %m< %n# %b#\n"
                "%c# = OpULessThan %bool %i# %one\n OpLoopMerge %m# %b# None\n"
                "OpBranchConditional %c# %b# %m#\n %b# = OpLabel\n"
                "%p# = OpAccessChain %to_item %buffers %i# %zero %i#\n OpStore %p# %one\n"
                "%n# = OpIAdd %uint %i# %one\n OpBranch %h#\n %m# = OpLabel\n" } },
    { "loops within loops",
      .body = { .each = "OpBranch %h#\n %h# = OpLabel\n OpLoopMerge %m# %k# None\n"
                        "OpBranch %b#\n %b# = OpLabel\n" STORE,
                .closing = "OpBranch %k#\n %k# = OpLabel\n OpBranchConditional %true %h# %m#\n"
                           "%m# = OpLabel\n" } },
    { "ifs within ifs",
      .body = { .each = "OpSelectionMerge %m# None\n OpBranchConditional %true %t# %m#\n"
                        "%t# = OpLabel\n" STORE,
                .closing = "OpBranch %m#\n %m# = OpLabel\n" } },
    { "accesses in one loop", .decorations = { .first = BUFFERS_DECORATED },
      .globals = { .first = BUFFERS },
      .body = { .first = "OpBranch %e\n %e = OpLabel\n OpBranch %h\n %h = OpLabel\n"
                         "%i = OpPhi %uint %zero %e %n %b\n %c = OpULessThan %bool %i %four\n"
                         "OpLoopMerge %m %b None\n OpBranchConditional %c %b %m\n %b = OpLabel\n",
                .each = "%p# = OpAccessChain %to_item %buffers %i %zero %i\n OpStore %p# %one\n",
                .last = "%n = OpIAdd %uint %i %one\n OpBranch %h\n %m = OpLabel\n" } },
    { "phis of a pointer", .body = { .first = "%p0 = OpAccessChain %to_item %values %zero "
                                              "%choice\n OpBranch %b0\n %b0 = OpLabel\n",
                                     .each = "OpBranch %b#\n %b# = OpLabel\n %p# = OpPhi %to_item "
                                             "%p< %b<\n OpStore %p# %one\n" } },
    { "a wide switch", .body = { .first = "OpSelectionMerge %m None\n OpSwitch %choice %m ",
                                 .each = "# %t# ",
                                 .closing = "\n %t# = OpLabel\n" STORE "OpBranch %m\n",
                                 .end = "%m = OpLabel\n" } },
    { "variables that pass a pointer on",
      .globals = { .first = "%holder = OpTypePointer Private %to_item\n %h0 = OpVariable %holder "
                            "Private\n",
                   .each = "%h# = OpVariable %holder Private\n" },
      .body = { .first = "%p0 = OpAccessChain %to_item %values %zero %choice\n OpStore %h0 %p0\n",
                .each = "%p# = OpLoad %to_item %h<\n OpStore %p# %one\n OpStore %h# %p#\n" } },
    { "structs that double",
      .decorations = { .first = "OpDecorate %deep DescriptorSet 1\n OpDecorate %deep Binding 0\n",
                       .each =
                           "OpMemberDecorate %s# 0 Offset 0\n OpMemberDecorate %s# 1 Offset 4\n",
                       .last = "OpDecorate %s# Block\n" },
      .globals = { .first = "%s0 = OpTypeInt 32 1\n",
                   .each = "%s# = OpTypeStruct %s< %s<\n",
                   .last = "%to_deep = OpTypePointer StorageBuffer %s#\n %deep = OpVariable "
                           "%to_deep StorageBuffer\n" },
      .body = { .last = "%whole = OpLoad %s# %deep\n OpStore %deep %whole\n OpCopyMemory %deep "
                        "%deep\n" } },
    { "a wide struct",
      .decorations = { .first = "OpDecorate %wide DescriptorSet 1\n OpDecorate %wide Binding 0\n "
                                "OpDecorate %Wide Block\n",
                       .each = "OpMemberDecorate %Wide < Offset <0\n" },
      .globals = { .first = "%Wide = OpTypeStruct ",
                   .each = "%uint ",
                   .last = "\n %to_Wide = OpTypePointer StorageBuffer %Wide\n %wide = OpVariable "
                           "%to_Wide StorageBuffer\n",
                   .closing = "%k# = OpConstant %uint <\n" },
      .body = { .each = "%p# = OpAccessChain %to_item %wide %k#\n OpStore %p# %one\n %w# = OpLoad "
                        "%Wide %wide\n" } },
    { "a wide struct behind an address",
      .imports = { .first = "OpCapability PhysicalStorageBufferAddresses\n" },
      .decorations = { .each = "OpMemberDecorate %Wide < Offset <0\n" },
      .globals = { .first = "%Wide = OpTypeStruct ",
                   .each = "%uint ",
                   .last = "\n %to_Wide = OpTypePointer PhysicalStorageBuffer %Wide\n"
                           "%to_uint = OpTypePointer PhysicalStorageBuffer %uint\n %wide = OpUndef "
                           "%to_Wide\n" },
      .body = { .each =
                    "%p# = OpAccessChain %to_uint %wide %one\n OpStore %p# %one Aligned 4\n" } },
    { "divisions and local indices",
      .globals = { .first =
                       "%pair = OpTypeVector %uint 2\n %to_pair = OpTypePointer Private %pair\n"
                       "%to_uint = OpTypePointer Private %uint\n %own = OpVariable %to_pair "
                       "Private\n" },
      .body = { .each = "%q# = OpUDiv %uint %one %choice\n %p# = OpAccessChain %to_uint %own %q#\n "
                        "OpStore %p# %one\n" } },
    { "a sum of shifts that may be dropped",
      .body = { .first = "%x0 = OpCopyObject %uint %one\n %c = OpIEqual %bool %choice %one\n",
                "%v# = OpShiftLeftLogical %uint %one %choice\n %s# = OpSelect %uint %c %v# %zero\n"
                "%x# = OpIAdd %uint %x< %s#\n",
                "%p = OpAccessChain %to_item %values %zero %one\n OpStore %p %x#\n" } },
    { "loops before barriers",
      .body = { .each = "OpBranch %h#\n %h# = OpLabel\n OpLoopMerge %m# %h# None\n"
                        "OpBranchConditional %true %h# %m#\n %m# = OpLabel\n OpControlBarrier %one "
                        "%one %zero\n" } },
    { "a chain of products", .globals = { .first = REAL },
      .body = { .first = FIRST_REAL, "%x# = OpFMul %real %x< %x<\n", STORE_REAL } },
    { "a sum that is stored at each step", .globals = { .first = REAL },
      .body = { .first = FIRST_REAL, "%x# = OpFAdd %real %x< %x0\n" STORE_REAL } },
    { "copies of a sum", .globals = { .first = REAL },
      .body = { .first = "%y = OpConvertUToF %real %choice\n %x0 = OpFAdd %real %y %y\n",
                "%x# = OpCopyObject %real %x<\n" STORE_REAL } },
    { "many buffers",
      .decorations = { .each = "OpDecorate %b# DescriptorSet 1\n OpDecorate %b# Binding #\n" },
      .globals = { .each = "%b# = OpVariable %to_Values StorageBuffer\n" },
      .body = { .each = "%p# = OpAccessChain %to_item %b# %zero %choice\n OpStore %p# %one\n" } },
    { "aliases of one binding",
      .decorations = { .each = "OpDecorate %b# DescriptorSet 1\n OpDecorate %b# Binding 0\n" },
      .globals = { .each = "%b# = OpVariable %to_Values StorageBuffer\n" },
      .body = { .each = "%p# = OpAccessChain %to_item %b# %zero %choice\n OpStore %p# %one\n" } },
    { "decorations of one type", .decorations = { .each = "OpDecorate %items Restrict\n" },
      .body = { .each = STORE } },
    { "decorations of one variable", .decorations = { .each = "OpDecorate %values Restrict\n" },
      .body = { .each = STORE } },
    { "many files",
      .strings = { .each = "%s# = OpString \"#.glsl\"\n OpSource GLSL 450 %s# \"text\"\n" },
      .body = { .each = "OpLine %s# 1 1\n" STORE } },
    { "a long source",
      .strings = { .first = "%s = OpString \"a.glsl\"\n OpSource GLSL 450 %s \"\"\n",
                   "OpSourceContinued \"line #\n\"\n" },
      .body = { .each = "OpLine %s # 1\n" STORE } },
    { "one long string, often printed",
      .imports = { .first = "%printf = OpExtInstImport \"NonSemantic.DebugPrintf\"" },
      .strings = { .first = "%s = OpString \"", "some text ", "\"" },
      .body = { .each = "OpLine %s 1 1\n %r# = OpExtInst %void %printf 1 %s\n" } },
    { "one long name", .names = { .first = "OpName %main \"", "some text ", "\"" },
      .body = { .each = STORE } },
    { "many capabilities", .imports = { .each = "OpCapability Shader\n" },
      .body = { .each = STORE } },
};

static const char *expand(struct run run, unsigned count)
{
    return text_of("%s%s%s%s%s", run.first ? run.first : "", count_out(run.each, 1, count),
                   count_out(run.last, count, count), count_out(run.closing, count, 1),
                   run.end ? run.end : "");
}

static struct module module_of(const struct shape *shape, unsigned count)
{
    return SHADER(.imports = expand(shape->imports, count),
                  .strings = expand(shape->strings, count), .names = expand(shape->names, count),
                  .decorations = expand(shape->decorations, count),
                  .globals = expand(shape->globals, count), .body = expand(shape->body, count),
                  .functions = expand(shape->functions, count));
}

struct trial {
    struct module module;
    struct spvd_request request;
    struct spvd_arena *arena;
    struct outcome outcome;
    uint64_t ns;
};

static void *time_trial(void *argument)
{
    struct trial *trial = argument;
    spvd_arena_reset(trial->arena);
    const uint64_t start = spvd_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    trial->outcome = run_in(trial->arena, trial->module, trial->request);
    trial->ns = spvd_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
    return NULL;
}

static uint64_t time_on_a_small_stack(struct trial trial)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    ck_assert_int_eq(pthread_create(&thread, &attributes, time_trial, &trial), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    ck_assert_msg(trial.outcome.status == SPVD_OK || trial.outcome.status == SPVD_ERROR_LIMIT, "%s",
                  trial.outcome.error.message);
    return trial.ns;
}

START_TEST(memory_follows_size)
{
    struct spvd_arena arena = { .limit = (size_t)2 << 30 };
    struct trial small = {
        module_of(&shapes[_i], SMALL),
        REQUEST(.passes = every_pass(), .root_kind = SPVD_ROOT_PUSH_CONSTANT, .root_offset = 120),
        .arena = &arena,
    }, large = small;
    large.module = module_of(&shapes[_i], SMALL * GROWTH);

    const uint64_t small_ns = time_on_a_small_stack(small);
    const size_t small_bytes = arena.used;
    const uint64_t large_ns = time_on_a_small_stack(large);
    ck_assert_msg(arena.used <= MAX_MEMORY_GROWTH * small_bytes,
                  "%s: %u times the size takes %zu times the memory", shapes[_i].name, GROWTH,
                  arena.used / small_bytes);
    printf("%-36s %u times the size, %5.1f times the time\n", shapes[_i].name, GROWTH,
           (double)large_ns / (double)small_ns);
    fflush(stdout);
    spvd_arena_free(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("passes-scale");
    tcase_add_loop_test(add_case(suite, "shapes"), memory_follows_size, 0, ARRAY_LEN(shapes));
    return suite;
}
