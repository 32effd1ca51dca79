import { cloneElement, type ReactElement, useId } from "react";

export function Field({ label, children }: { label: string; children: ReactElement<{ id: string }> }) {
  const id = useId();
  return (
    <div className="min-w-0 flex-1 basis-28 space-y-1">
      <label htmlFor={id} className="block text-sm font-medium">
        {label}
      </label>
      {cloneElement(children, { id })}
    </div>
  );
}

/** A form's fields by name. */
export const valuesOf = <Name extends string>(form: HTMLFormElement): Record<Name, string> =>
  Object.fromEntries(new FormData(form)) as Record<Name, string>;

/** The input covers the whole box, so the browser itself takes a drop, a click or a key. */
export function FileDrop({
  label,
  multiple,
  onFiles,
}: {
  label: string;
  multiple?: true;
  onFiles: (files: File[]) => void;
}) {
  return (
    <label className="relative block rounded-md border border-dashed border-edge px-4 py-6 text-center outline-accent hover:bg-paper has-focus-visible:outline-2">
      <span className="block text-sm font-medium">{label}</span>
      <span className="aside">Drop it here, or choose a file. Nothing is uploaded.</span>
      <input
        type="file"
        multiple={multiple}
        className="absolute inset-0 size-full cursor-pointer opacity-0"
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          // So that the same file, edited, can be given again.
          target.value = "";
        }}
      />
    </label>
  );
}
