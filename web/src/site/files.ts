import { InputError, parseJson } from "../../../src/core/index.ts";

const MOST_MEGABYTES = 128;

/** Reads UTF-8, with or without a byte order mark. */
export async function textIn(file: Blob, name: string): Promise<string> {
  if (file.size > MOST_MEGABYTES * 2 ** 20) {
    throw new InputError("FILE_TOO_LARGE", `${name} is over the limit of ${MOST_MEGABYTES} MB. Use the command line.`);
  }
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new InputError("BAD_ENCODING", `${name} is not UTF-8 text. Save it as UTF-8.`, { cause });
  }
}

export const jsonIn = async (file: Blob, name: string): Promise<unknown> => parseJson(await textIn(file, name), name);

export function download(name: string, type: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
