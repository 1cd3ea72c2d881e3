# The readers of files, apart so that tests and fuzzers can link them.
add_library(spvd_ctl_formats STATIC layout.c)
target_link_libraries(spvd_ctl_formats PUBLIC spvd_ipc PkgConfig::JANSSON)

add_executable(spvctl
  daemon.c
  inspect.c
  instrument.c
  main.c
  parallel.c
  request.c
  service.c
)
target_link_libraries(spvctl PRIVATE spvd_client spvd_ctl_formats)
