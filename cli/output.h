#pragma once

#include <cstdio>
#include <string>

#include "train/json.h"

namespace lesto::cli {

using training::Json;

// Where results go. A failed write is an error, so that a full disk never passes for success.
class Output {
 public:
  // "-" is standard output.
  explicit Output(const std::string& path = "-");
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  void write(std::string_view text);
  void write_json(const Json& json) { write(training::to_line(json)); }

 private:
  [[noreturn]] void fail_with_errno() const;

  std::string name_;
  std::FILE* file_;
};

// To standard error. Nothing stops for a message that cannot be shown.
void tell(std::string_view text);

// Milliseconds a step by kind of layer, forward and backward.
std::string profile_table(const Profile& profile);

}  // namespace lesto::cli
