#pragma once

#include "decide/explain/findings.h"
#include "report/json.h"

namespace berth {

Json figures_json(const HostFigures& figures);

}  // namespace berth
