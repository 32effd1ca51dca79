import { existsSync, rmSync } from "node:fs";
import type { Command } from "commander";
import { InputError, printable } from "../../src/core/index.ts";
import { readBytes, writeFile } from "../../src/node.ts";
import { type Fetched, fetchPaid } from "../../src/x402/index.ts";
import { parseCount, parseInterval, repeated } from "../cli/arguments.ts";
import { decisionInWords, inDollars, statusOf } from "../cli/decision.ts";
import { EXIT, progress, report, wantsJson } from "../cli/output.ts";
import { guardFor, type RequestOptions } from "../cli/requests.ts";
import { withIdOption } from "../cli/sending.ts";
import { usingSession, withSignerOptions } from "../cli/session.ts";

interface Options extends RequestOptions {
  max?: string;
  method?: string;
  header?: string[];
  data?: string;
  out?: string;
  maxBytes?: number;
  timeout?: number;
}

/** What is saved in a file may be far longer than what is printed. */
const MOST_SAVED = 64 * 1024 * 1024;

function headerOf(typed: string): [string, string] {
  const [, name, value] = /^([^:]+):(.*)$/s.exec(typed) ?? [];
  if (name && value !== undefined) return [name.trim().toLowerCase(), value.trim()];
  throw new InputError("USAGE", 'A header needs a colon. Write it as --header "Accept: text/csv".');
}

function requestOf(url: string, { method, header = [], data, max: maxUsd, grant }: Options) {
  const body = data?.startsWith("@") ? readBytes(data.slice(1), MOST_SAVED) : data;
  const isJson = body !== undefined && /^\s*[[{]/.test(Buffer.from(body.slice(0, 64)).toString());
  const headers = {
    ...(isJson && { "content-type": "application/json" }),
    ...Object.fromEntries(header.map(headerOf)),
  };
  return { url, method, headers, body, maxUsd, grant };
}

/** Finds out before anything is paid for, and leaves things as they were. */
function requireWritable(path: string): void {
  const existed = existsSync(path);
  writeFile(path, existed ? readBytes(path, Infinity) : "");
  if (!existed) rmSync(path);
}

function notesOn({ status, paidUsd, payee, tab, decision, resumed, truncated }: Fetched): string[] {
  return [
    decision && decisionInWords(decision),
    resumed && "An earlier run had made this payment. Nothing was paid twice.",
    paidUsd !== "0" && `Paid ${inDollars(paidUsd)} to ${payee}.`,
    status >= 400 && `The server answered ${status}, and nothing was paid.`,
    status >= 400 && tab && "It holds a signed payment, which it may yet take. The same request sends that one again.",
    truncated && "The body is longer than --max-bytes, and was cut there.",
  ].filter((note) => typeof note === "string");
}

/** A pipe gets the bytes as they came, and a terminal nothing that could steer it. */
function show({ body, encoding }: Fetched): void {
  if (!process.stdout.isTTY) process.stdout.write(Buffer.from(body, encoding));
  else console.log(encoding ? body : body.replace(/[^\n\t]+/g, printable));
}

export default (command: Command): void => {
  withIdOption(withSignerOptions(command))
    .description("get a URL, and pay its x402 price from a tab")
    .argument("<url>", "what to get")
    .option("--max <usd>", "refuse a price above this (default: only the mandate's caps)")
    .option("-X, --method <method>", "the HTTP method (default: GET, or POST with --data)")
    .option("-H, --header <header>", 'a header, such as "Accept: text/csv"; repeat for more', repeated)
    .option("-d, --data <body>", "the request's body, or @FILE")
    .option("--out <file>", "save the body here")
    .option("--max-bytes <n>", "cut a longer body (default: 1 MiB, or 64 MiB with --out)", parseCount)
    .option("--timeout <seconds>", "how long to wait for the seller (default: 60)", parseInterval)
    .option("--grant <id>", "the grant to spend from (default: the one that the key holds)", parseCount)
    .option("--with-guard", "sign the tab's funding as the Guard too, with the Guard's key and none of its checks")
    .action((url: string, options: Options) => {
      const request = requestOf(url, options);
      const { id, out, timeout, maxBytes = out ? MOST_SAVED : undefined } = options;
      if (out !== undefined) requireWritable(out);
      return usingSession(options, async (session) => {
        const { connection, journal } = session;
        const [agent, guard] = [await session.signer("agent"), await guardFor(session, options)];
        const limits = { allowPrivate: true, maxBytes, timeoutMs: timeout ? timeout * 1000 : undefined };
        const fetched = await fetchPaid(connection, agent, request, { ...limits, journal, id, guard });
        const { status, decision, truncated } = fetched;
        if (decision && statusOf(decision) !== EXIT.done) {
          return report(fetched, () => decisionInWords(decision), statusOf(decision));
        }
        const exit = status >= 400 || truncated ? EXIT.incomplete : EXIT.done;
        const isSaved = out !== undefined && status < 400;
        if (isSaved) writeFile(out, Buffer.from(fetched.body, fetched.encoding));
        if (wantsJson()) return report(isSaved ? { ...fetched, body: "", file: out } : fetched, () => "", exit);
        if (!isSaved) show(fetched);
        for (const note of notesOn(fetched)) progress(note);
        process.exitCode = exit;
      });
    });
};
