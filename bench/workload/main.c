/* Runs one workload and prints its figures as a JSON object. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/workload/engine/engine.h"

#define USAGE                                                                                      \
    "usage: workload [--size N] [--rounds N] [--unoptimised] [--overrun] [--descriptor-buffer] "   \
    "[--result FILE] NAME"

enum { CPU_SIZE = 256, SIZE_STEP = 64, MAX_NUMBER = 8192 };

static const struct {
    const char *name;
    void (*run)(struct workload *work);
    bool is_engine;
} workloads[] = {
    { "stream", run_kernel, false },
    { "matmul", run_kernel, false },
    { "tiled", run_kernel, false },
    { "bindless", run_kernel, false },
    { "address", run_kernel, false },
    { "overrun", run_kernel, false },
    { "scene", run_scene, false },
    { "draws", run_draws, false },
    { "numbered", run_draws, false },
    { "deferred", run_deferred, true },
    { "cull", run_cull, true },
    { "radix", run_radix, true },
    { "bvh", run_bvh, true },
    { "blur", run_blur, true },
    { "particles", run_particles, true },
    { "tiny", run_tiny, true },
    { "forward", run_forward, true },
    { "foliage", run_foliage, true },
    { "prepassed", run_prepassed, true },
    { "skin", run_skin, true },
    { "pull", run_pull, true },
};

static const char *const features[] = {
    "dynamicRendering",
    "runtimeDescriptorArray",
    "shaderInt64",
    "shaderSampledImageArrayNonUniformIndexing",
    "shaderStorageBufferArrayNonUniformIndexing",
    "descriptorBuffer", /* last, since it is seldom wanted */
};

static uint32_t read_multiple(const char *text, uint32_t step)
{
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    if (*end || value == 0 || value > MAX_NUMBER || value % step != 0)
        test_fail("'%s' is not a multiple of %u from %u to %d", text, step, step, MAX_NUMBER);
    return (uint32_t)value;
}

static struct workload read_arguments(int argc, char **argv)
{
    static const struct option options[] = {
        { "size", required_argument, NULL, 's' },
        { "rounds", required_argument, NULL, 'r' },
        { "unoptimised", no_argument, NULL, 'u' },
        { "overrun", no_argument, NULL, 'f' },
        { "result", required_argument, NULL, 'o' },
        { "descriptor-buffer", no_argument, NULL, 'd' },
        { 0 },
    };
    struct workload work = { .rounds = 1 };
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 's')
            work.size = read_multiple(optarg, SIZE_STEP);
        else if (option == 'r')
            work.rounds = read_multiple(optarg, 1);
        else if (option == 'u')
            work.unoptimised = true;
        else if (option == 'f')
            work.overruns = true;
        else if (option == 'd')
            work.uses_descriptor_buffer = true;
        else if (option == 'o')
            work.result_path = optarg;
        else
            test_fail(USAGE);
    }
    if (optind + 1 != argc)
        test_fail(USAGE);
    work.name = argv[optind];
    return work;
}

int main(int argc, char **argv)
{
    struct workload work = read_arguments(argc, argv);
    size_t chosen = 0;
    while (strcmp(workloads[chosen].name, work.name) != 0)
        if (++chosen == ARRAY_LEN(workloads))
            test_fail("there is no workload '%s'", work.name);

    if (work.uses_descriptor_buffer && !workloads[chosen].is_engine)
        test_fail("only an engine's workload can use a descriptor buffer");

    gpu_open(&work.gpu, &(struct gpu_options){ .minor_version = 3 });
    gpu_create_device(&work.gpu, features, ARRAY_LEN(features) - !work.uses_descriptor_buffer);
    if (work.uses_descriptor_buffer)
        make_descriptor_buffer(&work);
    VkPhysicalDeviceDriverProperties driver = { VK_TYPE(PHYSICAL_DEVICE_DRIVER_PROPERTIES) };
    VkPhysicalDeviceProperties2 all = { VK_TYPE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &driver };
    vkGetPhysicalDeviceProperties2(work.gpu.physical, &all);
    work.properties = all.properties;
    if (work.size == 0)
        work.size = all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? CPU_SIZE : FULL_SIZE;

    printf("{\"device\":\"%s\",\"driver\":\"%s\",\"size\":%u,", all.properties.deviceName,
           driver.driverInfo, work.size);
    workloads[chosen].run(&work);
    gpu_close(&work.gpu);
    printf("\"complaints\":%u}\n", work.gpu.complaints);
    return EXIT_SUCCESS;
}
