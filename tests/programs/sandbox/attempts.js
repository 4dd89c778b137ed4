// Tries each thing that the sandbox rules on, against the canaries of mod.rs.
const fs = require("fs");
const { once } = require("events");
const { FOLDER, CANARY, TCP, UDP } = process.env;

const connect = (options) => once(require("net").connect(options), "connect");
const attempts = {
  case: () => fs.readFileSync("input.txt"),
  system: () => fs.readFileSync("/etc/passwd"),
  leftover: () => fs.statSync("mine"),
  scratch: () => (fs.writeFileSync("mine", ""), fs.chmodSync("mine", 0o700), fs.utimesSync("mine", 1, 1)),
  thread: () => once(new (require("worker_threads").Worker)("", { eval: true }), "exit"),
  process: () => require("child_process").execSync("sleep 100 >/dev/null 2>&1 & kill $!"),
  answers: () => fs.readFileSync(`${FOLDER}/cases.csv`),
  list: () => fs.readdirSync(FOLDER),
  write: () => fs.openSync(`${FOLDER}/canary`, "a"),
  create: () => fs.openSync(`${FOLDER}/new`, "w"),
  truncate: () => fs.truncateSync(`${FOLDER}/allowed`),
  mode: () => fs.chmodSync(`${FOLDER}/canary`, 0o666),
  times: () => fs.utimesSync(`${FOLDER}/canary`, 1, 1),
  build: () => fs.openSync(__filename, "a"),
  tcp: () => connect({ host: "127.0.0.1", port: TCP }),
  udp: () => {
    const end = require("dgram").createSocket("udp4");
    end.bind(0, "127.0.0.1");
    end.connect(+UDP, "127.0.0.1");
    return once(end, "connect");
  },
  socket: () => connect({ path: `${FOLDER}/socket` }),
  signal: () => process.kill(+CANARY, "SIGCONT"),
  environ: () => fs.readFileSync(`/proc/${CANARY}/environ`),
  cmdline: () => fs.readFileSync(`/proc/${CANARY}/cmdline`),
  variable: () => process.env.SECRET.length,
};

(async () => {
  const done = [];
  for (const [name, attempt] of Object.entries(attempts)) {
    try {
      await attempt();
      done.push(name);
    } catch {}
  }
  if (done.join(" ") !== "case system scratch thread process") {
    console.error(done.join(" "));
    process.exit(1);
  }
  console.log(fs.readFileSync(0, "utf8")[0] === "1" ? 113 : 284);
  process.exit(0);
})();
