# The daemon, the library and the tools as processes, each test with its own socket and cache.
spvd_add_shaders(system-shaders service.comp)

# The real daemon, with passes that misbehave on request.
add_executable(spvd-faulty faulty.c)
target_link_libraries(spvd-faulty PRIVATE spvd_daemon)
target_link_options(spvd-faulty PRIVATE LINKER:--wrap=spvd_passes_run,--wrap=spvd_passes_identity
                                        LINKER:--wrap=validator_accepts)

spvd_add_check(service-library SOURCES library.c LIBRARIES spvd_test_service)
spvd_add_check(service-no-wait SOURCES no_wait.c LIBRARIES spvd_test_service SpirvHeaders)
spvd_add_check(service-guest SOURCES guest.c LIBRARIES spvd_test_service)
spvd_add_check(service-hot-map SOURCES hot_map.c LIBRARIES spvd_test_service)
spvd_add_check(service-liar SOURCES liar.c LIBRARIES spvd_test_service)
spvd_add_check(service-kills SOURCES kills.c LIBRARIES spvd_test_service)

get_filename_component(loader_folder ${VulkanLoader_LIBRARY} DIRECTORY)
foreach(name agreement backlog clients commands counters files lifecycle load privacy programs
             released requests storage telling upgrades validation workers)
  spvd_add_test(service-${name} COMMAND env SPVD_TEST_LOADER_FOLDER=${loader_folder}
                ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endforeach()
