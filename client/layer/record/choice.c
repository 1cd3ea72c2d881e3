#include "choice.h"

#include "client/layer/report/unchecked.h"
#include "client/layer/shaders/background.h"
#include "client/layer/shaders/checked_variants.h"
#include "client/run/settings.h"
#include "proofs.h"

static void bind(struct command_buffer *commands, enum point which, struct executable *variant)
{
    struct bind_point *point = &commands->bindings.points[which];
    if (point->executable == variant)
        return;
    bind_point_record_variant(point, variant);
    commands->next->CmdBindPipeline(commands->bindings.target.handle, vulkan_bind_point(which),
                                    (VkPipeline)variant->object.handle);
}

static struct account *account_of(struct recipe *recipe)
{
    struct object *known = recipe->account;
    struct object *fresh = known ? NULL : object_new(OBJECT_KINDS, sizeof(struct account), NULL);
    if (fresh && atomic_compare_exchange_strong(&recipe->account, &known, fresh))
        return (struct account *)fresh;
    object_release(fresh);
    return (struct account *)known;
}

/* Returns the turn's lap, or 0. Under multiview a timestamp takes a query for each view, and a
 * command buffer that runs twice at once would write each twice. */
static uint32_t start_lap(struct command_buffer *commands, const struct recipe *recipe)
{
    struct recording *recording = commands->recording;
    if (recipe->has_several_views || commands->may_overlap_itself ||
        recording->lap_count + 1 == MOST_LAPS)
        return 0;
    if (!recording->stopwatch &&
        !(recording->stopwatch =
              stopwatch_take(&commands->recorder->stopwatches, commands->family, MOST_LAPS)))
        return 0;
    stopwatch_write_timestamp(recording->stopwatch, commands->bindings.target.handle,
                              ++recording->lap_count, false);
    return recording->lap_count;
}

static bool take_turn(struct command_buffer *commands, struct recipe *recipe)
{
    struct recording *recording = commands->recording;
    struct account *account = account_of(recipe);
    const int64_t advance = account ? budget_take_turn(&commands->recorder->budget, account) : 0;
    struct turn *turn = advance ? spvd_arena_alloc(&recording->arena, 1, sizeof(*turn)) : NULL;
    if (!turn)
        return false;
    commands->open_lap = start_lap(commands, recipe);
    *turn = (struct turn){ recording->turns, object_retain(account), advance, commands->open_lap };
    recording->turns = turn;
    return true;
}

void end_turn(struct command_buffer *commands)
{
    if (commands->open_lap)
        stopwatch_write_timestamp(commands->recording->stopwatch, commands->bindings.target.handle,
                                  commands->open_lap, true);
    commands->open_lap = 0;
}

static void count_lack_of_variant(void)
{
    count_unchecked(UNCHECKED_COMMANDS, "the checked variant of its pipeline could not be made", 1);
}

static bool choose_by_budget(struct command_buffer *commands, enum point point, const char *name)
{
    struct executable *given = commands->bindings.points[point].given;
    const bool was_tried = given->recipe->was_tried;
    struct executable *checked = given->recipe->checked;
    if (was_tried && !checked) {
        count_lack_of_variant();
        return false;
    }
    background_queue(given->recipe);
    struct provers *provers = checked ? checked->provers : NULL;
    /* Under `draw` any command has arguments to inspect. */
    const bool is_needless = checked && !checked->needs_root && !settings.checks_draws;
    const bool is_proved =
        provers && provers->cover_all && command_prove(commands, point, provers, name);
    const bool is_spared = is_needless || (is_proved && settings.proofs == PROOFS_ON);
    const bool has_turn =
        checked && !is_spared && commands->recording && take_turn(commands, given->recipe);
    commands->is_verified = is_proved && has_turn;
    commands->counts.proved += is_proved;
    commands->counts.sampled_out += !is_needless && !is_proved && !has_turn;
    bind(commands, point, has_turn ? checked : given);
    return has_turn || is_spared;
}

static void choose_by_proof(struct command_buffer *commands, enum point point, const char *name)
{
    struct executable *given = commands->bindings.points[point].given;
    const bool is_proved = command_prove(commands, point, given->provers, name);
    commands->counts.proved += is_proved && given->provers->cover_all;
    commands->is_verified = is_proved && !given->recipe;
    if (!given->recipe)
        return;
    struct executable *chosen = is_proved ? given : checked_variant_of(given->recipe);
    if (!chosen)
        count_lack_of_variant();
    bind(commands, point, chosen ? chosen : given);
}

/* Every command earns its share of a budget, so its batch has to be timed. */
static void count_command(struct command_buffer *commands)
{
    commands->counts.commands++;
    commands->is_verified = false;
    if (settings.budget > 0 && command_buffer_recording(commands))
        commands->recording->timed_commands++;
}

bool choose_variant(struct command_buffer *commands, enum point point, const char *name)
{
    struct executable *given = commands->bindings.points[point].given;
    count_command(commands);
    if (!given || (!given->recipe && !given->provers))
        return true;
    if (!given->was_used)
        executable_count_first_use(given, given->skipped);
    if (given->skipped)
        bind(commands, point, given);
    else if (settings.budget > 0 && given->recipe)
        return choose_by_budget(commands, point, name);
    else
        choose_by_proof(commands, point, name);
    return true;
}

void choose_given(struct command_buffer *commands, enum point point, bool counts)
{
    struct executable *given = commands->bindings.points[point].given;
    if (counts)
        count_command(commands);
    if (!given || !given->recipe)
        return;
    commands->counts.sampled_out += counts;
    bind(commands, point, given);
}
