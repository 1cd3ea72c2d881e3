# A result depends on these as it does on the passes, so they are a part of the worker's identity.
set(worker_hash "")
foreach(source worker.c validator.c ../ipc/request.c ../ipc/result.c)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(SHA256 ${CMAKE_CURRENT_SOURCE_DIR}/${source} source_hash)
  string(SHA256 worker_hash "${worker_hash}${source_hash}")
endforeach()
string(LENGTH "${SPVD_SANITIZE}" has_sanitizer)
set_property(SOURCE worker.c PROPERTY COMPILE_DEFINITIONS SPVD_WORKER_HASH="${worker_hash}"
                                                          SPVD_SANITIZED=$<BOOL:${has_sanitizer}>)

# Feature-dependent relaxations that an older validator lacks.
file(READ ${SpirvTools_INCLUDE}/spirv-tools/libspirv.h tools_header)
foreach(option AllowOffsetTextureOperand AllowVulkan32BitBitwise)
  if(tools_header MATCHES "spvValidatorOptionsSet${option}")
    set_property(SOURCE validator.c APPEND PROPERTY COMPILE_DEFINITIONS HAVE_${option})
  endif()
endforeach()

add_library(spvd_validator STATIC validator.c)
target_link_libraries(spvd_validator PUBLIC spvd_common SpirvTools)

add_library(spvd_daemon OBJECT
  admin.c
  admission.c
  backlog.c
  channel.c
  clients.c
  hot.c
  jobs.c
  listener.c
  log.c
  main.c
  memo.c
  outcomes.c
  pool.c
  results.c
  server.c
  stats.c
  store.c
  touches.c
  watches.c
  worker.c
)
target_link_libraries(spvd_daemon PUBLIC spvd_config spvd_cache spvd_ipc spvd_passes spvd_validator
                                         PkgConfig::UV PkgConfig::JANSSON PkgConfig::SYSTEMD)

add_executable(spvd)
target_link_libraries(spvd PRIVATE spvd_daemon)
