/* race: two invocations of one command touch the same memory, one writes, and nothing orders them.
 * It only reports. */
#include "passes/checks/race/locations.h"
#include "passes/checks/race/values.h"
#include "passes/guard/describe.h"
#include "passes/guard/descriptors.h"
#include "passes/guard/forecast.h"
#include "passes/guard/rolled_loops.h"
#include "passes/guard/sites.h"
#include "passes/runtime/history.h"

_Static_assert(SPVD_MAX_RUN_SCALARS * sizeof(uint64_t) <= SPVD_MAX_TOUCH_LOCATIONS,
               "a record holds any run");

struct race {
    struct spvd_survey survey;
    bool has_sites;
};

static struct race *state_of(struct spvd_guard *g)
{
    return spvd_check_state(g, SPVD_CHECK_RACE, sizeof(struct race));
}

static const struct spvd_surveyed_memory *memory_of(struct spvd_guard *g,
                                                    enum spvd_memory_class memory)
{
    return &state_of(g)->survey.memory[memory];
}

static void start(struct spvd_guard *g)
{
    uint32_t classes_with_subgroups = 0;
    spvd_survey_module(g, &state_of(g)->survey);
    for (int i = 0; i < SPVD_MEMORY_CLASSES; i++)
        classes_with_subgroups |= (uint32_t)state_of(g)->survey.memory[i].has_subgroups << i;
    spvd_history_create(g->rt, classes_with_subgroups);
}

static const char *why_not_checked(struct spvd_guard *g, const struct spvd_racer *racer,
                                   const struct spvd_probe *probe)
{
    if (memory_of(g, racer->memory)->problem)
        return memory_of(g, racer->memory)->problem;
    if (g->b->function->flags & SPVD_FUNCTION_IS_CALLBACK)
        return "a matrix instruction may call the function twice for one element";
    if (g->sites->checked.count >= SPVD_MAX_TOUCH_SITES)
        return "the module has too many sites to tell them all apart in a race";
    return racer->problem ? racer->problem : probe ? spvd_why_no_location(g, racer, probe) : NULL;
}

static struct spvd_site site_of(struct spvd_guard *g, const struct spvd_racer *racer,
                                const struct spvd_descriptor *descriptor)
{
    struct spvd_site site = spvd_site_of(g, racer->access.inst, SPVD_CHECK_RACE);
    site.access = racer->access.kind;
    if (racer->memory == SPVD_IN_SHARED)
        site.flags = SPVD_SITE_SHARED;
    else if (racer->access.footprint == SPVD_FOOTPRINT_DESCRIPTOR)
        site.flags = SPVD_SITE_IMAGE;
    if (descriptor && descriptor->fields[SPVD_FIELD_INDEX].kind == SPVD_OPERAND_CONSTANT)
        site.index = descriptor->fields[SPVD_FIELD_INDEX].word;
    else if (descriptor)
        site.flags |= SPVD_SITE_HAS_INDEX;
    spvd_site_describe(g, racer->access.origin, &site);
    return site;
}

/* A buffer's locations are as large as the least scalar that the module writes. A run of smaller
 * ones can only be read, and may start anywhere in its first location. */
static void add_run(struct spvd_guard *g, const struct spvd_racer *racer, struct spvd_touch touch,
                    struct spvd_address start, struct spvd_run run)
{
    struct spvd_builder *b = g->b;
    uint32_t unit = racer->memory == SPVD_IN_BUFFERS ? memory_of(g, racer->memory)->unit : 1;
    uint32_t shift = (uint32_t)__builtin_ctz(unit);
    touch.first = spvd_address_plus(b, start, run.first);
    touch.count = (run.size + unit - 1) / unit;
    if (shift) {
        spvd_id carried = spvd_math_k(b, SpvOpShiftLeftLogical, touch.first.high, 32 - shift);
        touch.first.low = spvd_math(b, SpvOpBitwiseOr, carried,
                                    spvd_math_k(b, SpvOpShiftRightLogical, touch.first.low, shift));
        touch.first.high = spvd_math_k(b, SpvOpShiftRightLogical, touch.first.high, shift);
    }
    spvd_history_add(g->rt, &touch);
}

static void check_racer(struct spvd_guard *g, const struct spvd_racer *racer,
                        const struct spvd_probe *probe)
{
    struct spvd_builder *b = g->b;
    const uint32_t *inst = racer->access.inst;
    const struct spvd_descriptor *descriptor = probe ? probe->descriptor : NULL;
    if (!spvd_may_race(g, &state_of(g)->survey, racer))
        return;
    const struct spvd_site site = site_of(g, racer, descriptor);
    const char *problem = why_not_checked(g, racer, probe);
    if (problem) {
        spvd_sites_decline(g->sites, site, problem);
        return;
    }
    struct spvd_touch touch = { racer->memory, .site = spvd_site_add(g, &site) };
    touch.order = spvd_order_at(g->analysis, inst, racer->memory);
    bool is_atomic = racer->access.kind == SPVD_ACCESS_ATOMIC;
    if (touch.order.acquired && touch.order.released && !is_atomic)
        spvd_sites_decline(g->sites, site,
                           "between an acquire and a release, any chain of hand-overs is believed");
    if (!spvd_writes_records(g))
        return;
    if (is_atomic || touch.order.is_locked)
        touch.kind = racer->writes ? SPVD_WRITES_ATOMICALLY : SPVD_READS_ATOMICALLY;
    else
        touch.kind = racer->writes ? SPVD_WRITES : SPVD_READS;

    spvd_keep_loops_rolled(g);
    spvd_cursor_before(b, inst);
    struct spvd_race_location at = spvd_locate(g, &state_of(g)->survey, racer, probe);
    spvd_id runs = spvd_and(b, at.matters, probe ? 0 : g->instruction_runs);
    struct spvd_if is_seen = spvd_if_begin(b, spvd_and(b, runs, spvd_history_is_on(g->rt)),
                                           SpvSelectionControlDontFlattenMask);
    touch.value = touch.kind == SPVD_WRITES ? spvd_hash_of_written(g, inst) : 0;
    touch.index =
        spvd_use(g->rt, descriptor ? descriptor->fields[SPVD_FIELD_INDEX] : spvd_literal(0));
    for (uint32_t i = 0; i < racer->runs.count; i++)
        add_run(g, racer, touch, at.start, racer->runs.items[i]);
    spvd_if_end(b, &is_seen);
    state_of(g)->has_sites = true;
}

static void check_access(struct spvd_guard *g, struct spvd_probe *probe)
{
    struct spvd_racer racer;
    if (spvd_racer_of(g, probe->access, &racer))
        check_racer(g, &racer, probe);
}

static bool is_followed(struct spvd_guard *g, enum spvd_memory_class memory)
{
    return memory_of(g, memory)->is_written && !memory_of(g, memory)->problem &&
           spvd_writes_records(g);
}

static void pass_barrier(struct spvd_guard *g, const uint32_t *barrier)
{
    for (int i = 0; i < SPVD_MEMORY_CLASSES; i++) {
        enum spvd_memory_class memory = (enum spvd_memory_class)i;
        enum spvd_reach reach = spvd_barrier_reach(g->analysis, barrier, memory);
        if (!reach || !is_followed(g, memory))
            continue;
        spvd_cursor_before(g->b, barrier);
        spvd_history_pass_barrier(g->rt, memory, reach);
    }
}

static void check_instruction(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_racer racer;
    if (spvd_inst_op(inst) == SpvOpControlBarrier)
        pass_barrier(g, inst);
    for (uint32_t i = 0, first = spvd_first_pointer_word(g->module, inst); i < 2; i++)
        if (spvd_shared_racer_at(g, inst, first + i, &racer))
            check_racer(g, &racer, NULL);
}

static void pass_acquire(struct spvd_guard *g, const uint32_t *inst)
{
    for (int i = 0; i < SPVD_MEMORY_CLASSES; i++) {
        enum spvd_memory_class memory = (enum spvd_memory_class)i;
        if (!is_followed(g, memory) || !spvd_may_have_acquired(g->analysis, inst, memory))
            continue;
        spvd_cursor_after(g->b, inst);
        spvd_history_pass_acquire(g->rt, memory);
    }
}

static bool is_watched(struct spvd_guard *g, const struct spvd_access *access)
{
    struct spvd_racer racer;
    return spvd_racer_of(g, access, &racer) && memory_of(g, racer.memory)->is_written;
}

static spvd_id refuse_fast_read(struct spvd_guard *g, const struct spvd_access *access)
{
    return is_watched(g, access) ? spvd_constant(g->b, SpvOpConstantFalse, g->b->bool_type) : 0;
}

static void refuse_fast_loop(struct spvd_guard *g, struct spvd_forecast *forecast,
                             const uint32_t *inst)
{
    struct spvd_access accesses[SPVD_MAX_ACCESSES];
    struct spvd_racer racer;
    for (uint32_t i = spvd_accesses_of(g->analysis, inst, accesses); i-- > 0;)
        forecast->is_refused |= is_watched(g, &accesses[i]);
    for (uint32_t i = 0, first = spvd_first_pointer_word(g->module, inst); i < 2; i++)
        forecast->is_refused |= spvd_shared_racer_at(g, inst, first + i, &racer) &&
                                spvd_may_race(g, &state_of(g)->survey, &racer);
    forecast->is_refused |=
        spvd_inst_op(inst) == SpvOpControlBarrier || spvd_inst_op(inst) == SpvOpMemoryBarrier;
}

static void count_forgotten(struct spvd_guard *g)
{
    if (state_of(g)->has_sites)
        spvd_history_count_forgotten(g->rt);
}

const struct spvd_hooks spvd_race_hooks = {
    .start = start,
    .access = check_access,
    .fast_read = refuse_fast_read,
    .foresee = refuse_fast_loop,
    .classes = SPVD_CLASS_BIT(ACCESS) | SPVD_CLASS_BIT(EXTENDED) | SPVD_CLASS_BIT(OTHER),
    .instruction = check_instruction,
    .after_instruction = pass_acquire,
    .before_exit = count_forgotten,
};
