find_file(SPVD_VULKAN_REGISTRY vk.xml PATHS ${VulkanHeaders_INCLUDE}/../share/vulkan/registry
          NO_DEFAULT_PATH REQUIRED)
add_custom_command(OUTPUT features.inc
                   COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/features.py
                           ${SPVD_VULKAN_REGISTRY} features.inc
                   DEPENDS features.py ${SPVD_VULKAN_REGISTRY})

add_library(spvd_test_gpu STATIC commands.c features.c features.inc gpu.c memory.c pipelines.c)
target_include_directories(spvd_test_gpu SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(spvd_test_gpu PUBLIC spvd_test_support VulkanLoader)
