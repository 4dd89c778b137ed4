// Loaded before a JavaScript program. On a judge its output goes to a file, at once. To a pipe
// Node.js would queue it, and lose the queue if the program calls process.exit.
for (const stream of [process.stdout, process.stderr]) {
  if (stream._handle && stream._handle.setBlocking) stream._handle.setBlocking(true);
}
