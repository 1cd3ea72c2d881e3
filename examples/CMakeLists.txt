# These see what an outside program sees: the public headers and the shared library.
set_property(DIRECTORY PROPERTY INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include)

add_executable(gles-driver gles_driver.c)
target_link_libraries(gles-driver PRIVATE libspvd)

# shim/CMakeLists.txt is its readers' build. This one is the tests', which have a Vulkan loader.
if(BUILD_TESTING)
  add_executable(example-shim shim/gpu.c shim/main.c shim/shim.c)
  target_link_libraries(example-shim PRIVATE libspvd VulkanLoader)
endif()
