# Installs libspvd and what finds it. Every path is relative, so the prefix can be moved.
include(CMakePackageConfigHelpers)
set(cmake_dir ${CMAKE_INSTALL_LIBDIR}/cmake/spvd)

install(TARGETS libspvd EXPORT spvd LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/spvd TYPE INCLUDE)

install(EXPORT spvd NAMESPACE spvd:: FILE spvdConfig.cmake DESTINATION ${cmake_dir})
write_basic_package_version_file(spvdConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spvdConfigVersion.cmake DESTINATION ${cmake_dir})

set(pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH prefix_from_pc ${pc_dir} ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH headers_from_pc ${pc_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(spvd.pc.in spvd.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spvd.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
