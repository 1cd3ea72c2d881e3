/* One step of a particle system. */
#include <stdlib.h>

#include "bench/workload/engine/engine.h"

enum { GROUP_SIZE = 256, FIELDS = 6, MAX_FIELDS = 16 };
enum { FRAME, PARTICLES, ALIVE, STILL_ALIVE, DEAD, COUNTERS, DEPTH, BINDINGS };

struct frame {
    struct mat4 to_clip;
    struct vec4 gravity;
    float seconds, drag;
    uint32_t field_count, particle_count;
    struct {
        struct vec4 position_and_range, strength;
    } fields[MAX_FIELDS];
};

struct particle {
    struct vec4 position_and_life, velocity_and_size, colour;
};

struct particles {
    struct resource resources[BINDINGS], initial;
    struct step step;
    uint32_t count;
};

static void make_particles(struct gpu *gpu, uint32_t *seed, struct particles *system)
{
    struct particle *all = test_alloc(system->count, sizeof(*all));
    uint32_t *alive = test_alloc(system->count, sizeof(*alive));
    for (uint32_t i = 0; i < system->count; i++) {
        all[i].position_and_life = random_point(seed, 9, random_between(seed, 0, 2));
        all[i].velocity_and_size = (struct vec4){ 1, 2, 3, 1 };
        alive[i] = i;
    }
    system->initial = storage_buffer(gpu, all, system->count * sizeof(*all));
    system->resources[ALIVE] = storage_buffer(gpu, alive, system->count * sizeof(*alive));
    free(alive);
    free(all);
}

static void record_reset(VkCommandBuffer commands, const void *data)
{
    const struct particles *system = data;
    copy_buffer(commands, &system->initial, &system->resources[PARTICLES]);
    clear_buffer(commands, &system->resources[COUNTERS]);
}

static void record_update(VkCommandBuffer commands, const void *data)
{
    const struct particles *system = data;
    bind_step(commands, &system->step);
    vkCmdDispatch(commands, groups_for(system->count, GROUP_SIZE), 1, 1);
}

void run_particles(struct workload *work)
{
    struct gpu *gpu = &work->gpu;
    uint32_t seed = 1, count = scaled_count(work, 2000000);
    struct frame frame = { placement(1, 0, 0, 0), .gravity.y = -9.8f,    .seconds = 0.016f,
                           .drag = 0.99f,         .field_count = FIELDS, .particle_count = count };
    for (size_t i = 0; i < MAX_FIELDS; i++) {
        frame.fields[i].position_and_range = random_point(&seed, 9, 12);
        frame.fields[i].strength.x = random_between(&seed, -2, 2);
    }
    struct particles system = { .count = count };
    struct resource *resources = system.resources;
    make_particles(gpu, &seed, &system);
    resources[FRAME] = uniform_buffer(gpu, &frame, sizeof(frame));
    resources[PARTICLES] = storage_buffer(gpu, NULL, system.initial.buffer.range);
    resources[STILL_ALIVE] = cut_short(work, storage_buffer(gpu, NULL, count * sizeof(uint32_t)));
    resources[DEAD] = storage_buffer(gpu, NULL, count * sizeof(uint32_t));
    resources[COUNTERS] = storage_buffer(gpu, NULL, 2 * sizeof(uint32_t));
    resources[DEPTH] = wavy_texture(gpu, &seed, scaled_extent(work, 1024, 1024));
    system.step = make_step(work, resources, BINDINGS);

    print_device_time(work, record_reset, record_update, &system);
    save_buffer(work, resources[PARTICLES].buffer.buffer, resources[PARTICLES].buffer.range);
}
