// Holds a deployment against the live world, so that a wrong assumption shows before money moves.
import { readKeyFolder } from "../../chain/keystore.ts";
import { presetOf } from "../../chain/presets.ts";
import { REAL_TRANSPORT, type Transport } from "../../chain/rpc/http.ts";
import { type Connection, connect, type Target } from "../covenant/connection.ts";
import { readState, type State } from "../covenant/state.ts";
import { readStatus } from "../covenant/status.ts";
import { checkBaw } from "../wallet/drivers/baw-check.ts";
import { checkCovenant, checkGas } from "./covenant.ts";
import { checkEndpoints, reach } from "./endpoints.ts";
import { attempt, type Check, checksOn } from "./check.ts";
import { checkPools, checkPrices, checkTokens } from "./tokens.ts";

export interface DoctorOptions {
  /** Whether to ask `baw`. By default it is asked if the mandate lists its router. */
  baw?: boolean;
  /** A folder of keystores to look through. None is opened. */
  keysFolder?: string;
  transport?: Transport;
}

export interface Diagnosis {
  /** No check found a problem. There may be warnings. */
  sound: boolean;
  checks: Check[];
}

async function checkWallet(connection: Connection, { mandate }: State, asked?: boolean): Promise<Check[]> {
  const { ok, warning, problem } = checksOn("baw");
  if (!(asked ?? mandate.routers.some((router) => router === presetOf(connection.chainId)?.bawRouter))) return [];
  const { address, problems, warnings } = await checkBaw(connection);
  const faults = [...problems.map(problem), ...warnings.map(warning)];
  return faults.length > 0 ? faults : [ok(`baw is signed in as ${address}, and its replies can be read.`)];
}

const checkKeys = (folder: string): Check[] =>
  readKeyFolder(folder).skipped.map(({ why }) =>
    checksOn("keys").warning(`${why} If it is a key, restore it from a backup.`),
  );

async function checkRules(connection: Connection, { baw }: DoctorOptions): Promise<Check[]> {
  const [state, status] = await Promise.all([readState(connection), readStatus(connection)]);
  const found = await Promise.all([
    checkPrices(connection, state),
    checkPools(connection, state),
    attempt("gas", checkGas(connection, status)),
    attempt("baw", checkWallet(connection, state, baw)),
  ]);
  return [...checkCovenant(connection, status), ...found.flat()];
}

async function checkAll(target: Target, options: DoctorOptions): Promise<Check[]> {
  const { transport = REAL_TRANSPORT } = options;
  const [reached, unreached] = await reach(target, transport);
  if (reached.length === 0 && unreached.length > 0) return unreached;
  async function checkReached(): Promise<Check[]> {
    // The newest first, so that one which lags is named, and does not colour the other checks.
    const rpc = reached.toSorted((a, b) => Number(b.head.number - a.head.number)).map(({ url }) => url);
    const connection = await connect({ ...target, rpc }, { transport });
    return [
      ...(await attempt("endpoint", checkEndpoints(reached, connection, transport))),
      ...(await attempt("token", checkTokens(connection))),
      ...(await attempt("covenant", checkRules(connection, options))),
    ];
  }
  return [...unreached, ...(await attempt("covenant", checkReached()))];
}

export async function diagnose(target: Target, options: DoctorOptions): Promise<Diagnosis> {
  const keys = options.keysFolder === undefined ? [] : checkKeys(options.keysFolder);
  const checks = [...(await checkAll(target, options)), ...keys];
  return { sound: checks.every(({ state }) => state !== "problem"), checks };
}
