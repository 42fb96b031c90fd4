// What a run has been told from outside its models, against which their arguments are checked.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/numerals.hpp"
#include "run/grounding/phrases.hpp"

namespace mortise::run {

enum class Origin {
  user,       ///< the user's words and answers
  setup,      ///< the instructions and context values
  result,     ///< of a trusted tool or retriever
  untrusted,  ///< of any other
  offer,      ///< a model's question or answer, which the user has seen and replied to
  hearsay,    ///< a strategy's or another agent's text, or a reading that is only a guess
};

using Origins = std::span<const Origin>;
inline constexpr std::array users_words{Origin::user};
inline constexpr std::array firm_origins{Origin::user, Origin::setup, Origin::result};
inline constexpr std::array all_origins{Origin::user,      Origin::setup, Origin::result,
                                        Origin::untrusted, Origin::offer, Origin::hearsay};

/// What a model asked for in order to get a text. Where the text repeats it, that is no ground.
struct Echo {
  std::string arguments;

  /// The call succeeded, so what it repeats may be real, as when page 1 lists the order 1. That
  /// then counts as hearsay.
  bool may_be_chance = false;
};

/// Adding a text only copies it. It is indexed at the next question, and most runs ask none. Past
/// 32 MiB the oldest results are forgotten, so a value from one must be read again. Any number of
/// threads may share one.
class Grounds {
 public:
  void add(Origin origin, std::string_view text, Echo echo = {});

  /// Grows whenever the run learns something.
  std::size_t size() const;

  /// As a whole word or phrase, in any letter case. Part of an address or a code is not whole.
  bool hasPhrase(std::string_view phrase, Origins origins) const;

  /// Whole and letter for letter, from anyone but a model. Only `http://`, `https://` and a last
  /// slash may differ.
  bool hasUrl(std::string_view url) const;

  // Of what mortise::terms gives, from any origin.
  bool hasTerm(const std::string& term) const;
  bool hasTermStarting(const std::string& start) const;

  /// By value, in digits or in English words.
  bool hasNumber(Number number, Origins origins) const;

  /// Whether `number` is the sum, difference, product or quotient of one of the user's numbers and
  /// another from `origins`.
  bool combinesTo(Number number, Origins origins) const;

 private:
  struct Text {
    Origin origin;
    std::string text;
    Echo echo;
    std::string folded;  ///< once it has been indexed
  };

  // The caller of these holds the mutex.
  void indexWords() const;
  void indexTermsAndNumbers() const;
  bool anyText(std::string_view folded, Origins origins,
               const std::function<bool(const Text&)>& test) const;
  bool holds(Number number, Origins origins) const;

  mutable std::mutex mutex_;  // guards all below
  mutable std::vector<Text> texts_;
  std::deque<std::pair<std::size_t, std::size_t>> results_;  // their places in texts_, and sizes
  std::size_t result_bytes_ = 0;
  mutable std::size_t with_words_ = 0;  // so many texts are in words_
  mutable std::size_t with_terms_ = 0;  // and so many in terms_ and numbers_
  mutable std::map<Origin, WordIndex> words_;
  mutable std::set<std::string> terms_;
  mutable std::map<Origin, std::set<Number>> numbers_;
};

}  // namespace mortise::run
