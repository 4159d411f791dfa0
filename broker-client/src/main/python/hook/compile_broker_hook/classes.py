"""Describes classes, their instances and Numba's types."""

from __future__ import annotations

import enum
import re
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType
from typing import Any

from numba.core import types
from numba.experimental.jitclass.base import JitClassType

from . import origins
from .extensions import is_template
from .graph import EXTENSIONS, UncacheableError
from .values import Describer

# What Python and Numba keep on a class for themselves, some of it filled in as the program runs.
_BOOKKEEPING = frozenset(
    {"_abc_impl", "_compiled_overloads", "_impl_cache", "_inline_overloads", "_overload_cache", "_is_internal"}
    | {"_StructRefProxy__numba_ctor"}
)
_NUMBERS = (types.Boolean, types.Integer, types.Float, types.Complex)
_ADDRESS = re.compile(r" at 0x|#[0-9a-f]{8}")


def describe_class(describe: Describer, cls: Any) -> object:
    name = f"{cls.__module__}.{cls.__qualname__}"
    if isinstance(cls, JitClassType):
        return describe.graph.refer("constructor", cls, name, lambda: describe(cls.class_type))
    if is_template(cls):
        # Numba's decorators make these classes, so their module says nothing about their content.
        if "key" in vars(cls) or not origins.is_known(cls):
            return describe.graph.refer("template", cls, "", lambda: _template(describe, cls))
        return "class", name
    if origins.is_known(cls):
        return describe.once(cls, ("class", name))
    if origins.is_standard_module(cls.__module__) and not cls.__module__.startswith(("abc", "types")):
        raise UncacheableError(f"it uses {name}")
    return describe.graph.refer("class", cls, name, lambda: _class(describe, cls))


def _template(describe: Describer, template: Any) -> object:
    describe.graph.current.options = getattr(template, "_jit_options", {})
    members = _members(template)
    key = members.get("key")
    if not isinstance(key, (str, type, types.Type)):
        # The function that it types is never run, and may be impossible to describe.
        members["key"] = getattr(key, "__module__", None), getattr(key, "__name__", None)
    return describe((template.__bases__, members)), _extensions(describe, key)


def _extensions(describe: Describer, target: object) -> object:
    registered = describe.extensions.of(target)
    return describe.graph.refer(EXTENSIONS, target, "", lambda: describe(registered))


def _class(describe: Describer, cls: Any) -> object:
    if not origins.is_written_in_python(cls):
        raise UncacheableError(f"it uses the class {cls.__qualname__}, which is not written in Python")
    if issubclass(cls, enum.Enum):
        members = {name: member.value for name, member in cls.__members__.items()}, _own_members(cls)
    elif issubclass(cls, tuple) and hasattr(cls, "_fields"):
        members = {"fields": cls._fields, "defaults": cls.__new__.__defaults__}, _own_members(cls)
    else:
        members = {}, _members(cls)
    # Such a class is pickled into the code by value, and unpickling it puts copies in the place of its methods.
    is_copied = cls.__module__ == "__main__" or "<locals>" in cls.__qualname__
    if is_copied and issubclass(cls, (BaseException, enum.Enum, tuple)) and any(map(_code_in, members[1].values())):
        describe.graph.has_fixed_locations = True
    return describe((type(cls), cls.__bases__, members)), _extensions(describe, cls)


def _own_members(cls: type) -> dict[str, Any]:
    """Leaves out what the standard library puts into an enum or a named tuple."""

    def is_own(name: str, member: object) -> bool:
        function = _code_in(member)
        if function is not None:
            return _is_the_programs(function)
        is_descriptor = hasattr(type(member), "__get__")
        is_reserved = (name.startswith("_") and name.endswith("_")) or name in _BOOKKEEPING
        return not is_reserved and not isinstance(member, cls) and not is_descriptor

    return {name: member for name, member in vars(cls).items() if is_own(name, member)}


def _code_in(member: object) -> FunctionType | None:
    inner = (getattr(member, name, None) for name in ("fget", "__func__", "func"))
    return next((each for each in (member, *inner) if isinstance(each, FunctionType)), None)


def _is_the_programs(function: FunctionType) -> bool:
    wrapped = getattr(function, "__wrapped__", None)
    if origins.is_known(function) and isinstance(wrapped, FunctionType):  # As by `contextmanager`.
        return _is_the_programs(wrapped)
    home = origins.home_of(function)
    is_generated = home.startswith("namedtuple_") or "annotate" in function.__name__
    return not (is_generated or origins.is_known(function) or origins.is_standard_module(home))


def _members(cls: type) -> dict[str, Any]:
    def matters(name: str, member: object) -> bool:
        if name.startswith("__"):
            function = _code_in(member)
            return function is not None and _is_the_programs(function)
        return name not in _BOOKKEEPING and not isinstance(member, (GetSetDescriptorType, MemberDescriptorType))

    return {name: member for name, member in sorted(vars(cls).items()) if matters(name, member)}


def describe_instance(describe: Describer, value: Any) -> object:
    """Only an object of the user's own class, with all of its state in `__dict__`, can be described."""
    cls: Any = type(value)
    if is_template(cls):  # Numba makes one for each typing context; the class holds what matters.
        return describe(cls)
    is_plain = all(
        origins.is_written_in_python(base) and not origins.is_known(base) and not vars(base).get("__slots__")
        for base in cls.__mro__[:-1]
    )
    if not is_plain or not hasattr(value, "__dict__") or cls.__new__ is not object.__new__:
        raise UncacheableError(f"it uses a value of type {cls.__module__}.{cls.__qualname__}")
    parts = cls, vars(value), describe.extensions.of(value)
    return describe.graph.refer("instance", value, cls.__qualname__, lambda: describe(parts))


def describe_numba_type(describe: Describer, numba_type: Any) -> object:
    """A type's own key serves unless it holds an address, or a name that hides the parts."""
    if isinstance(numba_type, types.ClassType):
        methods = numba_type.jit_methods, numba_type.jit_props, numba_type.jit_static_methods
        parts = numba_type.struct, methods
        return describe.graph.refer("jitclass", numba_type, numba_type.class_name, lambda: describe(parts))
    if isinstance(numba_type, types.DeferredType):
        raise UncacheableError("it uses a deferred type, which Numba completes only while it compiles")
    description = describe(type(numba_type)), describe(_type_parts(numba_type))
    element = numba_type.dtype if type(numba_type) is types.Array else numba_type
    return describe.once(numba_type, description) if type(element) in _NUMBERS else description


def _type_parts(numba_type: Any) -> object:
    if not origins.is_known(type(numba_type)):
        _require_no_address(numba_type.name)
        return {name: part for name, part in sorted(vars(numba_type).items()) if name != "_code"}
    if isinstance(numba_type, types.Dispatcher):
        return numba_type.dispatcher
    if isinstance(numba_type, (types.ClassInstanceType, types.ClassDataType)):
        return numba_type.class_type
    if isinstance(numba_type, types.Omitted):
        return numba_type.value
    if isinstance(numba_type, types.Literal):
        return numba_type.literal_value
    if isinstance(numba_type, types.Record):
        return [(name, *field) for name, field in numba_type.fields.items()], numba_type.size, numba_type.aligned
    if isinstance(numba_type, types.DictType):
        return numba_type.key_type, numba_type.value_type, numba_type.initial_value
    if type(numba_type) is types.FunctionType:
        return numba_type.signature
    if isinstance(numba_type.key, str):
        _require_no_address(numba_type.key)
        return numba_type.key, getattr(numba_type, "key_type", None)  # A typed set's name hides its items' fields.
    return numba_type.key


def require_portable_type(numba_type: Any) -> None:
    """Refuses a type that another process would unpickle as a stranger to its own."""
    if isinstance(numba_type, types.Generator):
        raise UncacheableError("it passes or returns a generator")
    # An instance's type goes by its class, which is the loader's own. A tuple's type holds a union that it ignores.
    if isinstance(numba_type.key, str) and not isinstance(numba_type, (types.ClassInstanceType, types.UnionType)):
        _require_no_address(numba_type.key)


def _require_no_address(name: str) -> None:
    if _ADDRESS.search(name):
        raise UncacheableError(f"its type {name} differs in every process")
