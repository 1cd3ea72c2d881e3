add_subdirectory(harness)

# A case is NAME.json and the shaders called NAME.* beside it.
file(GLOB shaders CONFIGURE_DEPENDS cases/*)
list(FILTER shaders EXCLUDE REGEX "\\.(json|glsl)$")
spvd_add_shaders(case-shaders ${shaders})

# These judge values or control flow, and use descriptors only as the other cases do.
set(sets_only "^(amd|arith|cover|dead|diverge|gpu|hang|local|loop|nan|operand|uninit|values)-")

function(add_mapped_tests name case)
  file(READ ${case} text)
  if(NOT name MATCHES "^(index|track)-")
    set(once --once)
  endif()
  foreach(model buffer heap)
    string(JSON reason ERROR_VARIABLE can_be_bound GET "${text}" not_through ${model})
    if(can_be_bound)
      spvd_add_test(device/${name}/${model} COMMAND run-case --${model} ${once} ${name})
    else()
      message(STATUS "device/${name} cannot go through a ${model}: ${reason}")
    endif()
  endforeach()
endfunction()

file(GLOB cases CONFIGURE_DEPENDS cases/*.json)
foreach(case IN LISTS cases)
  get_filename_component(name ${case} NAME_WLE)
  configure_file(${case} ${SPVD_SHADER_DIR}/${name}.json COPYONLY)
  # These need what lavapipe lacks, so only run-case runs them.
  if(NOT name MATCHES "^gpu-")
    spvd_add_test(device/${name} COMMAND run-case ${name})
  endif()
  if(NOT name MATCHES "${sets_only}")
    add_mapped_tests(${name} ${case})
  endif()
endforeach()

spvd_add_test(demo COMMAND ${PROJECT_SOURCE_DIR}/tools/demo.sh ${PROJECT_BINARY_DIR})
