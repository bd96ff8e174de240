// Flat buffers as safetensors files.
#include <algorithm>
#include <cmath>

#include "io/safetensors.h"
#include "model/model.h"

namespace lesto::model {
namespace {

std::vector<nn::Parameter> parameters_in(View flat, const nn::Parameters& parameters) {
  std::vector<nn::Parameter> held = parameters.table();
  std::erase_if(held,
                [&](const nn::Parameter& parameter) { return parameter.slot.offset >= flat.cols; });
  return held;
}

}  // namespace

void save_flat(AtomicFolder& files, std::string_view name, const nn::Parameters& parameters,
               View flat, ops::Backend& backend) {
  const std::vector<nn::Parameter> held = parameters_in(flat, parameters);
  std::vector<std::pair<std::string, io::Shape>> tensors;
  tensors.reserve(held.size());
  for (const nn::Parameter& parameter : held)
    tensors.emplace_back(parameter.name, stored_shape(parameter));
  std::string pending = io::safetensors_header(tensors);  // small tensors share a write
  for (const nn::Parameter& parameter : held) {
    const auto values = backend.download<float>(parameter.slot.in(flat));
    if (!std::ranges::all_of(values, [](float x) { return std::isfinite(x); })) {
      fail("{} was not saved, because {} is not finite", name, parameter.name);
    }
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                                 values.size() * sizeof(float));
    if (pending.size() + bytes.size() < 1 << 20) {
      pending += bytes;
    } else {
      files.append(name, std::exchange(pending, {}));
      files.append(name, bytes);
    }
  }
  files.append(name, pending);
}

void load_flat(const std::filesystem::path& path, const nn::Parameters& parameters, View flat,
               ops::Backend& backend) {
  const io::TensorFile file = io::open_safetensors(path);
  for (const nn::Parameter& parameter : parameters_in(flat, parameters)) {
    const auto stored = file.tensors.find(parameter.name);
    if (stored == file.tensors.end() || stored->second.shape != stored_shape(parameter)) {
      fail("{} is damaged: {} is missing or has another shape", file.name, parameter.name);
    }
    std::vector<float> values(parameter.slot.size());
    file.read(parameter.name, 0, values);
    backend.upload(parameter.slot.in(flat), values);
  }
}

}  // namespace lesto::model
