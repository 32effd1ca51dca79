// A build as the audit lists it, worked out from its artifacts.
import type { Hex } from "viem";
import { type Build, hashOf, type Template } from "../../src/audit/judge/builds.ts";
import { type Artifact, linksOf, type Span } from "../../src/chain/artifact.ts";

function templateOf(code: Hex, references: Artifact["linkReferences"], slots: Span[][] = []): Template {
  const starts = (spans: Span[]) => spans.map(({ start }) => start);
  const links = Object.fromEntries(linksOf(references).map(([name, spans]) => [name, starts(spans)]));
  const blanks = { links, immutables: slots.map(starts) };
  return { size: code.length / 2 - 1, hash: hashOf(code, blanks), ...blanks };
}

export function buildOf({ CovenantWithSetup, ...contracts }: Record<string, Artifact>): Build {
  const runtime = Object.entries(contracts).map(
    ([name, { deployedBytecode, deployedLinkReferences, immutableReferences }]) => [
      name,
      templateOf(deployedBytecode, deployedLinkReferences, Object.values(immutableReferences)),
    ],
  );
  const creation = [contracts.Covenant, CovenantWithSetup].flatMap((artifact) =>
    artifact ? [[artifact.contractName, templateOf(artifact.bytecode, artifact.linkReferences)]] : [],
  );
  return { runtime: Object.fromEntries(runtime), creation: Object.fromEntries(creation) };
}
