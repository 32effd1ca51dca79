import { Component, type ReactNode } from "react";
import { Failure } from "./states.tsx";

/** A page that cannot be drawn says so, and leaves the others within reach. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  override render() {
    const { error } = this.state;
    return error ? <Failure title="This page cannot be shown" error={error} /> : this.props.children;
  }
}
