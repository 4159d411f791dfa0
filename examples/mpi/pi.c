/* Integrates 4 / (1 + x^2) over [0, 1], a slice for each rank. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    const long steps = 1000000;
    int rank, size;
    double part = 0, pi = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (long i = rank; i < steps; i += size) {
        double x = (i + 0.5) / steps;
        part += 4 / (1 + x * x) / steps;
    }
    MPI_Reduce(&part, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("ranks=%d pi=%.6f\n", size, pi);
    }
    return MPI_Finalize();
}
