// libamdhip64.so, as far as libraries and their tests use it. It is written against HIP's own
// header, so its signatures and numbers are the real ones. Where ROCm's releases differ, it takes
// the behaviour that asks most of a library.
#define __HIP_PLATFORM_AMD__ // NOLINT
#include <hip/hip_runtime_api.h>

#undef __device__
#undef __global__
#undef __launch_bounds__
#define VISIBLE_DEVICES "HIP_VISIBLE_DEVICES"
#define ELF_MACHINE EM_AMDGPU
#include "mock.h"

#include <fstream>
#include <sstream>

static_assert(int{hipErrorOutOfMemory} == OutOfMemory && int{hipErrorNoDevice} == NoDevice &&
              int{hipErrorNoBinaryForGpu} == NoBinary && hipStreamCaptureModeRelaxed == 2 &&
              hipStreamCaptureStatusNone == 0 && HIP_POINTER_ATTRIBUTE_HOST_POINTER == 4);

static thread_local int current = 0;

/// From ROCm 7, an error stays until it is fetched.
static thread_local hipError_t lastError = hipSuccess;

static hipError_t as(int code) {
  if (code != 0)
    lastError = static_cast<hipError_t>(code);
  return static_cast<hipError_t>(code);
}

/// Up to ROCm 5.6, with XNACK, all unknown memory lies in one device allocation of the largest
/// size.
static int describePointer(void *value, hipPointer_attribute attribute, void *pointer) {
  std::scoped_lock lock(mutex);
  bool isOwn = isDevice(pointer);
  bool isKnown = isOwn || settings.reachesAllMemory;
  if (attribute == HIP_POINTER_ATTRIBUTE_RANGE_SIZE) {
    auto after = allocations.upper_bound(static_cast<char *>(pointer));
    *static_cast<uint32_t *>(value) = isOwn ? std::prev(after)->second : isKnown ? UINT32_MAX : 0;
    return isKnown ? 0 : Invalid;
  }
  bool hasPointer = isKnown && attribute == HIP_POINTER_ATTRIBUTE_DEVICE_POINTER;
  *static_cast<void **>(value) = hasPointer ? pointer : nullptr;
  return hasPointer ? 0 : Invalid;
}

/// If an image lies in a mapped file, the runtime opens that file, by its path up to the first
/// space.
static bool canReopen(const void *image) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    uintptr_t begin = 0, end = 0, inode = 0, address = reinterpret_cast<uintptr_t>(image);
    char dash = 0;
    std::string other, path;
    std::istringstream(line) >> std::hex >> begin >> dash >> end >> other >> other >> other >>
        std::dec >> inode >> path;
    if (address >= begin && address < end)
      return inode == 0 || std::ifstream(path).is_open();
  }
  return true;
}

template <typename Handle>
static void **raw(Handle *handle) {
  return reinterpret_cast<void **>(handle);
}

// clang-format off
extern "C" {
hipError_t hipInit(unsigned) { return hipSuccess; }
hipError_t hipGetDeviceCount(int *count) { return as(countDevices(count)); }
hipError_t hipDeviceGetName(char *name, int size, hipDevice_t) { std::strncpy(name, "a mock", size); return hipSuccess; }
hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int) {
  return as(attribute == hipDeviceAttributePageableMemoryAccess ? give(value, settings.reachesAllMemory)
            : attribute == hipDeviceAttributeMaxThreadsPerMultiProcessor ? give(value, 2048) : Invalid);
}
const char *hipGetErrorString(hipError_t code) { return errorText(code); }
hipError_t hipGetDevice(int *device) { return as(give(device, current)); }
hipError_t hipSetDevice(int device) { return as(device < settings.devices ? give(&current, device) : Invalid); }
hipError_t hipGetLastError() { return std::exchange(lastError, hipSuccess); }
hipError_t hipPointerGetAttribute(void *value, hipPointer_attribute attribute, void *pointer) {
  return as(describePointer(value, attribute, pointer));
}
hipError_t hipDrvPointerGetAttributes(unsigned count, hipPointer_attribute *attributes, void **values, void *pointer) {
  for (unsigned i = 0; i < count; ++i)
    describePointer(values[i], attributes[i], pointer);
  return hipSuccess;
}
hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  return as(canReopen(image) ? loadModule(raw(module), image) : hipErrorFileNotFound);
}
hipError_t hipModuleUnload(hipModule_t module) { return as(destroy<std::string>(module)); }
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  return as(findFunction(raw(function), module, name));
}
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t, int, size_t) { return as(give(blocks, 4)); }
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned x, unsigned y, unsigned z, unsigned tx, unsigned ty,
                                 unsigned tz, unsigned, hipStream_t stream, void **parameters, void **) {
  return as(launch(current, function, x, y, z, tx * ty * tz, stream, parameters));
}
hipError_t hipMalloc(void **memory, size_t bytes) { return as(allocate(memory, bytes)); }
hipError_t hipFree(void *memory) { return as(deallocate(memory)); }
hipError_t hipMemGetInfo(size_t *left, size_t *total) { return as(memoryLeft(left, total)); }
hipError_t hipMemsetD8Async(void *memory, unsigned char byte, size_t bytes, hipStream_t stream) {
  return as(fill(memory, byte, bytes, stream));
}
hipError_t hipMemcpy2DAsync(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t bytes, size_t rows,
                            hipMemcpyKind kind, hipStream_t stream) {
  return as(kind == hipMemcpyDefault ? copyRows(to, toPitch, from, fromPitch, bytes, rows, stream) : Invalid);
}
hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  return as(flags == hipStreamNonBlocking ? create<Stream>(raw(stream)) : Invalid);
}
hipError_t hipStreamDestroy(hipStream_t stream) { return as(destroy<Stream>(stream)); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return as(finish(stream)); }
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned) { return as(awaitEvent(stream, event)); }
hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
  return as(give(status, streamOf(stream).graph ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone));
}
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
  return as(give(mode, static_cast<hipStreamCaptureMode>(std::exchange(captureMode, *mode))));
}
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
  return as(flags == hipEventDefault || flags == hipEventDisableTiming ? create<Event>(raw(event)) : Invalid);
}
hipError_t hipEventDestroy(hipEvent_t event) { return as(destroy<Event>(event)); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) { return as(record(event, stream)); }
hipError_t hipEventSynchronize(hipEvent_t event) { return as(finishEvent(event)); }
hipError_t hipEventElapsedTime(float *time, hipEvent_t start, hipEvent_t end) { return as(elapsed(time, start, end)); }
hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *data) { return as(queue(stream, [=] { function(data); })); }
hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode) { return as(beginCapture(stream)); }
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph) { return as(endCapture(stream, raw(graph))); }
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *made, hipGraph_t graph, unsigned long long) { return as(give(raw(made), graph)); }
hipError_t hipGraphLaunch(hipGraphExec_t graph, hipStream_t stream) { return as(launchGraph(graph, stream)); }
}
// clang-format on
