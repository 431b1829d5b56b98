#include "cli/weights_option.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/numbers.h"
#include "formats/text.h"
#include "formats/values.h"

namespace berth {

Option weights_option() {
  return {.name = "--weights",
          .value = "TERM=N",
          .help = "Weights for the berth policy's terms (default: " + weights_text(usual_weights()) + ")",
          .repeatable = true};
}

PackWeights read_weights(const Arguments& args, PackWeights weights) {
  for (const std::string& item : args.listed("--weights")) {
    const std::size_t equals = item.find('=');
    const auto* const term = std::ranges::find(kPackTermNames, lower_case(trimmed(item.substr(0, equals))));
    if (term == kPackTermNames.end() || equals == std::string::npos) {
      throw InputError("--weights", fmt::format("{} is not TERM=N, for one of {}", in_quotes(item),
                                                fmt::join(kPackTermNames, ", ")));
    }
    try {
      const double weight = checked_number(parse_number(item.substr(equals + 1)), 0, kMaxPackWeight);
      if (weight != std::floor(weight)) throw InputError("must be a whole number");
      weights.at(term - kPackTermNames.begin()) = static_cast<std::int64_t>(weight);
    } catch (const InputError& error) {
      throw InputError("--weights", fmt::format("{}: {}", *term, error.what()));
    }
  }
  return weights;
}

}  // namespace berth
