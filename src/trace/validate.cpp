#include "trace/validate.hpp"

#include <fmt/core.h>

#include "trace/faults.hpp"

namespace perfint::trace {
namespace {

/// `sound` gets each row and its index.
template <class Row, class Check>
void check_rows(const Trace& trace, Check sound) {
  const std::vector<Row>& rows = trace.rows<Row>();
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (!sound(rows[index], index)) {
      throw Damage(fmt::format("row {} of table {} refers to something that is not there", index, Row::name));
    }
  }
}

bool below_or_none(std::uint32_t index, std::size_t rows) { return index < rows || index == no_row; }

}  // namespace

void validate(const Trace& trace) {
  if (const std::size_t rows = trace.rows<Process>().size(); rows != 1) {
    throw Damage(fmt::format("table {} has {} rows instead of one", Process::name, rows));
  }
  const std::size_t modules = trace.rows<Module>().size();
  const std::size_t locations = trace.rows<Location>().size();
  const std::size_t nodes = trace.rows<Node>().size();
  const std::size_t threads = trace.rows<Thread>().size();

  check_rows<Module>(trace, [&](const Module& row, std::size_t) { return below_or_none(row.needed_by, modules); });
  check_rows<Location>(trace, [&](const Location& row, std::size_t) { return below_or_none(row.module, modules); });
  check_rows<SourceFrame>(trace, [&](const SourceFrame& row, std::size_t index) {
    return row.location < locations && (index == 0 || trace.rows<SourceFrame>()[index - 1].location <= row.location);
  });
  check_rows<Node>(trace, [&](const Node& row, std::size_t index) {
    return below_or_none(row.parent, index) && row.kind <= NodeKind::profiler &&
           (row.location < locations || (row.location == no_row && row.kind != NodeKind::frame));
  });
  check_rows<Sample>(trace, [&](const Sample& row, std::size_t) {
    return row.node < nodes && row.thread < threads && row.activity <= ThreadActivity::blocked;
  });
  check_rows<Thread>(trace, [&](const Thread& row, std::size_t) {
    return below_or_none(row.start_location, locations) && below_or_none(row.latest_node, nodes);
  });
  check_rows<OpenCall>(trace, [&](const OpenCall& row, std::size_t) {
    return row.thread < threads && below_or_none(row.site, locations);
  });
  check_rows<TimedCall>(trace, [&](const TimedCall& row, std::size_t) { return row.thread < threads; });
}

}  // namespace perfint::trace
