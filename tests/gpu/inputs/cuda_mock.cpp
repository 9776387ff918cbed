// libcuda.so.1, as far as libraries and their tests use it.
#define VISIBLE_DEVICES "CUDA_VISIBLE_DEVICES"
#define ELF_MACHINE EM_CUDA
#include "mock.h"

namespace {
struct Rows {
  size_t x, y;
  int type;
  void *host, *device, *array;
  size_t pitch;
};
struct Copy {
  Rows from, to;
  size_t bytes, rows;
};
/// A context's handle is its device's number plus one.
thread_local intptr_t current = 0;
thread_local std::vector<intptr_t> pushedOver;
} // namespace

// clang-format off
extern "C" {
int cuInit(unsigned) { int count = 0; return countDevices(&count); }
int cuDeviceGetCount(int *count) { return countDevices(count); }
int cuDeviceGetName(char *name, int size, int) { std::strncpy(name, "a mock", size); return 0; }
int cuDeviceGetAttribute(int *value, int attribute, int) {
  return attribute == 88 ? give(value, settings.reachesAllMemory) : attribute == 39 ? give(value, 2048) : Invalid;
}
int cuGetErrorString(int code, const char **text) { return give(text, errorText(code)); }
int cuDevicePrimaryCtxRetain(intptr_t *context, int device) { return device < settings.devices ? give(context, device + 1) : Invalid; }
int cuCtxGetCurrent(intptr_t *context) { return give(context, current); }
int cuCtxSetCurrent(intptr_t context) { return give(&current, context); }
int cuCtxPushCurrent_v2(intptr_t context) { pushedOver.push_back(current); return give(&current, context); }
int cuCtxPopCurrent_v2(intptr_t *context) {
  *context = std::exchange(current, pushedOver.back());
  pushedOver.pop_back();
  return 0;
}
int cuCtxGetId(intptr_t context, unsigned long long *identity) { return give(identity, context); }
int cuCtxGetDevice(int *device) { return current ? give(device, current - 1) : Invalid; }
int cuPointerGetAttribute(void *value, int attribute, void *pointer) {
  std::scoped_lock lock(mutex);
  return attribute == 3 && isDevice(pointer) ? give(static_cast<void **>(value), pointer) : Invalid;
}
int cuModuleLoadData(void **module, const void *image) { return current ? loadModule(module, image) : Invalid; }
int cuModuleUnload(void *module) { return destroy<std::string>(module); }
int cuModuleGetFunction(void **function, void *module, const char *name) { return findFunction(function, module, name); }
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, void *, int, size_t) { return give(blocks, 4); }
int cuLaunchKernel(void *function, unsigned x, unsigned y, unsigned z, unsigned tx, unsigned ty, unsigned tz,
                   unsigned, void *stream, void **parameters, void **) {
  return launch(current - 1, function, x, y, z, tx * ty * tz, stream, parameters);
}
int cuMemAlloc_v2(void **memory, size_t bytes) { return allocate(memory, bytes); }
int cuMemFree_v2(void *memory) { return deallocate(memory); }
int cuMemGetInfo_v2(size_t *left, size_t *total) { return memoryLeft(left, total); }
int cuMemsetD8Async(void *memory, unsigned char byte, size_t bytes, void *stream) { return fill(memory, byte, bytes, stream); }
int cuMemcpyAsync(void *to, void *from, size_t bytes, void *stream) { return copyRows(to, bytes, from, bytes, bytes, 1, stream); }
int cuMemcpy2DAsync_v2(const Copy *c, void *stream) {
  return copyRows(c->to.device, c->to.pitch, c->from.device, c->from.pitch, c->bytes, c->rows, stream);
}
int cuStreamCreate(void **stream, unsigned) { return create<Stream>(stream); }
int cuStreamDestroy_v2(void *stream) { return destroy<Stream>(stream); }
int cuStreamSynchronize(void *stream) { return finish(stream); }
int cuStreamWaitEvent(void *stream, void *event, unsigned) { return awaitEvent(stream, event); }
int cuStreamIsCapturing(void *stream, int *capturing) { return give(capturing, streamOf(stream).graph != nullptr); }
int cuThreadExchangeStreamCaptureMode(int *mode) { std::swap(*mode, captureMode); return 0; }
int cuEventCreate(void **event, unsigned) { return create<Event>(event); }
int cuEventDestroy_v2(void *event) { return destroy<Event>(event); }
int cuEventRecord(void *event, void *stream) { return record(event, stream); }
int cuEventSynchronize(void *event) { return finishEvent(event); }
int cuEventElapsedTime(float *time, void *start, void *end) { return elapsed(time, start, end); }
int cuLaunchHostFunc(void *stream, void (*function)(void *), void *data) { return queue(stream, [=] { function(data); }); }
int cuStreamBeginCapture_v2(void *stream, int) { return beginCapture(stream); }
int cuStreamEndCapture(void *stream, void **graph) { return endCapture(stream, graph); }
int cuGraphInstantiateWithFlags(void **made, void *graph, unsigned long long) { return give(made, graph); }
int cuGraphLaunch(void *graph, void *stream) { return launchGraph(graph, stream); }
}
// clang-format on
