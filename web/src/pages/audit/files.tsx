// Checks whatever file is dropped in: a bundle, the Desk's evidence, or a proof with its policy.
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef } from "react";
import wasm from "../../../../prover/policy.wasm?url";
import { judge, verify } from "../../../../src/audit/index.ts";
import type { Connection } from "../../../../src/browser.ts";
import { InputError, parseJson, UnavailableError } from "../../../../src/core/index.ts";
import { auditEvidence } from "../../../../src/desk/browser.ts";
import { loadStark, verifyProof } from "../../../../src/proof/browser.ts";
import { useSite } from "../../site/context.ts";
import { textIn } from "../../site/files.ts";
import type { Site } from "../../site/open.ts";
import { FileDrop } from "../../ui/forms.tsx";
import { Card, Part } from "../../ui/layout.tsx";
import { Failure, Loading, Notice } from "../../ui/states.tsx";
import { EvidenceResult, ProofResult, ReportResult } from "./results.tsx";

/** A proof and its policy may be dropped one after the other. */
interface Pair {
  proof?: object;
  policy?: object;
}

async function checkProof({ proof, policy }: Pair, { deployment, connection }: Site): Promise<ReactNode> {
  if (!proof || !policy)
    return <Notice tone="plain">Now add the {proof ? "policy that this proof is about" : "proof"}.</Notice>;
  const stark = await loadStark(await (await fetch(wasm)).arrayBuffer());
  const options = { proof, policy, tokens: deployment.tokens };
  const alone = await verifyProof(stark, options);
  if (!alone.valid || alone.reference.chainId !== connection?.chainId) return <ProofResult result={alone} />;
  const traced = await verifyProof(stark, { ...options, node: connection.node }).catch((error: unknown) => {
    if (error instanceof UnavailableError) return alone;
    throw error;
  });
  return <ProofResult result={traced} />;
}

/** The bundle must be this Covenant's. With a live chain, it is held against that. */
async function checkBundle(bundle: object, { deployment }: Site): Promise<ReactNode> {
  const source = { ...deployment, bundle };
  return (
    <>
      <Part title="The money">
        <ReportResult report={await verify(source)} />
      </Part>
      <Part title="The decisions">
        <ReportResult report={await judge(source)} />
      </Part>
    </>
  );
}

async function checkEvidence(text: string, connection?: Connection): Promise<ReactNode> {
  if (!connection)
    throw new InputError("NO_ENDPOINT", "Evidence is checked against the chain. Open the live Covenant.");
  // Elsewhere the browser withholds the hash that Ed25519 needs, and a sound signature would read as a false one.
  if (!isSecureContext)
    throw new InputError("INSECURE_PAGE", "Checking a signature needs HTTPS or localhost. Open the site there.");
  return <EvidenceResult audit={await auditEvidence(text, connection)} />;
}

async function checkFiles(files: File[], pair: Pair, site: Site): Promise<ReactNode> {
  for (const file of files) {
    const text = await textIn(file, file.name);
    const value = Object(parseJson(text, file.name)) as object;
    if ("proof" in value) pair.proof = value;
    else if ("spend" in value) pair.policy = value;
    else if (files.length > 1)
      throw new InputError("MANY_FILES", "Only a proof and its policy go together. Check others one at a time.");
    else if ("checksum" in value) return checkBundle(value, site);
    else if ("publisher" in value) return checkEvidence(text, site.connection);
    else
      throw new InputError(
        "UNKNOWN_FILE",
        `${file.name} is not a bundle, evidence, a proof or a policy. Choose one of those.`,
      );
  }
  return checkProof(pair, site);
}

export function Files() {
  const site = useSite();
  const pair = useRef<Pair>({});
  const check = useMutation({ mutationFn: (files: File[]) => checkFiles(files, pair.current, site) });
  return (
    <Card title="Check a file" about="The Desk's evidence, an exported bundle, or a proof together with its policy.">
      <FileDrop
        multiple
        label="Evidence, bundle or proof"
        onFiles={(files) => files.length > 0 && check.mutate(files)}
      />
      {check.variables && <p className="aside">{check.variables.map(({ name }) => name).join(", ")}</p>}
      {check.isPending && <Loading>Checking</Loading>}
      <Failure error={check.error} />
      {check.data}
    </Card>
  );
}
