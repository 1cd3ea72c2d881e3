find_file(SPVD_VULKAN_REGISTRY vk.xml PATHS ${VulkanHeaders_INCLUDE}/../share/vulkan/registry
          NO_DEFAULT_PATH REQUIRED)
add_custom_command(OUTPUT features.inc
                   COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/features.py
                           ${SPVD_VULKAN_REGISTRY} features.inc
                   DEPENDS features.py ${SPVD_VULKAN_REGISTRY})

add_library(spvd_test_gpu STATIC features.c features.inc gpu.c)
target_include_directories(spvd_test_gpu SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(spvd_test_gpu PUBLIC spvd_test_support VulkanLoader)

spvd_add_shaders(harness-shaders triangle.vert)
add_executable(run-case compare.c descriptors.c execute.c graphics.c main.c rays.c resources.c
                        root.c spec.c stages.c)
target_link_libraries(run-case PRIVATE spvd_test_service spvd_test_gpu SpirvHeaders PkgConfig::JANSSON)
