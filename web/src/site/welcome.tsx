import { useMutation } from "@tanstack/react-query";
import { Field, FileDrop } from "../ui/forms.tsx";
import { Card, Wordmark } from "../ui/layout.tsx";
import { Failure, Loading } from "../ui/states.tsx";
import { openBundle, type Site } from "./open.ts";
import { createdHere } from "./stored.ts";

/** Shown where nothing is named, or what is named cannot be opened. */
export function Welcome({ error, onOpen }: { error: Error | null; onOpen: (site: Site) => void }) {
  const query = new URLSearchParams(location.search);
  const opening = useMutation({ mutationFn: (file: File) => openBundle(file, file.name), onSuccess: onOpen });
  return (
    <main className="mx-auto max-w-xl space-y-5 px-4 py-10">
      <Wordmark />
      <div>
        <h1 className="text-2xl font-semibold tracking-tight">Open a Covenant</h1>
        <p className="text-muted">
          See what agents may spend and what they did. Reading needs no wallet. If you have none yet,{" "}
          <a className="link" href="#/start">
            create a Covenant
          </a>
          .
        </p>
      </div>
      <Failure error={error} />
      {createdHere().length > 0 && (
        <Card title="Created in this browser">
          <ul className="rows">
            {createdHere().map((link) => (
              <li key={link}>
                <a className="link hex" href={`?${link}`}>
                  {new URLSearchParams(link).get("contract")}
                </a>
              </li>
            ))}
          </ul>
        </Card>
      )}
      <Card title="From a chain">
        <form className="space-y-3">
          <Field label="Endpoint">
            <input name="rpc" type="url" required className="control" defaultValue={query.get("rpc") ?? ""} />
          </Field>
          <Field label="Covenant address">
            <input name="contract" className="control" defaultValue={query.get("contract") ?? ""} />
          </Field>
          <button className="button button-main">Open</button>
        </form>
      </Card>
      <Card title="From a snapshot">
        <FileDrop label="A bundle from covenant export" onFiles={([file]) => file && opening.mutate(file)} />
        {opening.isPending && <Loading>Checking the bundle</Loading>}
        <Failure error={opening.error} />
      </Card>
    </main>
  );
}
