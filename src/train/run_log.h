#pragma once

#include <filesystem>
#include <fstream>

#include "train/json.h"

namespace lesto::training {

// What happens in a run, a JSON object for each "event": start, note, step, validation, resume and
// end.
class RunLog {
 public:
  static constexpr std::string_view kFile = "log.jsonl";

  RunLog() = default;
  // Leaves out what is not a record, such as a line that a kill cut short.
  explicit RunLog(const std::filesystem::path& folder);

  const std::vector<Json>& records() const { return records_; }
  std::vector<Json> records(std::string_view event) const;
  std::string text() const;
  // Only the log that is saved with a model may say that the run has ended.
  std::string text_ending_with(const Report& report) const;

  void add(std::string_view event, const Json& fields);
  // The first record, whatever has been added before.
  void start(const Json& fields);
  // Saves it in `folder`, and from now on adds each record there too, as far as it can.
  void follow_in(const std::filesystem::path& folder);

 private:
  std::vector<Json> records_;
  std::ofstream live_;
};

}  // namespace lesto::training
