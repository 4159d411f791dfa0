#include <cstdio>

__global__ void scale(float *value) { *value *= 3; }

int main() {
  float *value;
  if (cudaMallocManaged(&value, sizeof *value) != cudaSuccess) return 1;
  *value = 14;
  scale<<<1, 1>>>(value);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("result=%g\n", *value);
}
