// The tables in a feature's overview and in the index of features. People add columns, rows and
// prose to those files, so an edit changes one row or one cell and leaves every other byte.
#pragma once

#include "shelf.hpp"

namespace squads::stories {

// If the plan, or the file that it replaces, has a row, only the name there changes. Else it gets
// `saved_row`, or a new one.
std::string with_plan_row(std::string overview, const PlanFile& plan,
                          const std::string& replaced = {}, const std::string& saved_row = {});

// Returns the row that it has removed, if there was one.
std::string take_plan_row(std::string& overview, const std::string& file);

std::string with_feature_row(std::string index, const std::string& feature,
                             const std::vector<int>& numbers, const std::string& saved_row = {});
std::string take_feature_row(std::string& index, const std::string& feature);

// The same on disk. All but the last keep the index up to date, and create files that are missing.
void list_feature(const Layout& layout, const std::string& feature,
                  const std::string& saved_row = {});
void list_plan(const Layout& layout, const PlanFile& plan, const std::string& replaced = {},
               const std::string& saved_row = {});
void list_ticket(const Layout& layout, const PlanFile& plan, const std::string& ticket);
std::string unlist_plan(const Layout& layout, const PlanFile& plan);
std::string unlist_feature(const Layout& layout, const std::string& feature);

// A stranger's text as one cell.
std::string as_cell(std::string_view text);

}  // namespace squads::stories
