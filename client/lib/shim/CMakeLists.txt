# The functions of shim.h, heaps.h, proofs.h and sites.h. They need no library but libc.
add_library(spvd_shim OBJECT catalogue.c traits.c decode.c fields.c json.c kinds.c output.c path.c printf.c
                             ranges.c root.c set.c sites.c text.c writer.c)
target_sources(spvd_shim PRIVATE ../proofs/evaluator.c ../proofs/prover.c ../proofs/summary.c
                                 ../proofs/words.c)
target_link_libraries(spvd_shim PUBLIC spvd_common)
