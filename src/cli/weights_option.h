// --weights, for the commands that place by the `berth` policy.
#pragma once

#include "cli/command.h"
#include "decide/pack/settings.h"

namespace berth {

Option weights_option();
// The terms that it does not name keep their weights.
PackWeights read_weights(const Arguments& args, PackWeights weights);

}  // namespace berth
