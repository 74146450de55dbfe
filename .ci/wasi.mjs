// Runs a WebAssembly test under Node.js: node wasi.mjs PROGRAM ARGUMENTS..
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const wasi = new WASI({ version: "preview1", args: process.argv.slice(2), returnOnExit: true });
// Debian's libc lacks these two, and no thread is ever started here.
const noThreads = () => { throw new Error("no threads"); };
const imports = { wasi_snapshot_preview1: wasi.wasiImport, env: { pthread_join: noThreads, pthread_detach: noThreads } };
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), imports);
process.exitCode = wasi.start(instance);
