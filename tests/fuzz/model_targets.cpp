// Saved models, which are restored and then used. Their lists of numbers are long, so an input
// writes them as words, where "0.5*200" stands for 200 of 0.5.
#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "decide/scale/scaler.h"
#include "formats/numbers.h"
#include "formats/scale_model_file.h"
#include "fuzz/target.h"
#include "predict/lifetime/saved_model.h"
#include "predict/load/forecaster.h"

namespace berth::fuzz {
namespace {

std::vector<double> numbers_in(std::string_view text) {
  constexpr double kMostNumbers = 100'000;
  std::vector<double> numbers;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    const std::size_t star = word.find('*');
    const double count = star == std::string::npos ? 1 : plain_number(word.substr(star + 1)).value_or(0);
    const double room = kMostNumbers - static_cast<double>(numbers.size());
    numbers.insert(numbers.end(), static_cast<std::size_t>(std::clamp(count, 0.0, room)),
                   plain_number(word.substr(0, star)).value_or(0));
  }
  return numbers;
}

Series wave() {
  Series series{.step_ms = kMinute, .metrics = {{}}};
  for (int row = 0; row < 48; ++row) series.metrics.front().push_back(100 + 30 * std::sin(row / 2.0));
  return series;
}

// The first line names the model.
bool check_forecaster(std::string_view input) {
  const auto forecaster = accepted([&] {
    auto restored = make_forecaster(take_line(input), {.horizon_ms = 4 * kMinute});
    restored->restore(numbers_in(input));
    return restored;
  });
  if (forecaster) (*forecaster)->predict(wave(), 4, std::array{0.5, 0.9});
  return forecaster.has_value();
}

bool check_lifetimes(std::string_view input) {
  const std::vector<double> numbers = numbers_in(input);
  ParameterReader reader(numbers);
  const auto model = accepted([&] { return restore_lifetime_model(reader, 1); });
  if (!model) return false;
  const std::vector<Trait> traits(1);
  for (const std::size_t age_step : {0, 3})
    model->answer({.size = {kCpu, kGib}, .traits = traits, .tenant_trait = 0, .age_step = age_step});
  std::vector<double> once;
  save_lifetime_model(*model, once);
  ParameterReader again(once);
  std::vector<double> twice;
  save_lifetime_model(restore_lifetime_model(again, 1), twice);
  ensure(once == twice, "a lifetime model reads back");
  return true;
}

// The first line is the model's numbers, and the rest is a model file that lacks them.
bool check_scaler(std::string_view input) {
  const std::vector<double> model = numbers_in(take_line(input));
  auto saved = accepted([&] { return read_scale_model(write_scratch("model.json", input)); });
  if (!saved) return false;
  write_scale_model(scratch() / "again.json", *saved);
  const SavedScaler again = read_scale_model(scratch() / "again.json");
  ensure(again.state == saved->state && again.model == saved->model && again.queries == saved->queries,
         "a model file reads back");

  saved->model = model;
  const ScaleSettings settings{.metrics = {{.name = "load", .capacity = 20}}, .max_replicas = 50};
  auto scaler = accepted([&] {
    Scaler restored(saved->policy, settings);
    restored.restore(*saved);
    return restored;
  });
  if (!scaler) return false;
  const Series past = wave();
  scaler->remember(past);
  for (std::size_t row = past.rows(); row < past.rows() + 3; ++row) {
    const int replicas =
        scaler->decide({.time = past.time_of(row), .samples = {{100, SampleState::kFresh}}}).replicas;
    ensure(replicas >= settings.min_replicas && replicas <= settings.max_replicas, "a decision is in bounds");
  }
  return true;
}

}  // namespace

std::vector<Target> model_targets() {
  return {{"forecaster", check_forecaster}, {"lifetimes", check_lifetimes}, {"scaler", check_scaler}};
}

}  // namespace berth::fuzz
