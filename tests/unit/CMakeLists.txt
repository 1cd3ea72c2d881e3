# One line a program: see spvd_add_check() in ../support/Testing.cmake.
spvd_add_check(public-layout SOURCES public_layout.c)
set(layer ${PROJECT_SOURCE_DIR}/client/layer)
spvd_add_check(budget SOURCES budget.c ${layer}/record/budget.c ${layer}/core/hash.c
                              ${layer}/core/object.c LIBRARIES spvd_common VulkanHeaders)
spvd_add_check(proof-words SOURCES proof_words.c LIBRARIES spvd_shim)
spvd_add_check(run-settings SOURCES run_settings.c LIBRARIES spvd_run)
# A locale in which the lower case of I is not i.
set(locale ${PROJECT_BINARY_DIR}/locales/dotless)
add_custom_command(OUTPUT ${locale}/LC_CTYPE
                   COMMAND ${CMAKE_COMMAND} -E make_directory ${locale}
                   COMMAND localedef --no-archive -i tr_TR -f ISO-8859-9 ${locale})
add_custom_target(test-dotless-locale ALL DEPENDS ${locale}/LC_CTYPE)
spvd_add_check(shim-state SOURCES shim_state.c LIBRARIES spvd_shim)
spvd_add_check(shim-catalogue SOURCES shim_catalogue.c LIBRARIES spvd_shim)
spvd_add_check(shim-root SOURCES shim_root.c shim_fixture.c LIBRARIES spvd_shim)
spvd_add_check(shim-printf SOURCES shim_printf.c shim_fixture.c LIBRARIES spvd_shim)
spvd_add_check(shim-reports SOURCES shim_reports.c shim_fixture.c
               LIBRARIES spvd_shim PkgConfig::JANSSON)

add_library(spvd_passes_fixture STATIC passes_fixture.c)
target_link_libraries(spvd_passes_fixture PUBLIC spvd_passes spvd_validator spvd_client
                                                 spvd_test_support PkgConfig::CHECK)
foreach(name clusters decoders input limits loops memory needless output scale tensors unknown
             values variants words)
  spvd_add_check(passes-${name} SOURCES passes_${name}.c LIBRARIES spvd_passes_fixture)
endforeach()
spvd_add_shaders(unit-shaders assumption.spvasm passes_needless.comp passes_values.comp)
