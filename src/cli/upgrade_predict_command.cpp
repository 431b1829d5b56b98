#include "base/phrases.h"
#include "cli/upgrade_command.h"
#include "cli/value_parsers.h"
#include "config/upgrade_config.h"
#include "report/upgrade/durations.h"

namespace berth {
namespace {

ExitStatus predict(const Arguments& args, Console& console) {
  DurationPredictions predictions;
  DurationSettings& settings = predictions.settings;
  settings.slo = read_slo(args, settings.slo);
  if (const auto name = args.choice("--method", duration_method_names()))
    settings.method = duration_method(*name);
  const Millis worst_case_ms = args.parsed("--worst-case", parse_length).value_or(kHour);

  std::vector<std::string> warnings;
  const DurationHistory history = read_duration_history(args.required("--history"), warnings);
  predictions.requests = read_duration_requests(args.required("REQUESTS.csv"), history, warnings);
  console.warn_all(warnings);

  const DurationModel model =
      console.during("Learning", [&] { return learn_durations(history, settings, kNever); });
  predictions.types = model.summaries();
  for (const DurationRequests::Row& request : predictions.requests.rows) {
    predictions.estimates.push_back(model.estimate(request.type, request.features, worst_case_ms));
    // It is not reported, and would be most of the memory.
    predictions.estimates.back().spread.reset();
  }
  console.out << (args.has("--json") ? predictions_json(predictions)
                                     : predictions_csv(predictions, console.out_is_terminal))
              << std::flush;
  console.err << prediction_notes(predictions);
  return ExitStatus::kDone;
}

}  // namespace

Command upgrade_predict_command() {
  return {
      .name = "predict",
      .summary = "Predict how long upgrades will take, from a history of them",
      .footer =
          "The history has start, type and duration_s, and any other column is a feature. The "
          "requests are printed again with predicted_s added.",
      .examples = {"berth upgrade predict --history history.csv requests.csv > predicted.csv",
                   "berth upgrade predict --history history.csv requests.csv --slo 99% --json"},
      .positionals = {{.name = "REQUESTS.csv",
                       .help = "The upgrades to predict, or - for standard input",
                       .required = true}},
      .options = {{.name = "--history", .value = "FILE", .help = "Past upgrades", .required = true},
                  {.name = "--slo", .value = "SHARE", .help = "How many should end in time (default: 95%)"},
                  {.name = "--worst-case",
                   .value = "DURATION",
                   .help = "For a type with too little history (default: 1h)"},
                  {.name = "--method",
                   .value = "NAME",
                   .help = list_text(duration_method_names(), "or") + " (default: berth)",
                   .alias = "--policy",
                   .choices = duration_method_names()},
                  {.name = "--json", .help = "Print one JSON document instead of CSV"}},
      .run = predict};
}

}  // namespace berth
