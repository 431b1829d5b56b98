// Reads trace folders that a test writes in place.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "formats/trace/trace_reader.h"
#include "support/temp_dir.h"

namespace berth {

class TraceFolders : public testing::Test {
 protected:
  TraceFolders() {
    dir.write("hosts.csv", "id,cpus,memory_gib\na,16,64\nb,16,64\n");
    dir.write("vms.csv", "id,start,end,cpus,memory_gib\nv1,100,200,2,4\nv2,,,1,1\n");
  }

  Trace read() { return read_trace(dir.path(), warnings); }

  Trace read_with(const std::string& name, const std::string& content) {
    dir.write(name, content);
    return read();
  }

  auto reading(const std::string& name, const std::string& content) {
    return [=, this] { read_with(name, content); };
  }

  auto reading_vms(const std::string& rows) {
    return reading("vms.csv", "id,start,end,cpus,memory_gib,host,migratable\n" + rows);
  }

  TempDir dir;
  std::vector<std::string> warnings;
};

}  // namespace berth
