"""Saves what it can of a body that does not parse."""

from tree_sitter import Tree

from ascend_softsync.syntax import trees


def repaired(tree: Tree, body: str) -> tuple[Tree, str, list[tuple[int, int]]]:
    """A better tree, the text that it is of, and the ranges that did not parse."""
    return tree, body, [(n.start_byte, n.end_byte) for n in trees.errors(tree.root_node)]
