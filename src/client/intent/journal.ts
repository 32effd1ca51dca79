/** What one unfinished request has noted down. */
export interface RequestNotes {
  /** JSON that an earlier run of the same request left unfinished. */
  read(): string | undefined;
  write(json: string): void;
  clear(): void;
}

/** Keeps a key's requests in single file, and remembers each from just before it is sent until its outcome is known. */
export interface Journal {
  /** Runs `work` while no other request of `key` runs, with the page that is kept for `request`. */
  open<T>(key: string, request: string, work: (page: RequestNotes) => Promise<T>): Promise<T>;
}

/** Lasts as long as the process. To survive a crash, use `fileJournal`. */
export function memoryJournal(): Journal {
  const pages = new Map<string, string>();
  const queues = new Map<string, Promise<unknown>>();
  return {
    open(key, request, work) {
      const name = `${key} ${request}`;
      const page = {
        read: () => pages.get(name),
        write: (json: string) => pages.set(name, json),
        clear: () => pages.delete(name),
      };
      const turn = (queues.get(key) ?? Promise.resolve()).then(() => work(page));
      queues.set(
        key,
        turn.catch(() => {}),
      );
      return turn;
    },
  };
}
