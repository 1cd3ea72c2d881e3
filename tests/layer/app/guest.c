/* What a program may do with its descriptors and its process, whatever a layer would like. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app.h"

enum { OWN_FILES = 8, FIRST_FREE = 3 };

static void fault(struct gpu *gpu)
{
    struct probe probe = probe_usual(gpu);
    look_twice(&probe);
    flush(gpu);
}

static void open_own_files(void)
{
    for (int i = 0; i < OWN_FILES; i++) {
        char name[32];
        snprintf(name, sizeof(name), "own-%d", i);
        if (write(open(name, O_RDWR | O_CREAT | O_TRUNC, 0600), "mine\n", 5) != 5)
            test_fail("cannot write %s", name);
    }
}

/* Drivers keep descriptors too, so Vulkan is started anew. This does not return. */
static void fault_on_a_new_device(const struct needs *needs)
{
    struct gpu *gpu = gpu_open(needs);
    fault(gpu);
    gpu_print_results(gpu);
    gpu_close(gpu);
    exit(EXIT_SUCCESS);
}

static struct needs leave_vulkan(struct gpu *gpu)
{
    const struct needs needs = gpu->needs;
    gpu_close(gpu);
    return needs;
}

static void wait_for_input(void)
{
    puts("paused");
    if (getchar() == EOF)
        test_fail("no input came");
}

/* Closes every descriptor from the argument on, and opens files of its own. */
static void reuse_descriptors(struct gpu *gpu)
{
    const int first = (int)strtol(gpu->arguments[0], NULL, 10);
    probe_usual(gpu);
    const struct needs needs = leave_vulkan(gpu);
    closefrom(first);
    open_own_files();
    fault_on_a_new_device(&needs);
}

static void redirect_stderr_to_stdout(struct gpu *gpu)
{
    dup2(STDOUT_FILENO, STDERR_FILENO);
    fault(gpu);
}

static void list_standard_streams(struct gpu *gpu)
{
    fault(gpu);
    for (int fd = 0; fd < FIRST_FREE; fd++) {
        char path[32], target[256] = "closed";
        snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
        if (readlink(path, target, sizeof(target) - 1) != 0)
            printf("stream %d %s\n", fd, target);
    }
}

/* Fills standard error, which it makes non-blocking, and then faults. */
static void fill_stderr(struct gpu *gpu)
{
    fcntl(STDERR_FILENO, F_SETFL, fcntl(STDERR_FILENO, F_GETFL) | O_NONBLOCK);
    while (write(STDERR_FILENO, "\n", 1) == 1)
        continue;
    puts("full");
    fault(gpu);
    puts("faulted");
}

/* As a service does: the child has no descriptor but the streams, and works once told to. */
static void detach(struct gpu *gpu)
{
    const struct needs needs = leave_vulkan(gpu);
    const pid_t parent = getpid();
    if (fork() != 0)
        exit(EXIT_SUCCESS);
    setsid();
    closefrom(FIRST_FREE);
    while (getppid() == parent)
        usleep(1000);
    wait_for_input();
    fault_on_a_new_device(&needs);
}

static void fault_in_child(struct gpu *gpu)
{
    const bool aborts = strcmp(gpu->arguments[0], "abort") == 0;
    const struct needs needs = leave_vulkan(gpu);
    if (fork() == 0) {
        fault(gpu_open(&needs));
        if (aborts)
            abort();
        _exit(EXIT_SUCCESS);
    }
    wait(NULL);
    exit(EXIT_SUCCESS);
}

static void change_folder(struct gpu *gpu)
{
    if (chdir("/") < 0)
        test_fail("cannot change the folder");
    fault(gpu);
}

static void make_no_shader(struct gpu *gpu)
{
    (void)gpu;
}

const struct scenario guest_scenarios[] = {
    { "reuse-descriptors", reuse_descriptors, VULKAN_1(3) },
    { "stderr-to-stdout", redirect_stderr_to_stdout, VULKAN_1(3) },
    { "list-streams", list_standard_streams, VULKAN_1(3) },
    { "fill-stderr", fill_stderr, VULKAN_1(3) },
    { "detach", detach, VULKAN_1(3) },
    { "fault-in-child", fault_in_child, VULKAN_1(3) },
    { "change-folder", change_folder, VULKAN_1(3) },
    { "no-shader", make_no_shader, VULKAN_1(3) },
    { 0 },
};
