// Follows a solution that is a function or a class. Declarations are hoisted, so the first line can call this one.
function puzzlefuzzPrepare() {
    globalThis.ListNode = function (val = 0, next = null) {
        this.val = val;
        this.next = next;
    };
    globalThis.TreeNode = function (val = 0, left = null, right = null) {
        this.val = val;
        this.left = left;
        this.right = right;
    };
    // What the solution prints goes to standard error.
    globalThis.puzzlefuzzAnswer = process.stdout.write.bind(process.stdout);
    process.stdout.write = process.stderr.write.bind(process.stderr);
}

// Leaves the solution's own frames in a trace.
function puzzlefuzzReport(error) {
    console.error(String(error?.stack ?? error).replace(/\n +at puzzlefuzzCall [^]*/, ""));
    process.exitCode = 1;
}

async function puzzlefuzzCall(entry, { owner, is_class, methods, argument }) {
    // More nodes than any result has, so that a cycle ends in an error and not at the memory limit.
    const MOST_NODES = 3e6;
    const LIST_OF = "list of ";
    const isNode = (kind) => kind === "linked list" || kind === "binary tree";
    const treeNodes = [];
    // Whether the case names nodes by their values, as the result then does.
    let namesNodes = false;

    function readTree(value) {
        if (!Array.isArray(value)) {
            namesNodes = true;
            return treeNodes.find((node) => node.val === value) ?? new TreeNode(value);
        }
        const nodes = value.map((item) => (item === null ? null : new TreeNode(item)));
        let child = 1;
        for (const parent of nodes.filter((node) => node)) {
            parent.left = nodes[child++] ?? null;
            parent.right = nodes[child++] ?? null;
            treeNodes.push(parent);
        }
        return nodes[0] ?? null;
    }

    function read(value, kind = "") {
        if (kind === "linked list") return value.reduceRight((next, item) => Object.assign(new ListNode(item), { next }), null);
        if (kind === "binary tree") return readTree(value);
        return kind.startsWith(LIST_OF) ? value.map((item) => read(item, kind.slice(LIST_OF.length))) : value;
    }

    function nodeValues(first) {
        const nodes = [first];
        for (const node of nodes) {
            if (nodes.length > MOST_NODES) throw new Error("the result has a cycle");
            if (node) nodes.push(...("left" in first ? [node.left, node.right] : [node.next]));
        }
        while (!nodes[nodes.length - 1]) nodes.pop();
        return nodes.map((node) => (node ? node.val : null));
    }

    function write(value, kind = "") {
        if (value === null || value === undefined || kind === "nothing") return isNode(kind) && !namesNodes ? "[]" : "null";
        if (kind === "boolean" && (value === 0 || value === 1)) return String(value === 1);
        if (typeof value === "string") return JSON.stringify(value);
        if (typeof value !== "object") return String(value);
        if ("val" in value) return write(namesNodes ? value.val : nodeValues(value));
        if (!(Symbol.iterator in value)) return JSON.stringify(value);
        return `[${Array.from(value, (item) => write(item, kind.slice(LIST_OF.length))).join(",")}]`;
    }

    const files = typeof require === "function" ? require("fs") : await import("fs");
    const values = files.readFileSync(0, "utf8").split("\n").filter((line) => line.trim()).map((line) => JSON.parse(line));
    const readAll = (given, method) => given.map((value, position) => read(value, method.parameters[position]));
    const lines = [];
    if (is_class) {
        const [calls, given] = values;
        const instance = new entry(...readAll(given[0], methods[0]));
        const results = calls.map((name, call) => {
            const method = methods.find((method) => method.name === name);
            if (call > 0 && !method) throw new Error(`the class has no method ${name}`);
            return call === 0 ? "null" : write(instance[name](...readAll(given[call], method)), method.result);
        });
        lines.push(`[${results.join(",")}]`);
    } else {
        const [method] = methods;
        const given = readAll(values, method);
        const result = owner ? new entry()[method.name](...given) : entry(...given);
        const kind = method.result === "any value" && isNode(method.parameters[0]) ? method.parameters[0] : method.result;
        if (kind !== "nothing" || argument === null) lines.push(write(result, kind));
        if (argument !== null) lines.push(write(given[argument], method.parameters[argument]));
    }
    puzzlefuzzAnswer(lines.join("\n") + "\n");
}
