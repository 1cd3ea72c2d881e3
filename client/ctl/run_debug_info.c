#include "client/ctl/run_debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "client/run/symbol_socket.h"
#include "common/macros.h"

/* A template's name can have megabytes. */
enum { MOST_TEXT = 1024, MOST_FUNCTION_SIZE = 2 * (MOST_TEXT + 1) + 16 };

/* Of the C++ ABI, whose header is not for C. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

struct debug_file {
    struct debug_file *next;
    struct stat version; /* a script may build the program again between two runs of it */
    Dwfl *session;
    Dwfl_Module *module; /* NULL if it cannot be read */
};

struct location {
    const char *file;
    int line;
};

static bool is_same_version(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static Dwfl_Module *open_module(struct debug_file **files, const char *path)
{
    static const Dwfl_Callbacks callbacks = { .find_elf = dwfl_build_id_find_elf,
                                              .find_debuginfo = dwfl_standard_find_debuginfo,
                                              .section_address = dwfl_offline_section_address };
    struct stat version;
    if (stat(path, &version) < 0 || !S_ISREG(version.st_mode))
        return NULL;
    for (const struct debug_file *file = *files; file; file = file->next)
        if (is_same_version(&file->version, &version))
            return file->module;
    struct debug_file *file = malloc(sizeof(*file));
    if (!file)
        return NULL;
    *file = (struct debug_file){ *files, version, dwfl_begin(&callbacks), NULL };
    *files = file;
    if (file->session) {
        file->module = dwfl_report_elf(file->session, path, path, -1, 0, true);
        dwfl_report_end(file->session, NULL, NULL);
    }
    return file->module;
}

/* libdw searches only .debug_aranges, which clang does not write. */
static Dwarf_Die *find_unit(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

static void add_string(struct spvd_buffer *answer, const char *text)
{
    if (text)
        spvd_buffer_append(answer, text, strnlen(text, MOST_TEXT));
    spvd_buffer_append(answer, "", 1);
}

static void add_function(struct spvd_buffer *answer, const char *name, struct location location)
{
    if (answer->size + MOST_FUNCTION_SIZE > SYMBOL_PACKET_SIZE)
        return;
    char *plain =
        name && strncmp(name, "_Z", 2) == 0 ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    char line[16] = "";
    if (location.file && location.line > 0)
        snprintf(line, sizeof(line), "%d", location.line);
    add_string(answer, plain ? plain : name);
    add_string(answer, location.file);
    add_string(answer, line);
    free(plain);
}

static const char *function_name(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *linked =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    return linked ? linked : dwarf_diename(function);
}

static struct location call_site(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (struct location){ 0 };
    return (struct location){ dwarf_filesrc(files, file, NULL, NULL), (int)line };
}

/* Adds the functions that were inlined at an address, and moves location to the outermost call.
 * Returns the name of the function that holds them, or NULL. */
static const char *add_inlined(struct spvd_buffer *answer, Dwarf_Die *unit, Dwarf_Addr address,
                               struct location *location)
{
    /* The first list goes on with where the innermost was defined, the second with its callers. */
    Dwarf_Die *innermost = NULL, *scopes = NULL;
    const int count = dwarf_getscopes(unit, address, &innermost) > 0
                          ? dwarf_getscopes_die(innermost, &scopes)
                          : 0;
    const char *holder = NULL;
    for (int i = 0; i < count && !holder; i++) {
        if (dwarf_tag(&scopes[i]) == DW_TAG_subprogram) {
            holder = function_name(&scopes[i]);
        } else if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine) {
            add_function(answer, function_name(&scopes[i]), *location);
            *location = call_site(unit, &scopes[i]);
        }
    }
    free(innermost);
    free(scopes);
    return holder;
}

/* libdw would otherwise give the nearest symbol before the address, as in a stripped library. */
static const char *symbol_holding(Dwfl_Module *module, uint64_t address)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    return name && offset < symbol.st_size ? name : NULL;
}

void debug_info_describe(struct debug_file **files, const char *path, uint64_t address,
                         struct spvd_buffer *answer)
{
    Dwfl_Module *module = open_module(files, path);
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = module ? find_unit(module, address, &bias) : NULL;
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    struct location location = { 0 };
    if (row && dwarf_lineno(row, &location.line) == 0)
        location.file = dwarf_linesrc(row, NULL, NULL);
    const char *name = unit ? add_inlined(answer, unit, address - bias, &location) : NULL;
    add_function(answer, name || !module ? name : symbol_holding(module, address), location);
}

void debug_info_close(struct debug_file *files)
{
    for (struct debug_file *file = files, *next; file; file = next) {
        next = file->next;
        dwfl_end(file->session);
        free(file);
    }
}
