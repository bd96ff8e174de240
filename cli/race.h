#pragma once

#include <functional>
#include <string>
#include <vector>

#include "output.h"

// What the benchmarks of kernels share.
namespace lesto::cli {

// Each runner's best seconds for one call. They take turns for about `seconds` in all, so that a
// slow spell of the machine falls on each.
std::vector<double> race(const std::vector<std::function<void()>>& runners, double seconds);

// Rows of a name and figures, each an object with the same keys. As a table they come out one by
// one; as JSON, at the end.
class Results {
 public:
  Results(bool json, int threads, std::string_view unit);

  void add(const Json& row);
  void finish();

 private:
  bool as_json_;
  Json json_;
  Output output_;
};

}  // namespace lesto::cli
