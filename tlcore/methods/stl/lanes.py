"""Eight float32 values as one number, and a hint to fetch them early. For use inside kernels only.

The compiler's own vector loops take 32 values a turn, and first check each pair of arrays for overlap. On a
row of 24 factors that costs more than the arithmetic. Nothing here checks bounds: a row must be contiguous,
and a multiple of LANES long. After an edit here, delete the kernels' cache, which watches only their file.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ORDER = ir.VectorType(_INT, LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


@intrinsic
def load(_: Any, array: Any, place: Any) -> Any:
    """The lanes that begin at array[place], where `place` is a tuple."""
    return _lanes(array, place), lambda context, builder, *call: builder.load(
        _address(context, builder, *call), align=4
    )


@intrinsic
def store(_: Any, array: Any, place: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.none(array, place, lanes), build


@intrinsic
def prefetch(_: Any, array: Any, place: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(1), _INT(3), _INT(1)])  # to write, into the nearest data cache

    return types.none(array, place), build


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The number in every lane."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), values[0], _INT(0))
        return builder.shuffle_vector(first, first, _ORDER(None))

    return _lanes(types.float32), build


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        [sums] = values
        for distance in (4, 2, 1):
            partners = _ORDER([lane ^ distance for lane in range(LANES)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, partners))
        return builder.extract_element(sums, _INT(0))

    return types.float32(_lanes), build


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array_type, index_types = signature.args[:2]
    indices = zip(cgutils.unpack_tuple(builder, values[1]), index_types, strict=True)
    place = [context.cast(builder, index, kind, types.intp) for index, kind in indices]
    array = context.make_array(array_type)(context, builder, values[0])
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, array_type, array, place), _VECTOR.as_pointer()
    )


def _define(operation: Callable[..., Any], instruction: str) -> None:
    """For lanes on the right, and lanes or a number on the left."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return getattr(builder, instruction)(*values, flags=["contract"])

        return _lanes(_lanes, _lanes), build

    @overload(operation)
    def choose(left, right):  # type: ignore[no-untyped-def]  # numba wants the signature of the lambdas
        if right != _lanes:
            return None
        return (
            (lambda left, right: apply(left, right))
            if left == _lanes
            else (lambda left, right: apply(spread(left), right))
        )


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
