/* What /proc tells about a program that is running. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/ctl/doctor_checks.h"
#include "client/run/settings.h"
#include "common/files.h"
#include "ipc/socket.h"

#define MAX_PROC_FILE_SIZE ((size_t)64 << 20)

/* NULL if it is absent. */
static const char *find_variable(char *const *environment, const char *name)
{
    const size_t length = strlen(name);
    for (; *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return *environment + length + 1;
    return NULL;
}

void doctor_check_variables(struct doctor *doctor, char *const *environment)
{
    static const struct {
        const char *name;
        enum finding finding;
        const char *effect;
    } variables[] = {
        { "SPVD_DISABLE", FINDING_PROBLEM, "switches the layer off" },
        { "VK_LOADER_LAYERS_DISABLE", FINDING_HINT, "may keep the loader from loading the layer" },
        { "SPVD_ONLY", FINDING_HINT, "leaves every other shader unchecked" },
        { "SPVD_SKIP", FINDING_HINT, "leaves those shaders unchecked" },
        { "SPVD_SUPPRESS", FINDING_HINT, "hides the faults that this file lists" },
        { "SPVD_PASSES", FINDING_HINT, "replaces the passes " LAYER_DEFAULT_PASSES },
    };
    for (size_t i = 0; i < ARRAY_LEN(variables); i++) {
        const char *value = find_variable(environment, variables[i].name);
        if (value && *value && (variables[i].finding == FINDING_HINT || strcmp(value, "0") != 0))
            doctor_say(doctor, variables[i].finding, "%s=%s %s", variables[i].name, value,
                       variables[i].effect);
    }
}

/* Followed by a zero that the size leaves out. */
static int read_proc(pid_t pid, const char *name, struct spvd_buffer *out)
{
    char path[64];
    snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
    int r = spvd_file_read(path, MAX_PROC_FILE_SIZE, out);
    if (r == 0 && !spvd_buffer_append(out, "", 1))
        return -ENOMEM;
    out->size -= r == 0;
    return r;
}

static void check_socket(struct doctor *doctor, pid_t pid, char *const *environment)
{
    const char *named = find_variable(environment, "SPVD_SOCKET");
    const char *runtime = find_variable(environment, "XDG_RUNTIME_DIR");
    char path[256], as_seen[320];
    if (named && *named)
        snprintf(path, sizeof(path), "%s", named);
    else if (runtime && *runtime == '/')
        snprintf(path, sizeof(path), "%s/spvd/socket", runtime);
    else
        snprintf(path, sizeof(path), SPVD_FALLBACK_FOLDER "/socket", geteuid());
    snprintf(as_seen, sizeof(as_seen), "/proc/%d/%s%s", pid, *path == '/' ? "root" : "cwd/", path);

    struct sockaddr_un ours;
    struct stat its_file, our_file;
    if (stat(as_seen, &its_file) < 0)
        doctor_say(doctor, FINDING_PROBLEM,
                   "it looks for the daemon at %s, and sees nothing there; in a container, share "
                   "the socket's folder",
                   path);
    else if (spvd_socket_address(NULL, &ours, NULL) == SPVD_OK &&
             stat(ours.sun_path, &our_file) == 0 && our_file.st_dev == its_file.st_dev &&
             our_file.st_ino == its_file.st_ino)
        doctor_say(doctor, FINDING_OK, "it can see the daemon's socket");
    else
        doctor_say(doctor, FINDING_HINT, "it uses another daemon's socket, %s", path);
}

static bool is_32_bit(pid_t pid)
{
    char path[64], start[5] = "";
    snprintf(path, sizeof(path), "/proc/%d/exe", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    const bool narrow = fread(start, sizeof(start), 1, file) == 1 && start[4] == 1;
    fclose(file);
    return narrow;
}

static void check_libraries(struct doctor *doctor, pid_t pid, const char *maps,
                            char *const *environment)
{
    const char *enable = find_variable(environment, "SPVD_ENABLE");
    if (strstr(maps, "/libVkLayer_spvd.so")) {
        doctor_say(doctor, FINDING_OK, "it has loaded the layer");
        return;
    }
    if (!enable || strcmp(enable, "1") != 0)
        doctor_say(doctor, FINDING_PROBLEM,
                   "it was started without spvctl run, and without SPVD_ENABLE=1");
    if (!strstr(maps, "/libvulkan.so"))
        doctor_say(doctor, FINDING_PROBLEM,
                   "it has not loaded Vulkan: it draws another way, or another process draws");
    else
        doctor_say(doctor, FINDING_PROBLEM, "it has loaded Vulkan, but not the layer%s",
                   is_32_bit(pid) ? "; a 32-bit program needs the 32-bit layer" : "");
}

void doctor_check_process(struct doctor *doctor, pid_t pid)
{
    char path[64];
    struct stat folder;
    snprintf(path, sizeof(path), "/proc/%d", pid);
    if (stat(path, &folder) < 0) {
        doctor_say(doctor, FINDING_PROBLEM, "there is no process %d", pid);
        return;
    }
    if (folder.st_uid != geteuid()) {
        doctor_say(doctor, FINDING_PROBLEM,
                   "process %d is user %u's, and a daemon serves only its own user", pid,
                   folder.st_uid);
        return;
    }

    struct spvd_buffer maps = { 0 }, text = { 0 }, list = { 0 };
    int r = read_proc(pid, "maps", &maps);
    if (r == 0)
        r = read_proc(pid, "environ", &text);
    for (size_t at = 0; r == 0 && at < text.size; at += strlen((char *)text.data + at) + 1)
        spvd_buffer_append(&list, &(char *){ (char *)text.data + at }, sizeof(char *));
    if (r == 0 && spvd_buffer_append(&list, &(char *){ NULL }, sizeof(char *))) {
        char *const *environment = (const void *)list.data;
        check_libraries(doctor, pid, (char *)maps.data, environment);
        doctor_check_variables(doctor, environment);
        check_socket(doctor, pid, environment);
    } else {
        doctor_say(doctor, FINDING_PROBLEM, "cannot look into process %d: %s", pid, strerror(-r));
    }
    spvd_buffer_free(&maps);
    spvd_buffer_free(&text);
    spvd_buffer_free(&list);
}
