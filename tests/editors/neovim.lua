-- What a user does in Neovim: open a kernel, read the finding, follow the lens, fix, write.
-- It runs in a copy of ring/, after the manual's set-up.

local PATIENCE_MS = 120000

local function eventually(what, probe)
  local ok, value = vim.wait(PATIENCE_MS, probe, 50)
  assert(ok, "gave up waiting for " .. what)
  return value
end

local function finding(rule)
  return vim.iter(vim.diagnostic.get(0)):find(function(each)
    return each.code == rule
  end)
end

for _, extension in ipairs({ "asc", "cce" }) do
  assert(vim.filetype.match({ filename = "kernel." .. extension }) == "cpp")
end

vim.cmd.edit("ring_pass.cpp")
local kernel = vim.api.nvim_get_current_buf()
local wait
eventually("the finding", function()
  wait = finding("unreported-wait")
  return wait ~= nil
end)
assert(vim.fn.getline(wait.lnum + 1):find("while", 1, true) == wait.col + 1, "it is not on the loop")
assert(#vim.diagnostic.get(0) == #vim.fn.uniq(vim.tbl_map(function(each)
  return each.code .. each.lnum
end, vim.diagnostic.get(0))), "a finding came twice")
vim.api.nvim_win_set_cursor(0, { wait.lnum + 1, wait.col })

local client = vim.lsp.get_clients({ name = "softsync" })[1]
local function ask(method)
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local reply = assert(client:request_sync(method, params, PATIENCE_MS, kernel))
  assert(not reply.err, vim.inspect(reply.err))
  return reply.result
end

assert(ask("textDocument/hover").contents.value:find("ring_signal", 1, true), "the hover has no peer")

local lens = vim.iter(ask("textDocument/codeLens")):find(function(each)
  return each.range.start.line == wait.lnum
end)
client:exec_cmd(lens.command, { bufnr = kernel })
eventually("the jump to the set", function()
  return vim.fn.expand("%:t") == "ring_signal.h"
end)
eventually("the set's finding", function()
  return finding("unreported-set") ~= nil
end)

vim.cmd.buffer(kernel)
vim.api.nvim_win_set_cursor(0, { wait.lnum + 1, wait.col })
vim.ui.select = function(actions, _, choose)
  choose(actions[1], 1)
end
vim.lsp.buf.code_action()
eventually("the fix", function()
  return vim.bo[kernel].modified
end)
eventually("the findings to go", function()
  return #vim.diagnostic.get() == 0
end)
vim.cmd.wall()
