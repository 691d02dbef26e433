target_sources(gui-tests PRIVATE)
