/* The environment in which `spvctl run` starts a program. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/ctl/ctl.h"
#include "client/run/say.h"
#include "client/run/settings.h"
#include "client/run/suppressions.h"
#include "common/files.h"
#include "ipc/request.h"

#define MANIFEST_FOLDER "vulkan/implicit_layer.d"
#define USUAL_DATA_FOLDERS "/usr/local/share:/usr/share"
#define FIRST_OPTION 256

/* The values may be the variable's own. */
static int set_joined(const char *variable, const char *first, const char *separator,
                      const char *second)
{
    char *value;
    if (asprintf(&value, "%s%s%s", first, separator, second) < 0)
        return ctl_fail("out of memory");
    int failed = setenv(variable, value, 1);
    free(value);
    return failed ? ctl_fail("out of memory") : EXIT_SUCCESS;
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
        code = write_quietly(fd, (char *)text.data, text.size, 0);
    spvd_buffer_free(&text);
    if (code != 0)
        return ctl_wrong_call("cannot read %s: %s", path, strerror(code));
    char copy[32];
    snprintf(copy, sizeof(copy), "/proc/self/fd/%d", fd);
    return set_joined("SPVD_SUPPRESS", copy, "", "");
}

/* The program may have another folder and other descriptors by the time that it loads the layer. So
 * it gets a whole path, and /proc/OUR_PID/fd/2 for /dev/stderr. */
static int pass_on_path(const struct setting *setting)
{
    const char *path = *(char **)(void *)((char *)&settings + setting->offset);
    char *ours = path && spvd_path_is_descriptor(path) ? spvd_path_resolve(path) : NULL;
    const int status =
        path ? set_joined(setting->variable, ours ? ours : path, "", "") : EXIT_SUCCESS;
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

static int apply_option(const struct setting *setting, const char *value)
{
    uint32_t number;
    if (setting->kind == SETTING_NUMBER && !setting_number(setting, value, &number))
        return ctl_wrong_call("--%s takes a number from %" PRIu32 " to %" PRIu32 ", not '%s'",
                              setting->option, setting->least, setting->most, value);
    if (setting->kind == SETTING_LIST ? spvd_list_is_empty(value) : !*value)
        return ctl_wrong_call("--%s has an empty value", setting->option);
    return set_joined(setting->variable, value, "", "");
}

static int apply_options(int argc, char **argv)
{
    struct option options[SETTING_COUNT + 1] = { 0 };
    for (int i = 0, count = 0; i < SETTING_COUNT; i++)
        if (setting_list[i].option)
            options[count++] = (struct option){
                .name = setting_list[i].option,
                .has_arg = setting_list[i].kind == SETTING_SWITCH ? no_argument : required_argument,
                .val = FIRST_OPTION + i,
            };
    int status = EXIT_SUCCESS, option;
    while (status == EXIT_SUCCESS && (option = ctl_next_option(argc, argv, "+", options)) != -1)
        status = apply_option(&setting_list[option - FIRST_OPTION], optarg ? optarg : "1");
    if (status == EXIT_SUCCESS && optind == argc)
        return ctl_wrong_call("a program to run is missing");
    return status;
}

/* NULL if there is no layer beside this program. Then the loader has to know of one by itself. */
static char *find_data_folder(void)
{
    static const char *const places[] = { SPVD_DATA_FROM_BIN, "../share" };
    char *self = realpath("/proc/self/exe", NULL), *found = NULL;
    for (size_t i = 0; self && !found && i < ARRAY_LEN(places); i++) {
        char *path;
        if (asprintf(&path, "%.*s/%s/" MANIFEST_FOLDER "/../..", (int)(strrchr(self, '/') - self),
                     self, places[i]) < 0)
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

int ctl_run_environment(int argc, char **argv)
{
    int status = apply_options(argc, argv);
    if (status == EXIT_SUCCESS)
        status = copy_piped_suppressions();
    if (status != EXIT_SUCCESS)
        return status;
    if (!settings_read() ||
        (settings.suppressions_path && !suppressions_load(settings.suppressions_path)))
        return SPVD_EXIT_USAGE;
    for (size_t i = 0; status == EXIT_SUCCESS && i < SETTING_COUNT; i++)
        if (setting_list[i].kind == SETTING_PATH)
            status = pass_on_path(&setting_list[i]);
    if (status == EXIT_SUCCESS)
        status = pass_on_socket();
    /* What spvd_reserve_standard_streams() has put there is close-on-exec. */
    if (fcntl(STDERR_FILENO, F_GETFD) == 0)
        unsetenv(STDERR_CLOSED_VARIABLE);
    else
        setenv(STDERR_CLOSED_VARIABLE, "1", 1);
    /* The loader takes any value for a yes. */
    if (!layer_is_disabled())
        unsetenv("SPVD_DISABLE");
    return status == EXIT_SUCCESS ? expose_layer() : status;
}
