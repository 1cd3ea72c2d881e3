#include "client/ctl/run_environment.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/run/settings.h"
#include "client/run/suppressions.h"
#include "common/command.h"
#include "common/fd.h"
#include "common/files.h"
#include "ipc/socket.h"

#define MANIFEST_FOLDER "vulkan/implicit_layer.d"
#define USUAL_DATA_FOLDERS "/usr/local/share:/usr/share"

/* The values may be the variable's own. */
static int set_joined(const char *variable, const char *first, const char *separator,
                      const char *second)
{
    char *value;
    if (asprintf(&value, "%s%s%s", first, separator, second) < 0)
        return spvd_complain("out of memory");
    int failed = setenv(variable, value, 1);
    free(value);
    return failed ? spvd_complain("out of memory") : EXIT_SUCCESS;
}

/* Rules can be read from a pipe only once. The copy lasts as long as this process. */
static int copy_piped_suppressions(void)
{
    const char *path = getenv("SPVD_SUPPRESS");
    struct stat file;
    if (!path || stat(path, &file) < 0 || S_ISREG(file.st_mode))
        return EXIT_SUCCESS;
    struct spvd_buffer text = { 0 };
    int code = -spvd_file_read(path, MAX_SUPPRESSIONS_SIZE, &text);
    const int fd = code == 0 ? memfd_create("suppressions", MFD_CLOEXEC) : -1;
    if (code == 0)
        code = spvd_fd_write(fd, (char *)text.data, text.size, 0);
    spvd_buffer_free(&text);
    if (code != 0)
        return SPVD_WRONG_CALL("cannot read %s: %s", path, strerror(code));
    char copy[32];
    snprintf(copy, sizeof(copy), "/proc/self/fd/%d", fd);
    return set_joined("SPVD_SUPPRESS", copy, "", "");
}

/* The program may have another folder and other descriptors by the time that it loads the layer. So
 * it gets a whole path, and /proc/OUR_PID/fd/2 for /dev/stderr. */
static int pass_on_path(const char *variable, const char *path)
{
    char *ours = path && spvd_path_is_descriptor(path) ? spvd_path_resolve(path) : NULL;
    const int status = path ? set_joined(variable, ours ? ours : path, "", "") : EXIT_SUCCESS;
    free(ours);
    return status;
}

/* The program may have another XDG_RUNTIME_DIR. */
static int pass_on_socket(void)
{
    struct sockaddr_un address;
    if (spvd_socket_address(NULL, &address, NULL) < 0)
        return EXIT_SUCCESS;
    return set_joined("SPVD_SOCKET", address.sun_path, "", "");
}

/* NULL if there is no layer beside this program. Then the loader has to know of one by itself. */
static char *find_data_folder(void)
{
    static const char *const folders[] = { SPVD_DATA_FROM_BIN, "../share" };
    char *self = realpath("/proc/self/exe", NULL), *found = NULL;
    for (size_t i = 0; self && !found && i < ARRAY_LEN(folders); i++) {
        char *path;
        if (asprintf(&path, "%.*s/%s/" MANIFEST_FOLDER "/../..", (int)(strrchr(self, '/') - self),
                     self, folders[i]) < 0)
            break;
        found = realpath(path, NULL);
        free(path);
    }
    free(self);
    return found;
}

static bool list_holds(const char *list, const char *item)
{
    size_t length = strlen(item);
    for (const char *at = list; (at = strstr(at, item)); at++)
        if ((at == list || at[-1] == ':') && (at[length] == ':' || at[length] == '\0'))
            return true;
    return false;
}

static int put_first(const char *variable, const char *usual, const char *item)
{
    const char *list = getenv(variable);
    list = list && *list ? list : usual;
    if (list_holds(list, item))
        return EXIT_SUCCESS;
    return set_joined(variable, item, *list ? ":" : "", list);
}

/* Every loader searches the data folders. A newer one searches its own variables before them or in
 * their place, which makes this build's layer win over an installed one. */
static int expose_layer(void)
{
    char *data = find_data_folder(), *manifests = NULL;
    int status = set_joined("SPVD_ENABLE", "1", "", "");
    if (data && status == EXIT_SUCCESS)
        status = put_first("XDG_DATA_DIRS", USUAL_DATA_FOLDERS, data);
    if (data && status == EXIT_SUCCESS && asprintf(&manifests, "%s/" MANIFEST_FOLDER, data) >= 0) {
        bool replaced = getenv("VK_IMPLICIT_LAYER_PATH");
        status = put_first(replaced ? "VK_IMPLICIT_LAYER_PATH" : "VK_ADD_IMPLICIT_LAYER_PATH", "",
                           manifests);
        free(manifests);
    }
    free(data);
    return status;
}

int ctl_run_environment(void)
{
    int status = copy_piped_suppressions();
    if (status != EXIT_SUCCESS)
        return status;
    if (!settings_read() ||
        (settings.suppressions_path && !suppressions_load(settings.suppressions_path)))
        return SPVD_EXIT_USAGE;
    for (const struct spvd_option *option = run_options; status == EXIT_SUCCESS && option->name;
         option++)
        if (option->read == spvd_option_text)
            status = pass_on_path(spvd_option_variable(option).text,
                                  *(char **)(void *)((char *)&settings + option->offset));
    if (status == EXIT_SUCCESS)
        status = pass_on_socket();
    /* What spvd_reserve_standard_streams() has put there is close-on-exec. */
    if (fcntl(STDERR_FILENO, F_GETFD) == 0)
        unsetenv(STDERR_CLOSED_VARIABLE);
    else
        setenv(STDERR_CLOSED_VARIABLE, "1", 1);
    return status == EXIT_SUCCESS ? expose_layer() : status;
}
