# As the words of a C array. SPIR-V 1.0 serves a program of any version.
if(SPVD_STACK)
  set(stack_bin ${SPVD_STACK}/bin)
endif()
find_program(SPVD_GLSLANG glslangValidator HINTS ${stack_bin} REQUIRED)
set(words ${CMAKE_CURRENT_BINARY_DIR}/inspect.inc)
add_custom_command(
  OUTPUT ${words}
  COMMAND ${SPVD_GLSLANG} -V --quiet -x -o ${words} ${CMAKE_CURRENT_SOURCE_DIR}/inspect.comp
  DEPENDS inspect.comp job_words.h
  COMMENT "Compiling the layer's shader"
  VERBATIM)
add_custom_target(spvd_layer_shader DEPENDS ${words})
add_dependencies(spvd_layer spvd_layer_shader)
