"""The arguments that a project gives to a class template."""

from ascend_softsync import ir, syntax
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised_with_early_cutoff


@memoised_with_early_cutoff
def common_arguments(context: Context, cls: ir.Class) -> tuple[str, ...]:
    """By position. One is empty unless every instance in reach gives the same text."""
    context.memo.depend_on(("word", cls.name))
    paths = context.program.users(cls.path, cls.name)
    instances = [arguments for path in paths for arguments in _instances(context, path, cls.name)]
    found = []
    for position in range(len(cls.template)):
        texts = {"".join(arguments[position : position + 1]) for arguments in instances}
        found.append(texts.pop() if len(texts) == 1 and texts.isdisjoint(cls.template) else "")
    return tuple(found)


@memoised_with_early_cutoff
def _instances(context: Context, path: str, name: str) -> list[tuple[str, ...]]:
    return list(syntax.template_arguments(context.text(path), name))
