// Reads each kind of argument by its Go name.
KERNEL {
  if (threadIdx.x != 0) return;
  i64* out = (i64*)values;
  const i64 read[] = {
      args.valuesLen, args.flag, args.given.Small.Byte, args.given.Halves[2], args.given.Wide,
      i64(args.given.Real), args.given.Pairs[1].Short, args.last, args.totalGroups[0], ANSWER, SHARED_BYTES,
  };
  for (int i = 0; i < 11; i++) out[i] = read[i];
}
