// Standard error: lines for people, and below them, on a terminal, one line that is redrawn.
#pragma once

#include <cstdio>
#include <string>

#include "support/error.h"

namespace fftbench {

// One line, in one write, so that no other rank's can cut it.
void print_note(const std::string& message);

inline void print_error(const std::string& message) { print_note("error: " + message); }

// The columns of the terminal that standard error ends at, also by way of mpirun; 0 if it ends in a log.
int terminal_columns();

// For a terminal only. The line stays below all notes until it is replaced; an empty one removes it.
void set_status_line(const std::string& line);

// Throws MachineError if anything printed was lost, as on a full disk.
void flush_standard_output();

}  // namespace fftbench
