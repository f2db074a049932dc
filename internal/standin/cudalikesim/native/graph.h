// Stream capture, and the graphs that it makes.
#pragma once

#include "worker.h"

namespace sim {

constexpr int kCaptureRelaxed = 2;

STANDIN_EXPORT Result NAMED(cuStreamBeginCapture_v2, hipStreamBeginCapture)(Handle handle, int mode) {
  ENTER(kContext);
  const auto stream = call.stream(handle);
  if (mode != kCaptureRelaxed) call.violate(ERROR_NOT_SUPPORTED, "only relaxed capture is modelled");
  if (!call.failed() && (handle <= kLegacyStream || stream->capture)) {
    call.violate(ERROR_INVALID_VALUE, "the stream cannot start a capture");
  }
  if (call.failed()) return call.result;
  stream->capture = std::make_unique<Graph>();
  stream->capture->context = call.context;
  return SUCCESS;
}

STANDIN_EXPORT Result NAMED(cuStreamEndCapture, hipStreamEndCapture)(Handle handle, Handle* graph) {
  ENTER(kContext);
  const auto stream = call.stream(handle);
  if (!call.failed() && !stream->capture) call.violate(ERROR_INVALID_VALUE, "the stream is not capturing");
  if (call.failed()) return call.result;
  state.graphs[*graph = state.newHandle()] = std::move(*stream->capture);
  stream->capture.reset();
  return SUCCESS;
}

inline Graph* findGraph(Call& call, Handle handle, bool executable) {
  Graph* graph = call.find(state.graphs, handle, "graph");
  if (graph != nullptr && graph->executable != executable) {
    call.violate(ERROR_INVALID_HANDLE, "%#zx is the wrong kind of graph", handle);
  }
  return call.failed() ? nullptr : graph;
}

STANDIN_EXPORT Result NAMED(cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags)(Handle* executable, Handle handle, unsigned long long flags) {
  ENTER(kContext);
  const Graph* graph = findGraph(call, handle, false);
  if (flags != 0) call.violate(ERROR_NOT_SUPPORTED, "flags %#llx are not modelled", flags);
  if (call.failed()) return call.result;
  (state.graphs[*executable = state.newHandle()] = *graph).executable = true;
  return SUCCESS;
}

STANDIN_EXPORT Result NAMED(cuGraphLaunch, hipGraphLaunch)(Handle handle, Handle streamHandle) {
  ENTER(kContext);
  Graph* graph = findGraph(call, handle, true);
  const auto stream = call.stream(streamHandle);
  if (call.failed()) return call.result;
  for (Operation operation : graph->operations) {
    operation.uses.push_back(graph);
    enqueue(stream, std::move(operation));
  }
  return SUCCESS;
}

inline Result destroyGraph(Call& call, Handle handle, bool executable) {
  if (const Graph* graph = findGraph(call, handle, executable)) {
    requireUnused(call, *graph, "graph");
    state.graphs.erase(handle);
  }
  return call.result;
}

STANDIN_EXPORT Result NAMED(cuGraphDestroy, hipGraphDestroy)(Handle handle) {
  ENTER(kContext);
  return destroyGraph(call, handle, false);
}

STANDIN_EXPORT Result NAMED(cuGraphExecDestroy, hipGraphExecDestroy)(Handle handle) {
  ENTER(kContext);
  return destroyGraph(call, handle, true);
}

}  // namespace sim
