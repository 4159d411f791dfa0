# Part of hook.jl. The client locks the file while it fetches, and deletes it if all has gone well.
const O_WRONLY, F_LOCK = 1, 1
const LOCK = ccall(:open, Cint, (Ptr{UInt8}, Cint), FETCHING, O_WRONLY)
while ccall(:lockf, Cint, (Cint, Cint, Int64), LOCK, F_LOCK, 0) != 0 && Libc.errno() == Libc.EINTR
end
ccall(:close, Cint, (Cint,), LOCK)

if isfile(FETCHING)
    println(stderr, "broker-client: the fetch did not finish, so Julia uses your own depot.")
    ENV["JULIA_DEPOT_PATH"] = get(ENV, "COMPILE_BROKER_JULIA_DEPOTS", "") * ":"
    Base.init_depot_path()
end
