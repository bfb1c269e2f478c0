"""Tables kept in their own library and types, for models that are called rather than read.

`reader` recognises an input and matches its columns. Each other module implements `NativeTable`
for one kind of container. As in `sources`, no library is imported here.
"""

from swiftshap._data.native.base import NativeTable
from swiftshap._data.native.reader import NativeReader

__all__ = ["NativeReader", "NativeTable"]
