"""The errors that users see. The exit codes are fftbench's."""


class Error(Exception):
    exit_code = 3


class InputError(Error):
    """The command line, study or site file is wrong."""

    exit_code = 2
