// Counts the begins that reach it. Some of its functions call each other, as a real library's may.
#include "caliper_mock.hpp"

namespace {
int begins = 0;
}

cali::Function::Function(const char* name) { cali_begin_region(name); }
cali::Function::~Function() { cali_end(other_attribute); }
cali::ScopeAnnotation::ScopeAnnotation(const char* name) { cali_begin_string(loop_attribute, name); }
cali::ScopeAnnotation::~ScopeAnnotation() { cali_end(loop_attribute); }
cali::Loop::Loop(const char* /*name*/) { ++begins; }
cali::Loop::~Loop() { end(); }
void cali::Loop::end() {}

void cali_begin_region(const char* /*name*/) { ++begins; }
void cali_end_region(const char* /*name*/) {}
void cali_begin_phase(const char* name) { cali_begin_region(name); }
void cali_end_phase(const char* name) { cali_end_region(name); }
void cali_begin_string(std::uint64_t /*attribute*/, const char* /*value*/) { ++begins; }
void cali_end(std::uint64_t /*attribute*/) {}
const char* cali_attribute_name(std::uint64_t attribute) { return attribute == loop_attribute ? "loop" : "other"; }
int begins_seen() { return begins; }
