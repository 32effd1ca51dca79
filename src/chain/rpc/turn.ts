const later = (globalThis as { setImmediate?: (run: () => void) => unknown }).setImmediate ?? setTimeout;

/** Resolves once all that is ready to run has run, so that calls which are made together can travel together. */
export const nextTurn = (): Promise<void> => new Promise((resolve) => void later(() => resolve()));
