// From the blocks of a file to the passages that are searched.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formats/blocks.hpp"

namespace mortise::documents {

struct Passage {
  std::string id;     ///< as of its document
  std::string place;  ///< likewise
  std::string title;  ///< the document's, and the headings above it: "Handbook > Leave"
  std::string text;
  std::string name;  ///< the document's title, on its first passage alone
};

using PassageSink = std::function<void(const Passage&)>;

/// Cuts at headings, and a long section between paragraphs, or failing that between sentences.
/// A table is cut between rows, and each of its passages starts with the header.
class PassageCutter {
 public:
  /// A passage with no title or heading takes `file_title`.
  PassageCutter(std::string file_title, PassageSink sink)
      : file_title_(std::move(file_title)), sink_(std::move(sink)) {}

  /// A Document finishes the one before it.
  void add(formats::Block block);

  void finish();

 private:
  void startDocument(const formats::Document& document);
  void addHeading(const formats::Heading& heading);
  void addProse(std::string text);
  void startTable(formats::Table table);
  void addRow(const formats::Row& row);
  void addRecord(const formats::Row& row);
  void endTable();
  void endHeadings(std::size_t level);

  /// Makes passages of the pending text, but for a last one of up to `kept_bytes`.
  void flush(std::size_t kept_bytes = 0);
  void give(std::string_view text);
  std::string wholeTitle(std::string_view start) const;

  std::string file_title_;
  PassageSink sink_;
  formats::Document document_;
  bool named_ = false;                      // whether a passage has had the document's name
  std::vector<formats::Heading> headings_;  // those that the text at hand is under
  std::string bare_heading_;                // the latest, until a passage has followed it
  std::string pending_;
  bool pending_has_rows_ = false;  // so it must not be cut

  formats::Table table_;
  std::string table_head_;
  bool table_is_bare_ = false;  // it has had no row yet
  bool in_table_ = false;       // whether the pending text ends with a row of this table
};

}  // namespace mortise::documents
