# A few seeds a test, so that they run side by side. docs/testing.md shows a long run.
foreach(first 1 4 7 10)
  spvd_add_test(generated/${first} TIMEOUT 900
                COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py
                        ${CMAKE_CURRENT_BINARY_DIR}/cases --first ${first} --count 3)
endforeach()

# In 7028 lavapipe performs a load that nothing reaches, through a pointer that a loop has looked
# up. In 11055 an invocation fails one instruction in several ways.
foreach(seed 7028 11055)
  spvd_add_test(generated/${seed} TIMEOUT 900
                COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py
                        ${CMAKE_CURRENT_BINARY_DIR}/cases --first ${seed})
endforeach()

# In 40201 and 40270 the load that nothing reaches is by an index of another round, and of a
# descriptor's state. NVIDIA's driver can get the countdown of 50455 wrong. In 60011 Mesa 22 takes
# the index of a uniform buffer from an inactive invocation. In 70721 NVIDIA's driver can lose the
# one store to an array of bad indices.
foreach(seed 40201 40270 50455 60011 70721)
  spvd_add_test(generated/${seed} TIMEOUT 900
                COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py
                        ${CMAKE_CURRENT_BINARY_DIR}/cases --once --first ${seed})
endforeach()

spvd_add_test(generated/values TIMEOUT 900
              COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py
                      ${CMAKE_CURRENT_BINARY_DIR}/values --values --count 4)

spvd_add_test(generated/races TIMEOUT 900
              COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py
                      ${CMAKE_CURRENT_BINARY_DIR}/races --races --once --count 6)

add_executable(prove prove.c)
target_link_libraries(prove PRIVATE spvd_passes spvd_shim spvd_test_support)
spvd_add_test(generated/edges TIMEOUT 900
              COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/edges.py
                      ${CMAKE_CURRENT_BINARY_DIR}/edges --count 100)
spvd_add_test(generated/idioms COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/idioms.py)
spvd_add_test(generated/tensor-idioms
              COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/tensor_idioms.py)
