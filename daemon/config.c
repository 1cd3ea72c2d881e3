#include "daemon/config.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cache/cache.h"
#include "common/error.h"
#include "common/files.h"
#include "ipc/hotmap.h"

#define KIB ((uint64_t)1 << 10)
#define MIB (KIB << 10)
#define GIB (MIB << 10)
#define TIB (GIB << 10)
#define YEAR_MS ((uint64_t)365 * 24 * 3600 * 1000)
#define MAX_FILE_SIZE ((size_t)1 << 20)
#define MAX_DEFAULT_WORKERS 8
#define AT(member) offsetof(struct config, member)

enum kind { PATH, COUNT, SIZE, TIME };

static const struct setting {
    const char *name;
    size_t offset;
    enum kind kind;
    bool zero_is_off;
    uint64_t least, most;
    const char *help;
} settings[] = {
    { "socket", AT(socket), PATH, false, 0, 0, "where to listen ($XDG_RUNTIME_DIR/spvd/socket)" },
    { "cache", AT(cache), PATH, false, 0, 0, "the store ($XDG_CACHE_HOME/spvd/cache.db)" },
    { "workers", AT(workers), COUNT, false, 1, 256, "worker processes (one a core, up to 8)" },
    { "max-size", AT(max_size), SIZE, false, SPVD_CACHE_MIN_SIZE, 4 * TIB,
      "of the store on disk (1G)" },
    { "idle-exit", AT(idle_exit_ms), TIME, true, 1, YEAR_MS,
      "exit after so long without a client (0: never)" },
    { "hot-map-size", AT(hot_map_size), SIZE, true, SPVD_HOTMAP_MIN_SIZE, SPVD_HOTMAP_MAX_SIZE,
      "of the results in shared memory (64M; 0: none)" },
    { "worker-memory", AT(worker_memory), SIZE, false, 64 * MIB, TIB, "for each worker (4G)" },
    { "pass-timeout", AT(pass_timeout_ms), TIME, false, 1, YEAR_MS,
      "for the passes on one module (20)" },
    { "validate-timeout", AT(validate_timeout_ms), TIME, false, 1, YEAR_MS,
      "for the validator on one module (8)" },
    { "max-connections", AT(max_connections), COUNT, false, 2, 65536, "open at once (2048)" },
};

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
static const struct unit count_units[] = { { "", 1 }, { 0 } };

static const struct {
    const char *operand;
    const char *wanted;
    const struct unit *units;
} kinds[] = {
    [PATH] = { "PATH", "a path", NULL },
    [COUNT] = { "N", "a whole number", count_units },
    [SIZE] = { "SIZE", "a size such as 512M or 1.5G", size_units },
    [TIME] = { "SECONDS", "a time such as 30, 0.5 or 5min", time_units },
};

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

struct number_text {
    char text[48];
};

static struct number_text format_number(enum kind kind, uint64_t number)
{
    const struct unit *best = NULL;
    for (const struct unit *unit = kinds[kind].units; unit->names; unit++)
        if (number > 0 && number % unit->factor == 0 && (!best || unit->factor > best->factor))
            best = unit;
    struct number_text out;
    snprintf(out.text, sizeof(out.text), "%llu%.*s",
             (unsigned long long)(best ? number / best->factor : 0),
             best ? (int)strcspn(best->names, " ") : 0, best ? best->names : "");
    return out;
}

static int read_number(const struct setting *setting, const char *text, uint64_t *out,
                       struct spvd_error *error)
{
    char *end;
    const double number = strtod(text, &end);
    const bool is_decimal = end > text && end == text + strspn(text, "0123456789.");
    const struct unit *unit = find_unit(kinds[setting->kind].units, end + strspn(end, " \t"));
    if (!is_decimal || !unit)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "'%.100s' is not %s", text,
                         kinds[setting->kind].wanted);

    const double value = number * (double)unit->factor;
    if ((value < (double)setting->least && !(value == 0 && setting->zero_is_off)) ||
        value > (double)setting->most)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "'%.100s' is not between %s and %s", text,
                         format_number(setting->kind, setting->least).text,
                         format_number(setting->kind, setting->most).text);
    const uint64_t whole = (uint64_t)(value + 0.5);
    if (setting->kind == COUNT && (double)whole != value)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "'%.100s' is not a whole number", text);
    *out = whole;
    return SPVD_OK;
}

static int read_path(const char *text, char out[PATH_MAX], struct spvd_error *error)
{
    if (!*text || !spvd_path_expand_home(text, out, PATH_MAX))
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "the path is empty or too long");
    return SPVD_OK;
}

static int apply(const struct setting *setting, const char *text, struct config *config,
                 struct spvd_error *error)
{
    void *member = (char *)config + setting->offset;
    return setting->kind == PATH ? read_path(text, member, error)
                                 : read_number(setting, text, member, error);
}

static const struct setting *find_setting(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(settings); i++)
        if (spvd_names_match(settings[i].name, name))
            return &settings[i];
    return NULL;
}

/* ---- The file ---- */

static char *trim(char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

/* Without its quotes, or else without a comment after it. */
static char *bare_value(char *text)
{
    text = trim(text);
    char *closing = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
    if (closing && strchr("#;", closing[1 + strspn(closing + 1, " \t")])) {
        *closing = '\0';
        return text + 1;
    }
    for (size_t i = 0; text[i]; i++) {
        if (strchr("#;", text[i]) && (i == 0 || isblank((unsigned char)text[i - 1]))) {
            text[i] = '\0';
            break;
        }
    }
    return trim(text);
}

static int parse_line(char *line, uint32_t *seen, struct config *config, struct spvd_error *error)
{
    line = trim(line);
    if (!*line || *line == '#' || *line == ';' || spvd_names_match(line, "[spvd]"))
        return SPVD_OK;
    char *separator = strpbrk(line, "=:");
    if (!separator)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "'%.100s' is not of the form key = value",
                         line);
    *separator = '\0';
    const char *key = trim(line), *value = bare_value(separator + 1);
    const struct setting *setting = find_setting(key);
    if (!setting)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT,
                         "unknown key '%.100s'; spvd --help lists the keys", key);
    if (setting->offset == AT(socket))
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT,
                         "clients do not read this file, so set SPVD_SOCKET in place of 'socket'");
    const uint32_t bit = 1u << (setting - settings);
    if (*seen & bit)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "'%s' is given twice", setting->name);
    *seen |= bit;
    if (setting->kind == PATH && *value != '/' && strncmp(value, "~/", 2) != 0)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "%s: the path must start with / or ~/",
                         setting->name);
    if (apply(setting, value, config, error) < 0)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "%s: %s", setting->name, error->message);
    return SPVD_OK;
}

int config_parse(const char *name, struct spvd_bytes saved, struct config *config,
                 struct spvd_error *error)
{
    struct spvd_buffer text = { 0 };
    int status = SPVD_OK;
    if (spvd_text_normalize(saved, &text) < 0)
        status = SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "%s is not a text file", name);
    char *rest = (char *)text.data;
    uint32_t seen = 0;
    for (unsigned number = 1; status == SPVD_OK && rest; number++) {
        struct spvd_error cause;
        if (parse_line(strsep(&rest, "\n"), &seen, config, &cause) < 0)
            status =
                SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "%s:%u: %s", name, number, cause.message);
    }
    spvd_buffer_free(&text);
    return status;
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

static int read_file(const char *named, struct config *config, struct spvd_error *error)
{
    char usual[PATH_MAX];
    user_path("XDG_CONFIG_HOME", ".config", "spvd.conf", usual);
    const char *path = named && *named ? named : usual;
    struct spvd_buffer saved = { 0 };
    int status = SPVD_OK, r = spvd_file_read(path, MAX_FILE_SIZE, &saved);
    if (r == 0)
        status = config_parse(path, spvd_buffer_bytes(&saved), config, error);
    else if (path == named || (r != -ENOENT && r != -ENOTDIR))
        status = SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "cannot read %s: %s", path, strerror(-r));
    spvd_buffer_free(&saved);
    return status;
}

/* ---- The environment and the flags ---- */

static int read_variable(const char *prefix, const struct setting *setting, struct config *config,
                         struct spvd_error *error)
{
    char name[64];
    snprintf(name, sizeof(name), "%s%s", prefix, setting->name);
    for (char *at = name; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    const char *value = getenv(name);
    if (value && *value && apply(setting, value, config, error) < 0)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "%s: %s", name, error->message);
    return SPVD_OK;
}

struct flags {
    const char *values[ARRAY_LEN(settings)];
    const char *file;
};

static int read_flags(int argc, char **argv, struct flags *flags, struct config *config,
                      struct spvd_error *error)
{
    enum { OWN = 4, FIRST_SETTING = 256 };
    struct option options[OWN + ARRAY_LEN(settings) + 1] = {
        { "config", required_argument, NULL, 'c' },
        { "print-config", no_argument, NULL, 'p' },
        { "help", no_argument, NULL, 'h' },
        { "version", no_argument, NULL, 'v' },
    };
    for (size_t i = 0; i < ARRAY_LEN(settings); i++)
        options[OWN + i] =
            (struct option){ settings[i].name, required_argument, NULL, FIRST_SETTING + (int)i };
    opterr = 0;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option >= FIRST_SETTING)
            flags->values[option - FIRST_SETTING] = optarg;
        else if (option == 'c')
            flags->file = optarg;
        else if (option == 'p')
            config->action = CONFIG_PRINT;
        else if (option == 'h' || option == 'v')
            config->action = option == 'h' ? CONFIG_HELP : CONFIG_VERSION;
        else
            return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT,
                             "'%s' is not an option, or lacks its value; see spvd --help",
                             argv[optind - 1]);
    }
    if (optind < argc)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "'%s' is not an option; see spvd --help",
                         argv[optind]);
    return SPVD_OK;
}

static void set_defaults(struct config *config)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
    *config = (struct config){ .workers = (uint64_t)MIN(count, MAX_DEFAULT_WORKERS),
                               .max_size = GIB,
                               .hot_map_size = 64 * MIB,
                               .worker_memory = 4 * GIB,
                               .max_connections = 2048,
                               .pass_timeout_ms = 20000,
                               .validate_timeout_ms = 8000 };
    user_path("XDG_CACHE_HOME", ".cache", "cache.db", config->cache);
}

int config_load(int argc, char **argv, struct config *out, struct spvd_error *error)
{
    set_defaults(out);
    struct flags flags = { .file = getenv("SPVD_CONFIG") };
    int status = read_flags(argc, argv, &flags, out, error);
    if (status < 0 || out->action == CONFIG_HELP || out->action == CONFIG_VERSION)
        return status;

    /* Whoever starts the daemon on demand asks for an idle exit, which the user may overrule. */
    status = read_variable("SPVD_DEFAULT_", find_setting("idle-exit"), out, error);
    if (status == SPVD_OK)
        status = read_file(flags.file, out, error);
    for (size_t i = 0; status == SPVD_OK && i < ARRAY_LEN(settings); i++) {
        if (!flags.values[i])
            status = read_variable("SPVD_", &settings[i], out, error);
        else if (apply(&settings[i], flags.values[i], out, error) < 0)
            return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "--%s: %s", settings[i].name,
                             error->message);
    }
    if (status == SPVD_OK && !*out->cache)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "there is no home folder; set SPVD_CACHE");
    return status;
}

void config_print(const struct config *config, FILE *out)
{
    for (size_t i = 0; i < ARRAY_LEN(settings); i++) {
        const void *member = (const char *)config + settings[i].offset;
        if (settings[i].kind != PATH)
            fprintf(out, "%s = %s\n", settings[i].name,
                    format_number(settings[i].kind, *(const uint64_t *)member).text);
        else if (settings[i].offset != AT(socket))
            fprintf(out, "%s = \"%s\"\n", settings[i].name, (const char *)member);
    }
}

void config_print_usage(FILE *out)
{
    fputs("usage: spvd [OPTION...]\n\nInstruments SPIR-V shaders for this user's programs. "
          "It stays in the foreground.\n\n",
          out);
    for (size_t i = 0; i < ARRAY_LEN(settings); i++)
        fprintf(out, "  --%s %-*s %s\n", settings[i].name, 25 - (int)strlen(settings[i].name),
                kinds[settings[i].kind].operand, settings[i].help);
    fputs("  --config PATH                the file ($XDG_CONFIG_HOME/spvd/spvd.conf)\n"
          "  --print-config               print the settings in effect, and exit\n"
          "  --help, --version\n\n"
          "A flag overrides a variable such as SPVD_MAX_SIZE, which overrides a line of the file\n"
          "such as \"max-size = 2G\".\n",
          out);
}
