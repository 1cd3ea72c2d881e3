# All that needs no daemon, apart so that a fuzzer can link it.
add_library(spvd_report STATIC baseline.c baseline_rule.c digest.c html.c memory.c paths.c reader.c
                               restore.c sarif.c sources.c text.c wording.c)
target_link_libraries(spvd_report PUBLIC spvd_ctl_formats spvd_run)
target_include_directories(spvd_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# The page's files, as the bytes of C arrays.
foreach(name page.css page.html page.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name})
  file(READ ${name} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1,\n" bytes ${bytes})
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "${bytes}")
endforeach()

target_sources(spvctl PRIVATE command.c embedded.c)
target_link_libraries(spvctl PRIVATE spvd_report)
