#include "shapes.gen.hpp"

namespace {

template <typename Actual, typename Expected>
constexpr bool is = std::is_same_v<Actual, Expected>;

static_assert(is<decltype(Scalars::count), std::int64_t>);
static_assert(is<decltype(Scalars::id), std::string>);
static_assert(is<decltype(Optionals::plain), std::optional<std::string>>);
static_assert(is<decltype(Optionals::nullable), std::optional<std::int64_t>>);
static_assert(is<decltype(Optionals::colour), Colour>);
static_assert(
    is<decltype(Collections::pair), std::optional<std::tuple<std::string, std::int64_t>>>);
static_assert(is<decltype(Collections::scores)::value_type::mapped_type, CollectionsScoresValue>);
static_assert(is<decltype(Collections::anything), std::optional<mortise::Json>>);
static_assert(is<decltype(Collections::bag), std::optional<mortise::JsonObject>>);
static_assert(is<Figure, std::variant<FigureCircle, FigureSquare>>);
static_assert(is<decltype(Tree::children), std::optional<std::vector<Tree>>>);
static_assert(is<decltype(Tree::next), std::optional<mortise::Box<Tree>>>);
static_assert(is<decltype(Names::class_), std::string>);
static_assert(is<decltype(Names::温度), double>);
static_assert(is<decltype(Unused::reason), std::string>);
static_assert(is<decltype(User::role), Role>);
static_assert(is<decltype(Patch::home), std::optional<UserHome>>);
static_assert(is<decltype(Patch::mood), decltype(User::mood)>);
static_assert(is<decltype(Both::note), std::optional<std::string>>);
static_assert(is<decltype(PageUser::items), std::vector<User>>);
static_assert(is<decltype(Worked::home), decltype(Patch::home)>);
static_assert(is<decltype(WorkedSeats::admin), std::int64_t>);

struct Shapes {
  static Scalars scalars(Scalars args) { return args; }
  static Optionals optionals(const Optionals& args) { return args; }
  static Collections collections(const Collections& args) { return args; }
  static Unions unions(const Unions& args) { return args; }
  static Recursive recursive(const Recursive& args) { return args; }
  static Names names(const Names& args) { return args; }
  static Worked worked(const Worked& args) { return args; }
  static void chain(const ChainArguments& /*args*/) {}

  static double area(const Area& args) {
    if (const auto* square = std::get_if<FigureSquare>(&args.figure)) {
      return square->side * square->side;
    }
    return 3 * std::get<FigureCircle>(args.figure).radius;
  }

  static Order order(const OrderArguments& args) { return {args.id}; }

  // NOLINTBEGIN(readability-identifier-naming): these tools' own names are taken
  static std::string delete_(const Delete& args) { return to_string(args.colour); }
  static IndexResult index_() { return {.colour = Colour::dark_green, .sizes = {1, 2}}; }
  // NOLINTEND(readability-identifier-naming)
};

}  // namespace

MORTISE_PLUGIN(Shapes)
