// What a test tells the stand-in, and what it is told.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "gpu/fake_cuda/fake.h"

namespace fftbench::fake {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

bool is_set_to(const char* variable, const std::string& value) {
  return is_set(variable) && std::getenv(variable) == value;
}

long number(const char* variable, long otherwise) {
  return is_set(variable) ? std::stol(std::getenv(variable)) : otherwise;
}

// From the launcher, since CUDA may be called before MPI has started.
int world_rank() { return static_cast<int>(number("OMPI_COMM_WORLD_RANK", number("PMI_RANK", 0))); }

int node_number() { return static_cast<int>(world_rank() / number("FAKE_RANKS_PER_NODE", world_rank() + 1)); }

void cross_network(std::size_t bytes, int milliseconds) {
  if (is_set("FAKE_RANKS_PER_NODE") && bytes >= 4 << 20)
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

void trace(const std::string& line) {
  if (const char* name = std::getenv("FAKE_CUDA_TRACE"))
    std::ofstream(name + std::to_string(world_rank()), std::ios::app) << line << '\n';
}

void print_refusal(const char* reason) { std::fprintf(stderr, "the stand-in for CUDA refuses %s\n", reason); }

}  // namespace fftbench::fake
