-- Edits main.kb through the set-up that users copy, and writes what it saw to seen.json.
vim.g.do_filetype_lua = 1
vim.lsp.start = vim.lsp.start or function(config) -- Debian 12 has Neovim 0.7, one release before this function
  vim.lsp.buf_attach_client(0, vim.lsp.start_client(config))
end
vim.cmd("filetype on")
dofile(vim.env.EDUCE_SETUP)

local function until_(condition)
  assert(vim.wait(30000, condition, 20), "waited in vain")
end

local function edit()
  vim.cmd("edit main.kb")
  until_(function() return #vim.diagnostic.get(0) == 1 end)
  local found = vim.diagnostic.get(0)[1]
  local marked = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})
  vim.api.nvim_buf_set_text(0, found.lnum, found.col, found.end_lnum, found.end_col, { "rain" })
  until_(function() return #vim.diagnostic.get(0) == 0 end)
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  vim.lsp.buf.rename("raining")
  until_(function() return vim.api.nvim_get_current_line():find("raining") end)
  local format = vim.lsp.buf.format or vim.lsp.buf.formatting_sync
  format({ timeout_ms = 30000 }, 30000)
  vim.cmd("write")
  return marked
end

vim.schedule(function()
  local _, seen = pcall(edit)
  vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
  vim.cmd("qall!")
end)
