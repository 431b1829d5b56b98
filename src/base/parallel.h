#pragma once

#include <cstddef>
#include <functional>

namespace berth {

// Calls `work` for 0 to count - 1 on up to `threads` threads, or one per core for 0.
// If calls throw, the lowest index's exception is rethrown, whatever the thread count.
void parallel_for(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work);

}  // namespace berth
