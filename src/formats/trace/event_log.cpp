#include "formats/trace/event_log.h"

#include <array>

#include "base/error.h"
#include "formats/table/csv.h"
#include "formats/values.h"

namespace berth {
namespace {

// In the order of EventType.
constexpr std::array<std::string_view, 11> kEventNames{
    "place",    "reject",    "exit",  "migrate_start", "migrate_end", "migrate_abort",
    "power_on", "power_off", "crash", "host_fail",     "host_repair"};

}  // namespace

EventLogWriter::EventLogWriter(const std::filesystem::path& path) : file_(path) {
  file_.write("time,event,vm,host\n");
}

void EventLogWriter::write(Millis time, EventType type, std::string_view vm, std::string_view host) {
  const auto name = static_cast<std::size_t>(type);
  ensure(name < kEventNames.size(), "bookkeeping events stay out of the log");
  write(time, kEventNames[name], vm, host);
}

void EventLogWriter::write(Millis time, std::string_view event, std::string_view vm, std::string_view host) {
  row_ = seconds_text(time);
  row_ += ',';
  row_ += event;
  row_ += ',';
  append_cell(row_, vm);
  row_ += ',';
  append_cell(row_, host);
  row_ += '\n';
  file_.write(row_);
}

}  // namespace berth
