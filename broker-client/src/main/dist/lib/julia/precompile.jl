# The default build: precompiles the active project into the first depot, then loads it. Only a load
# shows that a cache works. Pkg is not used, as it may try to download a registry.

function packages(project_file::String)::Vector{Base.PkgId}
    project = Base.parsed_toml(project_file)
    ids = Base.PkgId[Base.PkgId(Base.UUID(uuid), name) for (name, uuid) in get(project, "deps", ())]
    if haskey(project, "name") && haskey(project, "uuid")
        own = Base.PkgId(Base.UUID(project["uuid"]), project["name"])
        Base.locate_package(own) === nothing || push!(ids, own)
    end
    return sort!(ids; by = id -> id.name)
end

function main()::Nothing
    project_file = Base.active_project()
    (project_file === nothing || !isfile(project_file)) && return
    ids = packages(project_file)
    # This works in parallel. Before 1.11, loading precompiles one package at a time.
    if isdefined(Base, :Precompilation) && !isempty(ids)
        Base.Precompilation.precompilepkgs()
    end
    foreach(Base.require, ids)
    return
end

main()
