# Builds the example against an installed spvd.
cmake_minimum_required(VERSION 3.21)
project(shim C)

find_package(spvd 0.1 REQUIRED)
find_package(Vulkan 1.2 REQUIRED)
find_program(GLSLANG glslangValidator REQUIRED)

add_executable(shim main.c gpu.c shim.c)
target_compile_features(shim PRIVATE c_std_11)
target_link_libraries(shim PRIVATE spvd::spvd Vulkan::Vulkan)

# With -g, a report has the file, the line and its text.
add_custom_command(
  OUTPUT histogram.spv
  COMMAND ${GLSLANG} -V -g --quiet histogram.comp -o ${PROJECT_BINARY_DIR}/histogram.spv
  DEPENDS histogram.comp
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  VERBATIM)
add_custom_target(shader ALL DEPENDS histogram.spv)
