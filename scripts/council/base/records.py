"""`NamedTuple`, quick to define.

The standard one compiles a constructor for each class. A short command defines a hundred records, and would spend a
sixth of its time on that. These share one constructor. To mypy they are the standard ones.
"""

from __future__ import annotations

from collections.abc import Iterable
from operator import itemgetter
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple  # noqa: TID251
else:

    class _Fields(type):
        """Makes each annotated name of a class a field, whose value there is its default."""

        def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> type:
            record = super().__new__(cls, name, bases, {**body, "__slots__": ()})
            record._fields = tuple(getattr(record, "__annotations__", ()))
            record._field_defaults = {field: body[field] for field in record._fields if field in body}
            for place, field in enumerate(record._fields):
                setattr(record, field, property(itemgetter(place)))
            return record

    class NamedTuple(tuple, metaclass=_Fields):
        def __new__(cls, /, *values: object, **named: object) -> NamedTuple:
            if named or len(values) != len(cls._fields):
                rest, defaults = cls._fields[len(values) :], cls._field_defaults
                try:
                    values += tuple([named.pop(key) if key in named else defaults[key] for key in rest])
                except KeyError as missing:
                    raise TypeError(f"{cls.__name__} needs {missing}") from None
                if named or len(values) != len(cls._fields):
                    raise TypeError(f"{cls.__name__} takes each of {cls._fields} once")
            return tuple.__new__(cls, values)

        @classmethod
        def _make(cls, values: Iterable[object]) -> NamedTuple:
            return cls(*values)

        def _replace(self, /, **changes: object) -> NamedTuple:
            values = tuple(map(changes.pop, self._fields, self))
            return type(self)(*values, **changes)  # What is left of the changes is refused there.

        def _asdict(self) -> dict[str, Any]:
            return dict(zip(self._fields, self))

        def __getnewargs__(self) -> tuple[object, ...]:
            return tuple(self)

        def __repr__(self) -> str:
            return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in self._asdict().items())})"
