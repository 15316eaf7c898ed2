// The page as a whole: a summary of all kernels, and then each section's faults and sources.
#include "simulator/views/page.h"

#include <cerrno>
#include <cstdio>

#include "simulator/runtime/runtime.h"
#include "simulator/views.h"

namespace cudalabs::sim {
namespace {

constexpr size_t most_kernels = 40, most_faults = 40;  // In a section.
constexpr Room room_of_section = {.lines = 4000, .figures = 200};
constexpr size_t full_page_bytes = 6 << 20;  // Later sections have only their totals and faults.

constexpr const char *introduction =
    "<p class='note'>What the kernels asked of the hardware, counted by the simulator. Counts are "
    "not times. Under each line that uses global or shared memory is one real warp's request: "
    "<b style='color:var(--used)'>blue</b> is what the warp needs, and "
    "<b style='color:var(--waste)'>orange</b> is what the layout of the data adds.</p>\n";

constexpr const char *glossary =
    "<h2>Words</h2><dl>"
    "<dt>Warp, lane<dd>A warp is 32 neighbouring threads of a block, which run each instruction "
    "together. Each of them is a lane. A lane is idle while its warp runs a branch without it."
    "<dt>Request<dd>One load, store or atomic of a whole warp."
    "<dt>Sector<dd>32 aligned bytes of global memory, which move as a whole. An access is "
    "coalesced if it uses all of each sector that it touches."
    "<dt>Bank<dd>Shared memory has 32 banks. Its 4-byte word number <i>n</i> is in bank "
    "<i>n</i> mod 32."
    "<dt>Wavefront<dd>One pass through the banks, in which each gives one word. A bank conflict is "
    "an extra wavefront, for lanes that want different words of one bank."
    "<dt>Colliding atomic<dd>An atomic on the same address as an earlier lane's.</dl>\n";

struct SummaryRow {
  std::string section, kernel;  // As HTML.
  Metrics counts;
};

struct Page {
  std::string path;
  FILE *file = nullptr;
  std::vector<SummaryRow> summary;
  std::string sections;
  size_t anchors = 0;
  bool has_headings = false;
};

// It is never destroyed, since the page may be written as the program exits.
Page &page() {
  static Page &only_one = *new Page;
  return only_one;
}

std::string cannot_write(const std::string &path) {
  return concat("cannot write the report ", path, ": ", std::strerror(errno));
}

// Adds a heading to the page, and returns a link to it.
std::string add_heading(const std::string &level, const std::string &html) {
  const std::string anchor = concat("part", ++page().anchors);
  page().sections += element(level, html, "id='" + anchor + "'") + "\n";
  return element("a", html, "href='#" + anchor + "'");
}

std::string fault_boxes(const std::vector<std::string> &faults) {
  std::string html;
  for (const std::string_view fault :
       std::span(faults).first(std::min(faults.size(), most_faults))) {
    const size_t title_end = std::min(fault.find('\n'), fault.size());
    html += element("pre",
                    element("b", "Fault: " + escaped(fault.substr(0, title_end))) +
                        escaped(fault.substr(title_end)),
                    "class='fault'");
  }
  if (faults.size() <= most_faults) return html;
  return html + element("p", "And " + amount(faults.size() - most_faults, "more fault") + ".");
}

std::string summary_table() {
  Metrics largest;
  for (const SummaryRow &row : page().summary) {
    for (const auto &[name, count] : count_fields)
      largest.*count = std::max(largest.*count, row.counts.*count);
  }
  std::vector<Column> columns = columns_for(largest);
  columns.insert(columns.begin(), {"", "launches", &Metrics::launches});
  largest.launches = 0;  // They are no cost, so they get no bar.
  std::string rows = element("tr", concat(page().has_headings ? "<th></th>" : "",
                                          "<th class='name'>kernel</th>", heading_cells(columns)));
  for (const auto &[section, kernel, counts] : page().summary) {
    rows += element(
        "tr", concat(page().has_headings ? element("td", section, "class='name'") : "",
                     element("td", kernel, "class='name'"), count_cells(columns, counts, largest)));
  }
  return element("div", element("table", rows, "class='summary'"), "class='scrolls'") + "\n";
}

}  // namespace

void open_page(const std::string &path) {
  // So a forgotten name does not cost the user the source file that follows.
  if (!path.ends_with(".html") && !path.ends_with(".htm"))
    throw std::invalid_argument("the name of a report must end in .html, unlike '" + path + "'");
  page() = {path, std::fopen(path.c_str(), "we")};
  if (page().file == nullptr) throw std::invalid_argument(cannot_write(path));
}

void add_to_page(const std::string &heading, const std::vector<std::string> &faults) {
  stop_counting();
  const Profile profile = std::exchange(runtime().profile, {});
  std::string &html = page().sections;
  std::string section = heading.empty() ? "" : add_heading("h2", escaped(heading));
  if (!faults.empty()) section += " <b class='failed'>failed</b>";
  page().has_headings |= !heading.empty();
  html += fault_boxes(faults);
  if (!faults.empty() && !profile.empty())
    html += element("p", "A kernel that was stopped has the counts of what ran until then.",
                    "class='note'");
  if (profile.empty()) {
    html += element("p", "No kernel ran.");
    if (!heading.empty()) page().summary.push_back({section});
  }
  if (profile.size() > most_kernels) {
    html += element("p", concat("Of ", profile.size(), " kernels, these ", most_kernels,
                                " ran the most instructions."));
  }
  Room room = html.size() < full_page_bytes ? room_of_section : Room{};
  for (const Listing &listing : list_kernels(profile, most_kernels)) {
    const std::string link = add_heading("h3", element("code", escaped(listing.kernel)));
    page().summary.push_back({std::exchange(section, ""), link, listing.total});
    html += source_table(listing, faults, room);
  }
}

void close_page(const std::string &title) {
  const std::string html = document(
      title, concat(element("h1", escaped(title)), introduction,
                    page().summary.empty() ? "" : summary_table(), page().sections, glossary));
  const bool is_written = std::fwrite(html.data(), html.size(), 1, page().file) == 1;
  if (std::fclose(page().file) != 0 || !is_written)
    throw std::runtime_error(cannot_write(page().path));
}

}  // namespace cudalabs::sim
