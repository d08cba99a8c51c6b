"""Offers the tools over stdio, and hands each call to a worker."""

import inspect
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Final

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from ueindex import Index, __version__
from ueindex.errors import suggestion
from ueindex_cli.server import worker
from ueindex_cli.server.tools import AT_A_COMMIT, TOOLS, Names

_AT_ONCE: Final = 4
_LONGEST_REPLY: Final = 1 << 20
_READ_ONLY: Final = ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)
_OFFSET: Final = inspect.Parameter(
    "offset", inspect.Parameter.KEYWORD_ONLY, default=0, annotation=int
)
_AT: Final = _OFFSET.replace(name="at", default=None, annotation=str | None)
_INSTRUCTIONS: Final = """\
Reads this Unreal Engine project's binary .uasset and .umap files, as they are saved now. Name an \
asset by short name, package or file. An answer that is cut says which offset gives the rest. \
The argument at, a git revision, asks the project as that commit has it. \
Where a message names a ueindex command or option, use the tool or argument of that name.

"""
_SECTIONS: Final = {"find": "Searches", "sql": "Tables"}
"""The parts of the skill that end a tool's description."""


class Workers:
    """A process for each call that runs, since DuckDB cannot bound or stop every query itself."""

    def __init__(self, settings: worker.Settings) -> None:
        self._command = [sys.executable, "-P", "-m", worker.__name__, json.dumps(settings)]
        self._idle: list[Process] = []
        self._room = anyio.Semaphore(_AT_ONCE)

    async def add(self) -> None:
        self._idle.append(await self._start())

    async def _start(self) -> Process:
        return await anyio.open_process(self._command, stderr=None)

    async def call(self, tool: str, arguments: dict[str, Any]) -> worker.Reply:
        async with self._room:
            self._idle = [each for each in self._idle if each.returncode is None]
            process = self._idle.pop() if self._idle else await self._start()
            assert process.stdin
            assert process.stdout
            reply = worker.Reply("The call ended abruptly. Memory may be short.", True, True)
            try:
                with suppress(anyio.IncompleteRead, anyio.BrokenResourceError, OSError):
                    await process.stdin.send(f"{json.dumps([tool, arguments])}\n".encode())
                    replies = BufferedByteReceiveStream(process.stdout)
                    line = await replies.receive_until(b"\n", _LONGEST_REPLY)
                    reply = worker.Reply(*json.loads(line))
            finally:
                if reply.is_last:  # also if the call was cancelled
                    with anyio.CancelScope(shield=True):
                        await process.stdin.aclose()
                else:
                    self._idle.append(process)
            return reply


class Server(MCPServer[None]):
    async def call_tool(self, name: str, arguments: dict[str, Any], *more: Any, **rest: Any) -> Any:
        """The package ignores a misspelt argument, which would answer another question."""
        if name not in TOOLS:
            raise ToolError(f"There is no tool named {name[:100]}. Use one of {', '.join(TOOLS)}.")
        known = _signature(TOOLS[name]).parameters
        for word, value in arguments.items():
            if word not in known:
                hint = suggestion(word, known) or f" It takes {', '.join(known)}."
                raise ToolError(f"{name} has no argument {word[:100]}.{hint}")
            if known[word].annotation == Names and isinstance(value, str) and value[:1] != "[":
                arguments[word] = [value]
        return await super().call_tool(name, arguments, *more, **rest)


def serve(settings: worker.Settings) -> None:
    anyio.run(_serve, settings)


async def _serve(settings: worker.Settings) -> None:
    workers = Workers(settings)
    await workers.add()  # it loads while the client starts
    parts = (part.partition("\n\n") for part in Index.skill().split("\n## "))
    skill = {title: text for title, _, text in parts}
    instructions = _INSTRUCTIONS + skill["What unknown means"]
    server = Server("ueindex", instructions=instructions, version=__version__, log_level="WARNING")
    for name, tool in TOOLS.items():
        description = f"{inspect.getdoc(tool)}\n\n{skill.get(_SECTIONS.get(name, ''), '')}"
        server.add_tool(
            _handler(workers, tool), name, description=description.strip(), annotations=_READ_ONLY
        )
    await server.run_stdio_async()


def _signature(tool: Callable[..., object]) -> inspect.Signature:
    """A client does not see the index, but does see the arguments that the worker takes."""
    _, *own = inspect.signature(tool).parameters.values()
    shared = [_AT, _OFFSET] if tool in AT_A_COMMIT else [_OFFSET]
    return inspect.Signature([*own, *shared], return_annotation=CallToolResult)


def _handler(workers: Workers, tool: Callable[..., object]) -> Callable[..., object]:
    async def handle(**arguments: Any) -> CallToolResult:
        text, is_error, _ = await workers.call(tool.__name__, arguments)
        return CallToolResult(content=[TextContent(type="text", text=text)], is_error=is_error)

    handle.__name__ = tool.__name__
    handle.__dict__["__signature__"] = _signature(tool)
    return handle
