import type { z } from "zod";
import { parseJson } from "../core/json.ts";
import { checked } from "../core/schemas.ts";

/** What one unfinished request has noted down. */
export interface RequestNotes {
  /** JSON that an earlier run of the same request left unfinished. */
  read(): string | undefined;
  write(json: string): void;
  clear(): void;
}

/** Remembers each request from just before it is sent until its outcome is known, for all who share it. */
export interface Journal {
  /** Runs `work` while no other work of `key` runs, with the page that is kept for `request`. */
  open<T>(key: string, request: string, work: (page: RequestNotes) => Promise<T>): Promise<T>;
}

/** Returns a function that runs each `work` once the earlier ones of its key have ended. */
export function singleFile(): <T>(key: string, work: () => Promise<T>) => Promise<T> {
  const queues = new Map<string, Promise<unknown>>();
  return (key, work) => {
    const turn = (queues.get(key) ?? Promise.resolve()).then(work);
    const leave = () => queues.get(key) === ended && queues.delete(key);
    const ended: Promise<unknown> = turn.then(leave, leave);
    queues.set(key, ended);
    return turn;
  };
}

interface Pages {
  get(name: string): string | undefined;
  set(name: string, json: string): unknown;
  delete(name: string): unknown;
}

function journalOf(pages: Pages): Journal {
  const inTurn = singleFile();
  return {
    open(key, request, work) {
      const name = `${key} ${request}`;
      const page = {
        read: () => pages.get(name),
        write: (json: string) => pages.set(name, json),
        clear: () => pages.delete(name),
      };
      return inTurn(key, () => work(page));
    },
  };
}

/** Lasts as long as the process. To survive a crash, use `fileJournal`. */
export const memoryJournal = (): Journal => journalOf(new Map<string, string>());

/**
 * For a web page: it survives a reload. Make one for each page, since only its own requests take turns.
 *
 * @example const journal = storageJournal(localStorage);
 */
export const storageJournal = (storage: Pick<Storage, "getItem" | "setItem" | "removeItem">): Journal =>
  journalOf({
    get: (name) => storage.getItem(`covenant journal ${name}`) ?? undefined,
    set: (name, json) => storage.setItem(`covenant journal ${name}`, json),
    delete: (name) => storage.removeItem(`covenant journal ${name}`),
  });

/** For every caller that names no journal. */
export const processJournal: Journal = memoryJournal();

export function readPage<Schema extends z.ZodType>(page: Pick<RequestNotes, "read">, schema: Schema) {
  const json = page.read();
  return json === undefined ? undefined : checked(schema, parseJson(json, "The journal"), "The journal");
}

/** For a page that nothing rests on, which is as good as blank if it is damaged. */
export function readHint<Schema extends z.ZodType>(page: Pick<RequestNotes, "read">, schema: Schema) {
  try {
    return readPage(page, schema);
  } catch {
    return undefined;
  }
}
