#include "config/spelling.h"

#include <algorithm>
#include <cctype>
#include <limits>
#include <numeric>

namespace fftbench {

namespace spellings {
const Spellings<std::optional<Backend>> backend{{std::nullopt, {"auto"}},
                                                {Backend::nccl, {"nccl"}},
                                                {Backend::mpi, {"mpi"}},
                                                {Backend::mpi_p2p, {"mpi-p2p"}},
                                                {Backend::peer, {"peer"}}};
const Spellings<std::optional<Carrier>> carrier{
    {std::nullopt, {"auto"}}, {Carrier::mpi, {"mpi"}}, {Carrier::nccl, {"nccl"}}};
const Spellings<std::optional<DeviceKind>> device{
    {std::nullopt, {"auto"}}, {DeviceKind::cpu, {"cpu"}}, {DeviceKind::gpu, {"gpu", "cuda"}}};
const Spellings<std::optional<Engine>> engine{
    {std::nullopt, {"auto"}}, {Engine::native, {"native"}}, {Engine::vendor, {"vendor"}}};
const Spellings<Planning> planning{
    {Planning::brief, {"auto"}}, {Planning::estimate, {"estimate"}}, {Planning::measure, {"measure"}}};
const Spellings<Scalar> precision{{Scalar::float32, {"float32", "float", "single", "fp32", "f32"}},
                                  {Scalar::float64, {"float64", "double", "fp64", "f64"}}};
const Spellings<std::optional<int>> wire{{std::nullopt, {"exact"}},
                                         {16, {"16", "float16", "half", "fp16", "f16"}},
                                         {24, {"24"}},
                                         {32, {"32", "float32", "float", "single", "fp32", "f32"}},
                                         {40, {"40"}},
                                         {48, {"48"}}};
const Spellings<Layout> layout{{Layout::natural, {"natural"}}, {Layout::transposed, {"transposed"}}};
const Spellings<Norm> norm{
    {Norm::backward, {"backward"}}, {Norm::ortho, {"ortho"}}, {Norm::forward, {"forward"}}};
const Spellings<Workload> workload{{Workload::fft, {"fft"}},           {Workload::transpose, {"transpose"}},
                                   {Workload::convolve, {"convolve"}}, {Workload::poisson, {"poisson"}},
                                   {Workload::halo, {"halo"}},         {Workload::gradient, {"gradient"}},
                                   {Workload::multiply, {"multiply"}}};
const Spellings<bool> any_strides{{false, {"dense"}}, {true, {"any"}}};
const Spellings<bool> batch_last{{false, {"first"}}, {true, {"last"}}};
const Spellings<bool> linear{{false, {"circular"}}, {true, {"linear"}}};
const Spellings<AxisKind> kind{
    {AxisKind::fft, {"fft"}},   {AxisKind::dct1, {"dct1"}}, {AxisKind::dct2, {"dct2"}},
    {AxisKind::dct3, {"dct3"}}, {AxisKind::dct4, {"dct4"}}, {AxisKind::dst1, {"dst1"}},
    {AxisKind::dst2, {"dst2"}}, {AxisKind::dst3, {"dst3"}}, {AxisKind::dst4, {"dst4"}}};
const Spellings<Boundary> boundary{{Boundary::periodic, {"periodic"}},
                                   {Boundary::neumann, {"neumann"}},
                                   {Boundary::dirichlet, {"dirichlet"}},
                                   {Boundary::dirichlet_neumann, {"dirichlet-neumann"}},
                                   {Boundary::neumann_dirichlet, {"neumann-dirichlet"}},
                                   {Boundary::open, {"open"}}};
const Spellings<bool> second_order{{false, {"spectral"}}, {true, {"second-order"}}};
const Spellings<bool> halo_adds{{false, {"fill"}}, {true, {"add"}}};
}  // namespace spellings

std::string name_of(AxisKind value) { return spell(spellings::kind, value); }
std::string name_of(Backend value) { return spell(spellings::backend, value); }
std::string name_of(Carrier value) { return spell(spellings::carrier, value); }
std::string name_of(DeviceKind value) { return spell(spellings::device, value); }
std::string name_of(Engine value) { return spell(spellings::engine, value); }
std::string name_of(Layout value) { return spell(spellings::layout, value); }
std::string name_of(Norm value) { return spell(spellings::norm, value); }
std::string name_of(Workload value) { return spell(spellings::workload, value); }
std::string name_of(Scalar value) { return spell(spellings::precision, value); }

namespace {

constexpr std::size_t excerpt_bytes = 60;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); j++) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00a0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return std::string(text);
}

std::string folded(std::string_view text) {
  std::string word = trimmed(text);
  for (char& c : word)
    c = c == '_' || c == ' ' ? '-' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return word;
}

Nearest nearest_name(std::string_view word, const std::vector<std::string_view>& names) {
  const std::string typed = folded(word.substr(0, excerpt_bytes));
  Nearest nearest;
  std::size_t fewest = std::numeric_limits<std::size_t>::max();
  for (const std::string_view name : names) {
    const std::string known = folded(name);
    std::size_t edits = edit_distance(typed, known);
    const bool shortened = typed.size() >= 3 && known.starts_with(typed);
    const bool lengthened = known.size() >= 4 && typed.find(known) != std::string::npos;
    if (shortened || lengthened) edits = std::min<std::size_t>(edits, 2);
    if (edits < fewest) {
      fewest = edits;
      nearest = {std::string(name),
                 edits <= std::max<std::size_t>(2, known.size() / 3) && edits < typed.size()};
    }
  }
  return nearest;
}

std::string quoted_list(const std::vector<std::string_view>& names) {
  std::string list;
  for (std::size_t i = 0; i < names.size(); i++) {
    if (i > 0) list += i + 1 == names.size() ? " or " : ", ";
    list += '"' + std::string(names[i]) + '"';
  }
  return list;
}

std::string excerpt(std::string_view text) {
  std::size_t end = std::min(text.size(), excerpt_bytes);
  while (end > 0 && end < text.size() && (text[end] & 0xC0) == 0x80) end--;  // Not within a UTF-8 character.
  std::string start(text.substr(0, end));
  std::replace_if(
      start.begin(), start.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return end < text.size() ? start + "..." : start;
}

}  // namespace fftbench
