"""Limits on what is parsed. Each lies well above real code."""

FILE_BYTES = 8 * 2**20
FUNCTION_BYTES = 2**20
DECLARATION_BYTES = 2**16  # a signature, a field or a global, without its braces
NESTING = 200  # statements and expressions inside each other
CHAIN = 2000  # links of `else if` and of `a + b + c`, along one path through a function


class TooDeepError(Exception):
    """A function is past `NESTING` or `CHAIN`."""
