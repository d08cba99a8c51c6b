"""Tells Numba what a `State` is, and puts all of `format` in one module of machine code.

Compiled one by one, as Numba would, each function is optimised again for every caller above it,
which takes three times as long.
"""

import struct
import sys
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any, Final, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils, compiler
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.extending import lower_builtin, lower_getattr_generic, lower_setattr_generic, models

from ueparse.properties.format import jobs, primitives, rows, values
from ueparse.properties.jit import texts
from ueparse.properties.jit.state import BUFFERS, COLUMNS, FIELDS, INTEGERS, Compiled

_INT64: Final = ir.IntType(64)
_ARRAYS: Final = dict.fromkeys(COLUMNS, types.int64[::1]) | dict.fromkeys(BUFFERS, types.uint8[::1])
_METHODS: Final[dict[str, Any]] = {}


class _StateType(types.Type):  # type: ignore[misc]
    pass


_STATE: Final = _StateType("ueparse.State")
_READ: Final = (_STATE, *[types.int64] * 4)
models.register_default(_StateType)(partial(models.PrimitiveModel, be_type=_INT64.as_pointer()))


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):  # type: ignore[misc]
    key = _StateType

    def generic_resolve(self, _: Any, name: str) -> Any:
        return types.int64 if name in INTEGERS else _ARRAYS.get(name) or _METHODS.get(name)


def _field(builder: Any, state: Any, name: str) -> Any:
    return builder.gep(state, [_INT64(FIELDS.index(name))])


@lower_getattr_generic(_StateType)
def _get(context: Any, builder: Any, _: Any, state: Any, name: str) -> Any:
    if name in INTEGERS:
        return builder.load(_field(builder, state, name))
    start, size = (builder.load(_field(builder, state, f"{name}_{n}")) for n in ("start", "size"))
    made, item = (
        context.make_array(_ARRAYS[name])(context, builder),
        _INT64(8 if name in COLUMNS else 1),
    )
    data = builder.inttoptr(start, made.data.type)
    context.populate_array(
        made, data=data, shape=[size], strides=[item], itemsize=item, meminfo=None
    )
    return made._getvalue()


@lower_setattr_generic(_StateType)
def _set(context: Any, builder: Any, signature: Any, given: Any, name: str) -> None:
    (state, value), type_ = given, signature.args[1]
    if name in INTEGERS:
        builder.store(
            context.cast(builder, value, type_, types.int64), _field(builder, state, name)
        )
    else:
        held = context.make_array(type_)(context, builder, value)
        builder.store(builder.ptrtoint(held.data, _INT64), _field(builder, state, f"{name}_start"))
        builder.store(held.nitems, _field(builder, state, f"{name}_size"))


def _define(key: Any, result_of: Callable[[Any], Any], lower: Callable[..., Any]) -> None:
    """Declare a function to Numba, or a method if `key` is a name. Integers pass as 64 bits."""
    state = (_STATE,) if isinstance(key, str) else ()

    def generic(_: Any, given: Any, __: Any) -> Any:
        numbers = types.Integer, types.Boolean
        passed = tuple(types.int64 if isinstance(each, numbers) else each for each in given)
        result = result_of((*state, *passed))
        return templates.signature(result, *passed, recvr=_STATE if state else None)

    name = f"ueparse.State.{key}" if state else key
    members = {"key": staticmethod(cast(Any, name)), "generic": generic}
    template = type("Template", (templates.AbstractTemplate,), members)
    lower_builtin(name, types.VarArg(types.Any))(lower)
    if state:
        _METHODS[key] = types.BoundFunction(template, _STATE)
    else:
        templates.infer_global(key, types.Function(template))


def _span(context: Any, builder: Any, type_: Any, array: Any, at: Any, size: Any) -> Any:
    """Emit a bounds check, and return a pointer to some bytes of an array."""
    held = context.make_array(type_)(context, builder, array)
    for place in (at, builder.add(at, builder.sub(size, _INT64(1)))):
        cgutils.do_boundscheck(context, builder, place, held.nitems)
    return builder.gep(held.data, [at])


def _define_unpacker(unpack: Any) -> None:
    """Give Numba a compiled form of a `struct` unpacker, derived from its format."""
    fields, size = [], 0
    for code in unpack.__self__.format[1:].replace("4x", "xxxx"):
        fields += [(size, ir.IntType(8 * struct.calcsize(code)), code.islower())] * (code != "x")
        size += struct.calcsize(code)

    def lower(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        start, numbers = _span(context, builder, signature.args[0], *given, _INT64(size)), []  # type: ignore[call-arg]
        for offset, type_, is_signed in fields:
            place = builder.bitcast(builder.gep(start, [_INT64(offset)]), type_.as_pointer())
            numbers.append(
                (builder.sext if is_signed else builder.zext)(builder.load(place, align=1), _INT64)
            )
        return context.make_tuple(builder, signature.return_type, numbers)

    _define(unpack, lambda _: types.UniTuple(types.int64, len(fields)), lower)


def _copy_bytes(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    target, to, source, at, size = given
    with builder.if_then(builder.icmp_signed(">", size, _INT64(0))):
        target = _span(context, builder, signature.args[0], target, to, size)
        source = _span(context, builder, signature.args[2], source, at, size)
        cgutils.raw_memmove(builder, target, source, size, 1)
    return size


def _call_read(context: Any, builder: Any, _: Any, given: Any) -> Any:
    """Call `read` by pointer: Numba can neither type nor cache functions that call each other."""
    convention = context.call_conv
    type_ = convention.get_function_type(types.int64, _READ).as_pointer()
    function = builder.inttoptr(builder.load(_field(builder, given[0], "read_address")), type_)
    status, result = convention.call_function(builder, function, types.int64, _READ, given)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


def _call_python(name: str, context: Any, builder: Any, _: Any, given: Any) -> Any:
    """Call a Python method. If it raises, `lower_run` passes the exception on."""
    python, (state, *numbers) = context.get_python_api(builder), given
    self = builder.inttoptr(builder.load(_field(builder, state, "python_self")), python.pyobj)
    boxed = list(map(python.long_from_longlong, numbers))
    result = python.call_method(self, name, boxed)
    for each in boxed:
        python.decref(each)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
        builder.store(_INT64(rows.PYTHON_RAISED), _field(builder, state, "raised"))
        context.call_conv.return_user_exc(builder, rows.Failure, ())
    number = python.long_as_longlong(result)
    python.decref(result)
    return number


def _compiled(function: Any, arguments: Any) -> Any:
    """Adds a function to the module that is being built, unless that has it."""
    context = cpu_target.target_context
    library = context.active_code_library
    known = vars(library).setdefault("ueparse_functions", {})
    if (function, arguments) not in known:
        flags = compiler.Flags()
        flags.boundscheck = flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = (
            True
        )
        flags.nrt = False  # nothing allocates
        scope = {**function.__globals__, "BAD_DATA": Exception}  # Numba catches all or nothing
        copy = FunctionType(function.__code__, scope)
        known[function, arguments] = compiler.compile_extra(
            context.typing_context, context, copy, arguments, None, flags, {}, library
        )
    return known[function, arguments]


def _define_function(key: Any, function: Any) -> None:
    compiled = partial(_compiled, function)

    def lower(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        found = compiled(tuple(signature.args))
        return context.call_internal(builder, found.fndesc, found.signature, given)

    _define(key, lambda arguments: compiled(arguments).signature.return_type, lower)


def _define_all() -> None:
    def integer(_: Any) -> Any:
        return types.int64

    for name in dir(Compiled):
        if isinstance(getattr(Compiled, name, None), FunctionType):
            _define(f"python_{name}", integer, partial(_call_python, name))
            if name in vars(texts):
                _define_function(name, vars(texts)[name])
            else:
                _define(
                    name, integer, _call_read if name == "read" else partial(_call_python, name)
                )
    _define(texts.copy_bytes, integer, _copy_bytes)
    for unpack in vars(primitives).values():
        if isinstance(getattr(unpack, "__self__", None), struct.Struct):
            _define_unpacker(unpack)
    for name, module in list(sys.modules.items()):
        if name.startswith(jobs.__package__) or module is texts:
            for each in vars(module).values():
                if (
                    isinstance(each, FunctionType)
                    and each.__module__ == name
                    and each is not texts.copy_bytes
                ):
                    _define_function(each, each)


def lower_run(context: Any, builder: Any, _: Any, given: Any) -> Any:
    """Emit a call of `jobs.run`, given the address of its state."""
    read = _compiled(values.read_value, _READ)
    run = _compiled(jobs.run, _READ[:4])
    for function in context.active_code_library.get_defined_functions():
        function.linkage = "linkonce_odr"  # so that it goes once it is inlined everywhere
    state = builder.inttoptr(given[0], _INT64.as_pointer())
    address = builder.ptrtoint(context.declare_function(builder.module, read.fndesc), _INT64)
    builder.store(address, _field(builder, state, "read_address"))
    result = context.call_internal(builder, run.fndesc, run.signature, [state, *given[1:]])
    problem = builder.load(_field(builder, state, "problem"))
    with builder.if_then(builder.icmp_signed("==", problem, _INT64(rows.PYTHON_RAISED))):
        builder.store(_INT64(0), _field(builder, state, "problem"))
        context.call_conv.return_exc(builder)
    return result


_define_all()
