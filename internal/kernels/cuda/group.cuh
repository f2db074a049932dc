// What every kernel written in CUDA C needs. Here and in the headers beside this
// one, each instruction has a host model, which runs where __CUDA_ARCH__ is undefined.

#define INLINE __device__ __forceinline__

// Returns the group's position in the whole grid, which may take several launches.
INLINE uint4 groupIndex(const Args& args) {
  return make_uint4(args.firstGroup[0] + blockIdx.x, args.firstGroup[1] + blockIdx.y, args.firstGroup[2] + blockIdx.z, 0);
}

// Returns the T at a byte offset in the group's dynamic shared memory.
template <class T>
INLINE T& sharedAt(u32 offset) {
#ifdef __CUDA_ARCH__
  extern __shared__ __align__(128) char dynamicShared[];
#else
  char* dynamicShared = standin::dynamic_shared<char>();
  if (offset + sizeof(T) > SHARED_BYTES) standin::fail(standin::kIllegalAddress, "an access past shared memory");
  if (offset % alignof(T) != 0) standin::fail(standin::kMisalignedAddress, "a misaligned access to shared memory");
#endif
  return *reinterpret_cast<T*>(dynamicShared + offset);
}

#ifdef __CUDA_ARCH__
INLINE u32 sharedAddress(u32 offset) { return u32(__cvta_generic_to_shared(&sharedAt<char>(0))) + offset; }
#endif

// Is strided.Walk's Locate: sets the positions of a step, and returns its index along the innermost axis.
template <class Walk, int operands>
INLINE u32 locate(const Walk& walk, u32 index, i64 (&at)[operands]) {
  u32 inner = 0;
#pragma unroll
  for (int i = 0; i < operands; i++) at[i] = walk.Origin[i];
#pragma unroll 1
  for (int axis = 0; axis < walk.rank; axis++) {
    u32 along = index;
    if (axis < walk.rank - 1) {
      const u32 size = u32(walk.axes[axis].size.Value);
      index /= size;
      along -= index * size;
    }
    if (axis == 0) inner = along;
#pragma unroll
    for (int i = 0; i < operands; i++) at[i] += along * walk.axes[axis].strides[i];
  }
  return inner;
}
