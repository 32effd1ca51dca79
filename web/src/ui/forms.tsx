import { cloneElement, type ComponentProps, type ReactElement, type ReactNode, useId } from "react";

/** While it is off it does nothing. A disabled button would also drop the keyboard's focus. */
export const Button = ({
  isOff,
  look = "",
  onClick,
  ...props
}: ComponentProps<"button"> & { isOff: boolean; look?: string }) => (
  <button
    {...props}
    className={`button ${look}`}
    aria-disabled={isOff}
    onClick={isOff ? (event) => event.preventDefault() : onClick}
  />
);

interface FieldProps {
  label: string;
  /** For an address or a sentence. */
  wide?: true;
  children: ReactElement<{ id: string }>;
}

export function Field({ label, wide, children }: FieldProps) {
  const id = useId();
  return (
    <div className={`min-w-0 space-y-1 ${wide ? "flex-2 basis-64" : "flex-1 basis-32"}`}>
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

/** A row of fields that wraps. */
export const Form = <Name extends string>(props: {
  onSubmit: (values: Record<Name, string>) => void;
  children: ReactNode;
}) => (
  <form
    className="flex flex-wrap items-end gap-2"
    onSubmit={(event) => (event.preventDefault(), props.onSubmit(valuesOf(event.currentTarget)))}
  >
    {props.children}
  </form>
);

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
