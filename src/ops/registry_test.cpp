#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "ops/op_def.h"

namespace vulkite {
namespace {

std::string table_of_operators() {
  std::map<std::string_view, std::set<std::string_view>> rows;
  for (const OpFamily& family : op_families()) {
    if (family.title.empty()) continue;
    for (const OpDef& op : family.ops()) rows[family.title].insert(op.name);
  }
  std::string table = "| Family | Operators |\n|---|---|\n";
  for (const auto& [title, names] : rows) {
    table += fmt::format("| {} | `{}` |\n", title, fmt::join(names, "` `"));
  }
  return table + "\n";
}

TEST(Registry, TheDocumentedTableIsTheGeneratedOne) {
  std::ostringstream page;
  page << std::ifstream("docs/operators.md").rdbuf();  // tests run in the checkout's root
  EXPECT_NE(page.str().find(table_of_operators()), std::string::npos)
      << "docs/operators.md should have this table:\n"
      << table_of_operators();
}

}  // namespace
}  // namespace vulkite
