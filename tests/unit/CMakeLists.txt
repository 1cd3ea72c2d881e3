# One line a program: see spvd_add_check() in ../support/Testing.cmake.
spvd_add_check(shim-state SOURCES shim_state.c LIBRARIES spvd_shim)
spvd_add_check(shim-printf SOURCES shim_printf.c shim_fixture.c LIBRARIES spvd_shim)
spvd_add_check(shim-reports SOURCES shim_reports.c shim_fixture.c
               LIBRARIES spvd_shim PkgConfig::JANSSON)
