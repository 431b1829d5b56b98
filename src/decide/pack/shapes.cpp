#include "decide/pack/shapes.h"

#include <numeric>
#include <span>

namespace berth {
namespace {

constexpr std::size_t kMaxShapes = 12;
constexpr std::size_t kMaxTallied = 1024;
constexpr double kFading = 0.7;
// A few hosts do not repay a fine table.
constexpr double kCellsPerHost = 256;
constexpr double kLeastCells = 1 << 11;
constexpr double kMostCells = 1 << 16;
// The chance, beside each request's, that a gap is given up on. Room for only rare shapes then counts for
// little.
constexpr float kImpatience = 0.02F;

struct Offer {
  float cpus = 0;  // Filled by the request, and by those that come after it.
  float share = 0;
};

// A gap takes only the requests that do better than waiting for others.
float worth_of(std::span<const Offer> offers) {
  for (float worth = 0;;) {
    float filled = 0;
    float share = kImpatience;
    for (const Offer& offer : offers) {
      const float taken = offer.cpus > worth ? offer.share : 0;
      filled += taken * offer.cpus;
      share += taken;
    }
    if (filled / share <= worth) return worth;
    worth = filled / share;
  }
}

// As fine as the shapes need, if the table allows.
Resources steps_for(std::span<const Shape> shapes, const Resources& largest, double cells) {
  Resources step;
  for (const Shape& shape : shapes)
    step = {std::gcd(step.cpus, shape.cpus), std::gcd(step.memory, shape.memory)};
  if (step.memory == 0) step.memory = largest.memory + 1;
  while (true) {
    const std::int64_t rows = largest.cpus / step.cpus;
    const std::int64_t columns = largest.memory / step.memory;
    if (static_cast<double>(rows + 1) * static_cast<double>(columns + 1) <= cells) return step;
    (4 * rows > columns ? step.cpus : step.memory) *= 2;
  }
}

}  // namespace

void ShapeTally::add(const Resources& size) {
  const std::pair key(size.cpus, size.memory);
  if (size.cpus > 0 && (cpus_.size() < kMaxTallied || cpus_.contains(key))) cpus_[key] += to_cpus(size.cpus);
}

void ShapeTally::fade() {
  double total = 0;
  for (auto& [size, cpus] : cpus_) total += cpus *= kFading;
  // In a fleet that gets no requests, the shares stay as they were.
  if (total > 0 && total < 1) {
    for (auto& [size, cpus] : cpus_) cpus /= kFading;
  }
  if (cpus_.size() == kMaxTallied)
    std::erase_if(cpus_, [total](const auto& entry) { return entry.second <= total / kMaxTallied; });
}

std::vector<Shape> ShapeTally::commonest() const {
  std::vector<Shape> shapes;
  shapes.reserve(cpus_.size());
  for (const auto& [size, cpus] : cpus_) shapes.push_back({size.first, size.second, cpus});
  std::ranges::stable_sort(shapes, std::greater(), &Shape::share);
  shapes.resize(std::min(shapes.size(), kMaxShapes));
  double total = 0;
  for (const Shape& shape : shapes) total += shape.share;
  for (Shape& shape : shapes) shape.share /= total;
  return shapes;
}

void ShapeTally::exchange_state(StateArchive& archive) {
  std::vector<Shape> tallied;
  for (const auto& [size, cpus] : cpus_) tallied.push_back({size.first, size.second, cpus});
  exchange_shapes(archive, "tally", tallied);
  cpus_.clear();
  for (const Shape& shape : tallied) cpus_[{shape.cpus, shape.memory}] = shape.share;
}

void exchange_shapes(StateArchive& archive, const std::string& name, std::vector<Shape>& shapes) {
  archive.column(name + ".cpus", shapes, &Shape::cpus);
  archive.column(name + ".memory", shapes, &Shape::memory);
  archive.column(name + ".share", shapes, &Shape::share);
}

UsableRoom::UsableRoom(std::vector<Shape> shapes, const Fleet& fleet) : shapes_(std::move(shapes)) {
  if (shapes_.empty()) return;
  Resources largest;
  for (const HostId host : fleet.hosts()) largest = most_of(largest, fleet.capacity(host));
  const Resources step =
      steps_for(shapes_, largest,
                std::clamp(kCellsPerHost * static_cast<double>(fleet.host_count()), kLeastCells, kMostCells));
  per_cpu_step_ = 1 / static_cast<float>(step.cpus);
  per_memory_step_ = 1 / static_cast<float>(step.memory);
  rows_ = static_cast<int>(largest.cpus / step.cpus + 1);
  columns_ = static_cast<int>(largest.memory / step.memory + 1);
  cells_.resize(static_cast<std::size_t>(rows_) * columns_);

  std::vector<Shape> in_steps = shapes_;
  for (Shape& shape : in_steps) {
    shape.cpus = std::max<MilliCpus>((shape.cpus + step.cpus / 2) / step.cpus, 1);
    shape.memory = (shape.memory + step.memory / 2) / step.memory;
  }
  std::array<Offer, kMaxShapes> offers;
  for (int row = 0; row < rows_; ++row) {
    for (int column = 0; column < columns_; ++column) {
      std::size_t count = 0;
      for (const Shape& shape : in_steps) {
        if (shape.cpus > row || shape.memory > column) continue;
        const float rest = cells_[(row - shape.cpus) * columns_ + column - shape.memory];
        offers.at(count++) = {static_cast<float>(shape.cpus * step.cpus) + rest,
                              static_cast<float>(shape.share)};
      }
      cells_[row * columns_ + column] = worth_of(std::span(offers).first(count));
    }
  }
}

}  // namespace berth
