configure_file(Install.cmake.in Install.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/Install.cmake)
