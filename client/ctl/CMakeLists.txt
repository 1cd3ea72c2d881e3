# The readers of files, apart so that tests and fuzzers can link them.
add_library(spvd_ctl_formats STATIC archive.c json.c layout.c)
target_link_libraries(spvd_ctl_formats PUBLIC spvd_ipc PkgConfig::JANSSON)

# For spvd-load too.
add_library(spvd_named_cache STATIC named_cache.c)
target_link_libraries(spvd_named_cache PUBLIC spvd_client)

add_executable(spvctl
  cached_modules.c
  daemon.c
  disassembly.c
  doctor.c
  doctor_process.c
  doctor_vulkan.c
  entries.c
  export.c
  findings.c
  inspect.c
  instrument.c
  ls.c
  main.c
  parallel.c
  removal.c
  replay.c
  request.c
  run.c
  run_debug_info.c
  run_environment.c
  run_files.c
  run_processes.c
  run_progress.c
  run_symbols.c
  service.c
  settings_check.c
  show.c
)
target_link_libraries(spvctl PRIVATE spvd_config spvd_named_cache)
target_link_libraries(spvctl PRIVATE spvd_client spvd_ctl_formats spvd_run VulkanHeaders
                                     SpirvHeaders ${CMAKE_DL_LIBS})
# The C++ runtime demangles names.
target_link_libraries(spvctl PRIVATE PkgConfig::DW stdc++)
target_include_directories(spvctl SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
add_subdirectory(report)
file(RELATIVE_PATH data_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
set_source_files_properties(run_environment.c PROPERTIES COMPILE_DEFINITIONS
                            SPVD_DATA_FROM_BIN="${data_from_bin}")
