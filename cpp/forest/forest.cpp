#include "forest/forest.h"

#include <cmath>
#include <sstream>
#include <stdexcept>
#include <string>

namespace swiftshap {
namespace {

using std::to_string;

// Leaves room to number both edges of every split in an int32_t.
constexpr size_t kMaxNodes = size_t{1} << 30;

// These leave room for sums: of two siblings' covers, and of all leaves.
constexpr double kMaxCover = 1e307;
constexpr double kMaxMagnitude = 1e290;

bool is_usable(double number) { return std::abs(number) <= kMaxMagnitude; }

std::string show(double number) {
  std::ostringstream text;
  text << number;
  return text.str();
}

[[noreturn]] void refuse(const std::string& fault) { throw std::invalid_argument(fault); }

void require_length(const char* name, size_t actual, size_t expected) {
  if (actual != expected) {
    refuse(std::string(name) + " has " + to_string(actual) + " entries where " +
           to_string(expected) + " are needed");
  }
}

void require_offsets(const char* name, std::span<const int64_t> starts, size_t total) {
  const bool fits = starts.front() >= 0 && starts.back() <= static_cast<int64_t>(total);
  if (!fits || !std::is_sorted(starts.begin(), starts.end())) {
    refuse(std::string(name) + " must ascend and stay within 0 to " + to_string(total));
  }
}

void check_shapes(const ForestArrays& arrays) {
  const size_t n_nodes = arrays.left.size();
  if (n_nodes > kMaxNodes) refuse("it has more than " + to_string(kMaxNodes) + " nodes");
  if (arrays.n_features < 1) refuse("it has no features");
  if (arrays.intercept.empty()) refuse("it has no outputs");
  if (arrays.leaf_width < 1 || arrays.leaf_width > arrays.intercept.size()) {
    refuse("its leaves hold " + to_string(arrays.leaf_width) + " values, but it has " +
           to_string(arrays.intercept.size()) + " outputs");
  }
  require_length("right", arrays.right.size(), n_nodes);
  require_length("feature", arrays.feature.size(), n_nodes);
  require_length("threshold", arrays.threshold.size(), n_nodes);
  require_length("flags", arrays.flags.size(), n_nodes);
  require_length("cover", arrays.cover.size(), n_nodes);
  require_length("value", arrays.value.size(), n_nodes * arrays.leaf_width);
  require_length("tree_starts", arrays.tree_starts.size(), arrays.tree_output.size() + 1);
  require_offsets("tree_starts", arrays.tree_starts, n_nodes);
  if (!arrays.category_starts.empty()) {
    require_length("category_starts", arrays.category_starts.size(), n_nodes + 1);
    require_offsets("category_starts", arrays.category_starts, arrays.categories.size());
  }
  for (const double intercept : arrays.intercept) {
    if (!is_usable(intercept)) refuse("its intercept is " + show(intercept));
  }
}

/// One node of the untrusted arrays. Each accessor checks what it returns.
class StoredNode {
 public:
  StoredNode(const ForestArrays& arrays, size_t tree, int32_t local)
      : arrays_(arrays), tree_(tree), local_(local), index_(arrays.tree_starts[tree] + local) {}

  [[noreturn]] void refuse_because(const std::string& fault) const {
    refuse("node " + to_string(local_) + " of tree " + to_string(tree_) + " " + fault);
  }

  [[nodiscard]] bool is_leaf() const { return arrays_.left[index_] < 0; }

  [[nodiscard]] int32_t child(int side) const {
    const int32_t child = (side == 0 ? arrays_.left : arrays_.right)[index_];
    const int64_t size = arrays_.tree_starts[tree_ + 1] - arrays_.tree_starts[tree_];
    if (child < 0 || child >= size) {
      refuse_because("has child " + to_string(child) + ", but the tree has " + to_string(size) +
                     " nodes");
    }
    return child;
  }

  [[nodiscard]] double cover() const {
    const double cover = arrays_.cover[index_];
    if (std::isnan(cover) || cover < 0 || cover > kMaxCover) {
      refuse_because("has cover " + show(cover) + "; covers must be from 0 to " + show(kMaxCover));
    }
    return cover;
  }

  [[nodiscard]] double leaf_value(size_t output) const {
    const double value = arrays_.value[index_ * arrays_.leaf_width + output] * arrays_.leaf_scale;
    if (!is_usable(value)) {
      refuse_because("has the leaf value " + show(value) + "; the limit is " + show(kMaxMagnitude));
    }
    return value;
  }

  [[nodiscard]] SplitRule rule() const {
    SplitRule rule{arrays_.feature[index_], arrays_.flags[index_], arrays_.threshold[index_], {}};
    if (rule.feature < 0 || rule.feature >= arrays_.n_features) {
      refuse_because("splits on feature " + to_string(rule.feature) + ", but the model has " +
                     to_string(arrays_.n_features) + " features");
    }
    if ((rule.flags & kCategorical) != 0) {
      rule.categories = categories();
    } else if (std::isnan(rule.threshold)) {
      refuse_because("has the threshold NaN");
    }
    return rule;
  }

 private:
  [[nodiscard]] std::span<const int32_t> categories() const {
    const auto starts = arrays_.category_starts;
    if (starts.empty()) refuse_because("is categorical, but the model has no category sets");
    const auto listed =
        arrays_.categories.subspan(starts[index_], starts[index_ + 1] - starts[index_]);
    for (const int32_t category : listed) {
      if (category < 0) refuse_because("lists the negative category " + to_string(category));
    }
    return listed;
  }

  const ForestArrays& arrays_;
  size_t tree_;
  int32_t local_;
  size_t index_;
};

}  // namespace

Forest::Forest(const ForestArrays& arrays)
    : n_features_(arrays.n_features),
      leaf_width_(static_cast<int>(arrays.leaf_width)),
      intercept_(arrays.intercept.begin(), arrays.intercept.end()) {
  check_shapes(arrays);
  const auto most_nodes = static_cast<size_t>(arrays.tree_starts.back());
  nodes_.reserve(most_nodes);
  features_.reserve(most_nodes);
  covers_.reserve(most_nodes);
  values_.reserve(most_nodes * arrays.leaf_width);
  std::vector<SplitRule> rules;
  rules.reserve(most_nodes / 2);
  for (size_t tree = 0; tree < arrays.tree_output.size(); ++tree) copy_tree(arrays, tree, rules);

  std::vector<Condition> conditions(rules.size());
  router_ = Router(rules, arrays.input, conditions);
  auto condition = conditions.begin();
  for (int32_t node = 0; node < static_cast<int32_t>(nodes_.size()); ++node) {
    if (!is_leaf(node)) nodes_[node].condition = *condition++;
  }
}

void Forest::copy_tree(const ForestArrays& arrays, size_t tree, std::vector<SplitRule>& rules) {
  const int32_t first_output = arrays.tree_output[tree];
  if (first_output < 0 || first_output > n_outputs() - leaf_width_) {
    refuse("tree " + to_string(tree) + " feeds output " + to_string(first_output) +
           ", but the model has " + to_string(n_outputs()) + " outputs");
  }
  std::vector<bool> reached(arrays.tree_starts[tree + 1] - arrays.tree_starts[tree]);
  if (reached.empty()) refuse("tree " + to_string(tree) + " has no nodes");

  struct Pending {
    int32_t local, parent;
    int side;
  };
  const auto root = static_cast<int32_t>(nodes_.size());
  std::vector<Pending> pending{{0, -1, 0}};
  while (!pending.empty()) {
    const auto [local, parent, side] = pending.back();
    pending.pop_back();
    const StoredNode stored(arrays, tree, local);
    if (reached[local]) stored.refuse_because("is reached twice: a cycle, or a shared child");
    reached[local] = true;

    const auto self = static_cast<int32_t>(nodes_.size());
    if (parent >= 0) nodes_[parent].child[side] = self;
    nodes_.push_back({{}, {self, self}});
    covers_.push_back(stored.cover());
    for (size_t output = 0; output < arrays.leaf_width; ++output) {
      values_.push_back(stored.is_leaf() ? stored.leaf_value(output) : 0);
    }
    if (stored.is_leaf()) {
      features_.push_back(-1);
      continue;
    }
    rules.push_back(stored.rule());
    features_.push_back(rules.back().feature);
    pending.push_back({stored.child(1), self, 1});
    pending.push_back({stored.child(0), self, 0});
  }
  trees_.push_back({root, static_cast<int32_t>(nodes_.size()), first_output});
}

void Forest::predict(const uint8_t* codes, size_t pitch, int count, double* out) const {
  const size_t width = intercept_.size();
  for (int row = 0; row < count; ++row) {
    std::copy(intercept_.begin(), intercept_.end(), out + row * width);
  }
  for_each_leaf(codes, pitch, count, [&](int row, const Tree& tree, int32_t leaf) {
    const double* values = leaf_values(leaf);
    double* sums = out + row * width + tree.first_output;
    for (int i = 0; i < leaf_width_; ++i) sums[i] += values[i];
  });
}

}  // namespace swiftshap
