"""Cheap tests on raw text that say what is worth parsing. They may err only towards yes."""

import re

_DEVICE = re.compile(
    rb"__aicore__|__gm__|GM_ADDR|GlobalTensor|AscendC|\[aicore\]|aicore\]|shmem|kernel_operator"
    rb"|__simt_|_DEVICE\b|AICORE|DataCopy|MSTX_"
)
_OPEN_LOOP = re.compile(rb"while\s*\((?!\s*(?:0|false)\s*\))|goto\s")
_FOR = re.compile(rb"for\s*\(([^;{}]*+);([^;{}]*+);([^;{}]*+)([{;])")
_COUNTED = re.compile(rb"\s*\w+\s*(?:[<>]=?|!=)[^&|]*")
_BRACE_OR_EXIT = re.compile(rb"[{}]|break\b|return\b|--\s*;|--\w+\s*;")
_LIBRARY_WAIT = re.compile(rb"shmem\w*?_(?:wait|test)")
_REPORT = re.compile(rb"MSTX_|Sanitizer|sanitizer_report|softsync-|shmemx?_\w*signal")
_FLAG_WRITE = re.compile(
    rb"WriteGmByPassDCache|st_dev|dcci|DataCacheCleanAndInvalid|\bAtomicAdd\b|volatile"
)


def is_device_code(data: bytes) -> bool:
    """Whether the text looks like Ascend C at all."""
    return _DEVICE.search(data) is not None


def may_loop_on_memory(data: bytes) -> bool:
    """Whether some loop here can end other than by counting."""
    if _OPEN_LOOP.search(data):
        return True
    for header in _FOR.finditer(data):
        _, condition, step, opener = header.groups()
        if step.lstrip().startswith(b")") or not _COUNTED.fullmatch(condition):
            return True
        if _leaves_early(data, header.end()) if opener == b"{" else _BRACE_OR_EXIT.search(step):
            return True
    return False


def may_wait(data: bytes, user_waits: tuple[bytes, ...] = ()) -> bool:
    """Whether the text may hold a wait. `user_waits` are parts of configured functions' names."""
    return any(name in data for name in user_waits) or (
        is_device_code(data) and (may_loop_on_memory(data) or may_call_library_wait(data))
    )


def may_call_library_wait(data: bytes) -> bool:
    return _LIBRARY_WAIT.search(data) is not None


def may_report(data: bytes) -> bool:
    return _REPORT.search(data) is not None


def may_write_flag(data: bytes) -> bool:
    return _FLAG_WRITE.search(data) is not None


def may_matter(data: bytes, user_waits: tuple[bytes, ...] = ()) -> bool:
    """Whether the file can have a finding that no other file's wait leads to."""
    return may_wait(data, user_waits) or (
        is_device_code(data) and (may_report(data) or may_write_flag(data))
    )


def _leaves_early(data: bytes, body: int) -> bool:
    depth = 1
    for token in _BRACE_OR_EXIT.finditer(data, body):
        if token[0] == b"{":
            depth += 1
        elif token[0] != b"}":
            return True
        elif (depth := depth - 1) == 0:
            return False
    return True
