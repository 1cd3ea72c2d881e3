file(GLOB scenarios CONFIGURE_DEPENDS app/*.c)
add_executable(layer-app ${scenarios})
target_link_libraries(layer-app PRIVATE spvd_test_gpu SpirvHeaders Threads::Threads)

file(GLOB shaders CONFIGURE_DEPENDS shaders/*)
list(FILTER shaders EXCLUDE REGEX "\\.glsl$")
spvd_add_shaders(layer-shaders ${shaders})

add_library(spy_layer MODULE spy_layer.c)
target_link_libraries(spy_layer PRIVATE SpirvHeaders VulkanHeaders)
set_target_properties(spy_layer PROPERTIES OUTPUT_NAME VkLayer_spy)
configure_file(spy_layer.json ${PROJECT_BINARY_DIR}/share/vulkan/explicit_layer.d/spy_layer.json
               COPYONLY)

# Each function called test_NAME is the test layer/FILE/NAME.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/test_(.*)\\.py$" "\\1" group ${script})
  file(STRINGS ${script} functions REGEX "^def test_")
  if(SPVD_SANITIZE)
    list(FILTER functions EXCLUDE REGEX validation_layer)
  endif()
  foreach(function IN LISTS functions)
    string(REGEX REPLACE "^def test_([a-z0-9_]+).*" "\\1" name ${function})
    spvd_add_test(layer/${group}/${name} COMMAND ${Python3_EXECUTABLE} -B ${script} ${name})
  endforeach()
endforeach()

spvd_add_test(layer/registry
              COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/registries.py
                      ${PROJECT_SOURCE_DIR}/client/layer ${VulkanRegistry})

# A sanitized layer loads only into a sanitized program.
if(NOT SPVD_SANITIZE)
  spvd_add_test(layer/programs/vkcube
                COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/programs.py vkcube)
endif()
