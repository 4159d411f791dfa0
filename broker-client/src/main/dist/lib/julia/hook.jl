# Loaded before the program. Every rank pays for each expression here, and a macro or a call that Julia's own image lacks
# costs 5 to 30 ms. So whatever is seldom needed is in a file of its own.
module CompileBrokerHook
# What @compiler_options compile=min infer=false expands to.
Core.eval(CompileBrokerHook, Expr(:meta, :compile, 3))
Core.eval(CompileBrokerHook, Expr(:meta, :infer, 0))

const HERE = dirname(Base.source_path())
const FETCHING = get(ENV, "COMPILE_BROKER_JULIA_FETCHING", "")

# The first depot is a node's view of the user's. What a program adds to its top would go with the node.
function has_new_data(view)
    isdir(lstat(view)) || return false
    for name in readdir(view)
        name == "artifacts" || islink(lstat(joinpath(view, name))) || return true
    end
    return false
end

const VIEW = joinpath(HERE, "depot")
keep_data() = (has_new_data(VIEW) || has_new_data(joinpath(VIEW, "artifacts"))) && include(joinpath(HERE, "at-exit.jl"))

isfile(FETCHING) && include(joinpath(HERE, "await-fetch.jl"))
atexit(keep_data)
end
