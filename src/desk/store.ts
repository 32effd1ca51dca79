import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Database from "libsql";
import type { Address } from "viem";
import { InputError, messageOf } from "../core/errors.ts";
import type { Domain } from "../core/intent.ts";
import { quote } from "../core/text.ts";
import { type DeskEvent, type DeskRequest, OPEN, type RequestState, type RequestSummary } from "./api.ts";

const VERSION = 1;

const TABLES = `
  CREATE TABLE IF NOT EXISTS requests (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, scope TEXT NOT NULL, idempotency_key TEXT,
    payer TEXT NOT NULL, state TEXT NOT NULL, revision INTEGER NOT NULL, summary TEXT NOT NULL, request TEXT NOT NULL,
    UNIQUE (scope, idempotency_key));
  CREATE INDEX IF NOT EXISTS requests_by_state ON requests (scope, state);
  CREATE TABLE IF NOT EXISTS events (
    request TEXT NOT NULL, id INTEGER NOT NULL, event TEXT NOT NULL, PRIMARY KEY (request, id)) WITHOUT ROWID;
  PRAGMA user_version = ${VERSION};`;

export type Stored = { request: DeskRequest; revision: number };
/** Another request's basket. `isOlder` is beside the request that was asked about. */
export type Neighbour = Pick<DeskRequest, "id" | "state" | "lines"> & {
  repeats: string | null;
  intentHash: string | null;
  isOlder: 0 | 1;
};
export type NewEvent = Omit<DeskEvent, "id">;

function connect(path: string): Database.Database {
  try {
    if (path !== ":memory:") mkdirSync(dirname(path), { recursive: true });
    const database = new Database(path);
    database.exec("PRAGMA busy_timeout = 10000");
    const [version] = database.prepare("PRAGMA user_version").raw().get() as [number];
    if (version > VERSION) throw new Error(`it is version ${version}, and this release reads version ${VERSION}`);
    // An intent must be on the disk before it is sent, power cut or not.
    database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
    if (version === 0) database.exec(`BEGIN IMMEDIATE; ${TABLES} COMMIT;`);
    return database;
  } catch (cause) {
    throw new InputError("BAD_DATABASE", `Cannot open ${path} (${messageOf(cause)}). Name another folder with --dir.`, {
      cause,
    });
  }
}

const summaryOf = ({ id, state, message, createdAt, list, totalUsd, stall, lingers }: DeskRequest): string =>
  JSON.stringify({ id, state, message, createdAt, list, totalUsd, stall, lingers } satisfies RequestSummary);

const scopeOf = ({ chainId, covenant }: Domain): string => `${chainId}:${covenant}`;

/** For a new sandbox, which has the addresses of the last one and none of its history. */
export function forgetRequests(path: string, domain: Domain): void {
  if (!existsSync(path)) return;
  const database = connect(path);
  database
    .prepare("DELETE FROM events WHERE request IN (SELECT id FROM requests WHERE scope = ?)")
    .run([scopeOf(domain)]);
  database.prepare("DELETE FROM requests WHERE scope = ?").run([scopeOf(domain)]);
  database.close();
}

/** Requests and their timelines. One file can hold those of several deployments, and keeps them apart. */
export function openStore(path: string, domain: Domain) {
  const scope = scopeOf(domain);
  const database = connect(path);
  const statements = new Map<string, Database.Statement<unknown[]>>();
  const prepared = (sql: string) => statements.get(sql) ?? statements.set(sql, database.prepare(sql)).get(sql)!;
  const rows = <Row>(sql: string, ...values: unknown[]) => prepared(sql).all(values) as Row[];
  const parsed = <Value>(sql: string, ...values: unknown[]): Value[] =>
    rows<{ json: string }>(sql, ...values).map(({ json }) => JSON.parse(json));

  /** Runs a write and, if it changed a row, adds the events, all or nothing. */
  function write(sql: string, values: unknown[], id: string, events: NewEvent[]): boolean {
    const transaction = database.transaction(() => {
      if (prepared(sql).run(values).changes === 0) return false;
      const last =
        rows<{ last: number | null }>("SELECT max(id) AS last FROM events WHERE request = ?", id)[0]?.last ?? 0;
      for (const [index, event] of events.entries()) {
        const numbered = { id: last + index + 1, ...event };
        prepared("INSERT INTO events VALUES (?, ?, ?)").run([id, numbered.id, JSON.stringify(numbered)]);
      }
      return true;
    });
    return transaction.immediate();
  }

  const IN_STATES = "scope = ? AND state IN (SELECT value FROM json_each(?))";

  return {
    /** False where a request already has this idempotency key. */
    add: (request: DeskRequest, events: NewEvent[], key: string | null): boolean =>
      write(
        "INSERT INTO requests VALUES (NULL, ?, ?, ?, ?, ?, 0, ?, ?) ON CONFLICT (scope, idempotency_key) DO NOTHING",
        [request.id, scope, key, request.payer, request.state, summaryOf(request), JSON.stringify(request)],
        request.id,
        events,
      ),

    /** False where someone else saved since `revision` was read. Of two processes, only one takes each step. */
    save: ({ request, revision }: Stored, events: NewEvent[]): boolean =>
      write(
        "UPDATE requests SET state = ?, summary = ?, request = ?, revision = revision + 1 WHERE id = ? AND revision = ?",
        [request.state, summaryOf(request), JSON.stringify(request), request.id, revision],
        request.id,
        events,
      ),

    get(id: string): Stored {
      const sql = "SELECT request, revision FROM requests WHERE scope = ? AND id = ?";
      const [row] = rows<{ request: string; revision: number }>(sql, scope, id);
      if (row) return { request: JSON.parse(row.request), revision: row.revision };
      throw new InputError("NOT_FOUND", `There is no request ${quote(id)}. List them with covenant desk list.`);
    },

    withKey: (key: string): DeskRequest | undefined =>
      parsed<DeskRequest>(
        "SELECT request AS json FROM requests WHERE scope = ? AND idempotency_key = ?",
        scope,
        key,
      )[0],

    /** Newest first, from just before the request `before`. */
    list: (limit: number, before?: string): RequestSummary[] =>
      parsed(
        `SELECT summary AS json FROM requests WHERE scope = ?1
           AND (?2 IS NULL OR number < (SELECT number FROM requests WHERE id = ?2)) ORDER BY number DESC LIMIT ?3`,
        scope,
        before ?? null,
        limit,
      ),

    /** All that have not ended, however old, newest first. */
    open: (): RequestSummary[] =>
      parsed(
        `SELECT summary AS json FROM requests WHERE ${IN_STATES} ORDER BY number DESC`,
        scope,
        JSON.stringify(OPEN),
      ),

    lingering: (payer: Address): string[] =>
      rows<{ id: string }>(
        "SELECT id FROM requests WHERE scope = ? AND payer = ? AND summary ->> 'lingers' ORDER BY number",
        scope,
        payer,
      ).map(({ id }) => id),

    /** The same payer's other requests that are open, or were paid after `since`, newest first. */
    beside: ({ id, payer }: DeskRequest, since: string): Neighbour[] =>
      parsed(
        `SELECT json_object('id', id, 'state', state, 'lines', request -> 'lines', 'repeats', request ->> 'repeats',
             'intentHash', request ->> 'intentHash', 'isOlder', number < (SELECT number FROM requests WHERE id = ?3)) AS json
           FROM requests WHERE scope = ?1 AND payer = ?2 AND id != ?3
             AND (state IN (SELECT value FROM json_each(?4)) OR state IN ('paid', 'partly-paid')
               AND (SELECT max(event ->> 'at') FROM events WHERE events.request = requests.id) > ?5)
           ORDER BY number DESC`,
        scope,
        payer,
        id,
        JSON.stringify(OPEN),
        since,
      ),

    /** Oldest first. */
    idsIn: (states: readonly RequestState[], payer: Address): string[] =>
      rows<{ id: string }>(
        `SELECT id FROM requests WHERE ${IN_STATES} AND payer = ? ORDER BY number`,
        scope,
        JSON.stringify(states),
        payer,
      ).map(({ id }) => id),

    /** The baskets and decisions of the latest requests in which money moved. */
    settled: (limit: number): Pick<DeskRequest, "lines" | "decision">[] =>
      parsed(
        `SELECT json_object('lines', request -> 'lines', 'decision', request -> 'decision') AS json
           FROM requests WHERE ${IN_STATES} ORDER BY number DESC LIMIT ?`,
        scope,
        JSON.stringify(["paid", "partly-paid"] satisfies RequestState[]),
        limit,
      ),

    events: (id: string, after = 0): DeskEvent[] =>
      parsed("SELECT event AS json FROM events WHERE request = ? AND id > ? ORDER BY id", id, after),

    close(): void {
      database.close();
    },
  };
}

export type Store = ReturnType<typeof openStore>;
