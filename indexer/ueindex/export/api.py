"""What `export` does."""

import os
from pathlib import Path

from ueindex.core import Core
from ueindex.errors import StoreError


class Exporting(Core):
    def export(
        self,
        folder: str | os.PathLike[str],
        *,
        properties: bool = False,
        history: bool = False,
        keep_user_names: bool = False,
        revision: str | None = None,
    ) -> Path:
        """Write the tables and class views as Parquet. Returns the folder that holds them.

        With `history`, that is a new `snapshot=<time>` folder inside `folder`. `revision`
        defaults to the git commit, if there is one.
        """
        from ueindex.export.writing import Options, write_export

        options = Options(properties, history, keep_user_names, revision)
        project, target = self.project, Path(folder).absolute()
        content = [project.root / mount.prefix for mount in project.mounts]
        if target.resolve() == project.root or any(map(target.resolve().is_relative_to, content)):
            raise StoreError(
                f"{target}: This is the project itself. Export to a folder of its own."
            )
        return self.ask(lambda session: write_export(session, project, target, options))
