// Starts `educe lsp`, which does all the work.

const os = require("node:os");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start(watcher) {
  await stop();
  const settings = vscode.workspace.getConfiguration("educe");
  const command = settings.get("command");
  const args = ["lsp", ...settings.get("allow").map((place) => `--allow=${place}`)];
  client = new LanguageClient(
    "educe",
    // Windows looks for a program in the working folder first, so that must not be someone else's project.
    { command, args, options: { cwd: os.homedir() } },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "educe" })),
      synchronize: { fileEvents: watcher },
    },
  );
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Cannot run "${command} lsp". Set educe.command to the path of educe.`);
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

exports.activate = (context) => {
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.{kb,csv,tsv,xlsx,md,dmn,bif,fis,fcl}");
  const restart = (change) => change.affectsConfiguration("educe") && start(watcher);
  context.subscriptions.push(watcher, vscode.workspace.onDidChangeConfiguration(restart));
  return start(watcher);
};

exports.deactivate = stop;
