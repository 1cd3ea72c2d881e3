# The benchmarks that run a program under each layer in turn. Each is one archive in bin/, so that
# it works from a copy of the build tree.
file(GLOB modules CONFIGURE_DEPENDS *.py)
list(APPEND modules ${spvd_support_dir}/daemon.py ${spvd_support_dir}/processes.py)
foreach(name budget device draws engine host programs submits)
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench-${name})
  add_custom_command(OUTPUT ${program}
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${name}
                     COMMAND ${CMAKE_COMMAND} -E copy ${modules} ${name}
                     COMMAND Python3::Interpreter -m zipapp ${name}
                             --main bench_${name}:main --python "/usr/bin/env python3"
                             --output ${program}
                     DEPENDS ${modules} VERBATIM)
  add_custom_target(${name}-benchmark ALL DEPENDS ${program})
  add_dependencies(${name}-benchmark spvctl spvd spvd_layer workload)
endforeach()

# Judges no time: only that each workload runs, and gives the same result under spvd.
spvd_add_test(bench/same-results COMMAND bench-device --size 64 --rounds 1 --no-peer
                                         --shaders optimised --passes all,track)
# The same for the engines' workloads, in each of which spvd must also find the planted overrun.
spvd_add_test(bench/engine COMMAND bench-engine --size 64 --rounds 1 --no-peer --passes all)
spvd_add_test(bench/descriptor-buffer COMMAND bench-engine --size 64 --rounds 1 --no-peer
                                              --descriptor-buffer --passes default blur forward)
spvd_add_test(bench/budget COMMAND bench-budget --size 64 --frames 2 tiny forward)
# That a first start can be measured, which fails unless a shader was checked.
spvd_add_test(bench/start COMMAND bench-programs --start workload --size 64 --rounds 1 stream)
