# Installs the programs, their manual and their completion.
install(TARGETS spvctl spvd-load)

# An installed daemon must outlive the stack that it was built with, so it takes its libraries along.
if(SPVD_STACK)
  set(private_dir ${CMAKE_INSTALL_LIBDIR}/spvd)
  file(RELATIVE_PATH private_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/spvd)
  set_target_properties(spvd PROPERTIES INSTALL_RPATH $ORIGIN/${private_from_bin})
  get_filename_component(stack_pattern ${SPVD_STACK} ABSOLUTE)
  string(REGEX REPLACE "[][+*?.^$()|]" "[\\0]" stack_pattern ${stack_pattern})
  install(TARGETS spvd
          RUNTIME_DEPENDENCIES POST_INCLUDE_REGEXES "^${stack_pattern}/" POST_EXCLUDE_REGEXES "."
          LIBRARY DESTINATION ${private_dir})
else()
  install(TARGETS spvd)
endif()

install(DIRECTORY man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples/shim DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
install(FILES ${PROJECT_SOURCE_DIR}/examples/gles_driver.c
        DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
              ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md TYPE DOC)

set(checks ${PROJECT_SOURCE_DIR}/include/spvd/checks.def)
set(pass_table ${PROJECT_SOURCE_DIR}/passes/passes.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${checks} ${pass_table})
file(STRINGS ${checks} passes REGEX "^SPVD_CHECK\\(")
file(STRINGS ${pass_table} transforms REGEX "^ +{ \"")
list(APPEND passes ${transforms})
list(TRANSFORM passes REPLACE "^(SPVD_CHECK\\(| +{ \")([a-z-]+).*" "\\2")
list(JOIN passes " " passes)
foreach(program spvd spvctl spvd-load)
  configure_file(completion.bash completions/${program} @ONLY)
endforeach()
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/completions
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion)
