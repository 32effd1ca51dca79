import { useEffect, useState } from "react";

/** How many steps are shown, from one. Left at Infinity, it keeps to the end. */
export function usePlayhead(length: number, stepMs: number, first = Infinity) {
  const [chosen, choose] = useState(first);
  const [wantsToPlay, setPlaying] = useState(false);
  const at = Math.min(chosen, length);
  const isPlaying = wantsToPlay && at < length;
  useEffect(() => {
    const timer = isPlaying ? setTimeout(() => choose(at + 1), stepMs) : undefined;
    return () => clearTimeout(timer);
  }, [isPlaying, at, stepMs]);
  return {
    at,
    length,
    isPlaying,
    seek: (to: number) => (setPlaying(false), choose(Math.max(to, 1))),
    toggle: (start: number) => (setPlaying(!isPlaying), choose(at === length ? start : at)),
  };
}

interface ControlsProps {
  playhead: ReturnType<typeof usePlayhead>;
  label: string;
  /** Where playing begins again once it has ended. */
  start: number;
}

export const Controls = ({ playhead: { at, length, isPlaying, seek, toggle }, label, start }: ControlsProps) => (
  <div className="flex flex-wrap items-center gap-2">
    <button className="button button-main w-20" onClick={() => toggle(start)}>
      {isPlaying ? "Pause" : "Play"}
    </button>
    <button className="button" onClick={() => seek(at - 1)}>
      Back
    </button>
    <button className="button" onClick={() => seek(at + 1)}>
      Next
    </button>
    <input
      type="range"
      aria-label={label}
      min={1}
      max={length}
      value={at}
      onChange={({ target }) => seek(target.valueAsNumber)}
      className="h-10 min-w-0 flex-1 basis-40"
    />
  </div>
);
