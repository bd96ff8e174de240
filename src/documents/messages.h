#pragma once

#include <string>

// What a program expects of the translation of one of its messages.
namespace lesto::documents {

// Whether both have the same directives (printf's, Lisp's, the shell's, and braces), with those
// that take the next argument in the same order.
bool same_directives(std::string_view a, std::string_view b);

// The & or _ that marks a menu's key, as in E&xit. A model is given the label without it.
class Accelerator {
 public:
  Accelerator() = default;
  // Takes it out of `label`, if that has just one.
  explicit Accelerator(std::string& label);

  // Before the same letter if there is one, and otherwise before the first.
  std::string put_into(std::string translation) const;

 private:
  char mark_ = 0;
  char32_t key_ = 0;
};

}  // namespace lesto::documents
