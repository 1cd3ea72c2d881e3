# `cpack` makes a .deb of everything that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
# With these the unit is written for /usr, not for the folder that the package is put together in.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)

set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "SPIR-V shaders that report their own faults")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"A service that adds bounds checks and printf to Vulkan shaders and caches the
results, with a Vulkan layer, a client library and command-line tools.")
set(CPACK_PACKAGE_CONTACT "spvd" CACHE STRING "The package's Maintainer field")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, libunwind8")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
