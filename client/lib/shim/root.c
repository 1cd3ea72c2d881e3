#include <inttypes.h>
#include <spvd/shim.h>
#include <stdbool.h>
#include <string.h>

#include "common/error.h"
#include "common/needs.h"
#include "common/sized.h"

#define LEAST_INFO_SIZE (offsetof(struct spvd_root_info, table_count) + sizeof(size_t))

/* What a command's shaders may read. */
struct root_needs {
    uint32_t checks; /* enum spvd_check */
    uint32_t sets;   /* a bit for each */
};

static uint32_t set_bit(uint32_t set)
{
    return set < SPVD_MAX_SETS ? 1u << set : 0;
}

static void add_table(struct root_needs *needs, const struct spvd_site_table *table)
{
    needs->checks |= table->checks;
    const bool uses_heaps = table->root_kind == SPVD_ROOT_PUSH_DATA;
    const struct spvd_binding *reflected;
    for (uint32_t i = 0; (reflected = spvd_binding_at(table, i)); i++)
        needs->sets |= set_bit(reflected->set);
    /* In case the caller left the layout out. Only a variable that is used has a mark.
     * Under heaps every variable finds the catalogue as set 0. */
    const struct spvd_variable *variable;
    for (uint32_t i = 0; (variable = spvd_variable_at(table, i)); i++)
        needs->sets |= variable->mark ? set_bit(uses_heaps ? 0 : variable->set) : 0;
}

static int find_needs(const struct spvd_root_info *info, struct root_needs *needs,
                      struct spvd_error *error)
{
    if (!info->tables || info->table_count == 0)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT,
                         "tables is empty, but should hold the site table of each shader");
    if (!info->bindings && info->binding_count > 0)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "bindings is NULL, but binding_count is %zu",
                         info->binding_count);
    for (size_t i = 0; i < info->binding_count; i++)
        needs->sets |= set_bit(info->bindings[i].set);
    for (size_t i = 0; i < info->table_count; i++) {
        if (!info->tables[i] || info->tables[i]->magic != SPVD_SITE_TABLE_MAGIC)
            return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "tables[%zu] is not a site table", i);
        add_table(needs, info->tables[i]);
    }
    return SPVD_OK;
}

static int check_blocks(const struct spvd_root_info *info, uint32_t checks,
                        struct spvd_error *error)
{
    const struct {
        const char *name;
        uint64_t address;
        uint32_t alignment;
        bool is_needed;
        const char *target;
    } blocks[] = {
        { "self", info->self, SPVD_BLOCK_ALIGNMENT, true, "the root itself" },
        { "output", info->output, SPVD_BLOCK_ALIGNMENT, true, "a block from spvd_output_init()" },
        { "ranges", info->ranges, SPVD_BLOCK_ALIGNMENT,
          checks & spvd_checks_needing(SPVD_NEEDS_RANGES),
          "a struct spvd_range_head, for the pass 'address'" },
        { "scratch", info->scratch, SPVD_SCRATCH_ALIGNMENT, true,
          "SPVD_SCRATCH_SIZE zeroed bytes, where bad accesses go" },
        { "counters", info->counters, SPVD_BLOCK_ALIGNMENT, false, "a struct spvd_counter_table" },
        { "command_state", info->command_state, SPVD_BLOCK_ALIGNMENT, false,
          "a struct spvd_command_state" },
    };
    for (size_t i = 0; i < ARRAY_LEN(blocks); i++) {
        if (blocks[i].is_needed && blocks[i].address == 0)
            return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT,
                             "%s is missing: it is the device address of %s", blocks[i].name,
                             blocks[i].target);
        if (blocks[i].address % blocks[i].alignment != 0)
            return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT,
                             "%s is 0x%" PRIx64 ", which is not a multiple of %u", blocks[i].name,
                             blocks[i].address, blocks[i].alignment);
    }
    return SPVD_OK;
}

static int check_sets(const struct spvd_root_info *info, uint32_t needed, struct spvd_error *error)
{
    for (uint32_t set = 0; set < SPVD_MAX_SETS; set++) {
        uint64_t address = set < info->set_count ? info->sets[set] : 0;
        if (needed & set_bit(set) && address == 0)
            return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT,
                             "sets[%u] is missing: it is the device address of that set's state "
                             "block, from spvd_set_attach()",
                             set);
        if (address % SPVD_BLOCK_ALIGNMENT != 0)
            return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT,
                             "sets[%u] is 0x%" PRIx64 ", which is not a multiple of %d", set,
                             address, SPVD_BLOCK_ALIGNMENT);
    }
    return SPVD_OK;
}

static int check_root(const struct spvd_root_info *info, size_t size, struct spvd_error *error)
{
    if (info->set_count > SPVD_MAX_SETS)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "set_count is %zu, and %d are allowed",
                         info->set_count, SPVD_MAX_SETS);
    if (!info->sets && info->set_count > 0)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "sets is NULL, but set_count is %zu",
                         info->set_count);
    if (size < SPVD_ROOT_SIZE(info->set_count))
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "size is %zu, but this root takes %zu bytes",
                         size, SPVD_ROOT_SIZE(info->set_count));

    struct root_needs needs = { 0 };
    int status = find_needs(info, &needs, error);
    if (status == SPVD_OK)
        status = check_blocks(info, needs.checks, error);
    return status < 0 ? status : check_sets(info, needs.sets, error);
}

int spvd_root_write(const struct spvd_root_info *info, void *memory, size_t size,
                    struct spvd_error *error)
{
    if (!info || !memory)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "%s is NULL", info ? "memory" : "info");
    struct spvd_root_info known;
    int status = spvd_read_sized(info, LEAST_INFO_SIZE, &known, sizeof(known), error);
    if (status == SPVD_OK)
        status = check_root(&known, size, error);
    if (status < 0)
        return status;

    struct spvd_root root = {
        .self = known.self,
        .command = known.command,
        .disabled = known.disabled,
        .output = known.output,
        .ranges = known.ranges,
        .scratch = known.scratch,
        .counters = known.counters,
        .loop_budget = known.loop_budget,
        .command_state = known.command_state,
    };
    for (size_t set = 0; set < known.set_count; set++)
        root.sets[set] = known.sets[set];
    memcpy(memory, &root, SPVD_ROOT_SIZE(known.set_count));
    return SPVD_OK;
}
