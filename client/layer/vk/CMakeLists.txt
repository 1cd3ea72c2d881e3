target_sources(spvd_layer PRIVATE)
