-- Copy this file to ~/.config/nvim/plugin/educe.lua.
vim.filetype.add({ extension = { kb = "educe" } })

vim.api.nvim_create_autocmd("FileType", {
  pattern = "educe",
  callback = function()
    vim.bo.commentstring = "# %s"
    vim.lsp.start({ name = "educe", cmd = { "educe", "lsp" }, root_dir = vim.fn.getcwd() })
  end,
})
