// What the drivers hand to the kernels. These are plain structs of raw pointers: a standard
// container used inside a kernel would be compiled for its instruction set and could then be
// linked into code that runs on any CPU. Kernels allocate nothing and cannot fail.
//
// docs/algorithms.md explains the mathematics.
#pragma once

#include <cstddef>
#include <cstdint>

#include "forest/condition.h"
#include "kernels/sampling.h"
#include "simd/inline.h"
#include "simd/target.h"

namespace swiftshap {

/// Encoded rows, by column: row `i` has its code for column `c` at `codes[c * pitch + i]`.
///
/// Kernels work in tiles of kTileRows rows. They may read a whole tile of codes even where the
/// pitch is smaller, which it is only in a block of one tile.
struct Codes {
  const uint8_t* codes;
  size_t pitch;
  size_t n_rows;

  [[nodiscard]] SWIFTSHAP_INLINE Codes part(size_t first, size_t most) const {
    return {codes + first, pitch, n_rows - first < most ? n_rows - first : most};
  }
};

/// Encoded rows and their running sums: sum `s` of row `i` is at `sums[s * pitch + i]`.
/// Kernels may write to every lane of the pitch.
template <class T>
struct Block : Codes {
  T* sums;
  /// Its place among all the rows of a call.
  size_t first_row = 0;

  /// @pre `first` is a multiple of kTileRows.
  [[nodiscard]] SWIFTSHAP_INLINE Block slice(size_t first, size_t most) const {
    return {part(first, most), sums + first, first_row + first};
  }
};

// ---- The walk: rows in lanes ----

/// A twig is a split with two leaves.
enum class ChildKind : uint8_t { kLeaf, kTwig, kSubtree };

/// One split of a tree with scalar leaves. Trees list their splits in preorder.
/// An *edge* is `2 * split + side`, where side 0 is left; -1 stands for none.
struct Split {
  double share;    // the left child's share of the cover
  double reach;    // product of the shares taken above, at splits on the same player
  double leaf[2];  // 0 where the child is a split
  Condition condition;
  int32_t cell;      // the sum that this split's player adds to
  int32_t child[2];  // -1 for a leaf
  int32_t parent;    // the edge that leads here
  int32_t above;     // the nearest edge above that leaves a split on the same player
  int32_t depth;
  int32_t n_players;  // distinct players from the root to this split, inclusive
  int32_t slot;       // this player's place among them
  ChildKind kind[2];
};

/// Another player on the path to a split, and the sum for their interaction.
struct Partner {
  int32_t edge;  // the nearest edge above that leaves a split on that player
  int32_t sum;
};

constexpr int kMaxPoints = 8;

/// Some of the points of a quadrature rule on [0, 1]. Unused entries hold 1/2 with weight 0.
struct Points {
  int count;
  double t[kMaxPoints];
  double weight[kMaxPoints];
};

/// One pass over one tree.
template <class T>
struct Walk {
  const Split* splits;
  int n_splits;
  Points points;
  /// For interactions, split `i` has partners `partner_starts[i]` to `partner_starts[i + 1] - 1`.
  const int32_t* partner_starts;
  const Partner* partners;
  /// Rows carried through the tree at once: kTileRows, or one vector's worth.
  int width;

  // Scratch.
  T* constants;    // 4 * kMaxPoints per split
  uint64_t* took;  // 2 per split
  T* stack;        // 2 * kMaxPoints * width for each of (levels of splits + 1)
};

// ---- The sweep: one row, quadrature points in lanes ----

/// Slots hold one vector each. A leaf is read from kZeroSlot and written to kSpareSlot.
enum : uint8_t { kZeroSlot, kSpareSlot, kFirstSlot };

/// A split, in a batch that is sorted by level. Step `i` owns slot `kFirstSlot + i`.
struct SweepStep {
  double share, reach, leaf[2];
  Condition condition;
  int32_t cell;
  int32_t lam;    // its first vector in Sweep::lams; there is one for each pass
  int32_t above;  // as Split::above, counting slots; 0 for none
  int32_t child[2];
};

/// A step, and the nearest edge above it on one of the other players of its path.
struct SweepPair {
  int32_t step;
  int32_t edge;  // counting slots
  int32_t sum;
};

/// Splits of several trees: roots first, then the other levels in order, then twigs.
struct SweepBatch {
  const SweepStep* steps;
  int n_steps;
  int n_inner;  // steps that are not twigs
  const int32_t* root_slots;
  int n_roots;
  int n_passes;
  const double* lams;
  const double* root_weights;  // one vector per pass
  const double* points;        // likewise
  const SweepPair* pairs;
  size_t n_pairs;
};

struct SweepScratch {
  double* slots;      // one vector per slot
  double* deviation;  // one number per slot
  uint8_t* took;      // two flags per slot
  double* sums;       // one vector per sum, to be added up by the caller
  double* terms;      // with pairs: one vector per slot
  double* slopes;     // with pairs: two vectors per slot
};

// ---- Tables: one line of contributions for each way that a row can meet some conditions ----

constexpr int kKeyBits = 8;
/// Lines are stored in chunks of this many numbers.
constexpr int kLineWidth = 8;

/// Sets `bit`, in that `byte` of the key, for each row that goes to `side`.
struct KeyTest {
  Condition condition;
  uint8_t side;
  uint8_t bit;
  uint8_t byte;
};

/// A key of any width, or a set of players.
using Pattern = uint64_t;
/// Most keys fit this, which is several times faster to work with.
using ShortKey = uint16_t;
constexpr int kShortKeyBits = 16;

/// A table of lines, and the sums that each position in a line adds to.
template <class T>
struct Table {
  const T* lines;
  const int32_t* cells;
  int n_cells;
};

/// A table with one-byte keys and one chunk per line.
template <class T>
struct KeyedTable {
  const KeyTest* tests;
  int n_tests;
  int n_lines;
  Table<T> table;
};

/// The most rows in a block given to Kernels::look_up.
constexpr size_t kMaxLookupRows = 1024;

// ---- Against a background ----

/// Rows that Kernels::count_leaves reads at once, whether or not that many remain.
constexpr size_t kCountedRows = size_t{4} * kTileRows;

/// A subtree still to be visited, and the rows that reach it.
struct Visit {
  int32_t node;
  uint64_t rows[kCountedRows / kTileRows];
};

struct LeafCount {
  const Node* nodes;
  int32_t root;
  const double* weights;  // per row; null if they are all 1
  double* covers;         // per node
  Visit* stack;           // one per leaf
};

/// Scratch for numbering short keys. The first two have an entry for every possible key.
struct Numbering {
  uint8_t* seen;  // all zero between calls
  ShortKey* numbers;
  Pattern* distinct;
};

struct KeyKernels {
  /// Each writes every row's key. They are fastest when the tests are sorted by byte.
  void (*find)(const KeyTest* tests, size_t n_tests, const Codes& rows, Pattern* keys);
  void (*find_short)(const KeyTest* tests, size_t n_tests, const Codes& rows, ShortKey* keys);
  /// Lists the distinct keys, replaces each key by its place among them, and returns their count.
  size_t (*number)(ShortKey* keys, size_t n_rows, int n_bits, const Numbering& numbering);
};

/// A key holds one bit for each player on a path, and one more for the last split.
constexpr int kMaxPatternPlayers = 63;

/// Two players, by their bits in a pattern; `first < second`.
struct SlotPair {
  uint8_t first, second;
};

/// Entry `[a + 2][b + 2]` is the integral of `(1 - t)^a t^b`, or 0 if `a` or `b` is negative.
struct Integrals {
  double of[kMaxPatternPlayers + 3][kMaxPatternPlayers + 3];
};

/// One leaf's contributions against a background, for some keys.
template <class T>
struct LeafGame {
  double value;
  int n_players;
  /// A row fails the players `(key % 2^n_path_bits) | own_fails[key >> n_path_bits]`.
  int n_path_bits;
  const Pattern* own_fails;

  const Pattern* background_keys;
  const double* background_weights;
  size_t n_background_keys;

  const SlotPair* pairs;
  size_t n_pairs;

  /// Each key's line is added to. It starts with the players, and has the pairs from `first_pair`.
  /// Both runs are padded to a multiple of kLineWidth, with numbers that mean nothing.
  const Pattern* keys;
  size_t n_keys;
  T* lines;
  size_t line_size;
  size_t first_pair;
};

/// The kernels of one instruction set, for sums of type T.
template <class T>
struct Kernels {
  int lanes;         // of T
  int double_lanes;  // of double

  /// Fills `walk.constants`. Call it once per pass, before any tile.
  void (*prepare_walk)(const Walk<T>& walk);
  /// Adds the pass's share of the path-dependent values, and of the interactions if the walk
  /// has partners, to one tile. Takes O(splits * points) per row.
  void (*walk)(const Walk<T>& walk, const Block<T>& tile);
  /// Adds one row's path-dependent values, and the interactions of the batch's pairs, to
  /// `scratch.sums`. Its codes are `pitch` apart.
  void (*sweep)(const SweepBatch& batch, const uint8_t* codes, size_t pitch,
                const SweepScratch& scratch);
  /// Adds each row's line in each table to its sums.
  void (*look_up)(const KeyedTable<T>* tables, size_t n_tables, const Block<T>& block);

  /// Adds the weight of the rows that reach each leaf of one tree to its cover.
  void (*count_leaves)(const LeafCount& count, const Codes& rows);
  KeyKernels keys;
  /// Solves a leaf for all 2^n_players patterns at once.
  /// @param scratch  max(2^n_players, kLineWidth) numbers, times 4, or times 7 if there are pairs.
  void (*solve_densely)(const LeafGame<T>& game, const Points* passes, size_t n_passes,
                        double* scratch);
  /// Solves a leaf by pairing each key with the background's.
  /// @param scratch  5 words for each background key, rounded up to 64 keys.
  void (*solve_sparsely)(const LeafGame<T>& game, const Integrals& integrals, uint64_t* scratch);
  /// Adds line `line_of_row[i]` to the sums of row `i`. Reads `line_of_row` to the end of a tile.
  void (*add_lines)(const Table<T>& table, size_t line_size, const ShortKey* line_of_row,
                    const Block<T>& block);

  SamplingKernels sampling;
};

template <class T>
Kernels<T> kernels_for(Target target);

}  // namespace swiftshap
