// A stand-in for cuBLASLt's float32 product, on the CUDA stand-in's memory.
#define EXPORT extern "C" __attribute__((visibility("default"))) int

struct Desc { int transposed[2]; };
struct Layout { long rows, columns, columnStride, batch, batchStride; };
enum { kBlockingSync = 1, kInvalidValue = 7, kNotSupported = 15 };

// The driver's functions on events, which fail unless a context is current.
static struct Events {
  int (*create)(void** event, unsigned flags);
  int (*record)(void* event, void* stream);
  int (*synchronize)(void* event);
  int (*destroy)(void* event);
} events;

static bool drain(void* stream) {
  void* event;
  return !(events.create(&event, kBlockingSync) || events.record(event, stream) || events.synchronize(event) || events.destroy(event));
}

EXPORT attach(const Events* driver) { return events = *driver, 0; }
EXPORT cublasLtCreate(void** handle) { return *handle = handle, 0; }
EXPORT cublasLtMatmulDescCreate(Desc** desc, int, int) { return *desc = new Desc{}, 0; }
EXPORT cublasLtMatmulDescDestroy(Desc* desc) { return delete desc, 0; }
EXPORT cublasLtMatrixLayoutDestroy(Layout* layout) { return delete layout, 0; }

EXPORT cublasLtMatmulDescSetAttribute(Desc* desc, int attribute, const int* value, long size) {
  if ((attribute != 3 && attribute != 4) || size != 4) return kInvalidValue;
  return desc->transposed[attribute - 3] = *value, 0;
}

EXPORT cublasLtMatrixLayoutCreate(Layout** layout, int type, long rows, long columns, long columnStride) {
  if (type != 0) return kNotSupported;
  if (columnStride < rows) return kInvalidValue;
  return *layout = new Layout{rows, columns, columnStride, 1, 0}, 0;
}

EXPORT cublasLtMatrixLayoutSetAttribute(Layout* layout, int attribute, const void* value, long size) {
  if (attribute == 5 && size == 4) return layout->batch = *static_cast<const int*>(value), 0;
  if (attribute == 6 && size == 8) return layout->batchStride = *static_cast<const long*>(value), 0;
  return kInvalidValue;
}

EXPORT cublasLtMatmul(void*, Desc* desc, const float* alpha, const float* a, Layout* inA, const float* b, Layout* inB, const float* beta,
                      const float*, Layout*, float* d, Layout* inD, const void*, void*, long, void* stream) {
  if (*beta != 0 || !drain(stream)) return kInvalidValue;
  const auto at = [](Layout* in, bool transposed, long batch, long row, long column) {
    return batch * in->batchStride + (transposed ? column + row * in->columnStride : row + column * in->columnStride);
  };
  for (long batch = 0; batch < inD->batch; batch++) {
    for (long i = 0; i < inD->rows * inD->columns; i++) {
      const long row = i % inD->rows, column = i / inD->rows;
      double sum = 0;
      for (long k = 0; k < (desc->transposed[0] ? inA->rows : inA->columns); k++) {
        sum += a[at(inA, desc->transposed[0], batch, row, k)] * b[at(inB, desc->transposed[1], batch, k, column)];
      }
      d[at(inD, false, batch, row, column)] = *alpha * sum;
    }
  }
  return 0;
}
