#include <cstdint>

#include "read_bytes.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  perfint::fuzz::read_bytes({reinterpret_cast<const char*>(data), size});
  return 0;
}
