// The log of a replay: CSV with the header time,event,vm,host.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/units.h"
#include "fleet/event.h"
#include "formats/files/output_file.h"

namespace berth {

// Like an OutputFile, the log appears only at commit().
class EventLogWriter {
 public:
  explicit EventLogWriter(const std::filesystem::path& path);

  // `type` must be one that logs have. An id is empty where the event has none.
  void write(Millis time, EventType type, std::string_view vm, std::string_view host);
  void write(Millis time, std::string_view event, std::string_view vm, std::string_view host);
  void commit() { file_.commit(); }

 private:
  OutputFile file_;
  std::string row_;
};

}  // namespace berth
