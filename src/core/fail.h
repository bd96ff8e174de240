#pragma once

#include <fmt/format.h>

#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "lesto/error.h"

namespace lesto {

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

// NaN is in no range.
template <class T>
void check_range(std::string_view what, T value, std::type_identity_t<T> least,
                 std::type_identity_t<T> most) {
  if (!(value >= least && value <= most)) {
    fail("{} is {}; it must be from {} to {}", what, value, least, most);
  }
}

template <class T>
void check_range(std::string_view what, std::optional<T> value, std::type_identity_t<T> least,
                 std::type_identity_t<T> most) {
  if (value) check_range(what, *value, least, most);
}

}  // namespace lesto
