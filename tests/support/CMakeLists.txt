add_library(spvd_test_support STATIC support.c)
add_subdirectory(vulkan)

add_library(spvd_test_service STATIC service.c)
target_link_libraries(spvd_test_service PUBLIC spvd_client spvd_test_support PkgConfig::JANSSON)

add_library(spvd_check_main STATIC check_main.c)
target_link_libraries(spvd_check_main PUBLIC spvd_test_support PkgConfig::CHECK Threads::Threads)

# A locale that writes a comma for the point, as a game may choose.
set(locale ${PROJECT_BINARY_DIR}/locales/comma)
add_custom_command(OUTPUT ${locale}/LC_NUMERIC
                   COMMAND ${CMAKE_COMMAND} -E make_directory ${locale}
                   COMMAND localedef --no-archive -i de_DE -f ISO-8859-1 ${locale})
add_custom_target(test-locale ALL DEPENDS ${locale}/LC_NUMERIC)
