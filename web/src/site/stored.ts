// What outlasts a reload.
import { useState } from "react";
import { storageJournal } from "../../../src/chain/index.ts";

/** Each transaction is noted here before a wallet is asked, so that a second try looks for it and sends no other. */
export const journal = storageJournal(localStorage);

/** A text that lasts as long as the tab. */
export function useStored(name: string): [string | undefined, (text?: string) => void] {
  const [text, setText] = useState(() => sessionStorage.getItem(name) ?? undefined);
  function store(next?: string) {
    if (next === undefined) sessionStorage.removeItem(name);
    else sessionStorage.setItem(name, next);
    setText(next);
  }
  return [text, store];
}

const CREATED = "covenant created";

/** The query of each Covenant that was created in this browser. Nothing on a chain leads from an owner to theirs. */
export const createdHere = (): string[] => localStorage.getItem(CREATED)?.split("\n") ?? [];

export const noteCreated = (query: string): void =>
  localStorage.setItem(CREATED, [...new Set([query, ...createdHere()])].join("\n"));
