/* layer-app SCENARIO [ARGUMENT...] */
#include <stdio.h>
#include <string.h>

#include "app.h"

static const struct scenario *find_scenario(const char *name)
{
    const struct scenario *const lists[] = {
        address_scenarios,    command_scenarios,    creation_scenarios,  delivery_scenarios,
        descriptor_scenarios, draw_scenarios,       generated_scenarios, guest_scenarios,
        layout_scenarios,     line_scenarios,       report_scenarios,    resource_scenarios,
        shader_scenarios,     stream_scenarios,     batch_scenarios,     cutout_scenarios,
        divergence_scenarios, attachment_scenarios, race_scenarios,      hazard_scenarios,
        content_scenarios,    argument_scenarios,   mapped_scenarios,    heap_scenarios,
        mismatch_scenarios,   shortcut_scenarios,   stack_scenarios,     grid_scenarios,
        stall_scenarios,      proof_scenarios,
    };
    for (size_t i = 0; i < ARRAY_LEN(lists); i++)
        for (const struct scenario *scenario = lists[i]; scenario->name; scenario++)
            if (strcmp(scenario->name, name) == 0)
                return scenario;
    test_fail("there is no scenario '%s'", name);
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    const struct scenario *scenario = find_scenario(argc >= 2 ? argv[1] : "");
    if (!scenario->run)
        test_skip("the Vulkan headers are too old for %s", scenario->name);
    struct app *app = app_open(&scenario->needs);
    app->arguments = argv + 2;
    scenario->run(app);
    app_print_results(app);
    app_close(app);
    return 0;
}
