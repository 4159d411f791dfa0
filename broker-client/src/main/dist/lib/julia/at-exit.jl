# Part of hook.jl: copies what the program has added to the node's view into the user's depot.
let original = first(split(get(ENV, "COMPILE_BROKER_JULIA_DEPOTS", ""), ':'))
    for folder in ("", "artifacts")
        view = rstrip(joinpath(VIEW, folder), '/')
        if !isempty(original) && has_new_data(view)
            script = joinpath(HERE, "keep-data")
            run(ignorestatus(Cmd(String["/bin/bash", "-p", script, view, joinpath(original, folder)])))
        end
    end
end
