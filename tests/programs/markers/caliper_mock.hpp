// The symbols behind Caliper's annotation macros.
#pragma once

#include <cstdint>

namespace cali {
struct Function {
  explicit Function(const char* name);
  ~Function();
};
struct ScopeAnnotation {
  explicit ScopeAnnotation(const char* name);
  ~ScopeAnnotation();
};
struct Loop {
  explicit Loop(const char* name);
  ~Loop();
  void end();
};
}  // namespace cali

constexpr std::uint64_t loop_attribute = 11, other_attribute = 12;

extern "C" {
void cali_begin_region(const char* name);
void cali_end_region(const char* name);
void cali_begin_phase(const char* name);
void cali_end_phase(const char* name);
void cali_begin_string(std::uint64_t attribute, const char* value);
void cali_end(std::uint64_t attribute);
const char* cali_attribute_name(std::uint64_t attribute);
int begins_seen();
}
