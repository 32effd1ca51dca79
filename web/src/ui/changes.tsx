import type { Change } from "../../../src/mandate/index.ts";
import { Badge } from "./states.tsx";
import { Sentence } from "./words.tsx";

export const Changes = ({ of }: { of: readonly Change[] }) =>
  of.length === 0 ? (
    <p className="aside">Nothing changes.</p>
  ) : (
    <ul className="space-y-1.5 text-sm">
      {of.map(({ effect, text }) => (
        <li key={text} className="grid grid-cols-[4rem_1fr] items-baseline gap-2">
          <span>
            <Badge>{effect}</Badge>
          </span>
          <span className="min-w-0">
            <Sentence>{text.replace(` (${effect})`, "")}</Sentence>
          </span>
        </li>
      ))}
    </ul>
  );
