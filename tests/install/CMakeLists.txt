# What needs a second build is in from_clone.sh, which CI runs.
if(NOT SPVD_SANITIZE)
  foreach(name example library manual units)
    spvd_add_test(install/${name} COMMAND ${Python3_EXECUTABLE} -B
                  ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py ${PROJECT_BINARY_DIR})
  endforeach()
endif()

# Here for the compiler's warnings and the linter. from_clone.sh builds them as outsiders would.
add_library(outside_programs OBJECT outside/client.c outside/load_layer.c)
target_link_libraries(outside_programs PRIVATE VulkanHeaders)
