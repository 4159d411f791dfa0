# Runs while the image is being written, when Julia has not started up as usual.
Base.reinit_stdio()
Base.init_depot_path()
Base.init_load_path()
Base.init_active_project()
Base.require(Main, :Orbit)
empty!(LOAD_PATH)
empty!(DEPOT_PATH)
