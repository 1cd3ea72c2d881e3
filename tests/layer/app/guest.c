/* What a program may do with its descriptors and its process, whatever a layer would like. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app.h"

enum { OWN_FILES = 8, FIRST_FREE = 3 };

static void fault(struct app *app)
{
    struct probe probe = probe_usual(app);
    look_twice(&probe);
    flush(app);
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
    struct app *app = app_open(needs);
    fault(app);
    app_print_results(app);
    app_close(app);
    exit(EXIT_SUCCESS);
}

static struct needs leave_vulkan(struct app *app)
{
    const struct needs needs = app->needs;
    app_close(app);
    return needs;
}

/* Closes every descriptor from the argument on, and opens files of its own. */
static void reuse_descriptors(struct app *app)
{
    const int first = (int)strtol(app->arguments[0], NULL, 10);
    probe_usual(app);
    const struct needs needs = leave_vulkan(app);
    closefrom(first);
    open_own_files();
    fault_on_a_new_device(&needs);
}

static void redirect_stderr_to_stdout(struct app *app)
{
    dup2(STDOUT_FILENO, STDERR_FILENO);
    fault(app);
}

static void list_standard_streams(struct app *app)
{
    fault(app);
    for (int fd = 0; fd < FIRST_FREE; fd++) {
        char path[32], target[256] = "closed";
        snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
        if (readlink(path, target, sizeof(target) - 1) != 0)
            printf("stream %d %s\n", fd, target);
    }
}

/* Fills standard error, which it makes non-blocking, and then faults. */
static void fill_stderr(struct app *app)
{
    fcntl(STDERR_FILENO, F_SETFL, fcntl(STDERR_FILENO, F_GETFL) | O_NONBLOCK);
    while (write(STDERR_FILENO, "\n", 1) == 1)
        continue;
    puts("full");
    fault(app);
    puts("faulted");
}

/* As a service does: the child has no descriptor but the streams, and works once told to. */
static void detach(struct app *app)
{
    const struct needs needs = leave_vulkan(app);
    const pid_t parent = getpid();
    if (fork() != 0)
        exit(EXIT_SUCCESS);
    setsid();
    closefrom(FIRST_FREE);
    while (getppid() == parent)
        usleep(1000);
    pause_for_input();
    fault_on_a_new_device(&needs);
}

static void fault_in_child(struct app *app)
{
    const bool aborts = strcmp(app->arguments[0], "abort") == 0;
    const struct needs needs = leave_vulkan(app);
    if (fork() == 0) {
        fault(app_open(&needs));
        if (aborts)
            abort();
        _exit(EXIT_SUCCESS);
    }
    wait(NULL);
    exit(EXIT_SUCCESS);
}

static void change_folder(struct app *app)
{
    if (chdir("/") < 0)
        test_fail("cannot change the folder");
    fault(app);
}

static void make_no_shader(struct app *app)
{
    (void)app;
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
