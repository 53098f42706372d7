// What a fit keeps per edge, which is a pair of a user and an item with ratings. It is most of a fit's
// memory.
#pragma once

#include <cstdint>

#include "linalg/panel.h"
#include "support/half.h"

namespace fuserec {

struct Edge {
  float target = 0;  // The Gaussian that stands in for the pair's ratings.
  float noise = 1;
  float shift = 0;    // The message of the end that was updated last: its offset and preferences,
  Half variance = 0;  // the variance that it adds,
  Half unit = 0;      // and the unit of its correction.
};

// The rest of that message is a correction: how far that end's factors move when the edge is left out. It is
// small beside the factors, so a whole number of units from -7 to 7 is precise enough. Byte c of a slot holds
// 16 times the number for entry c, plus that for entry c + 16. Without such an entry, all of the byte goes to
// entry c. Each further slot holds the next 32 entries.
inline constexpr float kLargestCorrection = 7;
constexpr Index correction_slots(Index rank) { return (rank + 2 * kLine) / (2 * kLine); }
static_assert(sizeof(Edge) == kLine);

// What all other edges say of an edge's latent value.
struct Cavity {
  float mean = 0;
  float variance = 0;
  float product_variance = 0;  // The part that comes from both ends being uncertain at once.
};

// Where a row's update reads and writes.
struct Messages {
  Edge* edges;
  Cavity* cavities;  // Written, unless null.
  // Slots per edge. With 1, there are no corrections, and the other side is taken as it is.
  Index stride = 1;
  Index first_cavity = 0;  // The edge that cavities[0] belongs to.
};

// Each edge with its correction behind it, so that one fetch from memory brings both.
class Edges {
 public:
  Edges() = default;
  // Each edge is unset until reset() is called on it, so that all threads can share that work.
  Edges(Index n, Index rank) : stride_(1 + correction_slots(rank)), lines_(Offset(n) * stride_ / 4 + 1) {}

  void reset(Index e) {
    Edge* edge = new (&(*this)[e]) Edge();
    std::memset(static_cast<void*>(edge + 1), 0, (stride_ - 1) * sizeof(Edge));
  }
  Edge& operator[](Index e) { return reinterpret_cast<Edge*>(lines_.data())[Offset(e) * stride_]; }
  Messages messages(Cavity* cavities = nullptr, Index first_cavity = 0) {
    return {&(*this)[0], cavities, stride_, first_cavity};
  }

 private:
  struct alignas(64) Line {
    unsigned char bytes[4 * sizeof(Edge)];
  };
  Index stride_ = 1;
  Buffer<Line> lines_;
};

}  // namespace fuserec
