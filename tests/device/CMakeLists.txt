add_subdirectory(harness)

# A case is NAME.json and the shaders called NAME.* beside it.
file(GLOB shaders CONFIGURE_DEPENDS cases/*)
list(FILTER shaders EXCLUDE REGEX "\\.(json|glsl)$")
spvd_add_shaders(case-shaders ${shaders})

file(GLOB cases CONFIGURE_DEPENDS cases/*.json)
foreach(case IN LISTS cases)
  get_filename_component(name ${case} NAME_WLE)
  configure_file(${case} ${SPVD_SHADER_DIR}/${name}.json COPYONLY)
  # These need what lavapipe lacks, so only run-case runs them.
  if(NOT name MATCHES "^gpu-")
    spvd_add_test(device/${name} COMMAND run-case ${name})
  endif()
endforeach()

spvd_add_test(demo COMMAND ${PROJECT_SOURCE_DIR}/tools/demo.sh ${PROJECT_BINARY_DIR})
