#pragma once

#include <map>
#include <memory>
#include <typeindex>

#include "trace/trace.hpp"

namespace perfint::analyze {

class ChosenTrace;
class Profile;

/// What one area keeps of a run. Traces stream past it one at a time and are then gone, so it should hold sums, and at
/// most a small row for each process. It is default-constructed, and a report fetches it with `profile.get<Type>()`.
class Aggregate {
 public:
  virtual ~Aggregate() = default;
  /// Those of trace::DetailTables that `add` looks at. The others may not have been read.
  virtual trace::TableNames detail_tables() const { return {}; }
  /// Never called from two threads at once. Processes come in no particular order.
  virtual void add(const ChosenTrace& chosen) = 0;
  /// After the last trace.
  virtual void finish(const Profile& /*profile*/) {}
};

/// The aggregates to make while a run is read.
using Needs = std::map<std::type_index, std::unique_ptr<Aggregate> (*)()>;

template <class... Aggregates>
Needs aggregates() {
  return {{typeid(Aggregates), +[]() -> std::unique_ptr<Aggregate> { return std::make_unique<Aggregates>(); }}...};
}

inline Needs operator+(Needs first, Needs second) {
  first.merge(second);
  return first;
}

}  // namespace perfint::analyze
