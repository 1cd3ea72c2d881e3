cmake_minimum_required(VERSION 3.20)
project(spvd VERSION 0.1.0 DESCRIPTION "Instruments SPIR-V shaders" LANGUAGES C)

set(SPVD_STACK "" CACHE PATH "A prefix with a newer Khronos stack and lavapipe than the system's")
set(SPVD_SANITIZE "" CACHE STRING "A value for -fsanitize, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 SPVD_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wvla -Wformat=2 -Werror
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
if(SPVD_SANITIZE)
  add_compile_options(-fsanitize=${SPVD_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SPVD_SANITIZE})
endif()
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)

include(GNUInstallDirs)
include(CTest)
include(cmake/Dependencies.cmake)

add_subdirectory(common)
add_subdirectory(passes)
add_subdirectory(client/lib/shim)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
