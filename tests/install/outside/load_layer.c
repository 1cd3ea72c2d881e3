/* load_layer LIBRARY: takes a Vulkan loader's first steps, where there is no 32-bit one. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    void *symbol = library ? dlsym(library, "vkNegotiateLoaderLayerInterfaceVersion") : NULL;
    if (!symbol) {
        fprintf(stderr, "load_layer: %s\n", argc == 2 ? dlerror() : "usage: load_layer LIBRARY");
        return EXIT_FAILURE;
    }
    PFN_vkNegotiateLoaderLayerInterfaceVersion negotiate;
    memcpy(&negotiate, &symbol, sizeof(negotiate));
    VkNegotiateLayerInterface layer = { .sType = LAYER_NEGOTIATE_INTERFACE_STRUCT,
                                        .loaderLayerInterfaceVersion = 2 };
    if (negotiate(&layer) != VK_SUCCESS ||
        !layer.pfnGetInstanceProcAddr(NULL, "vkCreateInstance")) {
        fputs("load_layer: the layer does not answer\n", stderr);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
