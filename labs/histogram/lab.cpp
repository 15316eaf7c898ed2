#include "histogram/lab.h"

#include "common/harness/file_options.h"
#include "histogram/engine/lab.h"

namespace cudalabs::histogram {

Lab histogram_lab() {
  using enum Command;
  std::vector<Case> all = cases();
  std::ranges::move(engine_cases(), std::back_inserter(all));
  return {
      .name = "histogram",
      .summary = "Counts a 2D array of bin IDs into bins that stop at 255.",
      .run_arguments = "FILE [FILE2]",
      .function_suffix = "2dhisto",
      .options =
          {
              {"width", "N", {classic}, "IDs in a row of the input (default: 3984)"},
              {"height", "N", {classic}, "rows of the input (default: 4096)"},
              {"bins",
               "N|ROWSxCOLS",
               {run},
               "the number of bins (default: 1024, or an image's depth)"},
              {"range",
               "LO:HI|auto",
               {run},
               "place real numbers in even bins; in 2D, two with a comma"},
              {"exact", "", {run}, "count past 255"},
              {"plot", "", {run}, "draw the histogram in the terminal"},
              {"log", "", {run}, "draw with a logarithmic scale"},
              column_option(),
              channel_option(),
              delimiter_option(),
              no_comments_option(),
              dtype_option(),
          },
      .variants = with_engine(variants()),
      .cases = all,
      .random_problem = random_problem,
      .run_on_files = run_on_files,
  };
}

}  // namespace cudalabs::histogram
