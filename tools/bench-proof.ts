// Time, memory and size of the trace proof at its limit of events: node tools/bench-proof.ts [--json]
import { cpus } from "node:os";
import { getAddress, maxUint256, zeroHash } from "viem";
import { report, table } from "../scripts/cli/output.ts";
import type { TraceEvent } from "../src/proof/events.ts";
import { provePolicy, shippedStark, type Trace, verifyProof } from "../src/proof/index.ts";
import { MOST_EVENTS } from "../src/proof/trace.ts";

const RUNS = 21;

const address = (byte: string) => getAddress(`0x${byte.repeat(20)}`);
const [account, asset] = [address("a1"), address("b2")];
const recipients = ["c3", "d4", "e5", "f6"].map(address);
const policy = {
  spend: { asset, target_account: recipients, min_amount: "1", max_amount: String(maxUint256) },
  call_rules: { delegatecall: "deny" },
};

/** A full table of wide amounts. Each run has its own, so that the work and the queries vary as they do in use. */
const fullTrace = (run: number): Trace => ({
  source: { chainId: 56, kind: "trace", hash: zeroHash },
  sender: account,
  reverted: false,
  events: Array.from({ length: MOST_EVENTS }, (_, step): TraceEvent => {
    const amount = maxUint256 / BigInt(MOST_EVENTS + 1 + step + run);
    return { kind: "TRANSFER", token: asset, from: account, to: recipients[step % recipients.length]!, amount };
  }),
  logs: [],
  logsRecorded: true,
  parties: new Set([account.toLowerCase()]),
});

/** In CPU milliseconds, which other work on the machine disturbs least. They include the engine's compiler threads. */
async function timed<T>(work: () => Promise<T>): Promise<[T, number]> {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  return [result, (user + system) / 1000];
}

const peakMegabytes = () => process.resourceUsage().maxRSS / 1024;

const memoryBefore = peakMegabytes();
const [stark, loading] = await timed(shippedStark);
const samples: Record<string, number>[] = [];
for (let run = 0; run < RUNS; run++) {
  const trace = fullTrace(run);
  const [proof, proving] = await timed(() => provePolicy(stark, trace, { policy }));
  const [verdict, verifying] = await timed(() => verifyProof(stark, { policy, proof }));
  const [tied, tying] = await timed(() => verifyProof(stark, { policy, proof, trace }));
  if (!verdict.valid || !tied.valid) throw new Error("A proof did not verify.");
  samples.push({
    "prove (ms)": proving,
    "verify (ms)": verifying,
    "verify with the trace (ms)": tying,
    "proof (KB)": Buffer.from(proof.proof, "base64").length / 1000,
    "proof file (KB)": JSON.stringify(proof, null, 2).length / 1000,
    "peak memory added (MB)": peakMegabytes() - memoryBefore,
  });
}

const rows = Object.keys(samples[0]!).map((figure) => {
  const values = samples.map((sample) => Math.round(sample[figure]!));
  const sorted = values.toSorted((a, b) => a - b);
  return { figure, first: values[0]!, median: sorted[Math.floor(RUNS / 2)]!, worst: sorted.at(-1)! };
});
const machine = `${cpus()[0]?.model}, Node ${process.versions.node}`;
report({ events: MOST_EVENTS, runs: RUNS, machine, loadMs: Math.round(loading), rows }, () =>
  [
    `${MOST_EVENTS} events, ${RUNS} runs, on ${machine}. Times are CPU time. Loading took ${Math.round(loading)} ms.`,
    table(["", "first", "median", "worst"], rows.map(Object.values)),
  ].join("\n"),
);
