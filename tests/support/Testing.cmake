# Helpers for every folder of tests. Programs land in bin/, shaders in shaders/.
set(SPVD_SHADER_DIR ${PROJECT_BINARY_DIR}/shaders)
set(SPVD_TEST_ENV ${PROJECT_BINARY_DIR}/test-env)
set(spvd_support_dir ${CMAKE_CURRENT_LIST_DIR})

# The current stack can run everything, so there a skip is a failure.
if(SPVD_STACK)
  set(SPVD_TEST_STRICT 1)
  set(stack_bin ${SPVD_STACK}/bin)
  set(driver_dirs ${SPVD_STACK}/share/vulkan/icd.d)
else()
  set(SPVD_TEST_STRICT 0)
  set(driver_dirs /usr/local/share/vulkan/icd.d /usr/share/vulkan/icd.d)
endif()

find_program(SPVD_GLSLANG glslangValidator HINTS ${stack_bin} REQUIRED)
find_program(SPVD_SPIRV_AS spirv-as HINTS ${stack_bin} REQUIRED)
find_file(SPVD_LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json
          PATHS ${driver_dirs} NO_DEFAULT_PATH REQUIRED)

configure_file(${spvd_support_dir}/test-env.in ${SPVD_TEST_ENV} @ONLY)

# spvd_add_test(NAME [TIMEOUT seconds] COMMAND program argument...)
# Runs a command under test-env. Exit status 77 skips it; its last line of output says why.
function(spvd_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT" "COMMAND")
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 300)
  endif()
  list(POP_FRONT arg_COMMAND program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  add_test(NAME ${name} COMMAND ${SPVD_TEST_ENV} ${program} ${arg_COMMAND})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${arg_TIMEOUT})
  if(NOT SPVD_TEST_STRICT)
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endfunction()

# spvd_add_check(NAME SOURCES file... [LIBRARIES target...] [TIMEOUT seconds])
# Builds bin/test-NAME on Check. Its sources define test_suite() of support.h, or main().
function(spvd_add_check name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT" "SOURCES;LIBRARIES")
  add_executable(test-${name} ${arg_SOURCES})
  target_link_libraries(test-${name} PRIVATE ${arg_LIBRARIES} spvd_check_main)
  spvd_add_test(${name} TIMEOUT ${arg_TIMEOUT} COMMAND test-${name})
endfunction()

# spvd_add_shaders(TARGET file...)
# Compiles each file, such as a.comp or b.spvasm, to shaders/FILE.spv with the options of its
# "build:" comment. Where older tools refuse one, shaders/FILE.skip holds their words instead.
function(spvd_add_shaders target)
  foreach(source IN LISTS ARGN)
    get_filename_component(path ${source} ABSOLUTE)
    get_filename_component(name ${source} NAME)
    set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${name}.stamp)
    add_custom_command(
      OUTPUT ${stamp}
      COMMAND ${CMAKE_COMMAND} -DSOURCE=${path} -DOUTPUT=${SPVD_SHADER_DIR}/${name}
              -DGLSLANG=${SPVD_GLSLANG} -DSPIRV_AS=${SPVD_SPIRV_AS} -DSTRICT=${SPVD_TEST_STRICT}
              -DSTAMP=${stamp} -P ${spvd_support_dir}/CompileShader.cmake
      DEPENDS ${path} ${spvd_support_dir}/CompileShader.cmake
      COMMENT "Compiling shader ${name}"
      VERBATIM)
    list(APPEND stamps ${stamp})
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${stamps})
endfunction()
