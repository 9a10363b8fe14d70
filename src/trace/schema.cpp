#include "trace/schema.hpp"

#include <array>

namespace perfint::trace {
namespace {

template <class Row>
constexpr auto columns_of = Row::columns();

template <class Row>
constexpr TableSchema schema_of() {
  static_assert(columns_cover_row<Row>());
  return {Row::name,
          sizeof(Row),
          Row::capacity,
          columns_of<Row>,
          [](const Trace& trace) { return std::as_bytes(std::span(trace.rows<Row>())); },
          [](Trace& trace, std::size_t rows) {
            trace.rows<Row>().resize(rows);
            return std::as_writable_bytes(std::span(trace.rows<Row>()));
          }};
}

template <class... Rows>
constexpr auto schemas_of(TableList<Rows...> /*tables*/) {
  return std::array{schema_of<Rows>()...};
}

constexpr auto all_schemas = schemas_of(AllTables{});

}  // namespace

std::span<const TableSchema> table_schemas() { return all_schemas; }

const TableSchema* find_schema(std::string_view name) {
  for (const TableSchema& schema : all_schemas) {
    if (name == schema.name) return &schema;
  }
  return nullptr;
}

}  // namespace perfint::trace
