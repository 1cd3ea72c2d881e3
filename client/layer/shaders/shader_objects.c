#include "shader_objects.h"

#include "client/layer/report/unchecked.h"
#include "client/layer/vk/chain.h"
#include "client/run/settings.h"
#include "mappings.h"
#include "variant_objects.h"

#include <string.h>

/* A binary is this, the site table of instrumented code, and the driver's own bytes. A driver
 * without the layer rejects it, and the layer rejects the driver's: either way the program falls
 * back on its SPIR-V. */
struct binary_header {
    char magic[15];
    uint8_t has_nothing_to_check;
    uint64_t hash;
    uint64_t table_size;
};

static const char binary_magic[15] = "spvd shader 1";
enum { BINARY_ALIGNMENT = 16 };

static size_t driver_offset(size_t table_size)
{
    return sizeof(struct binary_header) + align_up(table_size, BINARY_ALIGNMENT);
}

static bool unwrap_binary(struct instrumenter *instrumenter, VkShaderCreateInfoEXT *info,
                          struct executable *executable)
{
    const struct binary_header *header = info->pCode;
    if (info->codeSize < sizeof(*header) ||
        memcmp(header->magic, binary_magic, sizeof(binary_magic)) != 0 ||
        header->table_size > info->codeSize ||
        driver_offset((size_t)header->table_size) > info->codeSize)
        return false;
    if (header->table_size > 0) {
        const struct spvd_site_table *table = (const void *)(header + 1);
        if (spvd_site_table_check(table, (size_t)header->table_size) < 0 ||
            !layout_has_root(executable->layout, first_point(points_of_stages(info->stage))) ||
            !shader_adopt(instrumenter, table, header->hash))
            return false;
        executable->shader = shader_find(table->shader_id);
    } else {
        executable->has_nothing_to_check = header->has_nothing_to_check;
        shader_adopt_unchecked(header, info->codeSize, executable->has_nothing_to_check);
    }
    executable->stages.has_unchecked =
        !executable->shader || (settings.finds_unwritten &&
                                !(shader_table(executable->shader)->checks & SPVD_CHECK_UNWRITTEN));
    info->codeSize -= driver_offset((size_t)header->table_size);
    info->pCode = (const char *)header + driver_offset((size_t)header->table_size);
    return true;
}

VkResult shader_object_get_binary(struct state *state, VkShaderEXT object, size_t *size, void *out)
{
    const struct gpu *gpu = state->gpu;
    const struct executable *executable = FIND(state, OBJECT_SHADER, object);
    /* One that came from a binary would have no plain variant. */
    const uint64_t plain = executable ? executable->variants.handles[VARIANT_PLAIN] : 0;
    const struct shader *shader = executable && !plain ? executable->shader : NULL;
    object = plain ? (VkShaderEXT)plain : object;
    size_t table_size = shader ? shader_table(shader)->size : 0;
    size_t offset = driver_offset(table_size);
    if (out && *size < offset) {
        *size = 0;
        return VK_INCOMPLETE;
    }
    size_t driver_size = out ? *size - offset : 0;
    VkResult result = gpu->next.GetShaderBinaryDataEXT(gpu->handle, object, &driver_size,
                                                       out ? (char *)out + offset : NULL);
    *size = result == VK_SUCCESS ? offset + driver_size : 0;
    if (out && result == VK_SUCCESS) {
        struct binary_header *header = memset(out, 0, offset);
        memcpy(header->magic, binary_magic, sizeof(binary_magic));
        header->table_size = table_size;
        header->has_nothing_to_check = executable && executable->has_nothing_to_check;
        if (shader) {
            header->hash = shader->hash;
            memcpy(header + 1, shader->table, table_size);
        }
    }
    return result;
}

struct entry {
    struct executable *executable;
    struct shader_source source; /* has no entry point for a binary */
    struct spvd_result *result;
    struct variant_shaders *variants; /* or NULL */
};

static struct executable *plan_layout(struct state *state, struct spvd_arena *arena,
                                      VkShaderCreateInfoEXT *info)
{
    const struct gpu *gpu = state->gpu;
    if (info->flags & SHADER_CREATE_DESCRIPTOR_HEAP)
        return executable_new(OBJECT_SHADER, state->heap_layout);
    VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .flags = info->flags & SHADER_CREATE_INDEPENDENT_SETS
                     ? VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT
                     : 0,
        .setLayoutCount = info->setLayoutCount,
        .pSetLayouts = info->pSetLayouts,
        .pushConstantRangeCount = info->pushConstantRangeCount,
        .pPushConstantRanges = info->pPushConstantRanges,
    };
    /* Execution sets allow no dynamic descriptor, such as the root's. */
    if (info->flags & SHADER_CREATE_INDIRECT_BINDABLE)
        layout.flags = VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT;
    struct layout *own = layout_plan(state, arena, &layout);
    VkPipelineLayout handle = VK_NULL_HANDLE;
    struct executable *executable = NULL;
    if (own && (!own->has_root_set ||
                gpu->next.CreatePipelineLayout(gpu->handle, &layout, NULL, &handle) >= 0)) {
        own->object.handle = KEY(handle);
        executable = executable_new(OBJECT_SHADER, own);
    }
    object_release(own);
    info->setLayoutCount = layout.setLayoutCount;
    info->pSetLayouts = layout.pSetLayouts;
    info->pushConstantRangeCount = layout.pushConstantRangeCount;
    info->pPushConstantRanges = layout.pPushConstantRanges;
    return executable;
}

static VkResult prepare(struct instrumenter *instrumenter, struct spvd_arena *arena,
                        VkShaderCreateInfoEXT *info, struct entry *entry)
{
    struct executable *executable = entry->executable =
        plan_layout(instrumenter->state, arena, info);
    if (!executable)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    count_unknown_parts("a shader object", info->pNext, info->flags & ~KNOWN_SHADER_FLAGS);
    if (info->codeType == VK_SHADER_CODE_TYPE_BINARY_EXT) {
        executable->variants.traits.fixed = IS_OPAQUE;
        if (!unwrap_binary(instrumenter, info, executable))
            return VK_ERROR_INCOMPATIBLE_SHADER_BINARY_EXT;
        return !executable->shader ||
                       layout_interface_prepare(instrumenter->state, &executable->interfaces)
                   ? VK_SUCCESS
                   : VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    entry->source = (struct shader_source){
        .code = info->pCode,
        .code_size = info->codeSize,
        .chain = info->pNext,
        .entry_point = info->pName,
        .stage = info->stage,
        .robustness = instrumenter->state->gpu->robustness,
    };
    /* Each shader of an execution set may have other sets, and one root cannot serve them all. */
    if (info->flags & SHADER_CREATE_INDIRECT_BINDABLE)
        entry->source.unchecked_reason = "it is a shader object that the device may bind";
    return VK_SUCCESS;
}

/* All are sent before it waits for the first, so that the daemon works on them side by side. */
static void instrument_all(struct instrumenter *instrumenter, struct spvd_arena *arena,
                           uint32_t count, VkShaderCreateInfoEXT *infos, struct entry *entries)
{
    for (uint32_t i = 0; count > 1 && i < count; i++)
        if (entries[i].source.entry_point)
            shader_send(instrumenter, entries[i].executable->layout, &entries[i].source);
    for (uint32_t i = 0; i < count; i++) {
        struct entry *entry = &entries[i];
        if (!entry->source.entry_point)
            continue;
        entry->result = shader_instrument(instrumenter, entry->executable->layout, &entry->source);
        if (entry->result && infos[i].flags & SHADER_CREATE_DESCRIPTOR_HEAP &&
            !mappings_add_root(arena, &infos[i].pNext, infos[i].stage)) {
            shader_discard(&entry->source, entry->result, "the layer ran out of memory");
            entry->result = NULL;
        }
        entry->executable->has_nothing_to_check =
            entry->source.outcome.result_flags & SPVD_RESULT_UNCHANGED;
        shader_source_release(&entry->source);
        executable_add_stage(entry->executable, &entry->source);
        entry->executable->variants.traits.dynamic = DYNAMIC_TRAITS;
        entry->executable->colours = DYNAMIC_COLOUR_STATE;
        entry->variants = variant_shaders_send(instrumenter, arena, entry->executable->layout,
                                               &entry->source, entry->executable->variants.traits);
        if (entry->result) {
            infos[i].pCode = spvd_result_code(entry->result);
            infos[i].codeSize = spvd_result_code_size(entry->result);
            entry->executable->shader = shader_find(spvd_result_sites(entry->result)->shader_id);
        }
    }
}

/* Returns whether any of them was instrumented. */
static bool restore_code(uint32_t count, const VkShaderCreateInfoEXT *given,
                         VkShaderCreateInfoEXT *infos, struct entry *entries)
{
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        if (!entries[i].result)
            continue;
        shader_withdraw(entries[i].result, IS_REFUSED);
        entries[i].executable->shader = NULL;
        entries[i].executable->stages.has_unchecked = true;
        infos[i].pNext = given[i].pNext;
        infos[i].pCode = given[i].pCode;
        infos[i].codeSize = given[i].codeSize;
        any = true;
    }
    return any;
}

static void create_variants(struct spvd_arena *arena, uint32_t count,
                            const VkShaderCreateInfoEXT *infos, const struct entry *entries)
{
    struct executable **executables = spvd_arena_alloc(arena, count, sizeof(struct executable *));
    for (uint32_t i = 0; executables && i < count; i++)
        executables[i] = entries[i].executable;
    for (uint32_t i = 0; executables && i < count; i++)
        if (entries[i].variants)
            variant_objects_create(entries[i].variants, count, infos, executables, i);
}

static bool draws_with_heaps(const VkShaderCreateInfoEXT *info)
{
    return info->flags & SHADER_CREATE_DESCRIPTOR_HEAP &&
           info->stage != VK_SHADER_STAGE_COMPUTE_BIT &&
           info->codeType != VK_SHADER_CODE_TYPE_BINARY_EXT;
}

/* In one call, since they may be linked. */
static VkResult create_plain_variants(const struct gpu *gpu, struct spvd_arena *arena,
                                      uint32_t count, const VkShaderCreateInfoEXT *given,
                                      const struct entry *entries)
{
    VkShaderCreateInfoEXT *infos = spvd_arena_alloc(arena, count, sizeof(*infos));
    VkShaderEXT *made = spvd_arena_zalloc(arena, count, sizeof(VkShaderEXT));
    if (!infos || !made)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    uint32_t chosen = 0;
    bool is_needed = false;
    for (uint32_t i = 0; i < count; i++) {
        if (draws_with_heaps(&given[i])) {
            infos[chosen++] = given[i];
            is_needed |= entries[i].result != NULL;
        }
    }
    if (!is_needed)
        return VK_SUCCESS;
    const VkResult result = gpu->next.CreateShadersEXT(gpu->handle, chosen, infos, NULL, made);
    for (uint32_t i = 0; i < count; i++) {
        entries[i].executable->variants.gpu = gpu;
        if (draws_with_heaps(&given[i]))
            entries[i].executable->variants.handles[VARIANT_PLAIN] = KEY(*made++);
    }
    return result;
}

VkResult shader_objects_create(struct instrumenter *instrumenter, uint32_t count,
                               const VkShaderCreateInfoEXT *given,
                               const VkAllocationCallbacks *allocator, VkShaderEXT *out)
{
    const struct gpu *gpu = instrumenter->state->gpu;
    struct spvd_arena arena = CALL_ARENA;
    VkShaderCreateInfoEXT *infos = copy_array(&arena, given, count, 0, sizeof(*infos));
    struct entry *entries = spvd_arena_zalloc(&arena, count + 1, sizeof(*entries));
    VkResult result = infos && entries ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    memset(out, 0, count * sizeof(VkShaderEXT));
    uint32_t ready = 0;
    while (result == VK_SUCCESS && ready < count &&
           (result = prepare(instrumenter, &arena, &infos[ready], &entries[ready])) == VK_SUCCESS)
        ready++;
    instrument_all(instrumenter, &arena, ready, infos, entries);
    /* The first null handle tells the program which shader an error is about. */
    if (ready > 0) {
        VkResult created = gpu->next.CreateShadersEXT(gpu->handle, ready, infos, allocator, out);
        if (created == VK_SUCCESS) {
            create_variants(&arena, ready, infos, entries);
            created = create_plain_variants(gpu, &arena, ready, given, entries);
        }
        if (created < 0 && restore_code(ready, given, infos, entries)) {
            for (uint32_t i = 0; i < ready; i++) {
                gpu->next.DestroyShaderEXT(gpu->handle, out[i], allocator);
                variants_destroy(&entries[i].executable->variants, OBJECT_SHADER);
            }
            created = gpu->next.CreateShadersEXT(gpu->handle, ready, infos, allocator, out);
        }
        result = created == VK_SUCCESS ? result : created;
    }
    for (uint32_t i = 0; entries && i < count; i++) {
        struct executable *executable = entries[i].executable;
        spvd_result_free(entries[i].result);
        variant_shaders_release(entries[i].variants);
        if (!out[i] || !executable) {
            object_release(executable);
            continue;
        }
        if (executable->shader)
            executable_add_sites(executable, shader_table(executable->shader));
        if (!state_add(instrumenter->state, executable, KEY(out[i]))) {
            gpu->next.DestroyShaderEXT(gpu->handle, out[i], allocator);
            out[i] = VK_NULL_HANDLE;
            result = VK_ERROR_OUT_OF_HOST_MEMORY;
        }
    }
    spvd_arena_free(&arena);
    return result;
}
