#include "config/config.h"

#include <errno.h>
#include <ini.h>
#include <sched.h>
#include <string.h>
#include <syslog.h>

#include "cache/cache.h"
#include "common/command.h"
#include "common/files.h"
#include "ipc/hotmap.h"

#define KIB ((uint64_t)1 << 10)
#define MIB (KIB << 10)
#define GIB (MIB << 10)
#define TIB (GIB << 10)
#define YEAR_MS ((uint64_t)365 * 24 * 3600 * 1000)
#define MAX_FILE_SIZE ((size_t)1 << 20)
#define MAX_DEFAULT_WORKERS 8
#define AT(member) .offset = offsetof(struct config, member)
#define WRONG(error, ...) SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, __VA_ARGS__)

static spvd_option_reader read_path, read_size, read_time, read_level;

static const struct spvd_option options[] = {
    { "socket", "PATH", read_path, AT(socket), "where to listen ($XDG_RUNTIME_DIR/spvd/socket)" },
    { "config", "PATH", read_path, AT(file), "the file ($XDG_CONFIG_HOME/spvd/spvd.conf)" },
    { "print-config", NULL, spvd_option_switch, AT(only_prints),
      "print the settings in effect, and exit" },
    { "cache", "PATH", read_path, AT(cache), "the store ($XDG_CACHE_HOME/spvd/cache.db)" },
    { "workers", "N", spvd_option_count, AT(workers), "worker processes (one a core, up to 8)",
      NULL, 1, 256 },
    { "max-size", "SIZE", read_size, AT(max_size), "of the store on disk", "1G",
      SPVD_CACHE_MIN_SIZE, 4 * TIB },
    { "idle-exit", "SECONDS", read_time, AT(idle_exit_ms),
      "exit after so long without a client (0: never)", NULL, 0, YEAR_MS },
    { "hot-map-size", "SIZE", read_size, AT(hot_map_size),
      "of the results in shared memory; 0 for none", "64M", SPVD_HOTMAP_MIN_SIZE,
      SPVD_HOTMAP_MAX_SIZE },
    { "worker-memory", "SIZE", read_size, AT(worker_memory), "for each worker", "4G", 64 * MIB,
      TIB },
    { "pass-timeout", "SECONDS", read_time, AT(pass_timeout_ms), "for the passes on one module",
      "20", 1, YEAR_MS },
    { "validate-timeout", "SECONDS", read_time, AT(validate_timeout_ms),
      "for the validator on one module", "8", 1, YEAR_MS },
    { "max-connections", "N", spvd_option_count, AT(max_connections), "open at once", "2048", 2,
      65536 },
    { "log-level", "LEVEL", read_level, AT(log_level), "error, warning, info or debug", "info" },
    { "log-file", "PATH", read_path, AT(log_file), "where to log (standard error)" },
    { 0 },
};

/* The file cannot hold the rows before this one. */
static const struct spvd_option *const file_options = &options[3];

struct unit {
    const char *names; /* between spaces; the first is the one printed */
    uint64_t factor;
};

/* Each list starts with what a bare number means, and ends with a zero. */
static const struct unit size_units[] = { { "B bytes", 1 },    { "K KB KiB", KIB },
                                          { "M MB MiB", MIB }, { "G GB GiB", GIB },
                                          { "T TB TiB", TIB }, { 0 } };
static const struct unit time_units[] = { { "s sec second seconds", 1000 },
                                          { "ms", 1 },
                                          { "min m minute minutes", 60000 },
                                          { "h hour hours", 3600000 },
                                          { 0 } };

static const struct unit *find_unit(const struct unit *units, const char *text)
{
    const size_t length = strlen(text);
    if (length == 0)
        return units;
    for (; units->names; units++) {
        for (const char *name = units->names; *name; name += strspn(name, " ")) {
            size_t name_length = strcspn(name, " ");
            if (name_length == length && strncasecmp(name, text, length) == 0)
                return units;
            name += name_length;
        }
    }
    return NULL;
}

struct quantity_text {
    char text[48];
};

static struct quantity_text format_quantity(const struct unit *units, uint64_t number)
{
    const struct unit *best = NULL;
    for (const struct unit *unit = units; unit->names; unit++)
        if (number > 0 && number % unit->factor == 0 && (!best || unit->factor > best->factor))
            best = unit;
    struct quantity_text out;
    snprintf(out.text, sizeof(out.text), "%llu%.*s",
             (unsigned long long)(best ? number / best->factor : 0),
             best ? (int)strcspn(best->names, " ") : 0, best ? best->names : "");
    return out;
}

static int read_quantity(const struct spvd_option *option, const struct unit *units,
                         const char *wanted, const char *text, uint64_t *out,
                         struct spvd_error *error)
{
    double number;
    const char *rest = spvd_read_number(text, &number);
    const struct unit *unit = rest ? find_unit(units, rest + strspn(rest, " \t")) : NULL;
    if (!unit)
        return WRONG(error, "'%.100s' is not %s", text, wanted);
    const double value = number * (double)unit->factor;
    const bool is_off = value == 0 && option->offset == offsetof(struct config, hot_map_size);
    if (!is_off && (value < option->least || value > option->most))
        return WRONG(error, "'%.100s' is not between %s and %s", text,
                     format_quantity(units, (uint64_t)option->least).text,
                     format_quantity(units, (uint64_t)option->most).text);
    *out = MAX((uint64_t)(value + 0.5), value > 0);
    return SPVD_OK;
}

static int read_size(const struct spvd_option *option, const char *text, void *field,
                     struct spvd_error *error)
{
    return read_quantity(option, size_units, "a size such as 512M or 1.5G", text, field, error);
}

static int read_time(const struct spvd_option *option, const char *text, void *field,
                     struct spvd_error *error)
{
    return read_quantity(option, time_units, "a time such as 30, 0.5 or 5min", text, field, error);
}

static int read_path(const struct spvd_option *option, const char *text, void *field,
                     struct spvd_error *error)
{
    (void)option;
    if (!*text || !spvd_path_expand_home(text, field, PATH_MAX))
        return WRONG(error, "the path is empty or too long");
    return SPVD_OK;
}

static const char *const level_names[] = {
    [LOG_ERR] = "error", [LOG_WARNING] = "warning", [LOG_INFO] = "info", [LOG_DEBUG] = "debug"
};

static int read_level(const struct spvd_option *option, const char *text, void *field,
                      struct spvd_error *error)
{
    (void)option;
    return spvd_option_choose(level_names, ARRAY_LEN(level_names), "error, warning, info or debug",
                              text, field, error);
}

static uint32_t bit_of(const struct spvd_option *option)
{
    return 1u << (option - options);
}

/* ---- The file ---- */

struct reading {
    uint32_t seen; /* a bit for each row of the options */
    struct config *config;
    struct spvd_error cause;
};

/* inih knows no quotes, and would take a # between them for a comment. So it leaves both here. */
static char *bare_value(const char *value)
{
    const char *closing = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
    if (closing && strchr("#;", closing[1 + strspn(closing + 1, " \t")]))
        return strndup(value + 1, (size_t)(closing - value - 1));
    size_t length = 0;
    for (size_t i = 0; value[i] && !(strchr("#;", value[i]) && (!i || length < i)); i++)
        length = strchr(" \t", value[i]) ? length : i + 1;
    return strndup(value, length);
}

static int apply_pair(struct reading *reading, const char *section, const char *key,
                      const char *value)
{
    struct spvd_error *error = &reading->cause;
    const struct spvd_option *option = file_options;
    while (option->name && !spvd_names_match(option->name, key))
        option++;
    if (option->read != read_path && (strstr(key, "\u00a0") || strstr(value, "\u00a0")))
        return WRONG(error, "the line has a no-break space; type a plain one");
    if (*section && !spvd_names_match(section, "spvd"))
        return WRONG(error, "unknown section [%.100s]", section);
    if (spvd_names_match(key, "socket"))
        return WRONG(error,
                     "clients do not read this file, so set SPVD_SOCKET in place of 'socket'");
    if (!option->name)
        return WRONG(error, "unknown key '%.100s'; spvd --help lists the keys", key);
    if (reading->seen & bit_of(option))
        return WRONG(error, "'%s' is given twice", option->name);
    reading->seen |= bit_of(option);
    reading->config->given |= bit_of(option);
    if (option->read == read_path && *value != '/' && strncmp(value, "~/", 2) != 0)
        return WRONG(error, "%s: the path must start with / or ~/", option->name);
    return spvd_option_apply(option, option->name, value, reading->config, error);
}

static int take_pair(void *user, const char *section, const char *key, const char *value)
{
    struct reading *reading = user;
    char *bare = bare_value(value);
    const int status =
        bare ? apply_pair(reading, section, key, bare) : WRONG(&reading->cause, "out of memory");
    free(bare);
    return status == SPVD_OK;
}

int config_parse(const char *name, struct spvd_bytes saved, struct config *config,
                 struct spvd_error *error)
{
    char *text = spvd_text_decode(name, saved, error);
    if (!text)
        return SPVD_ERROR_ARGUMENT;
    /* With room for the whole text, inih cuts no line. */
    ini_use_stack = false;
    ini_max_line = ini_initial_alloc = (int)strlen(text) + 3;
    ini_allow_multiline = ini_allow_inline_comments = false;
    ini_stop_on_first_error = true;
    struct reading reading = { .config = config,
                               .cause.message = "the line is not of the form key = value" };
    const int line = ini_parse_string(text, take_pair, &reading);
    free(text);
    if (line < 0)
        return WRONG(error, "%s: out of memory", name);
    return line ? WRONG(error, "%s:%d: %s", name, line, reading.cause.message) : SPVD_OK;
}

/* Leaves out empty where the user has no home. */
static void user_path(const char *variable, const char *below_home, const char *name,
                      char out[PATH_MAX])
{
    const char *folder = getenv(variable), *home = spvd_home_folder();
    *out = '\0';
    if (folder && folder[0] == '/')
        snprintf(out, PATH_MAX, "%s/spvd/%s", folder, name);
    else if (home)
        snprintf(out, PATH_MAX, "%s/%s/spvd/%s", home, below_home, name);
}

static int read_file(struct config *config, struct spvd_error *error)
{
    char usual[PATH_MAX];
    user_path("XDG_CONFIG_HOME", ".config", "spvd.conf", usual);
    const char *path = *config->file ? config->file : usual;
    struct spvd_buffer saved = { 0 };
    int status = SPVD_OK, r = spvd_file_read(path, MAX_FILE_SIZE, &saved);
    if (r == 0)
        status = config_parse(path, spvd_buffer_bytes(&saved), config, error);
    else if (path != usual || (r != -ENOENT && r != -ENOTDIR))
        status = SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "cannot read %s: %s", path, strerror(-r));
    spvd_buffer_free(&saved);
    return status;
}

/* ---- All together ---- */

static void set_defaults(struct config *config)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
    config->workers = (uint32_t)MIN(count, MAX_DEFAULT_WORKERS);
    spvd_options_set_defaults(options, config);
    user_path("XDG_CACHE_HOME", ".cache", "cache.db", config->cache);
}

static int apply_variables(const struct spvd_option *first, const struct spvd_option *end,
                           struct config *config, struct spvd_error *error)
{
    int status = SPVD_OK;
    for (; status == SPVD_OK && first != end && first->name; first++) {
        const char *text = getenv(spvd_option_variable(first).text);
        config->given |= text && *text ? bit_of(first) : 0;
        status = spvd_option_apply_variable(first, config, error);
    }
    return status;
}

int config_read(struct config *out, struct spvd_error *error)
{
    /* Whoever starts the daemon on demand asks for these, and the user may overrule them. */
    static const struct spvd_option on_demand[] = {
        { "default-idle-exit", .read = read_time, AT(idle_exit_ms), .most = YEAR_MS },
        { "default-log-file", .read = read_path, AT(log_file) },
    };
    *out = (struct config){ 0 };
    set_defaults(out);
    int status = SPVD_OK;
    for (size_t i = 0; status == SPVD_OK && i < ARRAY_LEN(on_demand); i++)
        status = spvd_option_apply_variable(&on_demand[i], out, error);
    if (status == SPVD_OK)
        status = apply_variables(options, file_options, out, error);
    if (status == SPVD_OK)
        status = read_file(out, error);
    return status < 0 ? status : apply_variables(file_options, NULL, out, error);
}

int config_load(int argc, char **argv, struct config *out, struct spvd_error *error)
{
    static const struct spvd_command command = {
        .name = "spvd",
        .summary =
            "Instruments SPIR-V shaders for this user's programs. It stays in the foreground.\v"
            "A flag overrides a variable such as SPVD_MAX_SIZE, which overrides a line of the file "
            "such as \"max-size = 2G\".",
        .options = options,
        .sets_variables = true,
    };
    /* The flags count through the variables that they set. */
    spvd_command_parse(&command, argc, argv, out);
    const int status = config_read(out, error);
    if (status == SPVD_OK && !*out->cache)
        return WRONG(error, "there is no home folder; set SPVD_CACHE");
    return status;
}

bool config_setting(const struct config *config, size_t number, struct config_setting *out)
{
    if (number >= ARRAY_LEN(options) - 1 - (size_t)(file_options - options))
        return false;
    const struct spvd_option *option = &file_options[number];
    const void *field = (const char *)config + option->offset;
    const struct unit *units = option->read == read_size ? size_units : time_units;
    *out = (struct config_setting){ .name = option->name,
                                    .is_path = option->read == read_path,
                                    .is_given = config->given & bit_of(option) };
    if (option->read == read_path)
        snprintf(out->value, PATH_MAX, "%s", (const char *)field);
    else if (option->read == read_level)
        snprintf(out->value, PATH_MAX, "%s", level_names[*(const uint32_t *)field]);
    else if (option->read == spvd_option_count)
        snprintf(out->value, PATH_MAX, "%u", *(const uint32_t *)field);
    else
        snprintf(out->value, PATH_MAX, "%s", format_quantity(units, *(const uint64_t *)field).text);
    return true;
}

void config_print(const struct config *config, FILE *out)
{
    struct config_setting setting;
    for (size_t i = 0; config_setting(config, i, &setting); i++)
        if (*setting.value)
            fprintf(out, setting.is_path ? "%s = \"%s\"\n" : "%s = %s\n", setting.name,
                    setting.value);
}
