"""The command that serves a coding assistant: mcp."""

from pathlib import Path
from typing import Annotated

import typer

from ueindex import UeindexError
from ueindex_cli.options import ProjectOptions, project_options


@project_options("build", "profile", "index")
def mcp(
    options: ProjectOptions,
    allow: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FOLDER", exists=True, help="Let the project's links lead into this folder."
        ),
    ] = None,
    timeout: Annotated[
        int, typer.Option(min=1, metavar="SECONDS", help="Stop a call that takes longer.")
    ] = 30,
    memory: Annotated[
        int, typer.Option(min=256, metavar="MIB", help="Stop a call that takes more memory.")
    ] = 2048,
) -> None:
    """Serve the project to a coding assistant, over stdio. It needs the extra ueindex[mcp].

    \b
    Examples:
      ueindex mcp
      ueindex mcp --project D:/Games/Shooter --allow D:/SharedPlugins
    """
    try:
        from ueindex_cli.server.app import serve
        from ueindex_cli.server.worker import Settings
    except ImportError as error:
        raise UeindexError(
            f"This command needs the extra ueindex[mcp] ({error}). "
            'In a clone of ueindex, run: pip install ".[mcp]"'
        ) from None

    root, build = options.open().project.root, options.build
    if build and Path(build).exists():  # a call runs in the project's folder
        build = str(Path(build).absolute())
    file = str(options.index.absolute()) if options.index else None
    allowed = [str(f.absolute()) for f in allow or ()]
    serve(Settings(str(root), file, build, options.profile, allowed, timeout, memory))
