//===- CompileJob.cpp - Serializes the job of a compile worker ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CompileJob.h"

#include <cstring>

using namespace llvm;
using namespace bench;

namespace {
/// Encodes or decodes a job file. Both processes run the same executable, so
/// scalars are copied as bytes. JSON cannot hold paths that are not UTF-8.
class JobCodec {
public:
  explicit JobCodec(raw_ostream &output) : output(&output) {}
  explicit JobCodec(StringRef input) : input(input) {}

  void mapJob(CompileJob &job) {
    mapSize(job.tasks);
    for (CompileTask &task : job.tasks)
      mapTask(task);
    mapFields(job.mode, job.threadCount, job.streams, job.functionNames);
  }

  /// Maps every field. The structured bindings fail to compile if an options
  /// struct gains a field, so that a sweep cannot silently ignore an option.
  void mapTask(CompileTask &task) {
    auto &[frontend, inputs, schedule, instrument, target, useCache] =
        task.options;
    auto &[f0, f1, f2, f3, f4, f5, f6, f7, f8, sources] = frontend;
    mapFields(f0, f1, f2, f3, f4, f5, f6, f7, f8);
    auto &[i0, i1, i2, i3, i4, i5, i6, i7] = inputs;
    mapFields(i0, i1, i2, i3, i4, i5, i6, i7);
    auto &[s0, s1, s2, s3, s4, s5] = schedule;
    mapFields(s0, s1, s2, s3, s4, s5);
    auto &[n0, n1, n2, n3, n4, n5, n6, n7, n8, n9, n10, n11, n12, n13] =
        instrument;
    mapFields(n0, n1, n2, n3, n4, n5, n6, n7, n8, n9, n10, n11, n12, n13);
    auto &[t0, spec, t2, t3, t4, t5, t6, t7, t8, t9] = target;
    mapFields(t0, t2, t3, t4, t5, t6, t7, t8, t9);
    auto &[c0, c1, c2, c3] = spec;
    mapFields(c0, c1, c2, c3);
    mapFields(useCache, task.libraryPath, task.resultPath, task.logPath);
  }

private:
  void mapFields(auto &...fields) { (mapField(fields), ...); }

  void mapBytes(void *bytes, size_t size) {
    if (output) {
      output->write(static_cast<const char *>(bytes), size);
      return;
    }
    std::memcpy(bytes, input.begin(), std::min(size, input.size()));
    input = input.substr(size);
  }
  void mapSize(auto &container) {
    size_t size = container.size();
    mapField(size);
    container.resize(size);
  }

  template <typename T>
    requires std::is_scalar_v<T>
  void mapField(T &scalar) {
    mapBytes(&scalar, sizeof(scalar));
  }
  void mapField(std::string &text) {
    mapSize(text);
    mapBytes(text.data(), text.size());
  }
  void mapField(NodeSchedule &nodeSchedule) {
    auto &[selectors, scriptPath] = nodeSchedule;
    mapFields(selectors, scriptPath);
  }
  template <typename T> void mapField(std::vector<T> &list) {
    mapSize(list);
    for (T &element : list)
      mapField(element);
  }
  void mapField(std::map<std::string, std::string> &map) {
    std::vector<std::pair<std::string, std::string>> entries(map.begin(),
                                                             map.end());
    mapSize(entries);
    for (auto &[key, value] : entries)
      mapFields(key, value);
    map = {entries.begin(), entries.end()};
  }

  raw_ostream *output = nullptr;
  StringRef input;
};
} // namespace

std::string bench::encodeCompileJob(CompileJob job) {
  std::string bytes;
  raw_string_ostream os(bytes);
  JobCodec(os).mapJob(job);
  return bytes;
}

CompileJob bench::decodeCompileJob(StringRef bytes) {
  CompileJob job;
  JobCodec(bytes).mapJob(job);
  return job;
}
