"""The file format of objects and their properties, as plain loops over integers.

A package's header lists its objects (`header`). Each export is a list of tagged properties, then
its class's own data (`exports`, `native_data`). A tag has a name, a type and a size (`tags`). The
type gives the layout of the value (`structs`), which `values` reads. Start from `jobs`.

CPython runs these functions for a small job, and `jit` has Numba compile them for a large one.
So they keep to what both can do:

- They take integers, and a `State` that is always called `r`. A text is an id.
- A function that reads a value is given where it starts, `at`, and what it may not pass, `end`.
  It adds rows to `r`, and returns where the value ended.
- Recursion goes through `r.read`. There is no `:=`, which Numba mistakes.
- A compiled integer has 64 bits, so a stored count is checked before it is multiplied.
- A read outside `r.data` raises in both, and makes the value unread.
"""
