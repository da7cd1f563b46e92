"""Every use of JAX's private names. pyproject.toml bounds the versions in which they were tested."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax
from jax._src import core, dispatch, distributed, effects, xla_bridge
from jax._src.interpreters import mlir
from jax._src.interpreters import partial_eval as pe
from jax._src.lib import _jax
from jax.extend.core import Effect, Primitive


class _CallOrder(Effect):
    """Without it XLA runs independent calls in another order on each process."""

    def __repr__(self) -> str:
        return "fftbench"


CALL_ORDER = _CallOrder()

for _allowed in (
    effects.lowerable_effects,
    effects.ordered_effects,
    effects.shardable_ordered_effects,
    effects.control_flow_allowed_effects,
    effects.custom_derivatives_allowed_effects,
    effects.remat_allowed_effects,
    pe.dceable_effects,
):
    _allowed.add_type(_CallOrder)


_jax_token_input = dispatch.RuntimeTokenSet.get_token_input


def _token_input(tokens: Any, effect: Effect, devices: Sequence[jax.Device]) -> Any:
    """JAX would wait for the last program to copy its token, and raise that program's error once more."""
    token = tokens.current_tokens.get(effect)
    if effect is CALL_ORDER and token is not None:
        try:
            if token._buf.is_ready():
                token.block_until_ready()
        except jax.errors.JaxRuntimeError:
            del tokens.current_tokens[effect]
        else:
            if token._buf.sharding.device_set == set(devices):
                return token
    return _jax_token_input(tokens, effect, devices)


dispatch.RuntimeTokenSet.get_token_input = _token_input


def allow_recomputing(primitive: Primitive) -> None:
    """`jax.checkpoint` would otherwise keep the result of whatever has an effect."""

    def split(saveable: Any, unknown: Sequence[bool], at_hand: Sequence[bool], equation: Any) -> Any:
        operands = equation.invars
        residuals = [x for x, has in zip(operands, at_hand) if isinstance(x, core.Var) and not has]
        if any(unknown):
            return None, equation, [True], [True], residuals
        policy = pe.ensure_enum(saveable(primitive, *(x.aval for x in operands), **equation.params))
        if isinstance(policy, pe.RecomputeType):
            return equation, equation, [False], [True], residuals
        return equation, None, [False], [False], []

    pe.partial_eval_jaxpr_custom_rules[primitive] = split


def lower_with_devices(primitive: Primitive, rule: Any) -> None:
    """The rule may ask for `devices_of` its context, and runs anew for each call in a program."""
    dispatch.prim_requires_devices_during_lowering.add(primitive)
    mlir.register_lowering(primitive, rule, cacheable=False)


def devices_of(context: Any) -> Sequence[jax.Device] | None:
    """Those of the program that is being lowered, in the order of its mesh."""
    axes = context.module_context.axis_context
    if hasattr(axes, "device_assignment"):
        return axes.device_assignment  # type: ignore[no-any-return]
    return list(axes.mesh.devices.flat) if isinstance(axes.mesh, jax.sharding.Mesh) else None


def next_tag(context: Any) -> int:
    """It counts within one program, so processes agree on it whatever else they have traced."""
    return int(context.module_context.new_channel())


def lower_in_order(target: str, context: Any, operands: Sequence[Any], **attributes: Any) -> Any:
    """A custom call whose first operand and first result are the token of CALL_ORDER."""
    with_token = context.replace(
        avals_in=[core.abstract_token, *context.avals_in], avals_out=[core.abstract_token, *context.avals_out]
    )
    rule = jax.ffi.ffi_lowering(target, has_side_effect=True)
    token, *results = rule(with_token, context.tokens_in.get(CALL_ORDER), *operands, **attributes)
    context.set_tokens_out(context.tokens_in.update_tokens(mlir.TokenSet({CALL_ORDER: token})))
    return results


def varying_alike(*arrays: jax.Array) -> Sequence[jax.Array]:
    """Inside a caller's shard_map, the operands of a primitive must vary over the same axes of the mesh."""
    return core.auto_insert_reshard(*arrays)  # type: ignore[no-any-return]


def bind_gloo(address: str) -> None:
    """Left alone, JAX's collectives on the CPU listen on the host's name."""

    def make_client() -> Any:
        gloo = _jax.make_gloo_tcp_collectives(distributed.global_state.client, hostname=address)
        return xla_bridge.make_cpu_client(gloo)

    if jax.config.jax_cpu_collectives_implementation == "gloo":
        xla_bridge.register_backend_factory("cpu", make_client, priority=0, fail_quietly=False)
