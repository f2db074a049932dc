// out[i] = in[i] + args.addend, for each i below args.count.
struct Args {
  unsigned first[3], total[3];
  unsigned count, addend;
};

extern "C" __global__ void __launch_bounds__(64) puregpu_kernel(char* out, char* in, const __grid_constant__ Args args) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < args.count) ((unsigned*)out)[i] = ((const unsigned*)in)[i] + args.addend;
}
