"""The cache of one jit, vectorize, guvectorize or cfunc function. Numba calls it with its compiler lock held."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from numba.core.compiler import Compiler, CompileResult

from . import callables, editions, effects, payload, symbols
from .calls import Call
from .compile_warnings import Issued
from .context import Context
from .entries import Entry
from .graph import UncacheableError
from .keys import Key, cache_of
from .ledger import Overload


class _Compiled(NamedTuple):
    key: Key
    result: Any
    calls: list[Call]
    warnings: list[Issued]


@dataclass
class _Attempt:
    warnings: list[Issued]
    key: Key | None = None
    entry: Entry | None = None
    effect: str | None = None  # Why it compiles although it could be loaded.


def _may_be_cached_unasked(owner: Any) -> bool:
    """An @overload's implementation is cached within its callers; a custom pipeline may be run for its effects."""
    options = callables.options_of(owner)
    is_native = not options.get("no_cpython_wrapper") and not options.get("forceobj")
    return is_native and callables.pipeline_of(owner) is Compiler


class FunctionCache:
    """Never raises. Every function of the program has one, cached or not, because the ledger must see it compile."""

    def __init__(self, context: Context, owner: Any) -> None:
        self.overloads: dict[str, Overload] = {}
        self.call_options: Mapping[str, Any] = {}  # A ufunc gets options with each signature.
        self._context = context
        self._owner = owner
        self._function = callables.function_of(owner)
        self.is_requested = False
        self._is_opted_in = context.cache_all is not False and _may_be_cached_unasked(owner)
        self._attempts: list[_Attempt] = []  # A function may call itself with other types.
        self._unsaved: dict[tuple[Any, ...], _Compiled] = {}  # By the arguments' types.

    @property
    def cache_path(self) -> str | None:
        return self._context.store.folder if self._is_enabled and not self.is_hidden else None

    @property
    def is_hidden(self) -> bool:
        """Whether the program must not be able to tell that there is a cache, except by its statistics."""
        return self._context.cache_all is None and not self.is_requested

    @property
    def _is_enabled(self) -> bool:
        return self.is_requested or self._is_opted_in

    def enable(self) -> None:
        self.is_requested = True

    def disable(self) -> None:
        self.is_requested = self._is_opted_in = False

    def flush(self) -> None:
        """For `recompile()`. The entries stay, since each is still right for its key."""
        self.overloads.clear()

    @contextmanager
    def compiling(self) -> Iterator[None]:
        """Surrounds each request for a signature. However it ends, nobody is left waiting for its entry."""
        with self._context.warnings.noting() as warnings:
            attempt = _Attempt(warnings)
            self._attempts.append(attempt)
            try:
                yield
            except Exception:
                self._give_up(attempt)
                raise
            else:
                self._give_up(attempt)
            finally:
                self._attempts.pop()
                if attempt.entry is not None:
                    attempt.entry.close()

    def _give_up(self, attempt: _Attempt) -> None:
        if attempt.key is not None and attempt.entry is not None:
            self._context.store.note_fruitless(attempt.key.overload.name)

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        key = None
        try:
            attempt = self._attempts[-1]
            key = attempt.key = self._context.keys.make(self._owner, signature, self.call_options, target_context)
            # A hit that has skipped the effects of compiling a function skips those of its callees too.
            is_asked = self._context.calls.skips_effects and _may_be_cached_unasked(self._owner)
            if (self._is_enabled or is_asked) and key.overload.is_cacheable and payload.may_be_portable(self._function):
                skips_effects = is_asked or not self.is_hidden
                attempt.effect = None if skips_effects else effects.effect_of_compiling(key.graph)
                if attempt.effect is None:
                    return self._load(attempt, key, target_context, skips_effects)
        except Exception as error:
            if key is None:  # The ledger will miss this overload.
                self._context.is_ledger_whole = False
            self._context.report_uncached(self._function, error, self.is_requested)
        return None

    def _load(self, attempt: _Attempt, key: Key, target_context: Any, skips_effects: bool) -> Any:
        context, store, name = self._context, self._context.store, key.overload.name
        entry = attempt.entry = self._open(key)
        has_record = context.may_save and not store.is_fruitless(name) and entry.find()
        stored = store.read(name)
        if stored is None:
            return None
        try:
            with editions.loading(store.folder, context.report):
                content = payload.load(stored, key.graph)
                if content is None:
                    return None
                reduced, calls, warnings, addresses = content
                if not skips_effects and not context.warnings.are_ignored(warnings):
                    attempt.effect = "compiling it gives a warning that the program does not ignore"
                    return None
                if not context.addresses.supply(addresses) or not symbols.can_link(reduced[0]):
                    return None
                result = CompileResult._rebuild(target_context, *reduced)
                result.library.addresses = addresses  # Keeps the functions alive whose addresses the code holds.
                result.library.places = key.graph.places
                symbols.announce(result.library)
        except Exception as error:
            store.reject(name, f"cannot be loaded ({error!r})")
            return None
        context.calls.replay(calls, key.graph, skips_effects)
        self._save_callees(calls)
        if has_record or not context.may_save:
            entry.loaded()
        else:
            entry.save([store.path(name)], key.facts)
        self.overloads[key.arguments] = key.overload
        # A kernel that is saved only along with its caller had no entry when its loop was built.
        if self._is_enabled and not (self.is_hidden and effects.effect_of_compiling(key.graph)):
            context.stored_libraries.add(result.library)
        context.log(f"data loaded from {store.path(name)!r}")
        return result

    def _open(self, key: Key) -> Entry:
        return self._context.entries.open("numba", key.overload.name, key.label, key.scope)

    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            attempt = self._attempts[-1]
            if attempt.key is not None:
                self._finish(attempt, attempt.key, signature, result)
        except Exception as error:
            if self._is_enabled:
                self._context.entries.note_uncached(f"{callables.name_of(self._function)}{signature}")
            self._context.report_uncached(self._function, error, self.is_requested)

    def _finish(self, attempt: _Attempt, key: Key, signature: Any, result: Any) -> None:
        result.library.places = key.graph.places  # Its exceptions name them, for as long as any caller holds it.
        self.overloads[key.arguments] = key.overload._replace(is_plain=False, is_cacheable=False)
        if key.graph.obstacle is not None:
            raise UncacheableError(key.graph.obstacle)
        after = self._context.keys.make(self._owner, signature, self.call_options, result.target_context)
        if after.inputs != key.inputs:
            raise UncacheableError(after.graph.obstacle or "a value that it uses changed while it was being compiled")
        self.overloads[key.arguments] = key.overload

        calls = self._context.calls.of_this_compilation(result.library, key.graph)
        compiled = _Compiled(key, result, calls, sorted(set(attempt.warnings)))
        if self._is_enabled and not attempt.effect and (self.is_requested or not result.objectmode):
            self._save(compiled, attempt.entry)
        else:
            self._unsaved[tuple(result.signature.args)] = compiled
        if attempt.effect:
            raise UncacheableError(attempt.effect)

    def _save_callees(self, calls: Iterable[Call]) -> None:
        """A hit asks for their code too, so even callees that lack cache=True need entries."""
        for call in calls:
            cache = cache_of(getattr(call.callee, "_dispatcher", call.callee))
            if isinstance(cache, FunctionCache) and call.arguments in cache._unsaved:
                try:
                    cache._save(cache._unsaved.pop(call.arguments), None)
                except Exception as error:
                    self._context.report_uncached(cache._function, error, was_requested=False)

    def _save(self, compiled: _Compiled, entry: Entry | None) -> None:
        key, result, calls, warnings = compiled
        store, name = self._context.store, key.overload.name
        if not self._context.may_save:
            return
        payload.require_portable_source(self._function, result)
        payload.require_portable(result, key.graph)
        addresses = self._context.addresses.needed_by(result.library, key.graph)
        # First, since whoever gets this entry asks for theirs at once.
        self._save_callees(calls)
        if not store.holds(name):
            content = payload.dump((payload.reduce(result, key.graph), calls, warnings, addresses), key.graph)
            if store.write(key.text, content):
                self._context.stored_libraries.add(result.library)
                self._context.log(f"data saved to {store.path(name)!r}")
        if store.holds(name):
            (entry or self._open(key)).save([store.path(name)], key.facts)
