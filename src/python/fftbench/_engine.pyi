import enum
from typing import Any, TypeAlias

Slices: TypeAlias = list[tuple[int | None, int | None]]
Layout: TypeAlias = tuple[list[int], list[int], str]

version: str

class Block(enum.Enum):
    input = 0
    output = 1
    kernel = 2

class Operation(enum.Enum):
    forward = 0
    inverse = 1
    apply = 2
    set_kernel = 3

class Quantity(enum.Enum):
    coordinate = 0
    wave_number = 1
    weight = 2

def query(config: str, ranks: int, rank: int, /) -> tuple[str, Layout, Layout, Layout, int]: ...
def whole_shape(config: str, block: Block, /) -> list[int]: ...
def fill_axis(config: str, quantity: Quantity, axis: int, first: int, values: Any, /) -> None: ...
def order_streams(gpu: int, waiter: int, first: int, /) -> None: ...
def xla_handlers() -> dict[str, object]: ...
def connect_xla(comm: int, /) -> None: ...
def close_xla_plans(owner: str | None, /) -> None: ...

class Plan:
    def __init__(
        self, comm: int, config: str, box: Slices | None, out_box: Slices | None, refusal: str, /
    ) -> None: ...
    def close(self) -> None: ...
    def config(self) -> str: ...
    def warnings(self) -> list[str]: ...
    def workspace_bytes(self) -> int: ...
    def layout(self, block: Block, /) -> Layout: ...
    def empty(self, block: Block, is_shared: bool, /) -> Any: ...
    def view_over(self, array: Any, block: Block, /) -> Any: ...
    def run(
        self,
        operation: Operation,
        source: Any,
        target: Any,
        adjoint: bool,
        keeps_source: bool,
        stream: int | None,
        refusal: str,
        /,
    ) -> None: ...
