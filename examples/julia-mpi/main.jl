using MPI

MPI.Init()
world = MPI.COMM_WORLD
total = MPI.Allreduce(MPI.Comm_rank(world), +, world)
if MPI.Comm_rank(world) == 0
    # The working directory is still the job's own, so this file outlives the job.
    write("result.txt", "$(MPI.Comm_size(world)) ranks, whose numbers add up to $total\n")
end
