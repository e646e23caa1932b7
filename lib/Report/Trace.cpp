//===- Trace.cpp - Chrome's trace events, for Perfetto --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A blob has no time stamps, so the medians of the nodes are laid end to end,
// beside that of the function. Consecutive nodes of a layer nest in its slice.
//
//===----------------------------------------------------------------------===//

#include "JsonSuite.h"
#include "NodeGroups.h"
#include "Printers.h"
#include "Verdicts.h"
#include "bench/Metadata/LayerPath.h"

#include <algorithm>
#include <cmath>

using namespace llvm;
using namespace bench;

/// Returns the smallest double that is not below `nanoseconds` / 1000. Perfetto
/// multiplies by 1000 and truncates, so the nearest one may lose a nanosecond.
static double toMicroseconds(double nanoseconds) {
  double microseconds = nanoseconds / 1e3;
  return std::fma(microseconds, 1e3, -nanoseconds) < 0
             ? std::nextafter(microseconds, INFINITY)
             : microseconds;
}

namespace {
/// The end of the last slice on a track.
struct TrackEnd {
  double nanoseconds = 0;
  /// This is the sum `ts + dur`, as a reader computes it in floating
  /// point.
  double microseconds = 0;
};

/// A slice of a node, or of a group of consecutive nodes.
struct TraceSlice {
  std::string name;
  double startMicroseconds = 0, durationMicroseconds = 0;
  json::Object arguments;
};

/// Lays slices end to end, within slices for the groups that contain them.
class TraceTrack {
public:
  /// Ends the open groups that are not in `path`, and starts the others.
  void enterGroups(ArrayRef<std::string> path) {
    size_t depth = 0;
    while (depth < std::min(path.size(), openGroups.size()) &&
           slices[openGroups[depth].sliceIndex].name == path[depth])
      ++depth;
    while (openGroups.size() > depth) {
      OpenGroup group = openGroups.pop_back_val();
      TraceSlice &slice = slices[group.sliceIndex];
      slice.durationMicroseconds =
          toMicroseconds(end.nanoseconds - group.startNanoseconds);
      // Rounding must not make a group end before its last slice.
      while (slice.startMicroseconds + slice.durationMicroseconds <
             end.microseconds)
        slice.durationMicroseconds +=
            std::nextafter(end.microseconds, INFINITY) - end.microseconds;
      end.microseconds = slice.startMicroseconds + slice.durationMicroseconds;
    }
    for (const std::string &name : path.drop_front(depth)) {
      openGroups.push_back({slices.size(), end.nanoseconds});
      slices.push_back({name, getNextStart(), 0, {}});
    }
  }

  void appendSlice(StringRef name, double seconds, json::Object arguments) {
    // Round to whole nanoseconds, so that adjacent slices cannot overlap.
    double nanoseconds = std::round(seconds * 1e9);
    const TraceSlice &slice = slices.emplace_back(
        TraceSlice{name.str(), getNextStart(), toMicroseconds(nanoseconds),
                   std::move(arguments)});
    end = {end.nanoseconds + nanoseconds,
           slice.startMicroseconds + slice.durationMicroseconds};
  }

  /// A group precedes the slices that it contains.
  std::vector<TraceSlice> slices;

private:
  struct OpenGroup {
    size_t sliceIndex;
    double startNanoseconds;
  };

  double getNextStart() const {
    return std::max(toMicroseconds(end.nanoseconds), end.microseconds);
  }

  SmallVector<OpenGroup> openGroups;
  TrackEnd end;
};
} // namespace

/// Returns the names of the nested groups that contain `node`, outermost first.
static std::vector<std::string> getGroupPath(const Node &node,
                                             Grouping grouping) {
  if (grouping.key != Grouping::Layer)
    return {grouping.getGroupName(node)};
  SmallVector<StringRef> prefixes = getLayerPrefixes(node.layer);
  prefixes.truncate(std::min(prefixes.size(), grouping.depth));
  return {prefixes.begin(), prefixes.end()};
}

static void printResultEvents(json::OStream &json,
                              const AnalyzedResults &results, size_t index,
                              Grouping grouping) {
  const Result &result = results.results[index];
  auto printEvent = [&](StringRef phase, StringRef name, int track,
                        json::Object fields) {
    fields["ph"] = phase.str();
    fields["name"] = name.str();
    fields["pid"] = index + 1;
    // Perfetto requires a track's number to be unique among all processes.
    fields["tid"] = results.results.size() + (2 * index) + track;
    json.value(std::move(fields));
  };
  auto printLabel = [&](StringRef eventName, int track,
                        const std::string &name) {
    printEvent("M", eventName, track,
               json::Object{{"args", json::Object{{"name", name}}}});
  };
  auto printSlices = [&](int trackIndex, const TraceTrack &track) {
    for (const TraceSlice &slice : track.slices)
      printEvent("X", slice.name, trackIndex,
                 json::Object{{"ts", slice.startMicroseconds},
                              {"dur", slice.durationMicroseconds},
                              {"args", json::Object(slice.arguments)}});
  };
  printLabel("process_name", 1,
             "@" + result.function + describeSubject(results, index) +
                 (result.machine.isSimulated ? ", simulated" : "") +
                 (result.getStatus() == Status::Ok
                      ? ""
                      : ": " + describeStopReason(result)));
  if (!result.time.median)
    return;
  printLabel("thread_name", 1, "median call");
  TraceTrack functionTrack;
  functionTrack.appendSlice(
      result.function, *result.time.median,
      json::Object{{"samples", result.time.samples.size()},
                   {"interference", result.getInterference()},
                   {"unattributed", result.getUnattributed()}});
  printSlices(1, functionTrack);

  std::vector<const Node *> nodes = result.getTimedNodes();
  result.sortByExecutionOrder(nodes);
  if (!nodes.empty())
    printLabel("thread_name", 2, "medians of the nodes");
  TraceTrack nodeTrack;
  for (const Node *node : nodes) {
    nodeTrack.enterGroups(getGroupPath(*node, grouping));
    nodeTrack.appendSlice(
        node->name, *node->time.median,
        json::Object{{"id", node->id},
                     {"location", node->location},
                     {"shapes", node->shapes},
                     {"calls", node->callCount},
                     {"flops", node->roofline.flops},
                     {"bytes", node->roofline.bytes},
                     {"roofline", node->roofline.peakFraction}});
  }
  nodeTrack.enterGroups({});
  if (double interference = result.getInterference().value_or(0);
      interference > 0)
    nodeTrack.appendSlice("interference", interference, {});
  printSlices(2, nodeTrack);
}

void bench::printTrace(const AnalyzedResults &results,
                       const TableOptions &options, raw_ostream &os) {
  Grouping grouping =
      Grouping::parse(options.groupBy).value_or(Grouping{Grouping::Layer});
  json::OStream json(os);
  json.object([&] {
    json.attribute("displayTimeUnit", "ns");
    json.attributeArray("traceEvents", [&] {
      for (size_t index = 0; index < results.results.size(); ++index)
        printResultEvents(json, results, index, grouping);
    });
    if (isSuite(results))
      json.attributeObject("metadata",
                           [&] { printSuiteSummary(json, results); });
  });
  os << '\n';
}
