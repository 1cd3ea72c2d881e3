/* The root and all that it leads to, filled and read through shim.h. */
#include <stdlib.h>
#include <string.h>

#include "tests/device/harness/scene.h"

/* Under the 65,535 rounds at which lavapipe itself ends a loop. */
#define LOOP_BUDGET 50000
#define HISTORY_ORDER 19

static const struct spec_name checks[] = {
#define SPVD_EACH_CHECK(name, enumerator, bit, groups, needs) { #name, enumerator },
#include <spvd/checks.def>
    { NULL, 0 },
};

struct gpu_buffer scene_create_block(struct scene *scene, size_t size)
{
    return gpu_buffer(scene->gpu, size, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
}

/* Writes the live ranges to out, unless that is NULL, and returns how many they are. */
static size_t list_ranges(struct scene *scene, struct spvd_range *out)
{
    const json_t *listed = json_object_get(scene->spec, "ranges");
    const struct resource *whole = scene_find_resource(scene, "A");
    if (!listed && whole && out)
        *out = (struct spvd_range){ scene->base, whole->size };
    size_t count = !listed && whole;

    for (size_t i = 0; i < json_array_size(listed); i++) {
        json_t *range = json_array_get(listed, i);
        spec_check_keys(range, " address size count stride ");
        uint64_t address = spec_address(json_object_get(range, "address"), scene->base);
        uint64_t size = (uint64_t)json_integer_value(json_object_get(range, "size"));
        uint64_t stride = spec_number(range, "stride", 0);
        for (uint32_t n = spec_number(range, "count", 1); n-- > 0; count++)
            if (out)
                out[count] = (struct spvd_range){ address + n * stride, size };
    }
    return count;
}

/* Shares entries out among tables of at most width, level above level. Returns the top table. */
static uint64_t create_tree(struct scene *scene, struct spvd_range_entry *entries, uint32_t count,
                            uint32_t width)
{
    for (uint32_t height = 0; height == 0 || count > 1; height++) {
        uint32_t tables = 0;
        for (uint32_t first = 0; first < count; first += width) {
            struct spvd_range_table table = { MIN(count - first, width), height, { 0 } };
            struct gpu_buffer block = scene_create_block(scene, spvd_range_table_size(table.count));
            memcpy(block.bytes, &table, sizeof(table));
            memcpy(block.bytes + sizeof(table), entries + first, table.count * sizeof(*entries));
            entries[tables++] = (struct spvd_range_entry){ entries[first].start, block.address };
        }
        count = tables;
    }
    return entries[0].reach;
}

static uint64_t create_ranges(struct scene *scene)
{
    size_t count = list_ranges(scene, NULL);
    struct spvd_range *ranges = test_alloc(count, sizeof(*ranges));
    list_ranges(scene, ranges);
    struct gpu_buffer flat = scene_create_block(scene, spvd_range_table_size(count));
    spvd_range_table_write(ranges, count, flat.bytes);
    free(ranges);

    struct spvd_range_table *table = (struct spvd_range_table *)flat.bytes;
    uint32_t width = spec_number(scene->spec, "table_width", 0);
    struct gpu_buffer head = scene_create_block(scene, sizeof(struct spvd_range_head));
    *(struct spvd_range_head *)head.bytes = (struct spvd_range_head){
        .table = width ? create_tree(scene, (void *)(table + 1), table->count, width) : flat.address
    };
    return head.address;
}

static uint64_t create_counters(struct scene *scene)
{
    struct table {
        struct spvd_counter_table head;
        struct spvd_counter_entry entries[MAX_STAGES];
    } table = { .head.slots = MAX_STAGES };
    for (uint32_t i = 0; i < scene->stage_count && scene->stages[i].result; i++) {
        const struct spvd_site_table *sites = spvd_result_sites(scene->stages[i].result);
        if (sites->counter_count == 0)
            continue;
        struct gpu_buffer block =
            scene_create_block(scene, sites->counter_count * sizeof(uint64_t));
        uint64_t *counters = (uint64_t *)block.bytes;
        for (uint32_t n = 0; n < sites->counter_count; n++)
            counters[n] = FIRST_COUNT;
        scene->counters[i] = counters;

        uint64_t slot = sites->shader_id;
        while (table.entries[slot % MAX_STAGES].counters)
            slot++;
        table.entries[slot % MAX_STAGES] =
            (struct spvd_counter_entry){ sites->shader_id, block.address };
    }
    struct gpu_buffer block = scene_create_block(scene, sizeof(table));
    memcpy(block.bytes, &table, sizeof(table));
    return block.address;
}

/* Every descriptor of every set lacks the same traits. */
static uint64_t create_lacked_traits(struct scene *scene)
{
    enum { MOST_SLOTS = 256 };
    const uint32_t lacked = spec_number(scene->spec, "lacked_traits", 0);
    if (!lacked)
        return 0;
    const struct gpu_buffer words = scene_create_block(scene, MOST_SLOTS * sizeof(uint32_t));
    for (uint32_t i = 0; i < MOST_SLOTS; i++)
        ((uint32_t *)words.bytes)[i] = lacked;
    const struct gpu_buffer sets = scene_create_block(scene, MAX_SETS * sizeof(uint64_t));
    for (uint32_t i = 0; i < MAX_SETS; i++)
        ((uint64_t *)sets.bytes)[i] = words.address;
    return sets.address;
}

/* As the layer would, for the target, and for a vertex shader that a fragment shader follows. */
static uint64_t create_command_state(struct scene *scene)
{
    struct spvd_command_state state = { .unwritten_push =
                                            spec_number(scene->spec, "unwritten_push", 0) };
    if (scene->stage_count == 2 && scene->stages[0].kind == VK_SHADER_STAGE_VERTEX_BIT &&
        scene->stages[1].result) {
        state.last_stage = 1;
        state.inputs = spvd_result_sites(scene->stages[1].result)->inputs;
    }
    for (uint32_t i = 0; i + 1 < scene->stage_count; i++)
        if (scene->stages[i + 1].kind < VK_SHADER_STAGE_FRAGMENT_BIT)
            state.feeding_stages |= scene->stages[i].kind;
    const struct resource *target = scene_find_resource(scene, "target");
    if (target) {
        bool has_halves = target->format == VK_FORMAT_R16G16B16A16_SFLOAT;
        bool has_four = has_halves || target->format == VK_FORMAT_R32G32B32A32_SFLOAT;
        state.consumed_colours = has_four ? 0xf : 1;
        state.half_colours = has_halves ? 0xf : 0;
        state.consumes_depth = 1;
    }
    const uint32_t most = spec_number(scene->spec, "most_mesh_groups", 0);
    const struct spvd_command_limits limits = { .mesh_groups = { most, most, most }, most };
    const struct gpu_buffer limited = scene_create_block(scene, sizeof(limits));
    memcpy(limited.bytes, &limits, sizeof(limits));
    state.limits = limited.address;
    state.lacked_traits = create_lacked_traits(scene);
    struct gpu_buffer block = scene_create_block(scene, sizeof(state));
    memcpy(block.bytes, &state, sizeof(state));
    return block.address;
}

/* It is not cleared, so that the check meets what a device's memory may hold. */
static void create_history(struct scene *scene)
{
    uint32_t order = spec_number(scene->spec, "history_order", HISTORY_ORDER);
    struct gpu_buffer block = scene_create_block(scene, SPVD_HISTORY_SIZE(order));
    memset(block.bytes, GUARD_BYTE, SPVD_HISTORY_SIZE(order));
    struct spvd_output *output = (struct spvd_output *)scene->output.bytes;
    output->serial = 1;
    output->history_order = order;
    output->history = block.address;
}

void scene_create_root(struct scene *scene)
{
    scene->output_size = spec_number(scene->spec, "output_size", 65536);
    scene->output = scene_create_block(scene, scene->output_size + GUARD_SIZE);
    memset(scene->output.bytes + scene->output_size, GUARD_BYTE, GUARD_SIZE);
    if (spvd_output_init(scene->output.bytes, scene->output_size,
                         spec_number(scene->spec, "fault_slots", 0)) < 0)
        test_fail("the fault slots do not fit the output");
    if (spec_list_has(json_object_get(scene->spec, "passes"), "race"))
        create_history(scene);

    const struct spvd_site_table *tables[MAX_STAGES];
    uint32_t table_count = 0;
    for (uint32_t i = 0; i < scene->stage_count; i++)
        if (scene->stages[i].result)
            tables[table_count++] = spvd_result_sites(scene->stages[i].result);

    /* Under heaps only set 0 has a state block, and there is no layout. */
    const bool has_layout = scene->root_kind != SPVD_ROOT_PUSH_DATA;
    const uint32_t set_count = has_layout ? scene->set_count : 1;
    scene->root = scene_create_block(scene, ROOT_AT + SPVD_ROOT_SIZE(set_count));
    uint8_t *root = scene->root.bytes + ROOT_AT;
    for (uint32_t i = 0; i < MAX_SETS; i++)
        memcpy(root - SPVD_HEAPS_SIZE(i + 1), &scene->heaps[i], sizeof(scene->heaps[i]));
    const struct spvd_root_info info = {
        .struct_size = sizeof(info),
        .command = COMMAND_ID,
        .disabled = spec_mask(checks, json_object_get(scene->spec, "disabled")),
        .loop_budget = spec_number(scene->spec, "loop_budget", LOOP_BUDGET),
        .self = scene->root.address + ROOT_AT,
        .output = scene->output.address,
        .ranges = create_ranges(scene),
        .scratch = scene_create_block(scene, SPVD_SCRATCH_SIZE).address,
        .counters = create_counters(scene),
        .sets = scene->state_blocks,
        .set_count = set_count,
        .bindings = scene->layout,
        .binding_count = has_layout ? scene->binding_count : 0,
        .tables = tables,
        .table_count = table_count,
        .command_state = create_command_state(scene),
    };
    /* The original shaders read no root. */
    struct spvd_error error;
    if (table_count > 0 && spvd_root_write(&info, root, SPVD_ROOT_SIZE(set_count), &error) < 0)
        test_fail("spvd_root_write refuses the root: %s", error.message);
}

static const struct spvd_site_table *find_table(void *user, uint64_t shader_id, uint32_t command)
{
    const struct scene *scene = user;
    for (uint32_t i = 0; i < scene->stage_count && command == COMMAND_ID; i++) {
        const struct spvd_result *result = scene->stages[i].result;
        if (result && spvd_result_sites(result)->shader_id == shader_id)
            return spvd_result_sites(result);
    }
    return NULL;
}

static void keep_report(void *user, const struct spvd_report *report)
{
    struct scene *scene = user;
    char text[4096];
    spvd_report_json(report, NULL, 0, text, sizeof(text));
    json_t *parsed = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    if (!parsed)
        test_fail("a report is not JSON: %s", text);
    spvd_report_text(report, NULL, 0, text, sizeof(text));
    json_object_set_new(parsed, "diagnostic", json_string(text));
    json_array_append_new(scene->reports, parsed);
}

void scene_drain(struct scene *scene)
{
    struct spvd_decoder decoder = { .struct_size = sizeof(decoder),
                                    .user = scene,
                                    .find_table = find_table,
                                    .report = keep_report };
    scene->reports = json_array();
    if (spvd_output_drain(scene->output.bytes, scene->output_size, &decoder) < 0)
        test_fail("spvd_output_drain failed");

    for (size_t i = sizeof(struct spvd_output); i < scene->output_size + GUARD_SIZE; i++)
        if (scene->output.bytes[i] != (i < scene->output_size ? 0 : GUARD_BYTE))
            test_fail("a shader wrote byte %zu of the output without accounting for it", i);
}
