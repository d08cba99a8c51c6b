"""The section `[effects]` of the config."""

from typing import Annotated

from msgspec import Meta, Struct

Functions = str | tuple[str, ...]
"""Each is `Class.Function`, or `Function` for that of any class. `*` stands for any text."""


class Effects(Struct, frozen=True, forbid_unknown_fields=True):
    """Adds to the functions whose effects are known. Name one as Class.Function or Function."""

    actor_query: Annotated[Functions, Meta(description="They search the whole world.")] = ()
    latent: Annotated[Functions, Meta(description="They finish in a later frame.")] = ()
    debug_output: Annotated[Functions, Meta(description="They print, log or draw to debug.")] = ()
    blocking_load: Annotated[Functions, Meta(description="They wait for the disk.")] = ()
    costly: Annotated[Functions, Meta(description="Pure, and too slow to repeat for nothing.")] = ()
    custom: Annotated[
        dict[str, Functions], Meta(description="Effects of your own, by name, for your own rules.")
    ] = {}
    ignore: Annotated[
        Functions, Meta(description="Calls to these have no effects, whatever they do inside.")
    ] = ()
