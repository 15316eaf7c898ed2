#include "histogram/lab.h"

#include "common/harness/file_options.h"

namespace cudalabs::histogram {

Lab histogram_lab() {
  using enum Command;
  return {
      .name = "histogram",
      .summary = "Counts a 2D array of bin IDs into bins that stop at 255.",
      .run_arguments = "FILE",
      .function_suffix = "2dhisto",
      .options =
          {
              {"width", "N", {classic}, "IDs in a row of the input (default: 3984)"},
              {"height", "N", {classic}, "rows of the input (default: 4096)"},
              {"bins", "N", {run}, "the number of bins (default: 1024, or an image's depth)"},
              {"exact", "", {run}, "count past 255"},
              column_option(),
              delimiter_option(),
          },
      .variants = variants(),
      .cases = cases(),
      .random_problem = random_problem,
      .run_on_files = run_on_files,
  };
}

}  // namespace cudalabs::histogram
