# A second build, of libspvd and the layer alone, for 32-bit programs. They use the same daemon.
include(ExternalProject)
set(SPVD_32BIT_LIBDIR lib32 CACHE STRING "Where under the prefix the 32-bit libraries go")
set(build_32 ${PROJECT_BINARY_DIR}/32)

ExternalProject_Add(client-32
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  BINARY_DIR ${build_32}
  CMAKE_ARGS --log-level=WARNING -DSPVD_CLIENT_ONLY=ON -DBUILD_TESTING=OFF
             -DSPVD_STACK=${SPVD_STACK}
             -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
             -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}
             "-DCMAKE_C_FLAGS=${CMAKE_C_FLAGS} -m32 -Wno-psabi"
             -DCMAKE_INSTALL_PREFIX=${CMAKE_INSTALL_PREFIX}
             -DCMAKE_INSTALL_DATADIR=${CMAKE_INSTALL_DATADIR}
             -DCMAKE_INSTALL_INCLUDEDIR=${CMAKE_INSTALL_INCLUDEDIR}
             -DCMAKE_INSTALL_LIBDIR:PATH=${SPVD_32BIT_LIBDIR}
  BUILD_ALWAYS ON
  INSTALL_COMMAND "")

# As if it were a folder of this build, so that it follows the prefix and is in the manifest.
install(CODE "
              include(\"${build_32}/client/layer/cmake_install.cmake\")
              include(\"${build_32}/packaging/cmake_install.cmake\")")
