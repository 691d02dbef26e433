target_sources(stepcast_gui PRIVATE)
