#pragma once

#include <set>
#include <vector>

#include "analyze/profile/function_times.hpp"
#include "analyze/reports/report.hpp"

namespace perfint::analyze {

/// The table `functions`. It has no rows if sampling was off.
Table functions_table(const Profile& profile, Naming naming);

/// For the end of a title: ", summed over 4 ranks", or nothing.
std::string summed_over(const Profile& profile);

/// Its name for people, with a mark if it is inlined.
std::string marked_name(const NamedNode& node);

/// The options --fold-inlined, --inside and --by-library, and what they ask for.
std::vector<Option> naming_options();
Naming naming_of(const Request& request);

/// The names that --focus stands for: itself if there is such a function, or else all that contain it. Throws UserError
/// if there are none.
std::set<std::string_view> focused_names(const Profile& profile, Naming naming, const std::string& focus);

/// Says, in a note and in place of an empty table, why there are no function times.
void explain_missing_samples(const Profile& profile, Table& table, Document& document);

/// How each function's self time varies over the ranks, by the symbol table's names.
class FunctionSpread : public Aggregate {
 public:
  void add(const ChosenTrace& chosen) override;

  /// The table `function_spread`: function, min_s, mean_s, max_s, max_rank; by falling mean.
  Table table(const Profile& profile) const;

 private:
  struct Spread {
    double min_s = 0;
    double sum_s = 0;
    double max_s = 0;
    std::int32_t max_rank = -1;
    std::size_t processes = 0;
  };
  std::vector<Spread> by_name_;
  std::vector<double> of_this_process_;
  std::size_t processes_ = 0;
};

}  // namespace perfint::analyze
