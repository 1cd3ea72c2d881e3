/* Runs cases on a Vulkan device, through libspvd and a private daemon. See docs/testing.md. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/device/harness/binding_model.h"
#include "tests/support/service.h"

#define MAX_FEATURES 40
#define SETTINGS                                                                                   \
    " resources entry constants groups draw depth push passes alone tight robust disabled ranges " \
    "early_fragment_tests root_offset output_size fault_slots unchecked any_order attributes "     \
    "lacked_traits loop_budget unwritten_push most_mesh_groups output_at table_width "             \
    "history_order not_through "

static const char usage[] =
    "usage: run-case [--buffer | --heap] [--original | --once] CASE...\n"
    "       run-case --show CASE...\n"
    "  CASE        a case's name, or the path of a JSON file with its modules beside it\n"
    "  --buffer    bind through a descriptor buffer, and not through sets\n"
    "  --heap      bind through descriptor heaps, where the root is always in push data\n"
    "  --original  only the clean runs, with the shaders as they are\n"
    "  --once      each run in one way only, as the layer would have it\n"
    "  --show      print the reports of the faulty runs, using the daemon at $SPVD_SOCKET\n";

enum mode { MODE_TEST, MODE_ORIGINAL, MODE_ONCE, MODE_SHOW };

/* A run is executed in each of these ways, and must give the same every time. */
static const struct way {
    const char *name;
    uint32_t root_kind;
    bool instrumented, loose, every_pass, proves;
} ways[] = {
    { "original", SPVD_ROOT_PUSH_CONSTANT, false, false, false, false },
    { "descriptor root", SPVD_ROOT_DESCRIPTOR, true, false, false, false },
    { "push-constant root", SPVD_ROOT_PUSH_CONSTANT, true, true, false, false },
    { "every pass, next set", SPVD_ROOT_NEXT_SET, true, true, true, false },
    { "lean, on a proof", SPVD_ROOT_PUSH_CONSTANT, true, true, false, true },
};

static const struct spec_name result_features[] = {
    { "vertexPipelineStoresAndAtomics", SPVD_FEATURE_VERTEX_PIPELINE_STORES_AND_ATOMICS },
    { "fragmentStoresAndAtomics", SPVD_FEATURE_FRAGMENT_STORES_AND_ATOMICS },
    { "shaderFloat16", SPVD_FEATURE_SHADER_FLOAT16 },
};

struct runner {
    enum mode mode;
    const struct binding_model *model;
    struct gpu gpu;
    struct spvd_client *client;
    json_t *whole_case;
    char *stem; /* the case's path without ".json" */
    uint64_t added_features;
    bool has_plain_device; /* the last case listed no features */
    unsigned executions, proved, failures, inexpressible;
    char *left_out; /* why a run was */
};

/* No more than the case and the results ask for, so that the validation layer sees any excess. */
static void create_device(struct runner *runner, uint64_t added_features)
{
    const json_t *listed = json_object_get(runner->whole_case, "features");
    const char *names[MAX_FEATURES + MAX_MODEL_FEATURES + ARRAY_LEN(result_features)];
    size_t count = 0;
    for (; count < MIN(json_array_size(listed), MAX_FEATURES); count++)
        names[count] = json_string_value(json_array_get(listed, count));
    for (size_t i = 0; i < MAX_MODEL_FEATURES && runner->model->features[i]; i++)
        names[count++] = runner->model->features[i];
    for (size_t i = 0; i < ARRAY_LEN(result_features); i++)
        if (added_features & result_features[i].value)
            names[count++] = result_features[i].name;
    gpu_create_device(&runner->gpu, names, count);
    runner->added_features = added_features | SPVD_FEATURE_BUFFER_DEVICE_ADDRESS;
}

static char *pass_list(const json_t *spec, bool every_pass)
{
    const json_t *passes = json_object_get(spec, "passes");
    char *list = test_format("%s", every_pass ? "all,cover,track"
                                   : passes   ? ""
                                              : SPVD_DEFAULT_PASSES);
    for (size_t i = 0; i < json_array_size(passes); i++) {
        const char *name = json_string_value(json_array_get(passes, i));
        char *longer = test_format("%s%s%s", list, *list ? "," : "", name);
        free(list);
        list = longer;
    }
    return list;
}

static const char *case_name(const struct runner *runner)
{
    const char *slash = strrchr(runner->stem, '/');
    return slash ? slash + 1 : runner->stem;
}

static char *label_of(const struct runner *runner, const json_t *spec, const struct way *way,
                      const char *variant)
{
    return test_format("%s%s%s [%s; %s]", case_name(runner), *variant ? "." : "", variant,
                       spec_string(spec, "name", ""), way->name);
}

static void judge(struct runner *runner, struct scene *scene, const struct way *way,
                  const char *label)
{
    bool tracked = spec_list_has(json_object_get(scene->spec, "passes"), "track");
    unsigned wrong = scene_compare_memory(scene, label);
    if (way->instrumented)
        wrong += scene_compare_reports(scene, label, way->every_pass && !tracked);
    if (runner->gpu.complaints > 0)
        printf("%s: the validation layer found %u errors\n", label, runner->gpu.complaints);
    runner->failures += wrong + runner->gpu.complaints > 0;
    runner->gpu.complaints = 0;
    runner->executions++;
}

static void leave_out(struct runner *runner, char *reason)
{
    free(runner->left_out);
    runner->left_out = reason;
}

static void execute_scene(struct runner *runner, struct scene *scene, const struct way *way,
                          const char *label)
{
    if (way->instrumented) {
        char *passes = pass_list(scene->spec, way->every_pass);
        uint64_t features = scene_instrument(scene, runner->client, passes);
        if (features & ~runner->added_features) {
            create_device(runner, features);
            scene->model->lay_out(scene);
        }
        free(passes);
    }

    if (!scene_execute(scene)) {
        if (spec_flag(scene->spec, "proved"))
            test_fail("there is no proof");
        return;
    }
    runner->proved += scene->proves;
    for (size_t i = 0; runner->mode == MODE_SHOW && i < json_array_size(scene->reports); i++)
        fputs(spec_string(json_array_get(scene->reports, i), "diagnostic", ""), stdout);
    judge(runner, scene, way, label);
}

static void execute(struct runner *runner, json_t *spec, const struct way *way, const char *variant)
{
    struct scene *scene = test_alloc(1, sizeof(*scene));
    char *label = label_of(runner, spec, way, variant);
    test_set_task(label);
    scene->gpu = &runner->gpu;
    scene->spec = spec;
    scene->model = runner->model;
    /* Sources differ among cases and ways, but the runs of one still share their pipelines. */
    scene->first_source = (uint32_t)(strlen(case_name(runner)) + (size_t)(way - ways));
    scene->root_kind = runner->model->has_push_data ? SPVD_ROOT_PUSH_DATA : way->root_kind;
    scene->proves = way->proves;
    scene->plain_request = runner->mode == MODE_SHOW;
    scene->loose = way->loose && !spec_flag(spec, "tight") && !json_object_get(spec, "robust");
    scene_load_stages(scene, runner->stem, variant);
    scene_read_layout(scene);
    const char *obstacle = scene->model->lay_out(scene);
    if (obstacle)
        leave_out(runner, test_format("%s: %s", label, obstacle));
    else
        execute_scene(runner, scene, way, label);
    scene_release(scene);
    free(scene);
    test_set_task(NULL);
    free(label);
}

static bool applies(const struct runner *runner, const struct way *way, const json_t *spec)
{
    enum mode mode = runner->mode;
    bool faulty = spec_flag(spec, "faulty");
    if (way->proves)
        return mode == MODE_TEST && runner->model == &set_model;
    if (mode == MODE_SHOW)
        return faulty && way->root_kind == SPVD_ROOT_NEXT_SET;
    if (mode == MODE_ONCE)
        return way->instrumented && way->root_kind == SPVD_ROOT_PUSH_CONSTANT;
    /* NVIDIA takes the index of a pointer for unsigned, and loses the device. */
    if (!way->instrumented)
        return !faulty && (!spec_flag(spec, "negative_index") || runner->gpu.is_cpu);
    return mode == MODE_TEST && !(way->every_pass && spec_flag(spec, "alone"));
}

/* Names and counts a run that the binding model cannot express. */
static bool is_inexpressible(struct runner *runner, const json_t *spec)
{
    json_t *reasons = json_object_get(spec, "not_through");
    spec_check_keys(reasons, " buffer heap ");
    const char *reason = spec_string(reasons, runner->model->name, NULL);
    if (reason)
        printf("%s [%s]: not through a %s: %s\n", case_name(runner), spec_string(spec, "name", ""),
               runner->model->name, reason);
    runner->inexpressible += reason != NULL;
    return reason;
}

static void execute_runs(struct runner *runner, const char *variant)
{
    const json_t *runs = json_object_get(runner->whole_case, "runs");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *run = json_array_get(runs, i);
        spec_check_keys(
            run,
            SETTINGS "name faulty proved forgets negative_index words reports lines old_driver ");
        const char *flaw = spec_string(run, "old_driver", NULL);
        if (flaw && !spec_stack_is_current()) {
            leave_out(runner, test_format("Debian 12's lavapipe %s", flaw));
            continue;
        }
        json_t *spec = spec_merge(runner->whole_case, run);
        const size_t way_count = is_inexpressible(runner, spec) ? 0 : ARRAY_LEN(ways);
        for (size_t w = 0; w < way_count; w++)
            if (applies(runner, &ways[w], spec))
                execute(runner, spec, &ways[w], variant);
        json_decref(spec);
    }
}

static void run_case(struct runner *runner, const char *name)
{
    const char *suffix = strstr(name, ".json");
    char *shaders = test_build_path("shaders");
    runner->stem = suffix ? test_format("%.*s", (int)(suffix - name), name)
                          : test_format("%s/%s", shaders, name);
    char *path = test_format("%s.json", runner->stem);
    json_error_t error;
    runner->whole_case = json_load_file(path, JSON_REJECT_DUPLICATES, &error);
    if (!runner->whole_case)
        test_fail("%s:%d: %s", path, error.line, error.text);
    spec_check_keys(runner->whole_case, SETTINGS "features variants old_compiler words runs ");

    /* A GPU takes longer to make a device than to run a generated case. */
    const json_t *features = json_object_get(runner->whole_case, "features");
    if (!runner->has_plain_device || features)
        create_device(runner, 0);
    runner->has_plain_device = !features;
    execute_runs(runner, "");
    const json_t *variants = json_object_get(runner->whole_case, "variants");
    const json_t *flaws = json_object_get(runner->whole_case, "old_compiler");
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const char *variant = json_string_value(json_array_get(variants, i));
        const char *flaw = spec_string(flaws, variant, NULL);
        if (flaw && !spec_stack_is_current()) {
            leave_out(runner, test_format("Debian 12's glslang %s", flaw));
        } else {
            execute_runs(runner, variant);
        }
    }

    json_decref(runner->whole_case);
    free(path);
    free(runner->stem);
    free(shaders);
}

/* Runs of one case share their pipelines, which Mesa then compiles once. */
static void use_private_shader_cache(const char *folder)
{
    setenv("MESA_SHADER_CACHE_DIR", folder, 1);
    unsetenv("MESA_SHADER_CACHE_DISABLE");
}

/* Returns false for one that it does not know. */
static bool read_option(struct runner *runner, const char *option)
{
    if (strcmp(option, "--buffer") == 0)
        runner->model = &buffer_model;
    else if (strcmp(option, "--heap") == 0)
        runner->model = &heap_model;
    else if (strcmp(option, "--original") == 0)
        runner->mode = MODE_ORIGINAL;
    else if (strcmp(option, "--once") == 0)
        runner->mode = MODE_ONCE;
    else if (strcmp(option, "--show") == 0)
        runner->mode = MODE_SHOW;
    else
        return false;
    return true;
}

int main(int argc, char **argv)
{
    struct runner runner = { .mode = MODE_TEST, .model = &set_model };
    int first = 1;
    while (first < argc && read_option(&runner, argv[first]))
        first++;
    if (first >= argc || argv[first][0] == '-' ||
        (runner.mode == MODE_SHOW && runner.model != &set_model)) {
        fputs(usage, stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);

    struct service daemon = { 0 };
    struct spvd_error error;
    const bool has_own_daemon = runner.mode == MODE_TEST || runner.mode == MODE_ONCE;
    if (has_own_daemon) {
        service_create(&daemon);
        service_start(&daemon, "spvd", "--workers", "1", NULL);
        use_private_shader_cache(daemon.folder);
    }
    if (spvd_client_create(SPVD_CLIENT_OPTIONS(.socket_path = daemon.socket), &runner.client,
                           &error) < 0)
        test_fail("%s", error.message);
    gpu_open(&runner.gpu,
             &(struct gpu_options){ .minor_version = 3, .validate = runner.mode != MODE_SHOW });

    for (int i = first; i < argc; i++)
        run_case(&runner, argv[i]);

    gpu_close(&runner.gpu);
    spvd_client_destroy(runner.client);
    if (has_own_daemon)
        service_destroy(&daemon);
    if (runner.mode != MODE_SHOW)
        printf("%u of %u executions were wrong; %u ran on a proof\n", runner.failures,
               runner.executions, runner.proved);
    if (runner.inexpressible > 0)
        printf("%u runs cannot go through a %s\n", runner.inexpressible, runner.model->name);
    if (runner.left_out && runner.failures == 0)
        test_skip("%s; the other runs pass", runner.left_out);
    return runner.executions > 0 && runner.failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
