# The registry that the headers were made from.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_file(VulkanRegistry vk.xml HINTS ${VulkanHeaders_INCLUDE}/../share/vulkan/registry
          NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(registry ${CMAKE_CURRENT_BINARY_DIR}/registry.h)
file(GLOB api CONFIGURE_DEPENDS api*.h)
add_custom_command(
  OUTPUT ${registry}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/registry.py ${VulkanRegistry} ${registry}
          ${api}
  DEPENDS registry.py ${api} ${VulkanRegistry}
  COMMENT "Reading the Vulkan registry"
  VERBATIM)
add_custom_target(spvd_registry DEPENDS ${registry})
add_dependencies(spvd_layer spvd_registry)
target_include_directories(spvd_layer PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/..)
