#include "nn/linear.h"

namespace lesto::nn {
namespace {

std::vector<std::string> full_names(const std::string& prefix, std::vector<std::string> names,
                                    std::string_view suffix) {
  for (std::string& name : names) name = fmt::format("{}.{}.{}", prefix, name, suffix);
  return names;
}

}  // namespace

Linear::Linear(Parameters& parameters, const std::string& prefix,
               const std::vector<std::string>& names, Index in, Index out_each)
    : weight_(parameters.add(full_names(prefix, names, "weight"), out_each, in, Role::matrix)),
      bias_(parameters.add(full_names(prefix, names, "bias"), 1, out_each, Role::bias)) {}

void Linear::forward(Pass& pass, ConstView x, View y, ops::Epilogue epilogue) const {
  epilogue.bias = pass.parameters[bias_];
  pass.run(ops::Gemm{{x}, pass.parameters.factor(weight_), y, epilogue});
}

void Linear::backward(Pass& pass, ConstView x, ConstView d_y, View d_x,
                      const ops::Epilogue& epilogue) const {
  pass.run(ops::ColumnSums{d_y, pass.gradient(bias_)});
  pass.run(ops::Gemm{ops::transposed(d_y), {x}, pass.gradient(weight_), {.accumulate = true}});
  pass.run(ops::Gemm{{d_y}, {pass.parameters[weight_]}, d_x, epilogue});
}

}  // namespace lesto::nn
