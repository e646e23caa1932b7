//===- CheckReference.cpp - The expected outputs of a check ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Refinements are ordered by cost. First the reference runs on other inputs, to
// find each element's scale. Then the model is compiled with Monte Carlo
// arithmetic and sampled, to measure the rounding error: at first pooled over
// the elements, which needs two samples, and then that of each element.
//
//===----------------------------------------------------------------------===//

#include "CheckReference.h"

#include "bench/Comparison/CompareOutputs.h"

using namespace llvm;
using namespace bench;

/// Keeps the sample indices that refine a tolerance distinct from the plan's.
static constexpr uint32_t kSampleIndexStride = 100;
/// The number of samples that must agree for an output to count as exact.
static constexpr uint32_t kExactnessSampleCount = 4;
/// Wherever real rounding can change an integer output, some sample must change
/// it too, so the last samples for such an output have this larger amplitude.
static constexpr float kExtremeAmplitude = 4;

/// An optimized call of this many FLOPs takes about as long as compiling.
static constexpr double kExpensiveFlops = 2e8;
/// The input samples of a plan take as long as compiling if each call is
/// unoptimized and has this many FLOPs.
static constexpr double kExpensiveUnoptimizedFlops = 1e7;

CheckReference::CheckReference(CheckRunner &runner,
                               const CompiledVariant &reference,
                               const ToleranceVariants &variants,
                               const CheckPlan &plan,
                               std::vector<CallResult> results)
    : runner(runner), reference(reference), variants(variants), plan(plan),
      expectations(results.size()) {
  for (auto [index, expectation] : enumerate(expectations)) {
    expectation.call = std::move(results[index]);
    ToleranceOptions options = plan.tolerance;
    options.ignoresNonFinite =
        plan.calls[index].distribution > Distribution::Uniform;
    for (const Output &output : expectation.call.result.outputs)
      expectation.tolerances.emplace_back(output, options);
    expectation.isExact.resize(expectation.tolerances.size());
  }
}

Expected<std::vector<CallResult>> CheckReference::collectSamples(
    const CompiledVariant &variant, size_t callIndex, uint32_t count,
    function_ref<void(CheckCall &, uint32_t)> modify, bool sharesProcess) {
  // A call that depends on globals needs its predecessors, in a new process.
  bool hasState =
      any_of(getResult(callIndex).outputs, [](const Output &output) {
        return !output.global.empty() && output.isWritten;
      });
  std::vector<std::vector<CheckCall>> processes(hasState ? count : 1);
  for (uint32_t index = 0; index < count; ++index) {
    std::vector<CheckCall> &calls = processes[hasState ? index : 0];
    for (size_t step = hasState ? 0 : callIndex; step <= callIndex; ++step)
      modify(calls.emplace_back(plan.calls[step]), index);
  }

  std::vector<CallResult> samples;
  for (ArrayRef<CheckCall> calls : processes) {
    Expected<std::vector<CallResult>> results =
        runner.runReferenceCalls(variant, calls, sharesProcess);
    if (!results)
      return results.takeError();
    for (auto [index, result] : enumerate(*results))
      if (result.isOk() && (!hasState || index == callIndex))
        samples.push_back(std::move(result));
  }
  return samples;
}

Error CheckReference::addInputSamples(size_t callIndex, uint32_t firstSample,
                                      uint32_t count) {
  auto selectSample = [&](CheckCall &call, uint32_t index) {
    call.distribution = std::max(call.distribution, Distribution::Uniform);
    call.sampleIndex += (firstSample + index) * kSampleIndexStride;
    call.variesUserInputs = 1;
  };
  const CompiledVariant *source = &reference;
  if (CompiledVariant *optimized = variants.optimizedModel;
      optimized &&
      getResult(callIndex).flops.value_or(0) > kExpensiveUnoptimizedFlops) {
    if (Error error = runner.ensureCompiled(*optimized))
      return error;
    source = optimized->hasOutput() ? optimized : source;
  }
  Expected<std::vector<CallResult>> samples =
      collectSamples(*source, callIndex, count, selectSample);
  if (!samples)
    return samples.takeError();
  for (const CallResult &sample : *samples)
    for (OutputTolerance &tolerance : expectations[callIndex].tolerances)
      if (const Output *output =
              findOutput(sample.result, tolerance.getExpected()))
        tolerance.addSample(*output);
  return Error::success();
}

Error CheckReference::initializeRoundingErrors(size_t callIndex) {
  Expectation &expectation = expectations[callIndex];
  ArrayRef<Output> outputs = expectation.call.result.outputs;
  bool testsExactness =
      plan.calls[callIndex].distribution == Distribution::Ternary;
  expectation.isExact.assign(outputs.size(), testsExactness);
  expectation.roundingErrors.resize(outputs.size());
  // The first and the last sample are unperturbed. They are one sample once the
  // models are known to be deterministic. They share a process, so that they
  // differ if a model reads what an earlier call left in a temporary.
  uint32_t sampleCount = areModelsDeterministic ? 1 : 2;
  if (testsExactness)
    sampleCount = 2 + kExactnessSampleCount;
  areModelsDeterministic = true;
  auto perturbInexact = [&](CheckCall &perturbed, uint32_t index) {
    perturbed.roundingSeed = index;
    if (index > 0 && index + 1 < sampleCount)
      perturbed.roundingAmplitude = kInexactOnlyAmplitude;
  };

  for (CompiledVariant *model : variants.perturbedModels) {
    if (Error error = runner.ensureCompiled(*model))
      return error;
    std::vector<CallResult> samples;
    if (model->hasOutput())
      if (Error error = collectSamples(*model, callIndex, sampleCount,
                                       perturbInexact, /*sharesProcess=*/true)
                            .moveInto(samples))
        return error;
    bool isReferenceModel =
        model->options.frontend.model == reference.options.frontend.model;
    areModelsDeterministic &=
        samples.size() == sampleCount &&
        llvm::equal(samples.front().result.outputs,
                    samples.back().result.outputs,
                    [](const Output &first, const Output &last) {
                      return first.data == last.data;
                    });
    for (auto [index, expected] : enumerate(outputs)) {
      RoundingError &error = expectation.roundingErrors[index].emplace_back();
      if (samples.size() < sampleCount)
        continue;
      // A model that reads undefined memory varies for another reason than
      // rounding, and must not widen its own tolerance.
      const Output *unperturbed = findOutput(samples.front().result, expected);
      if (!unperturbed ||
          findOutput(samples.back().result, expected)->data !=
              unperturbed->data ||
          (!isReferenceModel &&
           unperturbed->nonFiniteCount > expected.nonFiniteCount))
        continue;
      error = RoundingError(*unperturbed);
      // The reference's own deviation from its model is rounding too.
      if (isReferenceModel)
        error.addExtremeSample(expected);
      for (const CallResult &perturbed : samples)
        if (findOutput(perturbed.result, expected)->data != unperturbed->data)
          expectation.isExact[index] = false;
    }
  }
  return Error::success();
}

Error CheckReference::addRoundingSamples(size_t callIndex, uint32_t firstSeed,
                                         uint32_t count, float amplitude) {
  Expectation &expectation = expectations[callIndex];
  auto perturb = [&](CheckCall &perturbed, uint32_t index) {
    perturbed.roundingSeed = firstSeed + index;
    perturbed.roundingAmplitude = amplitude;
  };
  for (auto [modelIndex, model] : enumerate(variants.perturbedModels)) {
    if (!model->hasOutput())
      continue;
    Expected<std::vector<CallResult>> samples =
        collectSamples(*model, callIndex, count, perturb);
    if (!samples)
      return samples.takeError();
    for (auto [expected, errors] :
         zip(expectation.call.result.outputs, expectation.roundingErrors)) {
      for (const CallResult &perturbed : *samples) {
        const Output *output = findOutput(perturbed.result, expected);
        if (output && amplitude == 1)
          errors[modelIndex].addSample(*output);
        else if (output)
          errors[modelIndex].addExtremeSample(*output);
      }
    }
  }
  return Error::success();
}

Error CheckReference::applyRefinement(size_t callIndex, Refinement refinement) {
  bool isExpensiveCall =
      getResult(callIndex).flops.value_or(0) > kExpensiveFlops;
  switch (refinement) {
  case Refinement::FewInputs:
    return addInputSamples(callIndex, 1, 2);
  case Refinement::MoreInputs:
    return addInputSamples(callIndex, 3, 6);
  case Refinement::PooledRounding:
    hasMeasuredRounding = true;
    if (Error error = initializeRoundingErrors(callIndex))
      return error;
    return addRoundingSamples(callIndex, 1, 2, 1);
  case Refinement::FewRoundings:
    return addRoundingSamples(callIndex, 3, 2, 1);
  case Refinement::MoreRoundings:
    return addRoundingSamples(callIndex, 5, isExpensiveCall ? 4 : 8, 1);
  case Refinement::ManyRoundings:
    return isExpensiveCall ? Error::success()
                           : addRoundingSamples(callIndex, 13, 20, 1);
  case Refinement::ExtremeRoundings:
    return addRoundingSamples(callIndex, 33, isExpensiveCall ? 8 : 16,
                              kExtremeAmplitude);
  }
  llvm_unreachable("unknown refinement");
}

Expected<bool> CheckReference::refineTolerances(size_t callIndex,
                                                bool hasIntegerMismatch) {
  Expectation &expectation = expectations[callIndex];
  std::vector<Refinement> &applied = expectation.refinements;
  using enum Refinement;
  std::vector<Refinement> order{FewInputs,    MoreInputs,    PooledRounding,
                                FewRoundings, MoreRoundings, ManyRoundings};
  if (hasIntegerMismatch)
    order.push_back(ExtremeRoundings);
  // If other inputs did not explain one call's differences, they rarely explain
  // those of the next call.
  if (hasMeasuredRounding &&
      plan.calls[callIndex].distribution != Distribution::Ternary)
    order.insert(order.begin(), PooledRounding);
  auto next = find_if(order, [&](Refinement refinement) {
    return !is_contained(applied, refinement);
  });
  if (plan.tolerance.rtol || plan.precision == 0 || next == order.end())
    return false;
  if (Error error = applyRefinement(callIndex, *next))
    return error;
  applied.push_back(*next);
  for (auto [index, errors] : enumerate(expectation.roundingErrors))
    if (!expectation.isExact[index])
      expectation.tolerances[index].setRoundingErrors(
          errors, /*isPooled=*/!is_contained(applied, FewRoundings));
  return true;
}

Expected<std::vector<Mismatch>>
CheckReference::findMismatches(size_t callIndex, const Result &actual) {
  while (true) {
    std::vector<Mismatch> mismatches;
    bool hasIntegerMismatch = false;
    bool isConclusive = false;
    for (auto [index, tolerance] :
         enumerate(expectations[callIndex].tolerances)) {
      const Output *output = findOutput(actual, tolerance.getExpected());
      std::optional<Mismatch> mismatch =
          output ? findMismatch(*output, tolerance) : std::nullopt;
      if (!mismatch)
        continue;
      hasIntegerMismatch |= !output->element.isFloat();
      // A mismatch of shapes has no tolerance.
      isConclusive |=
          mismatch->tolerance.empty() || expectations[callIndex].isExact[index];
      mismatches.push_back(std::move(*mismatch));
    }
    if (mismatches.empty())
      return mismatches;
    Expected<bool> isRefined =
        isConclusive ? false : refineTolerances(callIndex, hasIntegerMismatch);
    if (!isRefined)
      return isRefined.takeError();
    if (!*isRefined)
      return mismatches;
  }
}
