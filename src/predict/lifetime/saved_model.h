// A lifetime model as a list of numbers.
#pragma once

#include <vector>

#include "predict/lifetime/model.h"
#include "predict/load/parameter_reader.h"

namespace berth {

void save_lifetime_model(const LifetimeModel& model, std::vector<double>& parameters);
// It answers as the saved one did, of VMs with `trait_count` traits. Throws an InputError for a list that
// does not fit.
LifetimeModel restore_lifetime_model(ParameterReader& parameters, std::size_t trait_count);

}  // namespace berth
