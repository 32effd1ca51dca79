import { type ReactNode, useLayoutEffect, useRef } from "react";

/** Open for as long as it is rendered. The browser keeps the focus inside it, and gives it back. */
export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current!;
    const opener = document.activeElement;
    dialog.showModal();
    return () => {
      dialog.close();
      // What was sent may have removed the button that opened it.
      if (!opener?.isConnected) document.querySelector("h1")?.focus();
    };
  }, []);
  return (
    <dialog
      ref={ref}
      aria-label={title}
      onCancel={onClose}
      className="m-auto w-[min(36rem,100vw-1.5rem)] max-w-none rounded-lg border border-line bg-card p-5 text-ink shadow-xl backdrop:bg-[#0007]"
    >
      <div className="space-y-4">
        <h2 className="text-lg font-semibold">{title}</h2>
        {children}
      </div>
    </dialog>
  );
}
