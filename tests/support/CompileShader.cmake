# The script behind spvd_add_shaders(). The first "build:" comment gives OUTPUT.spv; any further
# one reads "build VARIANT:" and gives OUTPUT.VARIANT.spv.
get_filename_component(folder ${SOURCE} DIRECTORY)
get_filename_component(name ${SOURCE} NAME)
get_filename_component(output_folder ${OUTPUT} DIRECTORY)
file(MAKE_DIRECTORY ${output_folder})

if(name MATCHES "\\.spvasm$")
  set(tool ${SPIRV_AS})
else()
  set(tool ${GLSLANG} -V --quiet)
endif()

file(READ ${SOURCE} text)
string(REGEX MATCHALL "build( [a-z0-9.-]+)?: -[^\n]*" builds "${text}")
if(NOT builds)
  set(builds "build: --target-env vulkan1.1")
endif()

foreach(build IN LISTS builds)
  string(REGEX MATCH "^build([^:]*): (.*)$" matched "${build}")
  separate_arguments(options UNIX_COMMAND "${CMAKE_MATCH_2}")
  string(REPLACE " " "." variant "${CMAKE_MATCH_1}")
  set(stem ${OUTPUT}${variant})
  file(REMOVE ${stem}.spv ${stem}.skip)
  # From the source's folder, so that debug info holds the bare file name.
  execute_process(COMMAND ${tool} ${options} ${name} -o ${stem}.spv WORKING_DIRECTORY ${folder}
                  RESULT_VARIABLE status OUTPUT_VARIABLE said ERROR_VARIABLE said)
  if(NOT status EQUAL 0)
    file(REMOVE ${stem}.spv)
    if(STRICT)
      message(FATAL_ERROR "${name} does not compile: ${said}")
    endif()
    string(REGEX MATCH "(ERROR|error)[^\n]*" reason "${said}")
    file(WRITE ${stem}.skip "the compiler refuses ${name} (${status}): ${reason}")
  endif()
endforeach()
file(TOUCH ${STAMP})
