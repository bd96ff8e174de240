#pragma once

#include <stdexcept>

namespace lesto {

// What Lesto throws. The message is one line that names the cause and, where it can, the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace lesto
