"""What the export tables alone say of each object: its class, and what it lies in."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from ueparse import limits
from ueparse.batch.kernel import Mask, distinct
from ueparse.batch.strings import Ints
from ueparse.package import RF_CLASS_DEFAULT_OBJECT
from ueparse.properties.outline import NO_CLASS, is_graph_class
from ueparse.properties.vector.group import Group
from ueparse.properties.vector.strings import NULL, add_paths, generations, joined


class Exports:
    """Arrays have a row for each export of a group. Text is an id in its `strings`."""

    def __init__(self, group: Group) -> None:
        self._group, rows = group, group.exports
        self.file, self.index, self.name = group.file[rows], group.index[rows], group.name[rows]
        self._outer_index, self.class_index = group.outer_index[rows], self.field("class_index")
        self.outer, self.levels = self._tree(self._outer_index)
        self.is_placed = self._among(self.levels)
        """False in a loop of outers."""
        classes, is_classless = group.objects(self.file, self.class_index), self.class_index == 0
        self.class_name = np.append(group.name, NULL)[classes]
        self.class_path = group.paths(classes)
        is_nameless = (self.class_path == NULL) & (self.class_index > 0)
        self.class_path[is_nameless] = self.class_name[is_nameless]
        self.class_name[is_classless], self.class_path[is_classless] = group.strings.add(NO_CLASS)

    def field(self, field: str, word: int = 0) -> Ints:
        return self._group.field(field, self._group.exports, word=word)

    def _tree(self, index: Ints) -> tuple[Ints, list[Ints]]:
        """For the export that each one points at: its row, and the generations that result."""
        rows = np.arange(len(index))
        exists = index <= self._group.export_count[self.file]
        parent = np.where(index <= 0, NULL, np.where(exists, rows - self.index + index, rows))
        return parent, generations(parent, limits.OUTER_DEPTH + 1)

    def _among(self, levels: list[Ints]) -> Mask:
        found = np.zeros(len(self.file), np.bool_)
        found[np.concatenate(levels)] = True
        return found

    def doubtful_files(self) -> set[int]:
        """Those whose tables lack an export's name or class."""
        return set(self.file[(self.name == NULL) | (self.class_path == NULL)].tolist())

    @cached_property
    def _classes(self) -> tuple[list[tuple[str, str]], Ints]:
        strings = self._group.strings
        names, paths = (strings[ids].fill_null("") for ids in (self.class_name, self.class_path))
        examples, which = distinct(joined(names, "\0", paths))
        pairs = zip(names.take(examples).to_pylist(), paths.take(examples).to_pylist(), strict=True)
        return list(pairs), which

    def of_class(self, test: Callable[[str, str], object]) -> Mask:
        """`test` is given the name and the path of a class."""
        classes, which = self._classes
        return np.array([bool(test(*each)) for each in classes], np.bool_)[which]

    def paths(self) -> Ints:
        return self._group.paths(self._group.exports)

    def inner_paths(self) -> Ints:
        """Such as `Map:PersistentLevel.Door`."""
        strings = self._group.strings
        joint = np.where(
            self._outer_index[self.outer], strings.constant("."), strings.constant(":")
        )
        joint[self.outer == NULL] = strings.constant("")
        steps = joined(strings[joint], strings[self.name])
        return add_paths(strings, self.outer, self.levels, steps)

    def _paths_at(self, index: Ints) -> Ints:
        return self._group.paths(self._group.objects(self.file, index))

    def parent_classes(self) -> Ints:
        """For the exports that are classes."""
        parent = self.field("super_index")
        return self._paths_at(parent * (parent != self.index))

    def archetypes(self, parent_classes: Ints) -> Ints:
        """Templates, where the file names them. For class defaults, those of the parent class."""
        strings, found = self._group.strings, np.full(len(self.file), NULL)
        own_class = self._tree(self.class_index)[0]
        is_defaults = (self.field("flags") & RF_CLASS_DEFAULT_OBJECT != 0) & (self.outer == NULL)
        is_defaults &= (own_class != NULL) & (parent_classes[own_class] != NULL)
        parents = strings[parent_classes[own_class[is_defaults]]]
        defaults = pc.replace_substring_regex(parents, r"(?s)^(?:(.*)\.)?(.*)$", r"\1.Default__\2")
        found[is_defaults] = strings.add(defaults)
        template = self.field("template_index")
        templates = self._paths_at(template * self._among(self._tree(template)[1]))
        return np.where(templates == NULL, found, templates)

    def graph_nodes(self) -> Mask:
        """The nodes of Blueprint graphs, with their pins and all else in them but graphs."""
        is_blueprint = self.of_class(lambda name, _: name.lower().endswith("blueprint"))
        is_graph = self.of_class(lambda name, _: is_graph_class(name.lower()))
        in_blueprint, is_node = is_blueprint.copy(), np.zeros_like(is_graph)
        for level in self.levels[1:]:
            outer = self.outer[level]
            in_blueprint[level] |= in_blueprint[outer]
            in_graph = in_blueprint[outer] & (is_node[outer] | is_graph[outer])
            is_node[level] = in_graph & ~is_graph[level] & ~is_blueprint[level]
        return is_node
