// A model of one metric alone.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "predict/load/forecaster.h"
#include "predict/load/parameter_reader.h"
#include "predict/load/samples.h"

namespace berth {

// Steps after the latest row, from 1 and rising.
using Leads = std::span<const std::size_t>;
// By quantile, then lead.
using QuantilePaths = std::vector<std::vector<double>>;

class MetricModel {
 public:
  virtual ~MetricModel() = default;

  virtual void fit(const Samples& /*samples*/) {}

  // Finite, and not below zero unless a sample is. Absent if no sample is known.
  std::optional<QuantilePaths> predict(const Samples& samples, Leads leads, std::span<const double> levels);

  virtual void save(std::vector<double>& /*parameters*/) const {}
  // A model that learns nothing has nothing to restore.
  virtual void restore(ParameterReader& parameters) { ParameterReader::require(parameters.done()); }
  virtual std::optional<ModelChoice> choice() const { return std::nullopt; }

 private:
  // The first and last samples are known, and there is a lead.
  virtual QuantilePaths extend(const Samples& samples, Leads leads, std::span<const double> levels) = 0;
};

using MakeMetricModel = std::unique_ptr<MetricModel> (*)(const ForecastSettings&);

}  // namespace berth
