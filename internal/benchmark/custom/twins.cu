KERNEL {
  f32* __restrict__ out = (f32*)dst;
  const f32* __restrict__ in = (const f32*)src;
  i64 i = (i64(args.firstGroup[0]) + blockIdx.x) * 256 + threadIdx.x, end = args.dstLen - 1;
  if (i > end) return;
#ifdef SCALE
  out[i] = args.a * in[i] + 1;
#else
  f32 near = in[i < 1 ? 0 : i - 1] + in[i + 1 > end ? end : i + 1];
  f32 far = in[i < 2 ? 0 : i - 2] + in[i + 2 > end ? end : i + 2];
  f32 x = (6 * in[i] + 4 * near + far) / 16;
  out[i] = ((args.a * x + 1) * x + args.a) * x + 1;
#endif
}
