#include "cpu/isa.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

#include "core/fail.h"

namespace lesto::cpu {
namespace {

constexpr std::array<std::string_view, 4> kNames{"portable", "avx2", "avx512", "avx512_bf16"};

}  // namespace

std::string_view name_of(Isa isa) { return kNames[static_cast<int>(isa)]; }

Isa chosen_isa() {
  std::vector<Isa> usable = supported_isas();
  if (const char* ceiling = std::getenv("LESTO_ISA"); ceiling != nullptr && *ceiling != '\0') {
    const auto rank = std::ranges::find(kNames, ceiling) - kNames.begin();
    if (rank == std::ssize(kNames)) {
      fail("LESTO_ISA is '{}'; it must be one of {}", ceiling, fmt::join(kNames, ", "));
    }
    std::erase_if(usable, [&](Isa isa) { return static_cast<int>(isa) > rank; });
  }
  return usable.back();
}

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

}  // namespace lesto::cpu
