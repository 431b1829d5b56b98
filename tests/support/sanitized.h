#pragma once

#include <dlfcn.h>

namespace berth {

// The sanitizer build links the release build's test objects, so no macro can tell.
inline bool is_sanitized() { return dlsym(RTLD_DEFAULT, "__asan_init") != nullptr; }

}  // namespace berth
