#include "bench/case/adjoint_check.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <random>

namespace fftbench {
namespace {

using Numbers = std::vector<double>;  // This rank's, in the order of its block.

template <class Visit>
void for_each_number(const HostBlock& block, const Visit& visit) {
  const Index count = block.box.extent(inner_dim) * block.element.components();
  for_each_row(block.box, [&](const Coord& row) {
    for (Index i = 0; i < count; i++) {
      if (block.element.scalar == Scalar::float32) {
        visit(reinterpret_cast<float*>(block.at(row))[i]);
      } else {
        visit(reinterpret_cast<double*>(block.at(row))[i]);
      }
    }
  });
}

class AdjointCheck {
 public:
  AdjointCheck(CalledPlan& ours, const Communicator& world)
      : ours_(ours), world_(world), random_(world.rank()) {}

  // Relative. Since y leans toward A x, even a small wrong factor shows.
  double error(ProgramId program) {
    const bool is_forward = program == ProgramId::forward;
    const View& source = is_forward ? ours_.input() : ours_.output();
    const View& result = is_forward ? ours_.output() : ours_.input();
    const Numbers x = load(source, {}, 0);
    ours_.run(program);
    const Numbers ax = numbers_of(result);
    const double count = world_.sum(static_cast<double>(ax.size()));
    const Numbers y = load(result, ax, std::sqrt(inner_product(ax, ax) / count));
    ours_.run(is_forward ? ProgramId::inverse : ProgramId::forward, true);
    const Numbers by = numbers_of(source);
    const double size = std::max(std::sqrt(inner_product(ax, ax)) * std::sqrt(inner_product(y, y)),
                                 std::sqrt(inner_product(x, x)) * std::sqrt(inner_product(by, by)));
    return size == 0 ? 0 : std::abs(inner_product(ax, y) - inner_product(x, by)) / size;
  }

 private:
  // Fills the view with noise, plus those numbers, if any, in that unit. So any plan's result stays in range.
  Numbers load(const View& view, const Numbers& mean, double unit) {
    Numbers stored;
    std::uniform_real_distribution<double> next(-1, 1);
    world_.together([&] {
      ours_.fill(view, [&](const HostBlock& piece) {
        for_each_number(piece, [&]<class Real>(Real& number) {
          number = static_cast<Real>((unit > 0 ? mean[stored.size()] / unit : 0) + next(random_));
          stored.push_back(number);
        });
      });
    });
    return stored;
  }

  Numbers numbers_of(const View& view) {
    Numbers numbers;
    std::vector<std::byte> spare;
    world_.together(
        [&] { for_each_number(ours_.read(view, spare), [&](auto number) { numbers.push_back(number); }); });
    return numbers;
  }

  double inner_product(const Numbers& a, const Numbers& b) const {
    long double sum = 0;
    for (std::size_t i = 0; i < a.size(); i++) sum += static_cast<long double>(a[i]) * b[i];
    return world_.sum(static_cast<double>(sum));
  }

  CalledPlan& ours_;
  const Communicator& world_;
  std::mt19937 random_;
};

}  // namespace

std::string adjoint_failure(CalledPlan& ours, double tolerance, const Communicator& world) {
  // Halos that add round, though those that fill are exact.
  const double rounding = ours.problem().precision == Scalar::float32 ? 0x1p-20 : 0x1p-46;
  const double limit = 2 * std::max(tolerance, rounding);
  AdjointCheck check(ours, world);
  for (const ProgramId program : {ProgramId::forward, ProgramId::inverse}) {
    if (program == ProgramId::inverse && !ours.problem().has_spectrum()) break;
    if (const double error = check.error(program); !(error <= limit)) {
      return fmt::format(
          "the adjoint of the {} is wrong: <A x, y> and <x, B y> differ by {:.2g}, over the limit of {:.2g}",
          program == ProgramId::inverse ? "inverse" : "workload", error, limit);
    }
  }
  return {};
}

}  // namespace fftbench
