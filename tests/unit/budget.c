/* The turns that a budget gives, on a device whose commands take exactly the time that they say. */
#include <check.h>

#include "client/layer/record/budget.h"
#include "client/run/settings.h"
#include "tests/support/support.h"

enum { FRAMES = 3000, MOST_COMMANDS = 2100, MOST_IN_FLIGHT = 3 };

struct settings settings;

struct pipeline {
    uint32_t commands, period; /* so many in one of that many frames */
    int64_t cost_ns;
    struct account *account;
    uint32_t uses, turns;
    uint32_t turns_of[MOST_COMMANDS];
};

struct played_frame {
    struct {
        struct pipeline *pipeline;
        int64_t advance_ns;
    } turns[MOST_COMMANDS];
    uint32_t turn_count;
    int64_t total_ns;
};

static struct budget budget = { .lock = PTHREAD_MUTEX_INITIALIZER };
static int64_t checked_ns, total_ns;

static void record(struct played_frame *frame, struct pipeline *pipeline)
{
    for (uint32_t i = 0; i < pipeline->commands; i++) {
        const int64_t advance = budget_take_turn(&budget, pipeline->account);
        pipeline->uses++;
        frame->total_ns += pipeline->cost_ns;
        if (!advance)
            continue;
        frame->turns[frame->turn_count].pipeline = pipeline;
        frame->turns[frame->turn_count++].advance_ns = advance;
        pipeline->turns++;
        pipeline->turns_of[i]++;
        checked_ns += pipeline->cost_ns;
    }
}

static void finish(struct played_frame *frame)
{
    for (uint32_t i = 0; i < frame->turn_count; i++)
        budget_settle(&budget, frame->turns[i].pipeline->account, frame->turns[i].advance_ns,
                      frame->turns[i].pipeline->cost_ns, 0);
    budget_earn(&budget, frame->total_ns);
    total_ns += frame->total_ns;
    frame->total_ns = frame->turn_count = 0;
}

/* Returns the share of the time that was checked, in percent. */
static double play(struct pipeline *pipelines, size_t count, uint32_t in_flight)
{
    static struct played_frame frames[MOST_IN_FLIGHT];
    settings.budget = 5;
    for (size_t i = 0; i < count; i++)
        pipelines[i].account = object_new(OBJECT_KINDS, sizeof(struct account), NULL);
    for (uint32_t n = 0; n < FRAMES + in_flight; n++) {
        finish(&frames[n % in_flight]);
        for (size_t i = 0; n < FRAMES && i < count; i++)
            if (n % pipelines[i].period == 0)
                record(&frames[n % in_flight], &pipelines[i]);
    }
    budget_finish(&budget);
    for (size_t i = 0; i < count; i++)
        object_release(pipelines[i].account);
    return 100.0 * (double)checked_ns / (double)total_ns;
}

START_TEST(one_long_command_a_frame_keeps_to_the_share)
{
    static struct pipeline only = { 1, 1, .cost_ns = 4000000 };
    const double share = play(&only, 1, _i);
    ck_assert_msg(share > 4.5 && share < 5.1, "%f%% was checked", share);
}
END_TEST

START_TEST(each_of_many_short_commands_gets_a_turn)
{
    static struct pipeline only = { 2000, 1, .cost_ns = 20000 };
    const double share = play(&only, 1, _i);
    ck_assert_msg(share > 4 && share < 5.1, "%f%% was checked", share);
    for (uint32_t i = 0; i < only.commands; i++)
        ck_assert_msg(only.turns_of[i] > 0, "command %u was never checked", i);
}
END_TEST

START_TEST(a_heavy_pipeline_starves_no_other)
{
    static struct pipeline all[] = { { 1, 1, .cost_ns = 8000000 },
                                     { 400, 1, .cost_ns = 20000 },
                                     { 1, 1, .cost_ns = 10000 },
                                     { 1, 200, .cost_ns = 3000000 } };
    const double share = play(all, ARRAY_LEN(all), _i);
    ck_assert_msg(share > 4 && share < 5.2, "%f%% was checked", share);
    const double ratio =
        (double)(all[0].turns * all[0].cost_ns) / (double)(all[1].turns * all[1].cost_ns);
    ck_assert_msg(ratio > 0.7 && ratio < 1.4, "the two busy ones got times of %f to 1", ratio);
    ck_assert_uint_gt(all[2].turns, all[2].uses * 3 / 4);
    ck_assert_uint_eq(all[3].turns, all[3].uses);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("budget");
    TCase *tests = tcase_create("all");
    tcase_add_loop_test(tests, one_long_command_a_frame_keeps_to_the_share, 1, MOST_IN_FLIGHT + 1);
    tcase_add_loop_test(tests, each_of_many_short_commands_gets_a_turn, 1, MOST_IN_FLIGHT + 1);
    tcase_add_loop_test(tests, a_heavy_pipeline_starves_no_other, 1, MOST_IN_FLIGHT + 1);
    suite_add_tcase(suite, tests);
    return suite;
}
