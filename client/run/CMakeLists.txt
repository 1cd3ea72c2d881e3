# What `spvctl run` and the layer share. spvctl checks the settings first, and writes the summary of a
# process that could not.
add_library(spvd_run STATIC gate.c lcov_file.c patterns.c report_file.c say.c settings.c
                            shared_file.c suppressions.c symbol_socket.c tally.c)
target_link_libraries(spvd_run PUBLIC spvd_client spvd_common)
target_sources(spvd_run PRIVATE rule.c rule_fields.c rule_hits.c rule_set.c)
