/* An ordinary Vulkan program that knows nothing of spvd. Each scenario uses Vulkan in one way, and
 * leaves words in the slots of a results buffer, which the program prints. */
#ifndef SPVD_TESTS_LAYER_APP_H
#define SPVD_TESTS_LAYER_APP_H

#include "tests/support/vulkan/gpu.h"

#define STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER

enum { MOST_SLOTS = 256, MOST_EXTENSIONS = 4, INPUT_WORDS = 16 };

enum features {
    FEATURES_ALL,      /* all that the device has, but for robustness */
    FEATURES_INDEXING, /* the same, and descriptor indexing has to be among them */
    FEATURES_ROBUST,
    FEATURES_FEWEST, /* none that the layer needs, asked for from read-only memory */
};

struct app;

struct needs {
    uint32_t minor_version;
    enum features features;
    bool headless_surface, surface_maintenance;
    const char *extensions[MOST_EXTENSIONS];
    /* Has the last word on the device. May be NULL. */
    void (*adjust)(struct app *app, VkDeviceCreateInfo *info);
};

struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    uint32_t *words;
    VkDeviceAddress address;
};

struct image {
    VkImage handle;
    VkImageView view;
};

struct app {
    struct gpu gpu;
    struct needs needs;
    char **arguments; /* of the scenario, up to a NULL */
    VkCommandPool pool;
    VkCommandBuffer commands; /* always recording, for one submission */

    struct buffer results;
    VkDescriptorSetLayout results_layout;
    VkDescriptorSet results_set;
    uint32_t slots_used;
};

#define VULKAN_1(minor) .needs.minor_version = (minor)

struct scenario {
    const char *name; /* NULL ends a list */
    void (*run)(struct app *app);
    struct needs needs;
};

extern const struct scenario address_scenarios[], delivery_scenarios[];
extern const struct scenario shader_scenarios[], draw_scenarios[], descriptor_scenarios[];
extern const struct scenario creation_scenarios[], generated_scenarios[], stream_scenarios[];
extern const struct scenario resource_scenarios[], command_scenarios[], layout_scenarios[];
extern const struct scenario report_scenarios[], line_scenarios[];
extern const struct scenario batch_scenarios[], guest_scenarios[], cutout_scenarios[];
extern const struct scenario attachment_scenarios[], divergence_scenarios[], race_scenarios[];
extern const struct scenario hazard_scenarios[], content_scenarios[], argument_scenarios[];
extern const struct scenario mapped_scenarios[], heap_scenarios[], mismatch_scenarios[];
extern const struct scenario shortcut_scenarios[], stack_scenarios[], grid_scenarios[];
extern const struct scenario stall_scenarios[], proof_scenarios[];

/* ---- running.c ---- */

/* The struct of that type among the features that a device is about to get. */
void *find_features(const VkDeviceCreateInfo *info, VkStructureType type);

/* Skips the test if the driver lacks something. */
struct app *app_open(const struct needs *needs);
void app_print_results(struct app *app);
void app_close(struct app *app);

/* Whether the word is among the scenario's arguments. */
bool asked_for(const struct app *app, const char *word);

#define NAME(app, type, handle, text) set_name(app, VK_OBJECT_TYPE_##type, (uint64_t)(handle), text)
void set_name(struct app *app, VkObjectType type, uint64_t handle, const char *text);

VkCommandBuffer begin_commands(struct app *app, VkCommandBufferLevel level,
                               VkCommandBufferUsageFlags usage);
/* Ends and returns the one that is recording, and begins a new one in its place. */
VkCommandBuffer swap_commands(struct app *app, VkCommandBufferUsageFlags next_usage);
/* Runs what has been recorded, waits for it, and records anew in the same command buffer. */
void flush(struct app *app);

void begin_label(const struct app *app, VkCommandBuffer commands, const char *text);
void end_label(const struct app *app, VkCommandBuffer commands);

/* Says "paused", and waits for a character of input. */
void pause_for_input(void);
/* For a scenario that goes on until its test has seen enough. */
bool has_input_ended(void);

/* What a draw with shader objects needs: no tests, and one colour attachment. */
void set_all_state(struct app *app, VkRect2D area);

/* ---- objects.c ---- */

/* Its words count up from first. */
struct buffer make_buffer(struct app *app, uint32_t word_count, uint32_t first,
                          VkBufferUsageFlags more_usage);
/* 2 by 2, in the general layout, and with that value in every texel once the commands have run. */
struct image make_image(struct app *app, VkFormat format, uint32_t value);
/* The same for an image that has its memory. */
VkImageView fill_and_view(struct app *app, VkImage image, VkFormat format, uint32_t value);
VkSampler make_sampler(struct app *app);
VkFence make_fence(struct app *app);
VkSemaphore make_timeline(struct app *app);

struct swapchain {
    VkSwapchainKHR handle;
    VkImage image; /* that has been acquired */
    uint32_t index;
};

/* The caller destroys these two. */
VkSurfaceKHR make_surface(struct app *app);
struct swapchain make_swapchain(struct app *app, VkSurfaceKHR surface);

/* Bindings from 0 of one type and count, and then perhaps a sampler. */
struct set_shape {
    VkDescriptorType type;
    uint32_t count;
    VkShaderStageFlags stages; /* 0 is all */
    uint32_t more_bindings;
    bool then_sampler;
    const VkSampler *immutable_sampler;
    VkDescriptorBindingFlags binding_flags;
    VkDescriptorSetLayoutCreateFlags flags;
    const void *chain;
    uint32_t variable_count;
};
#define SHAPE(...) (&(struct set_shape){ .type = __VA_ARGS__ })

VkDescriptorSetLayout make_set_layout(struct app *app, const struct set_shape *shape);
/* From a pool of its own. */
VkDescriptorSet make_set(struct app *app, VkDescriptorSetLayout layout,
                         const struct set_shape *shape);
void write_buffer(struct app *app, VkDescriptorSet set, VkDescriptorType type, uint32_t element,
                  VkBuffer buffer, VkDeviceSize range);
void write_image(struct app *app, VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                 VkImageView view, VkSampler sampler);

/* ---- probe.c: dispatches of layer-probe.comp ---- */

struct probe {
    struct app *app;
    VkShaderStageFlagBits stage;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorSet set; /* unless it is pushed */
    VkPipeline pipeline;
};

#define PROBE_PUSH_SIZE 12
#define PROBE_SHAPE SHAPE(STORAGE, 4)
#define PUSHED_SHAPE                                                                               \
    SHAPE(STORAGE, 4, .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR)

/* All but the pipeline. */
struct probe probe_layout(struct app *app, VkShaderStageFlagBits stage,
                          const struct set_shape *shape);
VkComputePipelineCreateInfo probe_pipeline_info(const struct probe *probe, const char *variant);
void probe_create_pipeline(struct probe *probe, const VkComputePipelineCreateInfo *info);
/* variant is such as ".image", or empty. */
struct probe probe_make(struct app *app, const char *variant, const struct set_shape *shape);

/* Element N has INPUT_WORDS - N words, which count up from 100 * (N + 1). */
void probe_inputs(struct app *app, VkDescriptorBufferInfo inputs[4]);
void probe_fill(const struct probe *probe);
/* With those inputs, and bound. */
struct probe probe_usual(struct app *app);

/* Dispatches another pipeline, which fills the push constants and has no set, and then binds the
 * probe's again. That disturbs nothing, unless a layer binds a set of its own. */
void probe_interrupt(const struct probe *probe);

void probe_bind(const struct probe *probe);
/* These take the next slot. */
void probe_push(const struct probe *probe, uint32_t element, uint32_t word);
void look(const struct probe *probe, uint32_t element, uint32_t word);
/* At the last word of element 2, which holds 313, and at the one after it. */
void look_twice(const struct probe *probe);
/* Submits those two looks through the usual probe, and does not wait for them. */
void submit_a_fault(struct app *app);

#endif
