"""Starting a server takes a second, so most tests share one and give it a folder of their own."""

from contextlib import AsyncExitStack

import pytest_asyncio

from tests.lsp.editor import BASIC, capable, started

PROFILES = {
    "vscode": (capable(diagnostic={}), {"client": "vscode"}),
    "utf-8": (capable("utf-8"), None),
    "utf-32": (capable("utf-32"), None),
    "pulling": (capable(diagnostic={}), None),
    "basic": (BASIC, None),
}


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def servers():
    running = {}
    async with AsyncExitStack() as stack:

        async def get(profile):
            if profile not in running:
                capabilities, options = PROFILES[profile]
                server = started(capabilities, initializationOptions=options)
                running[profile] = await stack.enter_async_context(server)
            return running[profile]

        yield get


@pytest_asyncio.fixture(loop_scope="session")
async def editor(request, servers, tmp_path):
    """VS Code, unless the test asks for other profiles with `tests.lsp.editor.using`."""
    editor = await servers(getattr(request, "param", "vscode"))
    editor.change_folders(added=[tmp_path.as_uri()])
    await editor.round_trip()
    editor.heard.clear()
    editor.client.messages.clear()
    editor.client.shown_documents.clear()
    yield editor
    for buffer in list(editor.buffers.values()):
        buffer.close()
    editor.change_folders(removed=[tmp_path.as_uri()])
    await editor.round_trip()
    failures = editor.failures
    editor.client.log_messages.clear()
    assert not failures, failures[0]
