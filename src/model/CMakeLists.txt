fftbench_library(model fftbench_plan fftbench_io)

# `plan --machine NAME` finds the shipped descriptions from the binary's own folder.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs/machines ${PROJECT_BINARY_DIR}/machines SYMBOLIC)
