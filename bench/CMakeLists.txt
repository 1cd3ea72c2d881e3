# Each program is bin/bench-NAME, which `./dev bench` runs under test-env without arguments.
function(spvd_add_bench name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(bench-${name} ${arg_SOURCES})
  target_link_libraries(bench-${name} PRIVATE ${arg_LIBRARIES} spvd_test_support)
endfunction()

add_subdirectory(compare)
add_subdirectory(workload)

spvd_add_shaders(bench-shaders typical.comp)
foreach(name hits prefetch scale workers)
  spvd_add_bench(${name} SOURCES ${name}.c samples.c LIBRARIES spvd_test_service)
endforeach()
foreach(name legalize linear passes)
  spvd_add_bench(${name} SOURCES ${name}.c LIBRARIES spvd_test_corpus SpirvTools)
endforeach()
spvd_add_bench(radv SOURCES radv.c LIBRARIES spvd_test_radv)
spvd_add_bench(shapes SOURCES ../tests/unit/passes_scale.c
               LIBRARIES spvd_passes_fixture spvd_check_main)
target_link_libraries(bench-prefetch PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(bench-prefetch libspvd)
